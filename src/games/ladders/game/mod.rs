//! Snakes and Ladders on the engine. Each record is one public event.

mod attendance;
mod forget;
mod play;
mod presence;
mod seat;
mod update;

use tokio::time::Instant;

use self::attendance::Attendance;
pub use self::update::Update;
use super::codec::{Metadata, load, show, stored};
use super::error::Error;
use super::join_code;
use super::presses::{Presses, Verdict};
use super::rules::{
    self, BuzzerRound, JoinPolicy, NewPlayer, Player, PlayerId, Press, Status, Wakeup,
};
use super::seating::{Party, Seated};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::labels;
use crate::common::time::Time;
use crate::engine::{self, Game, Mentions, Moment, Outbox, Random, Secrets, Stage, TokenKey, tags};
use crate::store::{Name, Points, Score, UserVersion};
use crate::v1;

pub struct Ladders {
    pub id: GameId,
    pub token_key: Option<TokenKey>,
    pub game: rules::Game,
    pub metadata: Metadata,
    /// For a quick match: the pool in which its players wait for it to start.
    pool: Option<Name>,
    round: BuzzerRound,
    presses: Presses,
    /// Set if the game has presence, once it has its place in memory.
    attendance: Option<Attendance>,
    /// When the last stall ended that was long enough to be an outage for the game's timers.
    stalled_until: Time,
    /// An untrusted host has just ended it, and so chose the moment of its result.
    is_unranked: bool,
}

pub enum Command {
    Play(rules::Command),
    /// With what `Shared::admit` said of the player's user. A refusal comes this far so that a
    /// retry is answered before it.
    Join(NewPlayer, Result<Vec<UserVersion>, engine::Error>),
    Press(Press),
    End {
        is_trusted: bool,
    },
    /// Seats each party that fits, in order.
    Seat(Vec<Party>),
    /// Seats a player of the game before, or gives the seat that they have.
    Return(PlayerId, Party),
    /// A player who is away opens a watch.
    ComeBack(PlayerId),
    /// Ends a quick match's lobby if its players would fit in an older one with that many open
    /// seats.
    GiveWay {
        room: usize,
    },
}

pub enum Output {
    Event(Box<v1::GameEvent>),
    /// A hold or a roll made no event: it was refused, or the dice were the caller's already.
    Unchanged(v1::HoldDiceResponse, Option<v1::Outcome>),
    InWindow(Verdict),
    /// Each party's seats, or `None` if there were none for it.
    Seated(Vec<Option<Seated>>),
    Done,
}

impl Output {
    pub fn event(self) -> Option<v1::GameEvent> {
        if let Self::Event(event) = self { Some(*event) } else { None }
    }

    pub fn seated(self) -> Vec<Option<Seated>> {
        if let Self::Seated(parties) = self { parties } else { Vec::new() }
    }
}

impl Ladders {
    pub fn snapshot(&self) -> v1::Game {
        show::game(&self.game, self.id.to_string(), &self.metadata)
    }

    fn new(id: GameId, (mut game, metadata): (rules::Game, Metadata), secrets: &Secrets) -> Self {
        game.join_policy = metadata.join_policy(secrets.pool.is_some());
        let pool = secrets.pool.filter(|_| game.join_policy == JoinPolicy::Pool);
        let (round, presses, stalled_until) = Default::default();
        Self {
            id,
            token_key: secrets.token_key,
            game,
            metadata,
            pool,
            round,
            presses,
            attendance: None,
            stalled_until,
            is_unranked: false,
        }
    }

    /// Since when the game has been able to take calls without a break.
    fn up_since(&self, moment: Moment) -> Time {
        moment.up_since.unwrap_or(moment.time).max(self.stalled_until)
    }
}

impl Game for Ladders {
    const UPDATES_ARE_RECORDS: bool = true;
    const TAIL_BYTES: usize = 4 << 10;
    const OVER: i32 = v1::GameStatus::Over as i32;
    const HAS_HOST: bool = true;

    type Command = Command;
    type Output = Output;
    type Error = Error;
    type Update = Update;
    type FirstFact = v1::GameEvent;
    type Fact = v1::GameEvent;
    type State = stored::LaddersState;
    type Summary = v1::GameSummary;
    type Kept = Option<Attendance>;

    fn from_first_fact(
        id: GameId,
        event: v1::GameEvent,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt> {
        Ok(Self::new(id, load::created(event, secrets.seed.clone())?, secrets))
    }

    fn from_state(
        id: GameId,
        state: stored::LaddersState,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt> {
        Ok(Self::new(id, load::state(state, secrets.seed.clone())?, secrets))
    }

    fn replay(&mut self, event: v1::GameEvent) -> Result<(), Corrupt> {
        self.game.apply(&load::event(event)?)
    }

    fn installed(&mut self, kept: &mut Option<Attendance>, now: Time) {
        if self.game.rules.presence.is_some() {
            let attendance = kept.get_or_insert_default();
            attendance.register().excuse_everybody(now);
            self.attendance = Some(attendance.clone());
        }
    }

    fn needs_every_record(&self) -> bool {
        self.game.has_unknown_ties()
    }

    fn state(&self) -> stored::LaddersState {
        show::state(&self.game, self.snapshot())
    }

    fn stage(&self) -> Stage {
        match self.game.status {
            Status::Waiting => Stage::Created,
            Status::Running => Stage::Started,
            Status::Over => Stage::Ended,
        }
    }

    fn time(&self) -> Option<Time> {
        Some(self.game.updated)
    }

    fn status(&self) -> i32 {
        show::status(self.game.status).into()
    }

    fn summary(&self, _: Time) -> v1::GameSummary {
        show::summary(&self.game, &self.metadata.labels)
    }

    fn tags(&self) -> Vec<Name> {
        let mut tags = tags::of::<Self>(&self.metadata.labels, []);
        tags.extend(self.open_seats_tags(0, self.open_seats()));
        tags
    }

    fn aliases(&self) -> Vec<Name> {
        Vec::from_iter(join_code::alias(&self.metadata.join_code))
    }

    fn scores(&self, time: Time) -> Vec<Score> {
        let Some(winner) = self.game.ranked_winner().filter(|_| !self.is_unranked) else {
            return Vec::new();
        };
        let users = || self.game.distinct_people().filter(|player| !player.user.is_empty());
        let of_board = |name: &String| {
            let board = tags::board::<Self>(name);
            users().map(move |player| Score {
                board: board.clone(),
                member: player.user.clone(),
                name: self.game.name_of(&player.user).into(),
                points: Points::Add((player.user == winner.user).into()),
                game: self.id,
                time: time.0,
            })
        };
        self.metadata.leaderboards.iter().flat_map(of_board).collect()
    }

    fn due(&self) -> Option<Time> {
        self.game.due().into_iter().chain(self.game.presence_due_unseen()).min()
    }

    fn users(&self) -> Vec<&str> {
        self.game.people().map(|player| player.user.as_str()).collect()
    }

    fn player_of(&self, user: &str) -> Option<i32> {
        self.game.seat_of(user).map(|player| player.id.0)
    }

    fn departure(&self, user: &str) -> Option<Command> {
        let player = self.game.seat_of(user).filter(|_| self.game.status != Status::Over)?;
        Some(Command::Play(rules::Command::Leave(player.id)))
    }

    fn is_introduction(event: &v1::GameEvent) -> bool {
        matches!(event.kind, Some(v1::game_event::Kind::Joined(_)))
    }

    fn introductions(&self) -> usize {
        self.game.joins.try_into().unwrap_or(usize::MAX)
    }

    fn forget(&mut self, user: &str, mentions: &mut Mentions<Self>) {
        self.anonymize(user, mentions);
    }

    fn is_playing(&self, player: i32) -> bool {
        self.game.active_player(PlayerId(player)).is_some()
    }

    fn players_may_start(&self) -> bool {
        // In a rematch they may not, or the first player to return could shut the others out.
        self.game.rules.players_may_start && self.game.join_policy != JoinPolicy::Rematch
    }

    fn act(
        &mut self,
        command: Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        let now = moment.time;
        // A call may get the lock before the alarm does. It is told that the game is over only once
        // that is stored.
        self.record_automatic(self.game.call_time(now), out);
        let output = match command {
            Command::End { is_trusted } => {
                let output = self.play(rules::Command::End, now, out)?;
                self.is_unranked = !is_trusted;
                output
            }
            Command::Play(command) => {
                match command {
                    rules::Command::Roll { player, .. } => self.hear_from(player, now, out),
                    rules::Command::Ask(_) if self.round.contenders().next().is_some() => {
                        return Err(Error::WrongStatus("the buzzer's window is open"));
                    }
                    _ => {}
                }
                self.play(command, now, out)?
            }
            Command::Join(player, admitted) => {
                out.effects.users = admitted?;
                self.play(rules::Command::Join(player), now, out)?
            }
            Command::Press(press) => self.press(press, now, out)?,
            Command::Seat(parties) => self.seat_parties(parties, moment, out)?,
            Command::Return(id, party) => {
                Output::Seated(vec![self.seat_returning(id, party, now, out)?])
            }
            Command::ComeBack(player) => {
                self.record_automatic(self.game.come_back(player, now), out);
                Output::Done
            }
            Command::GiveWay { room }
                if self.open_seats() > 0 && self.game.players.len() <= room =>
            {
                self.play(rules::Command::GiveWay, now, out)?
            }
            Command::GiveWay { .. } => Output::Done,
        };
        self.record_automatic(self.game.end_if_nobody_can_join(now), out);
        Ok(output)
    }

    fn output_of(&self, event: v1::GameEvent) -> Output {
        Output::Event(Box::new(event))
    }

    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        let due = self.round.due(&self.game);
        if due.is_none() && self.attendance.is_none() {
            return None;
        }
        let now = now();
        let due = self.game.extended_lobby_deadline(self.up_since(now)).or(due);
        let due = due.into_iter().chain(self.presence_due(now)).min()?;
        now.instant.checked_add(due.since(now.time))
    }

    fn step(&mut self, moment: Moment, random: &Random, out: &mut Outbox<Self>) {
        let (now, chance) = (moment.time, random.draw::<u32>() as usize);
        self.take_attendance(moment, out);
        let wakeup = Wakeup { now, up_since: self.up_since(moment), chance };
        while let Some(event) = self.round.decide_due(&self.game, wakeup) {
            self.record_automatic(Some(event), out);
            // The bots that fill a lobby come in one write.
            if self.game.status != Status::Waiting {
                break;
            }
        }
        self.record_automatic(self.game.end_if_nobody_can_join(now), out);
    }

    /// Drops an open window, so that its callers press again. Judging it early would shut out the
    /// players whose presses take longer to arrive.
    fn suspend(&mut self, _: Moment, _: &mut Outbox<Self>) {
        (self.round, self.presses) = Default::default();
    }

    fn published(&mut self) {
        self.presses.announce();
    }

    fn stalled(&mut self, began: Time, ended: Time) {
        if self.game.is_outage(ended.since(began)) {
            self.stalled_until = ended;
        }
        self.excuse_stall(began, ended);
        self.round.stalled(&self.game, began, ended);
    }

    fn plays_itself(&self) -> bool {
        self.game.needs_no_person()
    }

    fn is_pinned(&self, now: Time) -> bool {
        self.round.affects_verdict(&self.game, now)
    }

    fn has_unstored_timer(&self) -> bool {
        self.game.expected().next().is_some() || self.game.puts_off_a_forfeit(self.stalled_until)
    }

    fn bytes(&self) -> usize {
        let rules::Game { board, players, former_players, capacities, seed, rules, .. } =
            &self.game;
        let presses = if rules.buzzer.is_some() { 160 } else { 0 };
        let attendance = if rules.presence.is_some() { 48 } else { 0 };
        let each = |player: &Player| {
            player.name.len() + player.piece.len() + player.user.len() + 48 + presses + attendance
        };
        size_of_val(board.jumps())
            + size_of_val(&**players)
            + players.iter().map(each).sum::<usize>()
            + size_of_val(&**former_players)
            + 16 * capacities.len()
            + seed.reveal().len()
            + self.game.question.as_ref().map_or(0, |question| question.text.len())
            + labels::bytes(&self.metadata.labels, &self.metadata.leaderboards)
    }

    fn update_bytes(update: &Update) -> usize {
        2 * size_of::<Update>() + update.response.len()
    }
}
