//! One game of Snake as its player sees it, and what each key asks of the server.

use std::collections::VecDeque;

use ratatui::crossterm::event::KeyCode;
use tonic::Code;

use crate::cli::client::failure::{Failure, Result};
use crate::cli::client::follow::SnakeUpdate;
use crate::cli::client::game_loop::Call;
use crate::cli::client::remote::Remote;
use crate::cli::client::resume::StreamItem;
use crate::v1::{self, Direction, SnakeStatus};

/// Each tick takes one turn, so more than these would make the snake answer late.
const MAX_TURNS_AHEAD: usize = 3;

pub enum Action {
    Start,
    Pause,
    Steer(Direction),
}

pub struct SnakeCall {
    player: Remote,
    game_id: String,
    action: Action,
}

impl Call for SnakeCall {
    type Answer = ();

    async fn send(self) -> Result {
        let Self { player, game_id, action } = self;
        let outcome = match action {
            Action::Start => {
                let request = v1::StartSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(drop)
            }
            Action::Pause => {
                let request = v1::PauseSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(drop)
            }
            Action::Steer(turn) => {
                let request =
                    v1::SteerSnakeRequest { game_id, direction: turn.into(), ..Default::default() };
                player.call(request).await.map(drop)
            }
        };
        match outcome {
            // The snake crashed first, and the stream will say so.
            Err(Failure::Status(status)) if status.code() == Code::FailedPrecondition => Ok(()),
            other => other,
        }
    }
}

pub struct Session {
    pub game: v1::SnakeGame,
    /// The server, as the player calls it.
    pub player: Remote,
    /// The best score of the earlier games.
    pub best: Option<i32>,
    /// Others can watch, so the id is worth showing.
    pub shared: bool,
    pub disconnected: bool,
    /// Turns that were sent and not yet seen taken.
    turns: VecDeque<Direction>,
}

impl Session {
    pub fn new(game: v1::SnakeGame, player: Remote, best: Option<i32>, shared: bool) -> Self {
        Self { game, player, best, shared, disconnected: false, turns: VecDeque::new() }
    }

    pub fn call(&self, action: Action) -> SnakeCall {
        SnakeCall { player: self.player.clone(), game_id: self.game.game_id.clone(), action }
    }

    pub fn is_steered(&self) -> bool {
        self.game.settings.as_ref().is_some_and(|it| it.autopilot() == v1::Autopilot::None)
    }

    pub fn apply(&mut self, item: StreamItem<SnakeUpdate>) {
        let was_disconnected = std::mem::replace(&mut self.disconnected, true);
        match item {
            StreamItem::Disconnected | StreamItem::Reconnected => return,
            StreamItem::Update(SnakeUpdate::Snapshot(game)) => {
                // After a gap, the turns taken meanwhile went unseen.
                if was_disconnected || game.tick != self.game.tick {
                    self.turns = game.queued().collect();
                }
                self.game = game;
            }
            StreamItem::Update(SnakeUpdate::Step(step)) => {
                self.turns.pop_front_if(|turn| *turn == step.direction());
                let game = &mut self.game;
                game.body.splice(..0, step.head);
                game.body.truncate(step.length.try_into().unwrap_or(0));
                (game.tick, game.direction, game.score) = (step.tick, step.direction, step.score);
                game.food = step.food.or(game.food.take());
            }
        }
        self.disconnected = false;
    }

    pub fn actions_for(&mut self, key: KeyCode) -> Vec<Action> {
        let running = self.game.status() == SnakeStatus::Running;
        let (turn, reverse) = match key {
            _ if self.disconnected || self.game.status() == SnakeStatus::Over => {
                return Vec::new();
            }
            KeyCode::Char(' ' | 'p') if running => return vec![Action::Pause],
            KeyCode::Char(' ' | 'p') => return vec![Action::Start],
            _ if !self.is_steered() => return Vec::new(),
            KeyCode::Up | KeyCode::Char('w' | 'k') => (Direction::Up, Direction::Down),
            KeyCode::Down | KeyCode::Char('s' | 'j') => (Direction::Down, Direction::Up),
            KeyCode::Left | KeyCode::Char('a' | 'h') => (Direction::Left, Direction::Right),
            KeyCode::Right | KeyCode::Char('d' | 'l') => (Direction::Right, Direction::Left),
            _ => return Vec::new(),
        };
        // A key held down repeats, and each repeat would use up a tick ahead of the next real turn.
        let heading = self.turns.back().copied().unwrap_or(self.game.direction());
        let mut actions = Vec::new();
        if heading != turn && heading != reverse && self.turns.len() < MAX_TURNS_AHEAD {
            self.turns.push_back(turn);
            actions.push(Action::Steer(turn));
        }
        if !running && heading != reverse {
            actions.push(Action::Start);
        }
        actions
    }
}
