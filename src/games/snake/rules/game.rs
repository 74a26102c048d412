//! A world with somebody at the controls: its status, its queue of inputs and its autopilot.

use std::collections::VecDeque;

use super::{Autopilot, Direction, Input, Pilot, Step, World};

const MAX_QUEUED: usize = 256;
pub const MAX_TICKS_AHEAD: u32 = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ready,
    Running,
    Paused,
    Over,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Command {
    Start,
    Pause,
    /// With the tick that should take it, if the player names one.
    Steer(Direction, Option<u32>),
    Tick {
        count: u16,
        direction: Option<Direction>,
    },
    End,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rejection {
    WrongStatus(&'static str),
    ClockNotManual,
    QueueFull,
    TooFarAhead { wanted: u32, now: u32 },
}

const OVER: Rejection = Rejection::WrongStatus("the game is over");

/// A method that returns an error, or `false` for "left as it is", has changed nothing.
pub struct Game {
    pub world: World,
    pub status: Status,
    /// Inputs not yet taken, in order of tick and one at most for each.
    pub queued: VecDeque<Input>,
    /// The autopilot, made when first needed. It works from the world alone, so none of it is
    /// stored.
    pilot: Option<Pilot>,
}

impl Game {
    pub fn new(world: World, status: Status, queued: VecDeque<Input>) -> Self {
        Self { world, status, queued, pilot: None }
    }

    pub fn start(&mut self) -> Result<bool, Rejection> {
        match self.status {
            Status::Over => Err(OVER),
            _ => Ok(self.enter(Status::Running)),
        }
    }

    pub fn pause(&mut self) -> Result<bool, Rejection> {
        match self.status {
            Status::Over => Err(OVER),
            Status::Ready => Err(Rejection::WrongStatus("the game has not started")),
            _ => Ok(self.enter(Status::Paused)),
        }
    }

    pub fn give_up(&mut self) -> bool {
        self.world.give_up();
        self.enter(Status::Over)
    }

    /// Queues a direction, and gives the tick that will take it.
    pub fn steer(&mut self, direction: Direction, wanted: Option<u32>) -> Result<u32, Rejection> {
        if self.status == Status::Over {
            return Err(OVER);
        }
        if self.world.settings().autopilot != Autopilot::None {
            return Err(Rejection::WrongStatus("an autopilot steers this game"));
        }
        if self.queued.len() >= MAX_QUEUED {
            return Err(Rejection::QueueFull);
        }
        let now = self.world.progress().tick;
        let mut tick = match wanted {
            Some(wanted) if wanted.saturating_sub(now) > MAX_TICKS_AHEAD => {
                return Err(Rejection::TooFarAhead { wanted, now });
            }
            Some(wanted) => wanted.max(now + 1),
            None => self.queued.back().map_or(now, |last| last.tick) + 1,
        };
        let mut place = self.queued.partition_point(|input| input.tick < tick);
        while self.queued.get(place).is_some_and(|input| input.tick == tick) {
            (place, tick) = (place + 1, tick + 1);
        }
        self.queued.insert(place, Input { tick, direction });
        Ok(tick)
    }

    /// Whether a caller may tick the game now.
    pub fn check_manual_tick(&self) -> Result<(), Rejection> {
        match self.status {
            _ if !self.world.settings().manual_clock => Err(Rejection::ClockNotManual),
            Status::Running => Ok(()),
            Status::Over => Err(OVER),
            Status::Ready | Status::Paused => {
                Err(Rejection::WrongStatus("the game is not running; start it first"))
            }
        }
    }

    /// Plays one tick of a running game, and adds the input that it took, if any, to `taken`.
    pub fn tick(&mut self, taken: &mut Vec<Input>) -> Option<Step> {
        let next = self.world.progress().tick + 1;
        let input = self.queued.pop_front_if(|input| input.tick <= next);
        let direction = input.map(|input| input.direction).or_else(|| self.autopilot_turn());
        let step = self.world.tick(direction);
        taken.extend(
            direction.map(|direction| Input { tick: self.world.progress().tick, direction }),
        );
        if step.is_none() {
            self.enter(Status::Over);
        }
        step
    }

    /// Where the autopilot turns. `None` for straight on, which needs no input.
    fn autopilot_turn(&mut self) -> Option<Direction> {
        if self.pilot.is_none() {
            self.pilot = Pilot::new(&self.world);
        }
        let direction = self.pilot.as_mut()?.steer(&self.world);
        (direction != self.world.progress().direction).then_some(direction)
    }

    fn enter(&mut self, status: Status) -> bool {
        if status == Status::Over {
            self.queued.clear();
            self.pilot = None;
        }
        std::mem::replace(&mut self.status, status) != status
    }
}
