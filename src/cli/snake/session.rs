//! One game of Snake as its player sees it, and what each key asks of the server.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use tonic::Code;

use super::forecast::{Forecast, Turn};
use crate::cli::failure::{Failure, Result};
use crate::cli::remote::Remote;
use crate::cli::remote::follow::SnakeUpdate;
use crate::cli::remote::resume::StreamItem;
use crate::cli::screen::game_loop::Call;
use crate::v1::{self, Direction, SnakeStatus};

/// Each tick takes one turn, so more than these would make the snake answer late.
const MAX_TURNS_AHEAD: usize = 3;

pub enum Action {
    Start,
    Pause,
    /// A turn that the start waits for, which would otherwise race it.
    Aim(Turn),
    Steer(Turn),
}

pub struct Answer {
    round_trip: Duration,
    /// A turn, and the tick that will take it.
    granted: Option<(Turn, u32)>,
}

pub struct SnakeCall {
    player: Remote,
    game_id: String,
    action: Action,
}

impl Call for SnakeCall {
    type Answer = Answer;

    async fn send(self) -> Result<Answer> {
        let (Self { player, game_id, action }, sent) = (self, Instant::now());
        let outcome = match action {
            Action::Start => {
                let request = v1::StartSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(|_| None)
            }
            Action::Pause => {
                let request = v1::PauseSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(|_| None)
            }
            Action::Aim(turn) | Action::Steer(turn) => {
                let (direction, tick) = (turn.direction.into(), turn.tick);
                let request =
                    v1::SteerSnakeRequest { game_id, direction, tick, ..Default::default() };
                player.call(request).await.map(|steered| Some((turn, steered.tick)))
            }
        };
        let granted = match outcome {
            // The snake crashed first, and the stream will say so.
            Err(Failure::Status(status)) if status.code() == Code::FailedPrecondition => None,
            other => other?,
        };
        Ok(Answer { round_trip: sent.elapsed(), granted })
    }

    fn overlaps(&self) -> bool {
        matches!(self.action, Action::Steer(_))
    }
}

pub struct Session {
    /// As it was last drawn, which is ahead of the server.
    pub game: v1::SnakeGame,
    /// The server, as the player calls it.
    pub player: Remote,
    /// The best score of the earlier games.
    pub best: Option<i32>,
    /// Others can watch, so the id is worth showing.
    pub shared: bool,
    pub disconnected: bool,
    /// When the picture next changes by itself.
    pub moves_at: Option<Instant>,
    forecast: Forecast,
}

impl Session {
    pub fn new(game: v1::SnakeGame, player: Remote, best: Option<i32>, shared: bool) -> Self {
        let forecast = Forecast::new(game.clone());
        Self { game, player, best, shared, disconnected: false, moves_at: None, forecast }
    }

    pub fn call(&self, action: Action) -> SnakeCall {
        SnakeCall { player: self.player.clone(), game_id: self.game.game_id.clone(), action }
    }

    pub fn is_steered(&self) -> bool {
        self.game.settings.as_ref().is_some_and(|it| it.autopilot() == v1::Autopilot::None)
    }

    pub fn apply(&mut self, item: StreamItem<SnakeUpdate>) {
        self.disconnected = !matches!(item, StreamItem::Update(_));
        match item {
            StreamItem::Disconnected | StreamItem::Reconnected => self.forecast.hold(),
            StreamItem::Update(SnakeUpdate::Snapshot(game)) => {
                self.forecast.snapshot(game, Instant::now())
            }
            StreamItem::Update(SnakeUpdate::Step(step)) => self.forecast.step(step, Instant::now()),
        }
    }

    pub fn take_answer(&mut self, Answer { round_trip, granted }: Answer) {
        self.forecast.time(round_trip);
        if let Some((turn, tick)) = granted {
            self.forecast.grant(turn, tick);
        }
    }

    pub fn look_ahead(&mut self) {
        // Nobody can tell which way an autopilot will turn.
        if !self.is_steered() {
            self.forecast.hold();
        }
        (self.game, self.moves_at) = self.forecast.show(Instant::now());
    }

    pub fn actions_for(&mut self, key: KeyCode) -> Vec<Action> {
        let running = self.game.status() == SnakeStatus::Running;
        let (turn, reverse) = match key {
            _ if self.disconnected || self.game.status() == SnakeStatus::Over => {
                return Vec::new();
            }
            KeyCode::Char(' ' | 'p') if running => {
                self.forecast.hold();
                return vec![Action::Pause];
            }
            KeyCode::Char(' ' | 'p') => return vec![Action::Start],
            _ if !self.is_steered() => return Vec::new(),
            KeyCode::Up | KeyCode::Char('w' | 'k') => (Direction::Up, Direction::Down),
            KeyCode::Down | KeyCode::Char('s' | 'j') => (Direction::Down, Direction::Up),
            KeyCode::Left | KeyCode::Char('a' | 'h') => (Direction::Left, Direction::Right),
            KeyCode::Right | KeyCode::Char('d' | 'l') => (Direction::Right, Direction::Left),
            _ => return Vec::new(),
        };
        // A key held down repeats, and each repeat would use up a tick ahead of the next real turn.
        let (heading, waiting) = self.forecast.heading();
        let mut actions = Vec::new();
        if heading != turn && heading != reverse && waiting < MAX_TURNS_AHEAD {
            let turn = self.forecast.turn(turn);
            actions.push(if running { Action::Steer(turn) } else { Action::Aim(turn) });
        }
        if !running && heading != reverse {
            actions.push(Action::Start);
        }
        actions
    }
}
