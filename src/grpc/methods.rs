//! The RPCs that the server knows, by path, with what must be checked before a handler runs.

use super::list_limits::{self, ListLimit};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Service {
    Game,
    Arcade,
    Health,
    Reflection,
    ReflectionAlpha,
}

#[derive(Debug, Clone, Copy)]
pub struct Method {
    pub service: Service,
    /// Its label in metrics and logs.
    pub name: &'static str,
    pub streams: bool,
    /// Its handler needs the caller's address, for a guest's rate.
    pub rated: bool,
    /// It is about one game, and so for that game's owner to answer.
    pub on_game: bool,
    pub repeated: &'static [ListLimit],
}

impl Method {
    pub fn at(path: &str) -> Option<Self> {
        let (service, name) = path.strip_prefix('/')?.split_once('/')?;
        let (service, methods): (_, &[Row]) = match service {
            "snakepit.v1.GameService" => (Service::Game, &GAME),
            "snakepit.v1.ArcadeService" => (Service::Arcade, &ARCADE),
            "grpc.health.v1.Health" => (Service::Health, &HEALTH),
            "grpc.reflection.v1.ServerReflection" => (Service::Reflection, &REFLECTION),
            "grpc.reflection.v1alpha.ServerReflection" => (Service::ReflectionAlpha, &REFLECTION),
            _ => return None,
        };
        let &Row { name, streams, rated, lists } = methods.iter().find(|row| row.name == name)?;
        Some(Self {
            service,
            name,
            streams,
            rated: rated.is_some(),
            on_game: matches!(service, Service::Game | Service::Arcade)
                && rated.is_none()
                && !lists,
            repeated: rated.unwrap_or_default(),
        })
    }
}

/// The calls that guests have a rate for are also the only ones whose requests hold lists.
struct Row {
    name: &'static str,
    streams: bool,
    rated: Option<&'static [ListLimit]>,
    lists: bool,
}

const fn call(name: &'static str) -> Row {
    Row { name, streams: false, rated: None, lists: false }
}

const fn stream(name: &'static str) -> Row {
    Row { streams: true, ..call(name) }
}

const GAME: [Row; 12] = [
    call("HoldDice"),
    call("RollDiceAndMove"),
    Row { rated: Some(list_limits::CREATE_GAME), ..call("CreateGame") },
    stream("WatchGame"),
    call("GetGame"),
    Row { lists: true, ..call("ListGames") },
    call("JoinGame"),
    call("StartGame"),
    call("LeaveGame"),
    call("CancelGame"),
    call("SetCellCapacity"),
    Row { rated: Some(list_limits::ANALYZE_BOARD), ..call("AnalyzeBoard") },
];

const ARCADE: [Row; 11] = [
    call("SteerSnake"),
    call("TickSnakeGame"),
    Row { rated: Some(list_limits::CREATE_SNAKE_GAME), ..call("CreateSnakeGame") },
    call("StartSnakeGame"),
    call("PauseSnakeGame"),
    call("EndSnakeGame"),
    call("GetSnakeGame"),
    Row { lists: true, ..call("ListSnakeGames") },
    stream("WatchSnakeGame"),
    call("GetSnakeReplay"),
    Row { rated: Some(list_limits::PLAY_SNAKE_REPLAY), ..stream("PlaySnakeReplay") },
];

const HEALTH: [Row; 2] = [call("Check"), stream("Watch")];
const REFLECTION: [Row; 1] = [stream("ServerReflectionInfo")];
