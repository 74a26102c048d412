//! A game as this terminal plays it: its state, and what each key asks of the server.

use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime};

use ratatui::crossterm::event::KeyCode;

use super::action::{LaddersAction, LaddersAnswer};
use super::race::Race;
use super::seating::{Host, Seat, Seating};
use crate::cli::game::narrate;
use crate::cli::game::press::Press;
use crate::cli::game::replica::{Departure, Replica, faces, is_playing, sum};
use crate::cli::game::standings::clock;
use crate::cli::remote::Remote;
use crate::cli::remote::follow;
use crate::cli::remote::resume::{StreamItem, Watcher};
use crate::cli::screen::game_loop::Scene;
use crate::v1::{self, EndReason, GameStatus, MoveResult, game_event::Kind};

const LOG_LINES: usize = 200;
const FRAME: Duration = Duration::from_millis(40);
/// Often enough for a turn's countdown.
const IDLE_FRAME: Duration = Duration::from_millis(500);
/// How long each step of a moving piece is drawn. A step is one cell for each die.
const STEP: Duration = Duration::from_millis(70);
/// A piece lingers this many steps where it lands, before a snake or a ladder takes it.
const LINGER: usize = 5;
const LONGEST_ROLL: i32 = 24;

/// What cannot be undone, and so waits for a `y`.
#[derive(Clone, Copy)]
pub enum Confirmation {
    Leave,
    End,
    StartAlone,
    StartWithoutTheAbsent,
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
    /// When the lobby's wait ends, or would have ended.
    wait_ends: Option<SystemTime>,
    /// The user has asked to leave.
    has_left: bool,
    pub last_move: Option<(v1::Move, Instant)>,
    /// Rows that the user has scrolled up since the last move.
    pub scroll: i32,
    pub disconnected: bool,
    pub confirmation: Option<Confirmation>,
    /// The user has put the podium away, to see the board under it.
    pub hides_podium: bool,
}

impl LaddersScene {
    pub fn new(seating: Seating, server_flags: Option<String>) -> Self {
        let Seating { game, seats, host, matched } = seating;
        let replica = Replica::new(game);
        Self {
            race: Race::under_way(&replica, Instant::now()),
            log: narrate::opening(&replica).into(),
            matched,
            wait_ends: lobby_deadline(&replica),
            replica,
            seats,
            host,
            server_flags,
            last_move: None,
            scroll: 0,
            disconnected: false,
            confirmation: None,
            has_left: false,
            hides_podium: false,
        }
    }

    /// The seats at this keyboard that still take turns.
    pub fn seats(&self) -> impl Iterator<Item = &Seat> {
        self.seats.iter().filter(|seat| self.replica.player(seat.player_id).is_some_and(is_playing))
    }

    /// Every player who has or had a seat at this keyboard.
    pub fn player_ids(&self) -> impl Iterator<Item = i32> {
        self.seats.iter().map(|seat| seat.player_id)
    }

    /// A watch for each seat, which keeps its player here.
    pub fn seats_watchers(&self) -> Vec<Watcher<v1::WatchGameRequest>> {
        let v1::Game { game_id, sequence, .. } = &self.replica.game;
        let watch =
            |it: &Seat| follow::ladders_as(&it.remote, game_id, *sequence, Some(it.player_id));
        self.seats.iter().map(watch).collect()
    }

    /// For a host with no seat, whose token is needed to watch a game for members only.
    pub fn spectators_watcher(&self, remote: &Remote) -> Watcher<v1::WatchGameRequest> {
        let v1::Game { game_id, sequence, members_only, .. } = &self.replica.game;
        let member = self.host.as_ref().filter(|_| *members_only);
        follow::ladders(member.map_or(remote, |host| &host.remote), game_id, *sequence)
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

    /// Whether this is a quick match in which nobody at this keyboard has anything left to do.
    pub fn can_match_again(&self) -> bool {
        self.matched && (self.replica.game.outcome.is_some() || self.seats().next().is_none())
    }

    /// The client of whoever at this keyboard may start the game now.
    pub fn starter(&self) -> Option<&Remote> {
        let players_may = self.replica.rules().players_may_start;
        let player = self.seats().next().filter(|_| players_may).map(|seat| &seat.remote);
        self.host.as_ref().map(|host| &host.remote).or(player).filter(|_| self.replica.is_waiting())
    }

    /// The host's client, if the host is here and may end the game now.
    pub fn ender(&self) -> Option<&Remote> {
        self.host.as_ref().map(|host| &host.remote).filter(|_| self.replica.is_running())
    }

    fn start(&self) -> Option<LaddersAction> {
        let game_id = self.replica.game.game_id.clone();
        let request = v1::StartGameRequest { game_id, ..Default::default() };
        Some(LaddersAction::Start(self.starter()?.clone(), request))
    }

    /// Why starting the game now may not be what the user wants.
    fn doubt_about_starting(&self) -> Option<Confirmation> {
        let people = || self.replica.playing().filter(|player| !player.bot);
        let has_check_in = self.replica.rules().presence.is_some_and(|it| it.check_in);
        if has_check_in && people().any(|player| player.away) {
            return Some(Confirmation::StartWithoutTheAbsent);
        }
        (people().count() == 1).then_some(Confirmation::StartAlone)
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
        let game_id = &self.replica.game.game_id;
        let leave = |it: &Seat| LaddersAction::Leave(it.remote.clone(), it.leave_request(game_id));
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
        let replica = &self.replica;
        let may = match replica.game.holder_id {
            Some(holder) => holder == seat.player_id && replica.may_roll(),
            None => !replica.awaits_question() && !replica.was_wrong(seat.player_id),
        };
        (may && replica.is_running()).then_some(seat)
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
        let forfeit_after = self.replica.rules().presence.and_then(|it| it.forfeit_after);
        let within = forfeit_after.and_then(|it| it.try_into().ok()).map(clock);
        let within = within.map(|time| format!(" within {time}")).unwrap_or_default();
        let mut lines = Vec::new();
        for Seat { player_id, token, .. } in self.seats() {
            let (again, token) = match token.as_str() {
                "" => (", with the same --token if there was one", String::new()),
                _ => ("", format!(" --token={token}")),
            };
            let (name, host) = (self.replica.name(*player_id), host.take().unwrap_or_default());
            lines.push(format!("{name} keeps the seat. To come back{within}{again}:"));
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

fn lobby_deadline(replica: &Replica) -> Option<SystemTime> {
    replica.game.lobby_deadline?.try_into().ok()
}

impl Scene for LaddersScene {
    type Update = v1::GameEvent;
    type Action = LaddersAction;

    fn receive(&mut self, item: StreamItem<v1::GameEvent>) {
        self.disconnected = matches!(item, StreamItem::Disconnected);
        let StreamItem::Update(event) = item else { return };
        let new_race = event.buzzer_open_time != self.replica.game.buzzer_open_time;
        self.log.extend(narrate::event(&mut self.replica, &event));
        self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
        self.wait_ends = lobby_deadline(&self.replica).or(self.wait_ends);
        if let Some(Kind::Moved(roll)) = event.kind {
            self.last_move = Some((roll, Instant::now()));
            self.scroll = 0;
        }
        if new_race {
            let mover = self.last_move.as_ref().map(|(roll, _)| roll.player_id);
            self.race = Race::begun(&self.replica, mover, Instant::now());
        }
        if !self.replica.is_waiting() {
            self.confirmation.take_if(|it| !matches!(it, Confirmation::Leave | Confirmation::End));
        }
    }

    /// A search goes on if its lobby gave way or the server took a seat back. Not so once its time
    /// is up, as after an outage or a sleep: whoever began it may be long gone.
    fn needs_another_game(&self) -> bool {
        let replica = &self.replica;
        let gave_way =
            replica.game.outcome.as_ref().is_some_and(|it| it.reason() == EndReason::MatchAgain);
        let lost_the_seat = |id| {
            replica.player(id).is_none()
                && replica.departures.get(&id).is_none_or(|&how| how == Departure::Forfeited)
        };
        self.matched
            && !self.has_left
            && (gave_way || self.player_ids().any(lost_the_seat))
            && self.wait_ends.is_none_or(|end| SystemTime::now() < end)
    }

    fn answered(&mut self, answer: Option<LaddersAnswer>) {
        match (answer, &mut self.race) {
            (Some(LaddersAnswer::Buzzed { player_id, too_early }), Some(race)) => {
                race.answered(player_id, too_early, Instant::now());
            }
            (Some(LaddersAnswer::NotTheHost), _) => {
                self.host = None;
                self.log.push_back("You no longer host: your user was banned or forgotten".into());
            }
            _ => {}
        }
    }

    fn press(&mut self, key: KeyCode) -> Option<Vec<LaddersAction>> {
        let confirmation = self.confirmation.take();
        match key {
            _ if self.disconnected => {}
            KeyCode::Up => self.scroll = self.scroll.saturating_add(1),
            KeyCode::Down => self.scroll = self.scroll.saturating_sub(1),
            KeyCode::Char('b') if self.replica.game.outcome.is_some() => self.hides_podium ^= true,
            KeyCode::Char('x') => {
                self.confirmation = self.can_leave().then_some(Confirmation::Leave);
            }
            KeyCode::Char('e') => self.confirmation = self.ender().map(|_| Confirmation::End),
            KeyCode::Char('y') if let Some(confirmation) = confirmation => {
                return Some(match confirmation {
                    Confirmation::Leave => {
                        self.has_left = true;
                        self.leave()
                    }
                    Confirmation::End => Vec::from_iter(self.end()),
                    Confirmation::StartAlone | Confirmation::StartWithoutTheAbsent => {
                        Vec::from_iter(self.start())
                    }
                });
            }
            _ if confirmation.is_some() => {}
            KeyCode::Char('n') if self.can_match_again() => return None,
            KeyCode::Char('s') if let Some(start) = self.start() => {
                self.confirmation = self.doubt_about_starting();
                return Some(Vec::from_iter(self.confirmation.is_none().then_some(start)));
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
