//! A game as this terminal plays it: its state, and what each key asks of the server.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use tonic::Code;

use super::race::Race;
use super::seating::{Host, Seat, Seating};
use crate::cli::failure::Result;
use crate::cli::game::narrate;
use crate::cli::game::press::Press;
use crate::cli::game::replica::{Replica, faces, is_playing, sum};
use crate::cli::remote::Remote;
use crate::cli::remote::resume::StreamItem;
use crate::cli::screen::game_loop::{Action, Scene};
use crate::v1::{self, GameStatus, MoveResult, game_event::Kind};

const LOG_LINES: usize = 200;
const FRAME: Duration = Duration::from_millis(40);
/// Often enough for a turn's countdown.
const IDLE_FRAME: Duration = Duration::from_millis(500);
/// How long each step of a moving piece is drawn. A step is one cell for each die.
const STEP: Duration = Duration::from_millis(70);
/// A piece lingers this many steps where it lands, before a snake or a ladder takes it.
const LINGER: usize = 5;
const LONGEST_ROLL: i32 = 24;

pub enum LaddersAction {
    Press(Remote, Press),
    Start(Remote, v1::StartGameRequest),
    Leave(Remote, v1::LeaveGameRequest),
    End(Remote, v1::EndGameRequest),
}

/// What cannot be undone, and so waits for a `y`.
#[derive(Clone, Copy)]
pub enum Question {
    Leave,
    End,
}

/// The answer to a press of a fair buzzer.
pub struct BuzzAnswer {
    player_id: i32,
    too_early: Option<Duration>,
}

impl Action for LaddersAction {
    type Answer = Option<BuzzAnswer>;

    /// A press of a fair buzzer is answered only when the window closes. A rival's press from this
    /// keyboard has to be sent before then.
    fn overlaps(&self) -> bool {
        matches!(self, Self::Press(_, press) if press.reaction.is_some())
    }

    async fn send(self) -> Result<Option<BuzzAnswer>> {
        let fair = self.overlaps();
        let outcome = match self {
            Self::Press(seat, press) => {
                let player_id = press.player_id;
                let too_early = press.send(&seat).await?;
                return Ok(fair.then_some(BuzzAnswer { player_id, too_early }));
            }
            Self::Start(host, request) => host.call(request).await.map(drop),
            Self::Leave(seat, request) => seat.call(request).await.map(drop),
            Self::End(host, request) => host.call(request).await.map(drop),
        };
        match outcome {
            // The game moved on first, and its events will show how.
            Err(failure) if failure.has_code(Code::FailedPrecondition) => Ok(None),
            other => other.map(|()| None),
        }
    }
}

pub struct LaddersScene {
    pub replica: Replica,
    seats: Vec<Seat>,
    host: Option<Host>,
    /// The flags that name the server in a printed command. `None` for a game in memory.
    pub server_flags: Option<String>,
    /// The newest line is last.
    pub log: VecDeque<String>,
    /// Set while the dice are free in a game with a fair buzzer.
    pub race: Option<Race>,
    /// The seats came from `QuickMatch`, so nobody can be invited.
    pub matched: bool,
    pub last_move: Option<(v1::Move, Instant)>,
    /// Rows that the user has scrolled up since the last move.
    pub scroll: i32,
    pub disconnected: bool,
    pub question: Option<Question>,
    /// The user has put the podium away, to see the board under it.
    pub hides_podium: bool,
}

impl LaddersScene {
    pub fn new(seating: Seating, server_flags: Option<String>) -> Self {
        let Seating { game, seats, host, matched } = seating;
        let replica = Replica { game };
        Self {
            race: Race::under_way(&replica, Instant::now()),
            log: narrate::opening(&replica).into(),
            matched,
            replica,
            seats,
            host,
            server_flags,
            last_move: None,
            scroll: 0,
            disconnected: false,
            question: None,
            hides_podium: false,
        }
    }

    /// The seats at this keyboard that still take turns.
    pub fn seats(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| self.replica.player(seat.player_id).is_some_and(is_playing))
    }

    /// The players at this keyboard who have a place.
    pub fn finished(&self) -> impl Iterator<Item = &v1::Player> {
        let players = self.seats.iter().filter_map(|seat| self.replica.player(seat.player_id));
        players.filter(|player| player.place > 0)
    }

    pub fn seat_with_dice(&self) -> Option<&Seat> {
        self.seats().find(|seat| self.replica.game.holder_id == Some(seat.player_id))
    }

    /// Whether players here race each other, so that each needs a key. A finish changes no key.
    pub fn has_own_keys(&self) -> bool {
        self.replica.has_buzzer() && self.seats().count() + self.finished().count() > 1
    }

    pub fn is_waiting(&self) -> bool {
        self.replica.game.status() == GameStatus::Waiting
    }

    /// The client of whoever at this keyboard may start the game now.
    pub fn starter(&self) -> Option<&Remote> {
        let players_may = self.replica.rules().players_may_start;
        let player = self.seats().next().filter(|_| players_may).map(|seat| &seat.remote);
        self.host.as_ref().map(|host| &host.remote).or(player).filter(|_| self.is_waiting())
    }

    /// The host's client, if the host is here and may end the game now.
    pub fn ender(&self) -> Option<&Remote> {
        self.host.as_ref().map(|host| &host.remote).filter(|_| self.replica.is_running())
    }

    fn end(&self) -> Option<LaddersAction> {
        let game_id = self.replica.game.game_id.clone();
        let request = v1::EndGameRequest { game_id, ..Default::default() };
        Some(LaddersAction::End(self.ender()?.clone(), request))
    }

    pub fn can_leave(&self) -> bool {
        self.server_flags.is_some()
            && self.replica.game.status() != GameStatus::Over
            && self.seats().next().is_some()
    }

    /// The actions that give up every seat at this keyboard.
    pub fn leave(&self) -> Vec<LaddersAction> {
        let leave = |seat: &Seat| {
            let (game_id, player_id) = (self.replica.game.game_id.clone(), Some(seat.player_id));
            let request = v1::LeaveGameRequest { game_id, player_id, ..Default::default() };
            LaddersAction::Leave(seat.remote.clone(), request)
        };
        self.seats().map(leave).collect()
    }

    fn press_for(&mut self, key: KeyCode) -> Option<LaddersAction> {
        let seat = self.seat_of(key)?;
        let (remote, mut press) = (seat.remote.clone(), Press::new(&self.replica, seat.player_id));
        if let Some(race) = &mut self.race {
            press.reaction = Some(race.press(press.player_id, Instant::now())?);
        }
        Some(LaddersAction::Press(remote, press))
    }

    /// The seat that `key` buzzes or rolls for, if it may do either now.
    fn seat_of(&self, key: KeyCode) -> Option<&Seat> {
        let seat = match key {
            KeyCode::Char(' ') | KeyCode::Enter if self.seats().count() == 1 => self.seats().next(),
            KeyCode::Char(' ') | KeyCode::Enter => self.seat_with_dice(),
            _ => self.seats().find(|seat| self.has_own_keys() && key == KeyCode::Char(seat.key)),
        }?;
        let free = self.replica.game.holder_id.is_none_or(|holder| holder == seat.player_id);
        (free && self.replica.is_running()).then_some(seat)
    }

    /// The player whose last move is still being animated, and the cell that the piece has reached.
    pub fn moving_piece(&self) -> Option<(i32, i32)> {
        let (roll, began) = self.last_move.as_ref()?;
        if matches!(
            roll.result(),
            MoveResult::Overshot | MoveResult::NotEntered | MoveResult::ThirdSix
        ) {
            return None;
        }
        let last = self.replica.cell_count();
        let walk = (1..sum(roll).min(LONGEST_ROLL)).step_by(faces(roll).len()).map(|step| {
            let reach = roll.from_cell.saturating_add(step);
            let bounced = last.saturating_sub(reach.saturating_sub(last)).max(roll.landed_cell);
            if reach > last { bounced } else { reach }
        });
        let stops = roll.jumps.iter().take(4).flat_map(|jump| [jump.from_cell; LINGER]);
        let steps = usize::try_from(began.elapsed().as_millis() / STEP.as_millis()).ok()?;
        walk.chain(stops).nth(steps).map(|cell| (roll.player_id, cell))
    }

    /// Where a player's piece is drawn.
    pub fn drawn_cell(&self, player: &v1::Player) -> i32 {
        self.moving_piece()
            .filter(|&(id, _)| id == player.player_id)
            .map_or(player.position, |(_, cell)| cell)
    }

    /// For each seat kept in a server's game, the command that returns to it. Only the first has
    /// the host's token, so that the others are safe to give to their players.
    pub fn rejoin_commands(&self) -> Vec<String> {
        let Some(flags) = &self.server_flags else { return Vec::new() };
        let command = format!("  snakepit play --game {}", self.replica.game.game_id);
        let mut host = self.host.as_ref().map(|host| format!(" --host-token={}", host.token));
        let mut lines = Vec::new();
        for Seat { player_id, token, .. } in self.seats() {
            let (again, token) = match token.as_str() {
                "" => (", with the same --token if there was one", String::new()),
                _ => ("", format!(" --token={token}")),
            };
            let (name, host) = (self.replica.name(*player_id), host.take().unwrap_or_default());
            lines.push(format!("{name} keeps the seat. To come back{again}:"));
            lines.push(format!("{command} --player {player_id}{flags}{token}{host}"));
        }
        if let Some(host) = host {
            lines.extend([
                "To come back as the host:".to_owned(),
                format!("{command}{flags}{host}"),
            ]);
        }
        lines
    }
}

impl Scene for LaddersScene {
    type Update = v1::GameEvent;
    type Action = LaddersAction;

    fn receive(&mut self, item: StreamItem<v1::GameEvent>) {
        self.disconnected = matches!(item, StreamItem::Disconnected);
        let StreamItem::Update(event) = item else { return };
        let new_race = event.buzzer_open_time != self.replica.game.buzzer_open_time;
        self.log.extend(narrate::event(&mut self.replica, &event));
        if new_race {
            let mover = match &event.kind {
                Some(Kind::Moved(roll)) => Some(roll.player_id),
                _ => None,
            };
            self.race = Race::begun(&self.replica, mover, Instant::now());
        }
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
        if let Some(Kind::Moved(roll)) = event.kind {
            self.last_move = Some((roll, Instant::now()));
            self.scroll = 0;
        }
    }

    fn answered(&mut self, answer: Option<BuzzAnswer>) {
        if let (Some(race), Some(BuzzAnswer { player_id, too_early })) = (&mut self.race, answer) {
            race.answered(player_id, too_early, Instant::now());
        }
    }

    fn press(&mut self, key: KeyCode) -> Option<Vec<LaddersAction>> {
        let question = self.question.take();
        match key {
            _ if self.disconnected => {}
            KeyCode::Up => self.scroll = self.scroll.saturating_add(1),
            KeyCode::Down => self.scroll = self.scroll.saturating_sub(1),
            KeyCode::Char('b') if self.replica.game.outcome.is_some() => self.hides_podium ^= true,
            KeyCode::Char('x') => self.question = self.can_leave().then_some(Question::Leave),
            KeyCode::Char('e') => self.question = self.ender().map(|_| Question::End),
            KeyCode::Char('y') if let Some(question) = question => {
                return Some(match question {
                    Question::Leave => self.leave(),
                    Question::End => Vec::from_iter(self.end()),
                });
            }
            _ if question.is_some() => {}
            KeyCode::Char('s') if let Some(starter) = self.starter() => {
                let game_id = self.replica.game.game_id.clone();
                let request = v1::StartGameRequest { game_id, ..Default::default() };
                return Some(vec![LaddersAction::Start(starter.clone(), request)]);
            }
            _ => return Some(Vec::from_iter(self.press_for(key))),
        }
        Some(Vec::new())
    }

    fn redraw_after(&self) -> Duration {
        match self.race.as_ref().and_then(|race| race.opens_in(Instant::now())) {
            Some(wait) => wait.min(FRAME),
            None if self.moving_piece().is_some() => FRAME,
            None => IDLE_FRAME,
        }
    }
}
