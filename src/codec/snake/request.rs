//! From the contract's requests to what the rules of Snake take.

use std::fmt::Display;
use std::sync::Arc;

use crate::codec::values::{duration_field, enum_field};
use crate::rules::snake::{
    Autopilot, Direction, Effect, FoodKindSetup, Input, Playback, Replay, Settings, SettingsSetup,
};
use crate::rules::violations::Violations;
use crate::v1;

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
    violations
        .merge(Settings::new(field, setup))
        .filter(|_| violations.is_empty())
        .ok_or(violations)
}

/// `None` if the field is unset.
pub fn optional_direction(
    field: impl Display,
    number: i32,
) -> Result<Option<Direction>, Violations> {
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
    let settings = settings.filter(|_| violations.is_empty()).ok_or(violations)?;
    Replay { settings: Arc::new(settings), seed: replay.seed, inputs, ticks: replay.ticks }
        .play("replay")
}
