//! Snake on the engine. Calls, changes of status, and ticks that eat or take a queued direction
//! are records. Plain ticks are not.

use std::sync::Arc;

use tokio::time::Instant;

use super::codec::{Metadata, load, show, stored};
use super::error::Error;
use super::metronome::Metronome;
use super::rules::{self, Autopilot, Command, Input, Status, Step};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::labels;
use crate::common::names::given_name;
use crate::common::time::Time;
use crate::engine::{Game, Mentions, Moment, Outbox, Random, Secrets, Stage, tags};
use crate::store::{Name, Points, Score};
use crate::v1;

/// An autopilot that never eats still has its turns written, so that they cannot pile up.
const MAX_UNWRITTEN_INPUTS: usize = 1_000;
/// More ticks than this in one call run off the async threads, as do any two of an autopilot.
const FEW_TICKS: u16 = 100;
/// An autopilot's tick takes about as long as this many plain ones.
const PILOT_TICKS: u128 = 5;
/// An autopilot's plan, for each cell.
const PILOT_BYTES: usize = 4;

pub struct Snake {
    id: GameId,
    pub metadata: Metadata,
    pub game: rules::Game,
    /// The tick and the score of the last record, and the inputs taken since.
    written_tick: u32,
    written_score: i32,
    unwritten: Vec<Input>,
    /// Set while the server's clock drives the game.
    metronome: Option<Metronome>,
    /// The game was loaded while the clock drove it, so it is paused, but no record says so yet.
    interrupted: bool,
}

pub struct Output {
    /// The game as it now stands. A steer, which must be quick however long the snake, has none.
    pub game: Option<v1::SnakeGame>,
    /// The tick that will take the newest input.
    pub steered_tick: u32,
}

/// What a command did.
#[derive(Clone, Copy)]
enum Applied {
    None,
    Changed,
    /// With the tick that will take the input.
    Steered(u32),
}

#[derive(Clone)]
pub enum Update {
    Step(Step),
    Snapshot(Arc<v1::SnakeGame>),
}

impl Snake {
    pub fn snapshot(&self) -> v1::SnakeGame {
        show::game(&self.game, self.id.to_string(), &self.metadata)
    }

    fn new(id: GameId, (game, metadata): (rules::Game, Metadata)) -> Self {
        Self {
            id,
            metadata,
            written_score: game.world.progress().score,
            written_tick: game.world.progress().tick,
            game,
            unwritten: Vec::new(),
            metronome: None,
            interrupted: false,
        }
    }

    fn apply(
        &mut self,
        command: Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Applied, rules::Rejection> {
        let changed = match command {
            Command::Start => self.game.start()?,
            Command::Pause => self.game.pause()?,
            Command::End => self.game.give_up(),
            Command::Steer(direction, tick) => {
                return self.game.steer(direction, tick).map(Applied::Steered);
            }
            Command::Tick { count, direction } => {
                self.game.check_manual_tick()?;
                direction.map(|direction| self.game.steer(direction, None)).transpose()?;
                let steps = (0..count).map_while(|_| self.game.tick(&mut self.unwritten));
                out.updates.extend(steps.filter(|_| moment.watched).map(Update::Step));
                true
            }
        };
        Ok(if changed { Applied::Changed } else { Applied::None })
    }

    /// Plays one tick of the server's clock. Returns whether it must be stored before it is
    /// published.
    fn clock_tick(&mut self, moment: Moment, out: &mut Outbox<Self>) -> bool {
        let Some(metronome) = &mut self.metronome else { return self.interrupted };
        if moment.watched {
            metronome.attend(moment.instant);
        } else if metronome.is_unattended(moment.instant) {
            return self.game.pause() == Ok(true);
        }
        metronome.tick(self.game.world.progress().interval);
        // Unless this tick is written, a crash would put its direction back in the queue.
        let waiting = self.game.queued.len();
        let step = self.game.tick(&mut self.unwritten);
        out.updates.extend(step.filter(|_| moment.watched).map(Update::Step));
        self.game.queued.len() < waiting
            || step.is_none_or(|step| step.ate.is_some())
            || self.unwritten.len() >= MAX_UNWRITTEN_INPUTS
    }

    /// Records all that has happened since the last record. `before` is the status until now.
    fn write(
        &mut self,
        before: Status,
        steered: Option<u32>,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) {
        let inputs = std::mem::take(&mut self.unwritten);
        let change = show::change(&self.game, self.written_tick, &inputs, steered);
        out.record(&change);
        out.summary_changed = self.game.status != before || change.score != self.written_score;
        (self.written_tick, self.written_score) = (change.tick, change.score);
        self.interrupted = false;
        if self.game.status != before {
            self.metronome = self.is_on_the_clock().then(|| Metronome::start(moment.instant));
            out.updates.extend(moment.watched.then(|| Update::Snapshot(self.snapshot().into())));
        }
    }
}

impl Game for Snake {
    const UPDATES_ARE_RECORDS: bool = false;
    const TAIL_BYTES: usize = 8 << 10;
    const OVER: i32 = v1::SnakeStatus::Over as i32;

    type Command = Command;
    type Output = Output;
    type Error = Error;
    type Update = Update;
    type FirstFact = v1::SnakeGame;
    type Fact = stored::SnakeChange;
    type State = stored::SnakeState;
    type Kept = ();
    type Summary = v1::SnakeGameSummary;

    fn from_first_fact(
        id: GameId,
        snapshot: v1::SnakeGame,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt> {
        Ok(Self::new(id, load::created(snapshot, secrets.seed.clone())?))
    }

    fn from_state(
        id: GameId,
        state: stored::SnakeState,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt> {
        Ok(Self::new(id, load::state(state, secrets.seed.clone())?))
    }

    fn replay(&mut self, change: stored::SnakeChange) -> Result<(), Corrupt> {
        (self.written_tick, self.written_score) = (change.tick, change.score);
        load::apply(&mut self.game, &change)
    }

    fn loaded(&mut self) {
        self.interrupted = self.is_on_the_clock() && self.game.pause() == Ok(true);
    }

    /// Only a game that was created running is on the clock here, since loading pauses one.
    fn installed(&mut self, (): &mut (), _: Time) {
        self.metronome = self.is_on_the_clock().then(|| Metronome::start(Instant::now()));
        self.published();
    }

    fn state(&self) -> stored::SnakeState {
        show::state(&self.game, self.snapshot())
    }

    fn stage(&self) -> Stage {
        match self.game.status {
            Status::Ready => Stage::Created,
            Status::Running | Status::Paused => Stage::Started,
            Status::Over => Stage::Ended,
        }
    }

    /// Only record 1 has a time.
    fn time(&self) -> Option<Time> {
        (self.game.status == Status::Ready).then_some(self.metadata.created)
    }

    fn status(&self) -> i32 {
        show::status(self.game.status).into()
    }

    fn summary(&self, time: Time) -> v1::SnakeGameSummary {
        show::summary(&self.game, &self.metadata, time)
    }

    fn tags(&self) -> Vec<Name> {
        tags::of::<Self>(&self.metadata.labels, [])
    }

    fn scores(&self, time: Time) -> Vec<Score> {
        let score = |name: &String| Score {
            board: tags::board::<Self>(name),
            member: self.metadata.user_id.clone(),
            name: given_name(&self.metadata.player_name).unwrap_or("").into(),
            points: Points::RaiseTo(self.game.world.progress().score.into()),
            game: self.id,
            time: time.0,
        };
        self.metadata.leaderboards.iter().map(score).collect()
    }

    /// A game on the clock is always due, so after a crash it is loaded, paused and listed as such.
    fn due(&self) -> Option<Time> {
        self.is_on_the_clock().then_some(self.metadata.created)
    }

    fn users(&self) -> Vec<&str> {
        vec![&self.metadata.user_id]
    }

    fn departure(&self, user: &str) -> Option<Command> {
        (self.metadata.user_id == user && self.game.status != Status::Over).then_some(Command::End)
    }

    fn forget(&mut self, user: &str, Mentions { first_fact, summaries, .. }: &mut Mentions<Self>) {
        let own = (&mut self.metadata.user_id, &mut self.metadata.player_name);
        let first = (&mut first_fact.user_id, &mut first_fact.player_name);
        let listed = summaries.iter_mut().map(|it| (&mut it.user_id, &mut it.player_name));
        for (id, name) in listed.chain([own, first]).filter(|(id, _)| *id == user) {
            (*id, *name) = Default::default();
        }
    }

    fn act(
        &mut self,
        command: Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        let before = self.game.status;
        let applied = self.apply(command, moment, out)?;
        let steered = if let Applied::Steered(tick) = applied { Some(tick) } else { None };
        if !matches!(applied, Applied::None) {
            self.write(before, steered, moment, out);
        }
        if let Some(metronome) = &mut self.metronome {
            metronome.attend(moment.instant);
        }
        Ok(Output {
            game: steered.is_none().then(|| self.snapshot()),
            steered_tick: steered.unwrap_or(0),
        })
    }

    fn output_of(&self, change: stored::SnakeChange) -> Output {
        Output { game: Some(self.snapshot()), steered_tick: load::steered_tick(&change) }
    }

    fn is_long(&self, command: &Command) -> bool {
        let few =
            if self.game.world.settings().autopilot == Autopilot::None { FEW_TICKS } else { 1 };
        matches!(command, &Command::Tick { count, .. } if count > few)
            && self.game.check_manual_tick().is_ok()
    }

    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        let next_tick = self
            .metronome
            .as_ref()
            .map(|metronome| metronome.next_tick(self.game.world.progress().interval));
        next_tick.or_else(|| self.interrupted.then(|| now().instant))
    }

    fn step(&mut self, moment: Moment, _: &Random, out: &mut Outbox<Self>) {
        let before = self.game.status;
        if self.clock_tick(moment, out) {
            self.write(before, None, moment, out);
        }
    }

    fn suspend(&mut self, moment: Moment, out: &mut Outbox<Self>) {
        if self.is_on_the_clock() && self.game.pause() == Ok(true) {
            self.write(Status::Running, None, moment, out);
        }
    }

    fn published(&mut self) {
        if let Some(metronome) = &mut self.metronome {
            metronome.published(Instant::now(), self.game.world.progress().interval);
        }
    }

    fn is_on_the_clock(&self) -> bool {
        self.game.status == Status::Running && !self.game.world.settings().manual_clock
    }

    fn starts_the_clock(&self, command: &Command) -> bool {
        *command == Command::Start
            && !self.game.world.settings().manual_clock
            && matches!(self.game.status, Status::Ready | Status::Paused)
    }

    fn clock_cost(&self) -> usize {
        let settings = self.game.world.settings();
        let each = if settings.autopilot == Autopilot::None { 1 } else { PILOT_TICKS };
        let ticks = 1_000_u128.div_ceil(settings.min_tick_interval.as_millis().max(1));
        usize::try_from(each * ticks).unwrap_or(usize::MAX)
    }

    fn bytes(&self) -> usize {
        let settings = self.game.world.settings();
        let area = settings.grid.area();
        let pilot = if settings.autopilot == Autopilot::None { 0 } else { PILOT_BYTES * area };
        let cells = settings.obstacles.len() + self.game.world.progress().body.capacity();
        let Metadata { labels, leaderboards, user_id, player_name, .. } = &self.metadata;
        let text = labels::bytes(labels, leaderboards) + user_id.len() + player_name.len();
        size_of_val(&**settings)
            + size_of::<Input>() * self.game.queued.capacity()
            + text
            + 128 * settings.food_kinds.len()
            + 2 * cells
            + area / 4
            + pilot
    }

    fn update_bytes(update: &Update) -> usize {
        size_of::<Update>()
            + match update {
                Update::Step(_) => 0,
                Update::Snapshot(game) => {
                    let obstacles =
                        game.settings.as_ref().map_or(0, |settings| settings.obstacles.len());
                    size_of::<v1::SnakeGame>()
                        + size_of::<v1::GridCell>() * (game.body.len() + obstacles)
                }
            }
    }
}
