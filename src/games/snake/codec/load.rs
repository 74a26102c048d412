//! Stored games of Snake back into the rules' types. Their shape is checked, never today's limits.

use std::collections::VecDeque;
use std::sync::Arc;

use super::{Metadata, request, stored};
use crate::common::corrupt::Corrupt;
use crate::common::draws::Seed;
use crate::common::protobuf::{duration_field, stored_time};
use crate::common::violations::Violations;
use crate::games::snake::rules::{
    Direction, End, Food, FoodKind, FoodKindSetup, Game, Grid, Input, Progress, Settings, Spot,
    Status, Version, World,
};
use crate::v1;

const IMPOSSIBLE: Corrupt = Corrupt::IMPOSSIBLE;
const TOO_NEW: Corrupt =
    Corrupt("it was played under newer rules than this server knows; upgrade the server");

/// A game from its record 1.
pub fn created(snapshot: v1::SnakeGame, seed: Seed) -> Result<(Game, Metadata), Corrupt> {
    state(stored::SnakeState { game: Some(snapshot), foods_placed: 1, inputs_taken: 0 }, seed)
}

pub fn state(state: stored::SnakeState, seed: Seed) -> Result<(Game, Metadata), Corrupt> {
    let mut snapshot = state.game.ok_or(IMPOSSIBLE)?;
    let version = Version::numbered(snapshot.rules_version).ok_or(TOO_NEW)?;
    let written = snapshot.settings.take();
    let settings =
        written.and_then(|written| settings(version, written)).ok_or(IMPOSSIBLE)?.restore()?;
    let interval = duration_field("", snapshot.tick_interval, &mut Violations::default());
    let progress = Progress {
        tick: snapshot.tick,
        body: snapshot.body.iter().map(|&cell| spot(&settings, cell)).collect::<Result<_, _>>()?,
        direction: direction(snapshot.direction)?,
        food: snapshot.food.as_ref().map(|placed| food(&settings, placed)).transpose()?,
        foods_placed: state.foods_placed,
        inputs_taken: state.inputs_taken,
        score: snapshot.score,
        interval: interval
            .filter(|&interval| interval <= settings.tick_interval)
            .ok_or(IMPOSSIBLE)?,
        end: end(snapshot.end()),
    };
    let status = status(snapshot.status(), progress.end)?;
    let world = World::restore(Arc::new(settings), seed, progress)?;
    let waiting = queued(snapshot.tick, &snapshot.queued, &snapshot.queued_ticks)?;
    let (game, created) = (Game::new(world, status, waiting), stored_time(snapshot.create_time)?);
    let v1::SnakeGame {
        require_tokens,
        members_only,
        labels,
        leaderboards,
        user_id,
        player_name,
        ..
    } = snapshot;
    Ok((
        game,
        Metadata {
            created,
            require_tokens,
            members_only,
            labels,
            leaderboards,
            user_id,
            player_name,
        },
    ))
}

/// Plays a record's ticks with its inputs, and checks that they lead where it says.
pub fn apply(game: &mut Game, change: &stored::SnakeChange) -> Result<(), Corrupt> {
    let since = game.world.progress().tick;
    if game.status == Status::Over || change.tick > game.world.settings().version.limits().ticks {
        return Err(IMPOSSIBLE);
    }
    let mut inputs = inputs(change, since)?.into_iter().peekable();
    for tick in (since..change.tick).map(|before| before + 1) {
        game.world.tick(inputs.next_if(|input| input.tick == tick).map(|input| input.direction));
    }
    let ended = end(change.end());
    if ended == Some(End::GaveUp) {
        game.world.give_up();
    }
    let now = game.world.progress();
    if inputs.next().is_some()
        || (now.tick, now.score, now.end) != (change.tick, change.score, ended)
    {
        return Err(Corrupt("the inputs do not lead to the stored score and ending"));
    }
    game.status = status(change.status(), ended)?;
    game.queued = queued(change.tick, &change.queued, &change.queued_ticks)?;
    Ok(())
}

/// The answer to the steer that made this record.
pub fn steered_tick(change: &stored::SnakeChange) -> u32 {
    match (change.steered_tick, change.queued_ticks.last()) {
        (0, Some(&last)) => last,
        (0, None) => change.tick.saturating_add(change.queued.len().try_into().unwrap_or(u32::MAX)),
        (tick, _) => tick,
    }
}

/// The inputs of a record that follows one at tick `since`.
pub fn inputs(change: &stored::SnakeChange, since: u32) -> Result<Vec<Input>, Corrupt> {
    let mut tick = since;
    let unpack = |&packed: &u32| {
        tick = tick.checked_add(packed / 4).ok_or(IMPOSSIBLE)?;
        Ok(Input { tick, direction: direction((packed % 4 + 1).cast_signed())? })
    };
    change.inputs.iter().map(unpack).collect()
}

/// Settings are stored with every default filled in, so today's defaults play no part.
fn settings(version: Version, written: v1::SnakeSettings) -> Option<Settings> {
    let mut violations = Violations::default();
    let setup = request::setup("", version, written, &mut violations);
    violations.or(()).ok()?;
    let grid = Grid::new(setup.rows, setup.columns, setup.wrap)?;
    let spot = |(row, column)| grid.spot(row, column);
    Some(Settings {
        version,
        grid,
        start: spot(setup.start?)?,
        obstacles: setup.obstacles.into_iter().map(spot).collect::<Option<_>>()?,
        food_kinds: setup.food_kinds.into_iter().map(food_kind).collect::<Option<_>>()?,
        manual_clock: setup.manual_clock,
        tick_interval: setup.tick_interval?,
        min_tick_interval: setup.min_tick_interval?,
        autopilot: setup.autopilot,
    })
}

fn food_kind(kind: FoodKindSetup) -> Option<FoodKind> {
    Some(FoodKind {
        name: kind.name,
        points: kind.points?,
        effect: kind.effect,
        weight: kind.weight.try_into().ok()?,
        lifetime: Some(kind.lifetime_ticks.try_into().ok()?).filter(|&ticks| ticks > 0),
    })
}

fn status(status: v1::SnakeStatus, end: Option<End>) -> Result<Status, Corrupt> {
    match (status, end) {
        (v1::SnakeStatus::Ready, None) => Ok(Status::Ready),
        (v1::SnakeStatus::Running, None) => Ok(Status::Running),
        (v1::SnakeStatus::Paused, None) => Ok(Status::Paused),
        (v1::SnakeStatus::Over, Some(_)) => Ok(Status::Over),
        _ => Err(IMPOSSIBLE),
    }
}

fn end(end: v1::SnakeEnd) -> Option<End> {
    match end {
        v1::SnakeEnd::Unspecified => None,
        v1::SnakeEnd::HitWall => Some(End::HitWall),
        v1::SnakeEnd::HitSelf => Some(End::HitSelf),
        v1::SnakeEnd::HitObstacle => Some(End::HitObstacle),
        v1::SnakeEnd::Poisoned => Some(End::Poisoned),
        v1::SnakeEnd::BoardFull => Some(End::BoardFull),
        v1::SnakeEnd::GaveUp => Some(End::GaveUp),
        v1::SnakeEnd::Limit => Some(End::Limit),
    }
}

fn direction(number: i32) -> Result<Direction, Corrupt> {
    request::direction("", number).map_err(|_| IMPOSSIBLE)
}

/// The queued inputs. With no `ticks`, they are for the ticks that follow `now`.
fn queued(now: u32, directions: &[i32], ticks: &[u32]) -> Result<VecDeque<Input>, Corrupt> {
    let mut previous = now;
    let input = |(place, &number): (usize, &i32)| {
        let tick =
            if ticks.is_empty() { previous.checked_add(1) } else { ticks.get(place).copied() };
        previous = tick.filter(|&tick| previous < tick && tick < u32::MAX / 2).ok_or(IMPOSSIBLE)?;
        Ok(Input { tick: previous, direction: direction(number)? })
    };
    directions.iter().enumerate().map(input).collect()
}

fn spot(settings: &Settings, cell: v1::GridCell) -> Result<Spot, Corrupt> {
    settings.grid.spot(cell.row, cell.column).ok_or(IMPOSSIBLE)
}

fn food(settings: &Settings, food: &v1::Food) -> Result<Food, Corrupt> {
    Ok(Food {
        spot: spot(settings, food.cell.ok_or(IMPOSSIBLE)?)?,
        kind: settings
            .food_kinds
            .iter()
            .position(|kind| kind.name == food.kind)
            .ok_or(IMPOSSIBLE)?,
        expires: Some(food.expires_tick).filter(|&tick| tick > 0),
    })
}
