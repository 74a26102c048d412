//! Snakes and Ladders on the engine. Each record is one public event.

use std::sync::Arc;

use prost::Message;
use tokio::time::Instant;

use super::codec::{Metadata, load, show, stored};
use super::error::Error;
use super::presses::{Presses, Verdict};
use super::rules::{
    self, Admission, Change, Decision, Event, NewPlayer, Player, PlayerId, Press, Refusal, Round,
    Status, Wakeup,
};
use super::seating::{self, Party, Seated};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::labels::{self, Labels};
use crate::common::protobuf::duration;
use crate::common::time::Time;
use crate::engine::{self, Game, Moment, Outbox, Secrets, Stage, TokenKey, tags};
use crate::store::{Alias, Kind, Name, Points, Score};
use crate::v1;

pub struct Ladders {
    pub id: GameId,
    pub token_key: Option<TokenKey>,
    pub game: rules::Game,
    pub metadata: Metadata,
    /// The pool in which its players wait for it to start.
    pool: Option<Name>,
    round: Round,
    presses: Presses,
}

pub enum Command {
    Play(rules::Command),
    Press(Press),
    /// Seats each party that fits, in order.
    Seat(Vec<Party>),
    /// Seats a player of the game before, or gives the seat that they have.
    Return(Party),
}

pub enum Output {
    Event(Arc<v1::GameEvent>),
    /// A hold or a roll made no event: it was refused, or the dice were the caller's already.
    Unchanged(v1::HoldDiceResponse, Option<v1::Outcome>),
    InWindow(Verdict),
    /// For each party, unless there was no seat for it.
    Seated(Vec<Option<Seated>>),
}

impl Output {
    pub fn event(self) -> Option<v1::GameEvent> {
        if let Self::Event(event) = self { Some(Arc::unwrap_or_clone(event)) } else { None }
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
        game.admission = match secrets.pool {
            _ if !metadata.previous_game_id.is_empty() => Admission::Rematch,
            Some(_) => Admission::Pool,
            None => Admission::Anyone,
        };
        let pool = secrets.pool.filter(|_| game.admission == Admission::Pool);
        let (round, presses) = Default::default();
        Self { id, token_key: secrets.token_key, game, metadata, pool, round, presses }
    }

    /// Applies an event and records it, with all that follows from it.
    fn happen(&mut self, event: &Event, out: &mut Outbox<Self>) -> Arc<v1::GameEvent> {
        self.index(event, out);
        // A panic drops the half-changed game, where an error would put it back in its slot.
        self.game.apply(event).expect("a game can apply the event that it decided");
        let shown = Arc::new(show::event(event, &self.game.seed));
        out.record(&shown);
        out.updates.push(Arc::clone(&shown));

        self.round.follow(&self.game);
        let Self { game, round, presses, .. } = self;
        presses.decide(|player| {
            let refusal = match game.holder {
                _ if round.has_pressed(player) => return None,
                _ if game.status == Status::Over => Some(Refusal::GameEnded),
                Some(holder) => (holder != player).then_some(Refusal::DiceAlreadyHeld),
                None => Some(Refusal::PlayerNotInGame),
            };
            Some(answer(game, refusal))
        });
        shown
    }

    /// What an event that is about to be applied changes in lists and pools.
    fn index(&self, event: &Event, out: &mut Outbox<Self>) {
        let is_on_seats = matches!(
            event.change,
            Change::Joined(_) | Change::Left(_) | Change::TimedOut { forfeited: true, .. }
        );
        out.summary_changed |= is_on_seats || event.status != self.game.status;
        let joiner = if let Change::Joined(player) = &event.change { Some(player) } else { None };
        if let Some(joiner) = joiner {
            out.effects.tags.extend(tags::of::<Self>(&Labels::new(), [joiner.user.as_str()]));
        }

        let Some(pool) = self.pool.filter(|_| self.game.status == Status::Waiting) else { return };
        let waiting = |player: &Player| {
            (!player.user.is_empty()).then(|| seating::waiting(pool, &player.user))
        };
        let alias = |name| Alias { name, number: event.sequence.0, outlives_deletion: false };
        out.effects.aliases.extend(joiner.and_then(waiting).map(alias));
        let is_done = |player: &&Player| {
            event.status != Status::Waiting || event.change == Change::Left(player.id)
        };
        out.effects
            .released
            .extend(self.game.players.iter().chain(joiner).filter(is_done).filter_map(waiting));
    }

    fn obey(&mut self, decision: Decision, out: &mut Outbox<Self>) -> Output {
        let refusal = match decision {
            Decision::Event(event) => return Output::Event(self.happen(&event, out)),
            Decision::Granted => None,
            Decision::Refused(refusal) => Some(refusal),
        };
        let outcome = self.game.outcome.map(|outcome| show::outcome(outcome, &self.game.seed));
        Output::Unchanged(answer(&self.game, refusal), outcome)
    }

    fn play(
        &mut self,
        command: rules::Command,
        now: Time,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        let decision =
            self.game.decide(command, now).map_err(|why| Error::rejected(self.id, why))?;
        Ok(self.obey(decision, out))
    }

    fn press(&mut self, press: Press, now: Time, out: &mut Outbox<Self>) -> Result<Output, Error> {
        let key = out.key.take();
        // A press may get the lock before the alarm does, and still be too late.
        if !self.round.has_pressed(press.player) {
            self.unasked(self.round.close(&self.game, now), out);
        }
        if let Some(decision) = self.round.press(&self.game, press, now) {
            out.key = key;
            return Ok(self.obey(decision, out));
        }
        let verdict = self.presses.wait(press.player, key).map_err(engine::Error::from)?;
        self.unasked(self.round.close(&self.game, now), out);
        Ok(Output::InWindow(verdict))
    }

    /// An event that is no one call's own. A window's verdict answers its winner's retries.
    fn unasked(&mut self, event: Option<Event>, out: &mut Outbox<Self>) {
        let Some(event) = event else { return };
        out.key = if let Change::DiceHeld(winner, _) = event.change {
            self.presses.key_of(winner)
        } else {
            None
        };
        self.happen(&event, out);
    }

    fn seat(&mut self, party: Party, now: Time, out: &mut Outbox<Self>) -> Result<Seated, Error> {
        let first = self.game.sequence.next().0;
        out.key = party.request.map(|(key, _)| key);
        let mut seats = Vec::new();
        for player in party.players {
            let is_taken = self.game.players.iter().any(|other| other.piece == player.piece);
            let player =
                if is_taken { NewPlayer { piece: String::new(), ..player } } else { player };
            self.play(rules::Command::Admit(player), now, out)?;
            seats.extend(self.game.players.last().map(|player| self.seat_of(player)));
        }
        out.effects.aliases.extend(party.request.map(|(_, alias)| tags::answered(alias, first)));
        Ok(Seated { game: self.id, seats })
    }

    fn seat_parties(
        &mut self,
        parties: Vec<Party>,
        now: Time,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        // The store would refuse this too, but only after the rules had refused half a party.
        let is_seated = |user| self.game.seat_of(user).is_some();
        if self.game.status == Status::Waiting
            && parties.iter().flat_map(Party::users).any(is_seated)
        {
            return Err(engine::Error::AliasTaken.into());
        }
        let seat = |party: Party| {
            let fits = self.game.has_room_for(party.players.len(), now);
            fits.then(|| self.seat(party, now, out)).transpose()
        };
        Ok(Output::Seated(parties.into_iter().map(seat).collect::<Result<_, _>>()?))
    }

    /// There is no seat in a game that was cancelled before its start.
    fn take_back(
        &mut self,
        party: Party,
        now: Time,
        out: &mut Outbox<Self>,
    ) -> Result<Option<Seated>, Error> {
        let id =
            party.players.first().and_then(|player| player.id).ok_or(engine::Error::Panicked)?;
        match self.game.players.iter().find(|player| player.id == id) {
            _ if self.game.status == Status::Over && self.game.open_seats > 0 => Ok(None),
            Some(player) if !player.left => {
                Ok(Some(Seated { game: self.id, seats: vec![self.seat_of(player)] }))
            }
            Some(_) => Err(Error::PlayerNotInGame(id.0)),
            None if self.game.former_players.contains(&id) => Err(Error::PlayerNotInGame(id.0)),
            None if self.game.status == Status::Waiting => self.seat(party, now, out).map(Some),
            None => Err(Error::GameFull("the rematch has started without this player")),
        }
    }

    fn seat_of(&self, player: &Player) -> v1::Seat {
        seating::seat(show::player(player), self.token_key.as_ref())
    }
}

/// The answer to a hold, as the game stands.
fn answer(game: &rules::Game, refusal: Option<Refusal>) -> v1::HoldDiceResponse {
    v1::HoldDiceResponse {
        success: Some(refusal.is_none()),
        refusal: refusal.map(show::refusal).unwrap_or_default().into(),
        holder_id: game.holder.map(|holder| holder.0),
        sequence: game.sequence.0,
        wait: if let Some(Refusal::TooEarly(wait)) = refusal { Some(duration(wait)) } else { None },
    }
}

impl Game for Ladders {
    const KIND: Kind = Kind(1);
    const NAME: &'static str = "ladders";
    const RECENT_REQUESTS: usize = 8;
    const UPDATES_ARE_RECORDS: bool = true;
    const TAIL_BYTES: usize = 4 << 10;

    type Command = Command;
    type Output = Output;
    type Error = Error;
    type Update = Arc<v1::GameEvent>;
    type Opening = v1::GameEvent;
    type Fact = v1::GameEvent;
    type State = stored::LaddersState;
    type Summary = v1::GameSummary;

    fn from_opening(id: GameId, event: v1::GameEvent, secrets: &Secrets) -> Result<Self, Corrupt> {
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
        tags::of::<Self>(
            &self.metadata.labels,
            self.game.people().map(|player| player.user.as_str()),
        )
    }

    fn scores(&self, time: Time) -> Vec<Score> {
        let Some(winner) = self.game.ranked_winner() else { return Vec::new() };
        let users = || self.game.people().filter(|player| !player.user.is_empty());
        let of_board = |name: &String| {
            let board = tags::board::<Self>(name);
            users().map(move |player| Score {
                board: board.clone(),
                member: player.user.clone(),
                name: player.name.clone(),
                points: Points::Add((player.id == winner).into()),
                game: self.id,
                time: time.0,
            })
        };
        self.metadata.leaderboards.iter().flat_map(of_board).collect()
    }

    fn due(&self) -> Option<Time> {
        self.game.due()
    }

    fn is_playing(&self, player: i32) -> bool {
        self.game.active_player(PlayerId(player)).is_some()
    }

    fn players_may_start(&self) -> bool {
        self.game.rules.players_may_start
    }

    fn act(
        &mut self,
        command: Command,
        Moment { time: now, .. }: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        let output = match command {
            Command::Play(command) => self.play(command, now, out)?,
            Command::Press(press) => self.press(press, now, out)?,
            Command::Seat(parties) => self.seat_parties(parties, now, out)?,
            Command::Return(party) => Output::Seated(vec![self.take_back(party, now, out)?]),
        };
        self.unasked(self.game.end_if_deserted(now), out);
        Ok(output)
    }

    fn output_of(&self, event: v1::GameEvent) -> Output {
        Output::Event(Arc::new(event))
    }

    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        let due = self.round.due(&self.game)?;
        let now = now();
        now.instant.checked_add(due.since(now.time))
    }

    fn step(&mut self, moment: Moment, out: &mut Outbox<Self>) {
        let (now, chance) = (moment.time, rand::random_range(..usize::MAX));
        let wakeup = Wakeup { now, up_since: moment.up_since.unwrap_or(now), chance };
        while let Some(event) = self.round.decide_due(&self.game, wakeup) {
            self.unasked(Some(event), out);
            // The bots that fill a lobby come in one write.
            if self.game.status != Status::Waiting {
                break;
            }
        }
    }

    fn suspend(&mut self, moment: Moment, out: &mut Outbox<Self>) {
        self.unasked(self.round.judge(&self.game, moment.time), out);
    }

    fn shown(&mut self) {
        self.presses.announce();
    }

    fn plays_itself(&self) -> bool {
        self.game.needs_no_person()
    }

    fn is_pinned(&self, now: Time) -> bool {
        self.round.matters(&self.game, now)
    }

    fn bytes(&self) -> usize {
        let rules::Game { board, players, former_players, capacities, seed, rules, .. } =
            &self.game;
        let presses = if rules.buzzer.is_some() { 160 } else { 0 };
        let each = |player: &Player| {
            player.name.len() + player.piece.len() + player.user.len() + 48 + presses
        };
        size_of_val(board.jumps())
            + size_of_val(&**players)
            + players.iter().map(each).sum::<usize>()
            + size_of_val(&**former_players)
            + 16 * capacities.len()
            + seed.reveal().len()
            + labels::bytes(&self.metadata.labels, &self.metadata.leaderboards)
    }

    fn update_bytes(event: &Arc<v1::GameEvent>) -> usize {
        size_of::<v1::GameEvent>() + event.encoded_len()
    }
}
