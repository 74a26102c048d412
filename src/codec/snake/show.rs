//! Games of Snake, their steps and their replays, as the contract shows them and the store keeps them.

use crate::codec::stored;
use crate::codec::values::{count, duration, randomness, timestamp};
use crate::pb;
use crate::rules::snake::{
    Autopilot, Direction, Effect, End, Food, FoodKind, Game, Grid, Input, Replay, Settings, Spot,
    Status, Step, World,
};
use crate::rules::time::Time;

pub fn game(game: &Game, game_id: String, require_tokens: bool, created: Time) -> pb::SnakeGame {
    pb::SnakeGame {
        game_id,
        queued: queued(game),
        require_tokens,
        create_time: Some(timestamp(created)),
        ..world(&game.world, game.status)
    }
}

/// A snapshot that belongs to no stored game, as in a replay.
pub fn world(world: &World, shown_as: Status) -> pb::SnakeGame {
    let (rules, now) = (world.settings(), world.progress());
    pb::SnakeGame {
        status: status(shown_as).into(),
        settings: Some(settings(rules)),
        tick: now.tick,
        body: now.body.iter().map(|&spot| cell(rules.grid, spot)).collect(),
        direction: direction(now.direction).into(),
        food: now.food.map(|placed| food(rules, placed)),
        score: now.score,
        tick_interval: Some(duration(now.interval)),
        end: end(now.end).into(),
        randomness: Some(randomness(world.seed(), shown_as == Status::Over)),
        ..pb::SnakeGame::default()
    }
}

pub fn step(settings: &Settings, step: &Step) -> pb::SnakeStep {
    pb::SnakeStep {
        tick: step.tick,
        head: Some(cell(settings.grid, step.head)),
        length: count(step.length),
        direction: direction(step.direction).into(),
        score: step.score,
        ate: step.ate.map(|kind| kind_name(settings, kind)).unwrap_or_default(),
        food: step.new_food.map(|placed| food(settings, placed)),
        tick_interval: step.new_interval.map(duration),
    }
}

pub fn replay(replay: Replay) -> pb::SnakeReplay {
    let input = |input: &Input| pb::SnakeInput {
        tick: input.tick,
        direction: direction(input.direction).into(),
    };
    pb::SnakeReplay {
        settings: Some(settings(&replay.settings)),
        seed: replay.seed,
        inputs: replay.inputs.iter().map(input).collect(),
        ticks: replay.ticks,
    }
}

/// Less the game's id and status, which the store keeps beside it.
pub fn summary(game: &Game, created: Time) -> pb::SnakeGameSummary {
    pb::SnakeGameSummary {
        create_time: Some(timestamp(created)),
        score: game.world.progress().score,
        ..pb::SnakeGameSummary::default()
    }
}

/// The record of a game that has taken `inputs` since a record at tick `since`.
pub fn change(game: &Game, since: u32, inputs: &[Input]) -> stored::SnakeChange {
    let now = game.world.progress();
    let mut previous = since;
    let pack = |input: &Input| {
        let gap = input.tick - std::mem::replace(&mut previous, input.tick);
        4 * gap + i32::from(direction(input.direction)).unsigned_abs() - 1
    };
    stored::SnakeChange {
        tick: now.tick,
        inputs: inputs.iter().map(pack).collect(),
        queued: queued(game),
        status: status(game.status).into(),
        score: now.score,
        end: end(now.end).into(),
    }
}

pub fn state(game: &Game, snapshot: pb::SnakeGame) -> stored::SnakeState {
    let now = game.world.progress();
    stored::SnakeState {
        game: Some(snapshot),
        foods_placed: now.foods_placed,
        inputs_taken: now.inputs_taken,
    }
}

pub fn status(status: Status) -> pb::SnakeStatus {
    match status {
        Status::Ready => pb::SnakeStatus::Ready,
        Status::Running => pb::SnakeStatus::Running,
        Status::Paused => pb::SnakeStatus::Paused,
        Status::Over => pb::SnakeStatus::Over,
    }
}

fn end(end: Option<End>) -> pb::SnakeEnd {
    match end {
        None => pb::SnakeEnd::Unspecified,
        Some(End::HitWall) => pb::SnakeEnd::HitWall,
        Some(End::HitSelf) => pb::SnakeEnd::HitSelf,
        Some(End::HitObstacle) => pb::SnakeEnd::HitObstacle,
        Some(End::Poisoned) => pb::SnakeEnd::Poisoned,
        Some(End::BoardFull) => pb::SnakeEnd::BoardFull,
        Some(End::GaveUp) => pb::SnakeEnd::GaveUp,
        Some(End::Limit) => pb::SnakeEnd::Limit,
    }
}

fn direction(direction: Direction) -> pb::Direction {
    match direction {
        Direction::Up => pb::Direction::Up,
        Direction::Down => pb::Direction::Down,
        Direction::Left => pb::Direction::Left,
        Direction::Right => pb::Direction::Right,
    }
}

fn queued(game: &Game) -> Vec<i32> {
    game.queued.iter().map(|&turn| direction(turn).into()).collect()
}

fn cell(grid: Grid, spot: Spot) -> pb::GridCell {
    let (row, column) = grid.row_and_column(spot);
    pb::GridCell { row: row.into(), column: column.into() }
}

fn kind_name(settings: &Settings, kind: usize) -> String {
    settings.food_kinds.get(kind).map(|kind| kind.name.clone()).unwrap_or_default()
}

fn food(settings: &Settings, food: Food) -> pb::Food {
    pb::Food {
        cell: Some(cell(settings.grid, food.spot)),
        kind: kind_name(settings, food.kind),
        expires_tick: food.expires.unwrap_or(0),
    }
}

fn food_kind(kind: &FoodKind) -> pb::FoodKind {
    let effect = match kind.effect {
        Effect::Grow => pb::FoodEffect::Grow,
        Effect::KeepLength => pb::FoodEffect::KeepLength,
        Effect::Shrink => pb::FoodEffect::Shrink,
    };
    pb::FoodKind {
        name: kind.name.clone(),
        points: Some(kind.points),
        effect: effect.into(),
        weight: kind.weight.into(),
        lifetime_ticks: kind.lifetime.map_or(0, |ticks| ticks.try_into().unwrap_or(i32::MAX)),
    }
}

fn settings(settings: &Settings) -> pb::SnakeSettings {
    let autopilot = match settings.autopilot {
        Autopilot::None => pb::Autopilot::None,
        Autopilot::ShortestPath => pb::Autopilot::ShortestPath,
        Autopilot::FillBoard => pb::Autopilot::FillBoard,
    };
    pb::SnakeSettings {
        rows: settings.grid.rows.into(),
        columns: settings.grid.columns.into(),
        start: Some(cell(settings.grid, settings.start)),
        wrap: settings.grid.wrap,
        obstacles: settings.obstacles.iter().map(|&spot| cell(settings.grid, spot)).collect(),
        food_kinds: settings.food_kinds.iter().map(food_kind).collect(),
        manual_clock: settings.manual_clock,
        tick_interval: Some(duration(settings.tick_interval)),
        min_tick_interval: Some(duration(settings.min_tick_interval)),
        autopilot: autopilot.into(),
    }
}
