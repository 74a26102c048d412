//! Snakes and Ladders on the engine. Each record is one public event.

use std::sync::Arc;

use prost::Message;
use tokio::time::Instant;

use super::codec::{load, show, stored};
use super::error::Error;
use super::rules::{self, Command, Decision, Event, PlayerId};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::engine::{Game, Header, Moment, Outbox, Secrets, TokenKey};
use crate::store::Kind;
use crate::v1;

pub struct Ladders {
    id: GameId,
    pub token_key: Option<TokenKey>,
    pub game: rules::Game,
}

pub enum Output {
    Event(Arc<v1::GameEvent>),
    /// A hold or a roll made no event: it was refused, or the dice were the caller's already.
    Unchanged {
        refusal: Option<v1::Refusal>,
        holder_id: Option<i32>,
        sequence: u32,
        outcome: Option<v1::Outcome>,
    },
}

impl Output {
    pub fn event(self) -> Option<v1::GameEvent> {
        match self {
            Self::Event(event) => Some(Arc::unwrap_or_clone(event)),
            Self::Unchanged { .. } => None,
        }
    }
}

impl Ladders {
    pub fn snapshot(&self) -> v1::Game {
        show::game(&self.game, self.id.to_string(), self.token_key.is_some())
    }

    pub fn new(id: GameId, game: rules::Game, secrets: &Secrets) -> Self {
        Self { id, token_key: secrets.token_key, game }
    }

    fn happen(&mut self, event: &Event, out: &mut Outbox<Self>) -> Arc<v1::GameEvent> {
        // A panic drops the half-changed game, where an error would put it back in its slot.
        self.game.apply(event).expect("a game can apply the event that it decided");
        let shown = show::event(event, &self.game.seed);
        out.fact = Some(shown.encode_to_vec());
        let shown = Arc::new(shown);
        out.updates.push(Arc::clone(&shown));
        shown
    }

    fn unchanged(&self, refusal: Option<rules::Refusal>) -> Output {
        Output::Unchanged {
            refusal: refusal.map(show::refusal),
            holder_id: self.game.holder.map(|holder| holder.0),
            sequence: self.game.sequence.0,
            outcome: self.game.outcome.map(|outcome| show::outcome(outcome, &self.game.seed)),
        }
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

    fn header(&self) -> Header<v1::GameSummary> {
        Header {
            status: show::status(self.game.status).into(),
            due: self.game.due(),
            summary: show::summary(&self.game),
        }
    }

    fn is_playing(&self, player: i32) -> bool {
        self.game.active_player(PlayerId(player)).is_some()
    }

    fn act(
        &mut self,
        command: Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        Ok(match self.game.decide(command, moment.time)? {
            Decision::Event(event) => Output::Event(self.happen(&event, out)),
            Decision::Granted => self.unchanged(None),
            Decision::Refused(refusal) => self.unchanged(Some(refusal)),
        })
    }

    fn output_of(&self, event: v1::GameEvent) -> Output {
        Output::Event(Arc::new(event))
    }

    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        let due = self.game.due()?;
        let now = now();
        now.instant.checked_add(due.since(now.time))
    }

    fn step(&mut self, moment: Moment, out: &mut Outbox<Self>) {
        let (now, chance) = (moment.time, rand::random_range(..usize::MAX));
        if let Some(event) = self.game.decide_due(rules::Wakeup {
            now,
            up_since: moment.up_since.unwrap_or(now),
            chance,
        }) {
            self.happen(&event, out);
        }
    }

    fn plays_itself(&self) -> bool {
        self.game.needs_no_person()
    }

    fn is_over(&self) -> bool {
        self.game.status == rules::Status::Over
    }

    fn bytes(&self) -> usize {
        let rules::Game { board, players, former_players, capacities, seed, .. } = &self.game;
        let text: usize =
            players.iter().map(|player| player.name.len() + player.piece.len() + 48).sum();
        size_of_val(board.jumps())
            + size_of_val(&**players)
            + text
            + size_of_val(&**former_players)
            + 16 * capacities.len()
            + seed.reveal().len()
    }

    fn update_bytes(event: &Arc<v1::GameEvent>) -> usize {
        size_of::<v1::GameEvent>() + event.encoded_len()
    }
}
