//! From the contract's requests to what the rules of Snake take. Every request is parsed here.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;

use crate::common::draws::Seed;
use crate::common::protobuf::{duration_field, enum_field};
use crate::common::violations::Violations;
use crate::engine::{Creation, PageRequest, Secrets};
use crate::games::snake::rules::{
    Autopilot, Command, Direction, Effect, FoodKindSetup, Game, Input, MAX_FOOD_KINDS, MAX_INPUTS,
    MAX_SPOTS, Playback, Replay, Settings, SettingsSetup, Status, World,
};
use crate::transport::ListLimit;
use crate::v1;

const MAX_TICKS_A_CALL: u16 = 10_000;

pub const NEW_GAME_LISTS: &[ListLimit] = &[
    ListLimit::new("settings.obstacles", &[1, 5], MAX_SPOTS),
    ListLimit::new("settings.food_kinds", &[1, 6], MAX_FOOD_KINDS),
];
pub const REPLAY_LISTS: &[ListLimit] = &[
    ListLimit::new("replay.settings.obstacles", &[1, 1, 5], MAX_SPOTS),
    ListLimit::new("replay.settings.food_kinds", &[1, 1, 6], MAX_FOOD_KINDS),
    ListLimit::new("replay.inputs", &[1, 3], MAX_INPUTS as usize),
];

pub fn new_game(
    request: v1::CreateSnakeGameRequest,
    Creation { creator, mut violations, .. }: Creation,
) -> Result<(Game, Secrets), Violations> {
    let seed = Seed::requested(&request.seed, rand::random(), &mut violations);
    let settings = violations.merge(settings("settings", request.settings.unwrap_or_default()));
    let world = World::new(violations.or_some(settings)?.into(), seed.clone());
    let secrets = Secrets::new(seed, request.require_tokens, creator);
    Ok((Game::new(world, Status::Ready, VecDeque::new()), secrets))
}

pub fn steer(request: &v1::SteerSnakeRequest) -> Result<Command, Violations> {
    direction("direction", request.direction).map(Command::Steer)
}

pub fn tick(request: &v1::TickSnakeGameRequest) -> Result<Command, Violations> {
    let mut violations = Violations::default();
    let count = (request.count != 0)
        .then(|| violations.in_range("count", request.count, 1..=MAX_TICKS_A_CALL))
        .flatten();
    let direction = violations.merge(optional_direction("direction", request.direction)).flatten();
    violations.or(Command::Tick { count: count.unwrap_or(1), direction })
}

pub fn page(request: v1::ListSnakeGamesRequest) -> PageRequest {
    let mut violations = Violations::default();
    let status = enum_field::<v1::SnakeStatus>("status", request.status, &mut violations).into();
    PageRequest { size: request.page_size, token: request.page_token, status, violations }
}

/// `field` is the path of the settings in their request.
pub fn settings(field: &str, settings: v1::SnakeSettings) -> Result<Settings, Violations> {
    let mut violations = Violations::default();
    let cell = |cell: v1::GridCell| (cell.row, cell.column);
    let food_kind = |(i, kind): (usize, v1::FoodKind)| FoodKindSetup {
        effect: match enum_field(
            format_args!("{field}.food_kinds[{i}].effect"),
            kind.effect,
            &mut violations,
        ) {
            v1::FoodEffect::Unspecified | v1::FoodEffect::Grow => Effect::Grow,
            v1::FoodEffect::KeepLength => Effect::KeepLength,
            v1::FoodEffect::Shrink => Effect::Shrink,
        },
        name: kind.name,
        points: kind.points,
        weight: kind.weight,
        lifetime_ticks: kind.lifetime_ticks,
    };
    let setup = SettingsSetup {
        rows: settings.rows,
        columns: settings.columns,
        start: settings.start.map(cell),
        wrap: settings.wrap,
        obstacles: settings.obstacles.into_iter().map(cell).collect(),
        food_kinds: settings.food_kinds.into_iter().enumerate().map(food_kind).collect(),
        manual_clock: settings.manual_clock,
        tick_interval: duration_field(
            format_args!("{field}.tick_interval"),
            settings.tick_interval,
            &mut violations,
        ),
        min_tick_interval: duration_field(
            format_args!("{field}.min_tick_interval"),
            settings.min_tick_interval,
            &mut violations,
        ),
        autopilot: match enum_field(
            format_args!("{field}.autopilot"),
            settings.autopilot,
            &mut violations,
        ) {
            v1::Autopilot::Unspecified | v1::Autopilot::None => Autopilot::None,
            v1::Autopilot::ShortestPath => Autopilot::ShortestPath,
            v1::Autopilot::FillBoard => Autopilot::FillBoard,
        },
    };
    let settings = violations.merge(Settings::new(field, setup));
    violations.or_some(settings)
}

/// `None` if the field is unset.
fn optional_direction(field: impl Display, number: i32) -> Result<Option<Direction>, Violations> {
    let mut violations = Violations::default();
    let direction = match enum_field(field, number, &mut violations) {
        v1::Direction::Unspecified => None,
        v1::Direction::Up => Some(Direction::Up),
        v1::Direction::Down => Some(Direction::Down),
        v1::Direction::Left => Some(Direction::Left),
        v1::Direction::Right => Some(Direction::Right),
    };
    violations.or(direction)
}

pub fn direction(field: impl Display + Copy, number: i32) -> Result<Direction, Violations> {
    optional_direction(field, number)?.ok_or_else(|| {
        Violations::one(
            field,
            "missing; use DIRECTION_UP, DIRECTION_DOWN, DIRECTION_LEFT or DIRECTION_RIGHT",
        )
    })
}

pub fn playback(request: v1::PlaySnakeReplayRequest) -> Result<Playback, Violations> {
    let replay = request
        .replay
        .ok_or_else(|| Violations::one("replay", "missing; send what GetSnakeReplay returned"))?;
    let mut violations = Violations::default();
    let settings =
        violations.merge(settings("replay.settings", replay.settings.unwrap_or_default()));
    let inputs = (replay.inputs.iter().enumerate())
        .filter_map(|(i, input)| {
            let direction = violations
                .merge(direction(format_args!("replay.inputs[{i}].direction"), input.direction))?;
            Some(Input { tick: input.tick, direction })
        })
        .collect();
    let settings = violations.or_some(settings)?;
    Replay { settings: Arc::new(settings), seed: replay.seed, inputs, ticks: replay.ticks }
        .play("replay")
}
