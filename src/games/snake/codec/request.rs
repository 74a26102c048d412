//! From the contract's requests to what the rules of Snake take. Every request is parsed here.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;

use super::Metadata;
use crate::common::draws::Seed;
use crate::common::labels::{MAX_LABELS, MAX_LEADERBOARDS};
use crate::common::protobuf::{duration_field, enum_field};
use crate::common::text::unless_blank;
use crate::common::time::Time;
use crate::common::violations::{MAX_PLAYER_NAME, Violations};
use crate::contract::fields::{
    create_snake_game_request, list_snake_games_request, play_snake_replay_request,
};
use crate::engine::{Creation, Error, PageRequest, Random, Secrets};
use crate::games::snake::rules::{
    Autopilot, Command, Direction, Effect, FoodKindSetup, Game, Input, Limits, Playback, Replay,
    Settings, SettingsSetup, Status, Version, World,
};
use crate::transport::ListLimit;
use crate::v1;

const MAX_TICKS_A_CALL: u16 = 10_000;
/// Lists are counted before a request's version is known, so these are the widest of any version.
const WIDEST: &Limits = Version::V1.limits();
const MAX_SPOTS: usize = (*WIDEST.sides.end() as usize).pow(2);

pub const NEW_GAME_LISTS: &[ListLimit] = &[
    ListLimit::new(create_snake_game_request::SETTINGS_OBSTACLES, MAX_SPOTS),
    ListLimit::new(create_snake_game_request::SETTINGS_FOOD_KINDS, WIDEST.food_kinds),
    ListLimit::new(create_snake_game_request::LABELS, MAX_LABELS),
    ListLimit::new(create_snake_game_request::LEADERBOARDS, MAX_LEADERBOARDS),
];
pub const PAGE_LISTS: &[ListLimit] =
    &[ListLimit::new(list_snake_games_request::LABELS, MAX_LABELS)];
pub const REPLAY_LISTS: &[ListLimit] = &[
    ListLimit::new(play_snake_replay_request::REPLAY_SETTINGS_OBSTACLES, MAX_SPOTS),
    ListLimit::new(play_snake_replay_request::REPLAY_SETTINGS_FOOD_KINDS, WIDEST.food_kinds),
    ListLimit::new(play_snake_replay_request::REPLAY_INPUTS, WIDEST.inputs as usize),
];

pub fn new_game(
    request: v1::CreateSnakeGameRequest,
    Creation { sender, mut violations, .. }: Creation,
    created: Time,
    random: &Random,
) -> Result<(Game, Metadata, Secrets), Error> {
    let v1::CreateSnakeGameRequest { labels, leaderboards, members_only, .. } = request;
    sender.check_labels(&labels, &leaderboards)?;
    let (user_id, mut player_name) =
        (sender.user_for(request.user_id)?, unless_blank(request.player_name));
    sender.apply_name(&user_id, &mut player_name);

    let seed = Seed::requested(&request.seed, random.draw(), &mut violations);
    let settings = violations.merge(new_settings(request.settings.unwrap_or_default()));
    violations.check_labels(&labels);
    let leaderboards = violations.leaderboards(leaderboards);
    if violations.check_user_id("user_id", &user_id)
        && user_id.is_empty()
        && !leaderboards.is_empty()
    {
        violations.add("user_id", "missing; a game counts on leaderboards for its user");
    }
    violations.check_text("player_name", &player_name, MAX_PLAYER_NAME);

    let world = World::new(violations.or_some(settings)?.into(), seed.clone());
    let secrets = Secrets::hosted(seed, request.require_tokens, members_only, &sender, random);
    let require_tokens = secrets.token_key.is_some();
    let metadata = Metadata {
        created,
        require_tokens,
        members_only,
        labels,
        leaderboards,
        user_id,
        player_name,
    };
    let status = if request.start { Status::Running } else { Status::Ready };
    Ok((Game::new(world, status, VecDeque::new()), metadata, secrets))
}

pub fn steer(request: &v1::SteerSnakeRequest) -> Result<Command, Violations> {
    let tick = Some(request.tick).filter(|&tick| tick > 0);
    direction("direction", request.direction).map(|direction| Command::Steer(direction, tick))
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
    let v1::ListSnakeGamesRequest { page_size: size, page_token: token, labels, user_id, .. } =
        request;
    PageRequest { size, token, status, labels, user_id, violations }
}

/// A blank name counts as unset only here: a replay has the names that its game had.
pub fn new_settings(mut written: v1::SnakeSettings) -> Result<Settings, Violations> {
    for kind in &mut written.food_kinds {
        kind.name = unless_blank(std::mem::take(&mut kind.name));
    }
    settings("settings", Version::default(), written)
}

/// `field` is the path of the settings in their request.
fn settings(
    field: &str,
    version: Version,
    written: v1::SnakeSettings,
) -> Result<Settings, Violations> {
    let mut violations = Violations::default();
    let setup = setup(field, version, written, &mut violations);
    let settings = violations.merge(Settings::new(field, setup));
    violations.or_some(settings)
}

/// The settings in the rules' types, with no default filled in and no limit checked.
pub(super) fn setup(
    field: &str,
    version: Version,
    settings: v1::SnakeSettings,
    violations: &mut Violations,
) -> SettingsSetup {
    let cell = |cell: v1::GridCell| (cell.row, cell.column);
    let food_kind = |(i, kind): (usize, v1::FoodKind)| FoodKindSetup {
        effect: match enum_field(
            format_args!("{field}.food_kinds[{i}].effect"),
            kind.effect,
            violations,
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
    SettingsSetup {
        version,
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
            violations,
        ),
        min_tick_interval: duration_field(
            format_args!("{field}.min_tick_interval"),
            settings.min_tick_interval,
            violations,
        ),
        autopilot: match enum_field(
            format_args!("{field}.autopilot"),
            settings.autopilot,
            violations,
        ) {
            v1::Autopilot::Unspecified | v1::Autopilot::None => Autopilot::None,
            v1::Autopilot::ShortestPath => Autopilot::ShortestPath,
            v1::Autopilot::FillBoard => Autopilot::FillBoard,
        },
    }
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
    let version = Version::numbered(replay.rules_version).ok_or_else(|| {
        let (number, newest) = (replay.rules_version, Version::default().number());
        Violations::one(
            "replay.rules_version",
            format_args!("{number} is newer than this server's rules, version {newest}; play it on a newer server"),
        )
    })?;
    let mut violations = Violations::default();
    let settings =
        violations.merge(settings("replay.settings", version, replay.settings.unwrap_or_default()));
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
