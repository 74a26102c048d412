//! One game of Snake as its player sees it, and what each key asks of the server.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use tonic::Code;

use super::forecast::{Forecast, Turn};
use crate::cli::failure::Result;
use crate::cli::remote::Remote;
use crate::cli::remote::follow::SnakeUpdate;
use crate::cli::remote::resume::StreamItem;
use crate::cli::screen::game_loop::{Action, Scene};
use crate::v1::{self, Direction, SnakeStatus};

/// Each tick takes one turn, so more than these would make the snake answer late.
const MAX_TURNS_AHEAD: usize = 3;

pub enum Control {
    Start,
    Pause,
    /// A turn while the clock is stopped. `Start` waits for its answer, so the next tick takes it.
    Aim(Turn),
    Steer(Turn),
}

pub struct SnakeAnswer {
    round_trip: Duration,
    /// A turn, and the tick that will take it.
    granted: Option<(Turn, u32)>,
}

pub struct SnakeAction {
    player: Remote,
    game_id: String,
    control: Control,
}

impl Action for SnakeAction {
    type Answer = SnakeAnswer;

    async fn send(self) -> Result<SnakeAnswer> {
        let (Self { player, game_id, control }, sent) = (self, Instant::now());
        let outcome = match control {
            Control::Start => {
                let request = v1::StartSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(|_| None)
            }
            Control::Pause => {
                let request = v1::PauseSnakeGameRequest { game_id, ..Default::default() };
                player.call(request).await.map(|_| None)
            }
            Control::Aim(turn) | Control::Steer(turn) => {
                let (direction, tick) = (turn.direction.into(), turn.tick);
                let request =
                    v1::SteerSnakeRequest { game_id, direction, tick, ..Default::default() };
                player.call(request).await.map(|steered| Some((turn, steered.tick)))
            }
        };
        let granted = match outcome {
            // The snake crashed first, and the stream will say so.
            Err(failure) if failure.has_code(Code::FailedPrecondition) => None,
            other => other?,
        };
        Ok(SnakeAnswer { round_trip: sent.elapsed(), granted })
    }

    fn overlaps(&self) -> bool {
        matches!(self.control, Control::Steer(_))
    }
}

pub struct SnakeScene {
    /// The game as it was last drawn, which is ahead of the server.
    pub game: v1::SnakeGame,
    /// The client that has the player's token.
    pub player: Remote,
    /// The best score of the earlier games.
    pub best: Option<i32>,
    /// The game is on a server where others can watch it, so its id is drawn.
    pub shared: bool,
    pub disconnected: bool,
    /// When the forecast next moves the snake.
    moves_at: Option<Instant>,
    forecast: Forecast,
}

impl SnakeScene {
    pub fn new(game: v1::SnakeGame, player: Remote, best: Option<i32>, shared: bool) -> Self {
        let forecast = Forecast::new(game.clone());
        Self { game, player, best, shared, disconnected: false, moves_at: None, forecast }
    }

    pub fn action(&self, control: Control) -> SnakeAction {
        SnakeAction { player: self.player.clone(), game_id: self.game.game_id.clone(), control }
    }

    pub fn is_steered(&self) -> bool {
        self.game.settings.as_ref().is_some_and(|it| it.autopilot() == v1::Autopilot::None)
    }

    /// The player gives up only by closing the screen, so a game that shows as given up was ended
    /// for them, as by a ban.
    pub fn outside_ending(&self) -> Option<&'static str> {
        (self.game.end() == v1::SnakeEnd::GaveUp).then_some("The server ended the game")
    }

    pub fn look_ahead(&mut self) {
        // An autopilot's turns are not known ahead, so its game is drawn as the server sent it.
        if !self.is_steered() {
            self.forecast.freeze();
        }
        (self.game, self.moves_at) = self.forecast.picture(Instant::now());
    }

    fn controls_for(&mut self, key: KeyCode) -> Vec<Control> {
        let running = self.game.status() == SnakeStatus::Running;
        let (turn, reverse) = match key {
            _ if self.disconnected || self.game.status() == SnakeStatus::Over => {
                return Vec::new();
            }
            KeyCode::Char(' ' | 'p') if running => {
                self.forecast.freeze();
                return vec![Control::Pause];
            }
            KeyCode::Char(' ' | 'p') => return vec![Control::Start],
            _ if !self.is_steered() => return Vec::new(),
            KeyCode::Up | KeyCode::Char('w' | 'k') => (Direction::Up, Direction::Down),
            KeyCode::Down | KeyCode::Char('s' | 'j') => (Direction::Down, Direction::Up),
            KeyCode::Left | KeyCode::Char('a' | 'h') => (Direction::Left, Direction::Right),
            KeyCode::Right | KeyCode::Char('d' | 'l') => (Direction::Right, Direction::Left),
            _ => return Vec::new(),
        };
        // A key held down repeats, and each repeat would use up a tick ahead of the next real turn.
        let (heading, waiting) = self.forecast.heading();
        let mut controls = Vec::new();
        if heading != turn && heading != reverse && waiting < MAX_TURNS_AHEAD {
            let turn = self.forecast.turn(turn);
            controls.push(if running { Control::Steer(turn) } else { Control::Aim(turn) });
        }
        if !running && heading != reverse {
            controls.push(Control::Start);
        }
        controls
    }
}

impl Scene for SnakeScene {
    type Update = SnakeUpdate;
    type Action = SnakeAction;

    fn receive(&mut self, item: StreamItem<SnakeUpdate>) {
        self.disconnected = !matches!(item, StreamItem::Update(_));
        match item {
            StreamItem::Disconnected | StreamItem::Reconnected => self.forecast.freeze(),
            StreamItem::Update(SnakeUpdate::Snapshot(game)) => {
                self.forecast.snapshot(game, Instant::now())
            }
            StreamItem::Update(SnakeUpdate::Step(step)) => self.forecast.step(step, Instant::now()),
        }
    }

    fn answered(&mut self, SnakeAnswer { round_trip, granted }: SnakeAnswer) {
        self.forecast.note_round_trip(round_trip);
        if let Some((turn, tick)) = granted {
            self.forecast.grant(turn, tick);
        }
    }

    fn press(&mut self, key: KeyCode) -> Option<Vec<SnakeAction>> {
        let over = self.game.status() == SnakeStatus::Over;
        let again = over && matches!(key, KeyCode::Enter | KeyCode::Char('r'));
        (!again).then(|| self.controls_for(key).into_iter().map(|it| self.action(it)).collect())
    }

    fn redraw_after(&self) -> Duration {
        self.moves_at.map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()))
    }
}
