//! Games of Snake, their steps and their replays, as the contract shows them and the store keeps them.

use super::{Metadata, stored};
use crate::common::protobuf::{count, duration, randomness, timestamp};
use crate::common::time::Time;
use crate::games::snake::rules::{
    Autopilot, Direction, Effect, End, Food, FoodKind, Game, Grid, Input, Replay, Settings, Spot,
    Status, Step, World,
};
use crate::v1;

pub fn game(game: &Game, game_id: String, metadata: &Metadata) -> v1::SnakeGame {
    let Metadata {
        created,
        require_tokens,
        members_only,
        labels,
        leaderboards,
        user_id,
        player_name,
    } = metadata.clone();
    v1::SnakeGame {
        game_id,
        queued: queued(game),
        queued_ticks: queued_ticks(game).collect(),
        require_tokens,
        create_time: Some(timestamp(created)),
        labels,
        leaderboards,
        user_id,
        player_name,
        members_only,
        ..world(&game.world, game.status)
    }
}

/// A snapshot that belongs to no stored game, as in a replay.
pub fn world(world: &World, shown_as: Status) -> v1::SnakeGame {
    let (rules, now) = (world.settings(), world.progress());
    v1::SnakeGame {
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
        rules_version: rules.version.number(),
        ..v1::SnakeGame::default()
    }
}

pub fn step(settings: &Settings, step: &Step) -> v1::SnakeStep {
    v1::SnakeStep {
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

pub fn replay(replay: Replay) -> v1::SnakeReplay {
    let input = |input: &Input| v1::SnakeInput {
        tick: input.tick,
        direction: direction(input.direction).into(),
    };
    v1::SnakeReplay {
        settings: Some(settings(&replay.settings)),
        seed: replay.seed,
        inputs: replay.inputs.iter().map(input).collect(),
        ticks: replay.ticks,
        rules_version: replay.settings.version.number(),
    }
}

/// The summary leaves out the game's id and status, which the store keeps beside it.
pub fn summary(game: &Game, metadata: &Metadata, changed: Time) -> v1::SnakeGameSummary {
    let now = game.world.progress();
    v1::SnakeGameSummary {
        create_time: Some(timestamp(metadata.created)),
        score: now.score,
        end: end(now.end).into(),
        end_time: now.end.map(|_| timestamp(changed.max(metadata.created))),
        labels: metadata.labels.clone(),
        user_id: metadata.user_id.clone(),
        player_name: metadata.player_name.clone(),
        ..v1::SnakeGameSummary::default()
    }
}

/// The record of a game that has taken `inputs` since a record at tick `since`.
/// `steered` is the tick that the call which makes it was given.
pub fn change(
    game: &Game,
    since: u32,
    inputs: &[Input],
    steered: Option<u32>,
) -> stored::SnakeChange {
    let now = game.world.progress();
    let has_gaps = queued_ticks(game).zip(now.tick + 1..).any(|(tick, next)| tick != next);
    let mut previous = since;
    let pack = |input: &Input| {
        let gap = input.tick - std::mem::replace(&mut previous, input.tick);
        4 * gap + i32::from(direction(input.direction)).unsigned_abs() - 1
    };
    stored::SnakeChange {
        tick: now.tick,
        inputs: inputs.iter().map(pack).collect(),
        queued: queued(game),
        queued_ticks: queued_ticks(game).filter(|_| has_gaps).collect(),
        steered_tick: steered.filter(|_| steered != queued_ticks(game).next_back()).unwrap_or(0),
        status: status(game.status).into(),
        score: now.score,
        end: end(now.end).into(),
    }
}

pub fn state(game: &Game, snapshot: v1::SnakeGame) -> stored::SnakeState {
    let now = game.world.progress();
    stored::SnakeState {
        game: Some(snapshot),
        foods_placed: now.foods_placed,
        inputs_taken: now.inputs_taken,
    }
}

pub fn status(status: Status) -> v1::SnakeStatus {
    match status {
        Status::Ready => v1::SnakeStatus::Ready,
        Status::Running => v1::SnakeStatus::Running,
        Status::Paused => v1::SnakeStatus::Paused,
        Status::Over => v1::SnakeStatus::Over,
    }
}

fn end(end: Option<End>) -> v1::SnakeEnd {
    match end {
        None => v1::SnakeEnd::Unspecified,
        Some(End::HitWall) => v1::SnakeEnd::HitWall,
        Some(End::HitSelf) => v1::SnakeEnd::HitSelf,
        Some(End::HitObstacle) => v1::SnakeEnd::HitObstacle,
        Some(End::Poisoned) => v1::SnakeEnd::Poisoned,
        Some(End::BoardFull) => v1::SnakeEnd::BoardFull,
        Some(End::GaveUp) => v1::SnakeEnd::GaveUp,
        Some(End::Limit) => v1::SnakeEnd::Limit,
    }
}

fn direction(direction: Direction) -> v1::Direction {
    match direction {
        Direction::Up => v1::Direction::Up,
        Direction::Down => v1::Direction::Down,
        Direction::Left => v1::Direction::Left,
        Direction::Right => v1::Direction::Right,
    }
}

fn queued(game: &Game) -> Vec<i32> {
    game.queued.iter().map(|input| direction(input.direction).into()).collect()
}

fn queued_ticks(game: &Game) -> impl DoubleEndedIterator<Item = u32> {
    game.queued.iter().map(|input| input.tick)
}

fn cell(grid: Grid, spot: Spot) -> v1::GridCell {
    let (row, column) = grid.row_and_column(spot);
    v1::GridCell { row: row.into(), column: column.into() }
}

fn kind_name(settings: &Settings, kind: usize) -> String {
    settings.food_kinds.get(kind).map(|kind| kind.name.clone()).unwrap_or_default()
}

fn food(settings: &Settings, food: Food) -> v1::Food {
    v1::Food {
        cell: Some(cell(settings.grid, food.spot)),
        kind: kind_name(settings, food.kind),
        expires_tick: food.expires.unwrap_or(0),
    }
}

fn food_kind(kind: &FoodKind) -> v1::FoodKind {
    let effect = match kind.effect {
        Effect::Grow => v1::FoodEffect::Grow,
        Effect::KeepLength => v1::FoodEffect::KeepLength,
        Effect::Shrink => v1::FoodEffect::Shrink,
    };
    v1::FoodKind {
        name: kind.name.clone(),
        points: Some(kind.points),
        effect: effect.into(),
        weight: kind.weight.into(),
        lifetime_ticks: kind.lifetime.map_or(0, |ticks| ticks.try_into().unwrap_or(i32::MAX)),
    }
}

fn settings(settings: &Settings) -> v1::SnakeSettings {
    let autopilot = match settings.autopilot {
        Autopilot::None => v1::Autopilot::None,
        Autopilot::ShortestPath => v1::Autopilot::ShortestPath,
        Autopilot::FillBoard => v1::Autopilot::FillBoard,
    };
    v1::SnakeSettings {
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
