//! The snake as the server will have it when a key that is pressed now gets there.
//! docs/reference/snake.md has the method, which the page follows too.

#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::games::snake::rules::interval_after_meal;
use crate::v1::{self, Direction, FoodEffect, SnakeStatus};

/// The lead is how far ahead of the server the snake is drawn. It covers the slowest of this many
/// recent round trips.
const ROUND_TRIPS: usize = 8;
/// One hiccup says little of the next call, so a round trip raises the slowest by this at most.
const MAX_RISE: Duration = Duration::from_millis(100);
const MARGIN: Duration = Duration::from_millis(20);
const MAX_LEAD: Duration = Duration::from_secs(1);
/// If no step comes from the server, the picture stops this many ticks past the lead.
const MAX_TICKS_PAST_LEAD: u32 = 2;
/// A picture that is late goes this many times as fast, or skips ahead if it is later than this.
const CATCH_UP_SPEED: u32 = 3;
const MAX_CATCH_UP: Duration = Duration::from_secs(2);
/// However long ago the last frame was, the next covers no more of the game than this.
const MAX_FRAME: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    pub tick: u32,
    pub direction: Direction,
}

struct PendingTurn {
    asked: Turn,
    /// The tick that the server gave it.
    granted: Option<u32>,
}

impl PendingTurn {
    fn tick(&self) -> u32 {
        self.granted.unwrap_or(self.asked.tick)
    }
}

#[derive(Default)]
pub struct Forecast {
    /// The game as the server last sent it.
    game: v1::SnakeGame,
    /// Turns that were sent and not yet seen taken, in order.
    turns: Vec<PendingTurn>,
    /// When the step for `game`'s tick arrived, with jitter smoothed out. `None` stops the picture.
    arrival: Option<Instant>,
    round_trips: VecDeque<Duration>,
    drawn_tick: u32,
    /// When the picture last moved on.
    drawn_at: Option<Instant>,
    /// While the picture is behind `game`, the ticks in between, from `drawn_tick` on.
    missed: Vec<v1::SnakeGame>,
}

impl Forecast {
    pub fn new(game: v1::SnakeGame) -> Self {
        Self { drawn_tick: game.tick, game, ..Self::default() }
    }

    pub fn snapshot(&mut self, game: v1::SnakeGame, now: Instant) {
        self.turns.retain(|turn| turn.tick() > game.tick);
        self.arrival = (game.status() == SnakeStatus::Running).then_some(now);
        self.missed.clear();
        (self.drawn_tick, self.game) = (game.tick, game);
    }

    pub fn step(&mut self, step: v1::SnakeStep, now: Instant) {
        // One late step is probably jitter, so it moves the estimate only an eighth of the way.
        let expected = self.arrival.map(|arrival| arrival + interval(&self.game));
        self.arrival = expected.map(|at| now.min(at + now.saturating_duration_since(at) / 8));
        let is_taken = |turn: &PendingTurn| match turn.granted {
            Some(tick) => tick <= step.tick,
            None => turn.asked.tick <= step.tick && turn.asked.direction == step.direction(),
        };
        self.turns.retain(|turn| !is_taken(turn));
        self.missed.retain(|missed| missed.tick >= self.drawn_tick);
        if self.game.tick >= self.drawn_tick {
            self.missed.push(self.game.clone());
        }
        if interval(&self.game) * step.tick.saturating_sub(self.drawn_tick) > MAX_CATCH_UP {
            self.missed.clear();
            self.drawn_tick = step.tick;
        }
        let game = &mut self.game;
        game.body.splice(..0, step.head);
        game.body.truncate(step.length.try_into().unwrap_or(0));
        (game.tick, game.direction, game.score) = (step.tick, step.direction, step.score);
        game.food = step.food.or(game.food.take());
        game.tick_interval = step.tick_interval.or(game.tick_interval);
    }

    /// The picture goes no further until the next snapshot.
    pub fn freeze(&mut self) {
        self.arrival = None;
    }

    pub fn note_round_trip(&mut self, round_trip: Duration) {
        let most = self.round_trips.iter().max().map_or(round_trip, |&slowest| slowest + MAX_RISE);
        self.round_trips.truncate(ROUND_TRIPS - 1);
        self.round_trips.push_front(round_trip.min(most));
    }

    /// Where the snake goes once every turn is taken, and how many of those have yet to be drawn.
    pub fn heading(&self) -> (Direction, usize) {
        let last = self.turns.last().map(|turn| turn.asked.direction);
        let undrawn = self.turns.iter().filter(|turn| turn.tick() > self.drawn_tick).count();
        (last.unwrap_or(self.game.direction()), undrawn)
    }

    /// Plans a turn on the cell that was last drawn, or after the turns before it.
    pub fn turn(&mut self, direction: Direction) -> Turn {
        let last = self.turns.last().map_or(0, PendingTurn::tick);
        let asked = Turn { tick: last.max(self.drawn_tick).max(self.game.tick) + 1, direction };
        self.turns.push(PendingTurn { asked, granted: None });
        asked
    }

    pub fn grant(&mut self, asked: Turn, tick: u32) {
        // A snapshot may have dropped it while it was on its way.
        self.turns.retain(|turn| turn.asked != asked);
        self.turns.push(PendingTurn { asked, granted: Some(tick) });
        self.turns.retain(|turn| turn.granted.is_none_or(|tick| tick > self.game.tick));
        self.turns.sort_by_key(PendingTurn::tick);
    }

    /// The game to draw, with the turns still to come as `queued`, and when it next changes.
    pub fn picture(&mut self, now: Instant) -> (v1::SnakeGame, Option<Instant>) {
        let pace = interval(&self.game) / CATCH_UP_SPEED;
        let paces = self.drawn_at.map_or(f64::MAX, |at| (now - at).div_duration_f64(pace));
        let ticks = paces.min(MAX_FRAME.div_duration_f64(interval(&self.game)).ceil());
        let reach = self.drawn_tick + ticks as u32;
        let (mut game, due) = match self.missed.iter().find(|missed| missed.tick == reach) {
            Some(missed) => (missed.clone(), Some(now)),
            None => self.ahead(reach, now),
        };
        if game.tick > self.drawn_tick {
            self.drawn_at = Some(now);
        }
        self.drawn_tick = game.tick;
        let to_come = self.turns.iter().filter(|turn| turn.tick() > game.tick);
        game.queued = to_come.map(|turn| turn.asked.direction.into()).collect();
        (game, due.map(|due| self.drawn_at.map_or(due, |at| due.max(at + pace))))
    }

    /// Plays the game on, to the tick `reach` at most. Only the server reports a crash.
    fn ahead(&self, reach: u32, now: Instant) -> (v1::SnakeGame, Option<Instant>) {
        let (mut game, lead) = (self.game.clone(), self.lead());
        let ticks_of_lead = lead.div_duration_f32(interval(&game)) as u32;
        let last_tick = self.drawn_tick.max(game.tick + ticks_of_lead + MAX_TICKS_PAST_LEAD);
        let mut turns = self.turns.iter().peekable();
        let mut due =
            self.arrival.and_then(|arrival| (arrival + interval(&game)).checked_sub(lead));
        while game.tick < self.drawn_tick || due.is_some_and(|due| due <= now && game.tick < reach)
        {
            let turn = turns.next_if(|turn| turn.tick() <= game.tick + 1);
            let turn = turn.map(|turn| turn.asked.direction);
            if game.tick >= last_tick || advance(&mut game, turn).is_none() {
                due = None;
                break;
            }
            due = due.map(|due| due + interval(&game));
        }
        (game, due)
    }

    fn lead(&self) -> Duration {
        let slowest = self.round_trips.iter().max();
        slowest.map_or(Duration::ZERO, |&slowest| (slowest + slowest / 5 + MARGIN).min(MAX_LEAD))
    }
}

fn interval(game: &v1::SnakeGame) -> Duration {
    game.tick_interval.and_then(|it| it.try_into().ok()).unwrap_or(MAX_LEAD)
}

/// Plays a tick, unless that would end the game. Only the server knows where the next food is.
fn advance(game: &mut v1::SnakeGame, turn: Option<Direction>) -> Option<()> {
    let (settings, from) = (game.settings.as_ref()?, game.body.first()?);
    let direction = turn.unwrap_or(game.direction());
    let (mut row, mut column) = match direction {
        Direction::Up => (from.row - 1, from.column),
        Direction::Down => (from.row + 1, from.column),
        Direction::Left => (from.row, from.column - 1),
        Direction::Right | Direction::Unspecified => (from.row, from.column + 1),
    };
    if settings.wrap {
        row = row.checked_rem_euclid(settings.rows)?;
        column = column.checked_rem_euclid(settings.columns)?;
    }
    let head = v1::GridCell { row, column };
    let is_on_board = (0..settings.rows).contains(&row) && (0..settings.columns).contains(&column);
    if !is_on_board || game.body.contains(&head) || settings.obstacles.contains(&head) {
        return None;
    }
    let meal = game.food.as_ref().filter(|food| food.cell == Some(head));
    let meal = meal.and_then(|food| settings.food_kinds.iter().find(|kind| kind.name == food.kind));
    let length = match meal.map(v1::FoodKind::effect) {
        None | Some(FoodEffect::KeepLength) => game.body.len(),
        Some(FoodEffect::Shrink) => Some(game.body.len() - 1).filter(|&length| length > 0)?,
        Some(_) => game.body.len() + 1,
    };
    if meal.is_some() {
        let shortest = settings.min_tick_interval?.try_into().ok()?;
        game.tick_interval = interval_after_meal(interval(game), shortest).try_into().ok();
        game.food = None;
    }
    game.body.insert(0, head);
    game.body.truncate(length);
    (game.tick, game.direction) = (game.tick + 1, direction.into());
    Some(())
}
