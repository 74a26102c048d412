//! The snake on its board, and the tick that moves it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use super::{Direction, Effect, Food, FoodKind, Settings, Spot, SpotSet};
use crate::common::corrupt::Corrupt;
use crate::common::draws::Seed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    HitWall,
    HitSelf,
    HitObstacle,
    Poisoned,
    BoardFull,
    GaveUp,
    Limit,
}

/// The speed-up: 9/10 of the `interval`, rounded down to a millisecond, and at least `shortest`.
pub fn interval_after_meal(interval: Duration, shortest: Duration) -> Duration {
    let millis = u64::try_from(interval.as_millis() * 9 / 10).unwrap_or(u64::MAX);
    Duration::from_millis(millis).max(shortest)
}

/// All that changes as a game goes on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Progress {
    pub tick: u32,
    /// Head first.
    pub body: VecDeque<Spot>,
    /// Where the snake last moved.
    pub direction: Direction,
    pub food: Option<Food>,
    pub foods_placed: u32,
    pub inputs_taken: u32,
    pub score: i32,
    pub interval: Duration,
    pub end: Option<End>,
}

/// A tick that did not end the game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Step {
    pub tick: u32,
    pub head: Spot,
    pub length: usize,
    pub direction: Direction,
    pub score: i32,
    /// The index, in the settings, of the kind of food that was eaten.
    pub ate: Option<usize>,
    pub new_food: Option<Food>,
    pub new_interval: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct World {
    settings: Arc<Settings>,
    seed: Seed,
    now: Progress,
    obstacles: SpotSet,
    /// The obstacles and the body, so that a crash is found in constant time.
    taken: SpotSet,
}

impl World {
    pub fn new(settings: Arc<Settings>, seed: Seed) -> Self {
        let start = settings.start;
        let now = Progress {
            tick: 0,
            body: VecDeque::from([start]),
            direction: Direction::Right,
            food: None,
            foods_placed: 0,
            inputs_taken: 0,
            score: 0,
            interval: settings.tick_interval,
            end: None,
        };
        let mut world = Self::assemble(settings, seed, now);
        world.place_food();
        world
    }

    /// A world in mid-game, as read back from the store.
    pub fn restore(settings: Arc<Settings>, seed: Seed, now: Progress) -> Result<Self, Corrupt> {
        let world = Self::assemble(settings, seed, now);
        let Progress { body, food, .. } = &world.now;
        let on_board = |spot: Spot| spot.index() < world.settings.grid.area();
        let sound = !body.is_empty()
            && body.iter().copied().all(on_board)
            && world.taken.count() == world.obstacles.count() + body.len()
            && food.is_none_or(|food| {
                on_board(food.spot) && world.is_free(food.spot) && world.kind_of(food).is_some()
            });
        sound.then_some(world).ok_or(Corrupt("an impossible snake"))
    }

    fn assemble(settings: Arc<Settings>, seed: Seed, now: Progress) -> Self {
        let mut obstacles = SpotSet::empty(settings.grid);
        for &spot in &settings.obstacles {
            obstacles.insert(spot);
        }
        let mut taken = obstacles.clone();
        for &spot in &now.body {
            taken.insert(spot);
        }
        Self { settings, seed, now, obstacles, taken }
    }

    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    pub fn seed(&self) -> &Seed {
        &self.seed
    }

    pub fn progress(&self) -> &Progress {
        &self.now
    }

    pub fn head(&self) -> Spot {
        self.now.body.front().copied().unwrap_or(self.settings.start)
    }

    /// Whether `spot` holds neither an obstacle nor any part of the snake.
    pub fn is_free(&self, spot: Spot) -> bool {
        !self.taken.contains(spot)
    }

    /// For each cell, the ticks without a meal until the snake has left it: 1 for the tail, 0 if free.
    pub fn ticks_to_vacate(&self) -> Vec<u16> {
        let mut ticks = vec![0; self.settings.grid.area()];
        for (spot, wait) in self.now.body.iter().rev().zip(1..) {
            ticks[spot.index()] = wait;
        }
        ticks
    }

    pub fn kind_of(&self, food: Food) -> Option<&FoodKind> {
        self.settings.food_kinds.get(food.kind)
    }

    pub fn give_up(&mut self) {
        self.now.end.get_or_insert(End::GaveUp);
    }

    /// Plays one tick with the input that it takes, if any. `None` once the game has ended.
    pub fn tick(&mut self, input: Option<Direction>) -> Option<Step> {
        if self.now.end.is_some() {
            return None;
        }
        self.now.tick = self.now.tick.saturating_add(1);
        self.now.inputs_taken = self.now.inputs_taken.saturating_add(input.is_some().into());
        self.play_stages(input).map_err(|end| self.now.end = Some(end)).ok()
    }

    fn play_stages(&mut self, input: Option<Direction>) -> Result<Step, End> {
        let direction = input
            .filter(|&turn| turn != self.now.direction.opposite())
            .unwrap_or(self.now.direction);
        let head = self.cell_ahead(direction)?;
        let meal = self.now.food.filter(|food| food.spot == head);
        let nutrition =
            meal.and_then(|food| self.kind_of(food)).map(|kind| (kind.effect, kind.points));
        self.slither(head, direction, nutrition.map_or(Effect::KeepLength, |(effect, _)| effect))?;
        let new_interval = nutrition.and_then(|(_, points)| self.digest(points));
        let expired = self.now.food.is_some_and(|food| food.expires == Some(self.now.tick));
        let new_food = if meal.is_some() || expired {
            Some(self.place_food().ok_or(End::BoardFull)?)
        } else {
            None
        };
        let limits = self.settings.version.limits();
        if self.now.tick >= limits.ticks || self.now.inputs_taken >= limits.inputs {
            return Err(End::Limit);
        }
        Ok(Step {
            tick: self.now.tick,
            head,
            length: self.now.body.len(),
            direction,
            score: self.now.score,
            ate: meal.map(|food| food.kind),
            new_food,
            new_interval,
        })
    }

    /// The tail has not moved yet, so its cell is as fatal as any other.
    fn cell_ahead(&self, direction: Direction) -> Result<Spot, End> {
        match self.settings.grid.neighbour(self.head(), direction) {
            None => Err(End::HitWall),
            Some(spot) if self.obstacles.contains(spot) => Err(End::HitObstacle),
            Some(spot) if self.taken.contains(spot) => Err(End::HitSelf),
            Some(spot) => Ok(spot),
        }
    }

    fn slither(&mut self, head: Spot, direction: Direction, effect: Effect) -> Result<(), End> {
        let shed = match effect {
            Effect::Grow => 0,
            Effect::KeepLength => 1,
            Effect::Shrink if self.now.body.len() == 1 => return Err(End::Poisoned),
            Effect::Shrink => 2,
        };
        self.now.direction = direction;
        self.now.body.push_front(head);
        self.taken.insert(head);
        for _ in 0..shed {
            if let Some(tail) = self.now.body.pop_back() {
                self.taken.remove(tail);
            }
        }
        Ok(())
    }

    /// Scores a meal and quickens the clock. Returns the interval if it changed.
    fn digest(&mut self, points: i32) -> Option<Duration> {
        self.now.score = self.now.score.saturating_add(points);
        let interval = interval_after_meal(self.now.interval, self.settings.min_tick_interval);
        (std::mem::replace(&mut self.now.interval, interval) != interval).then_some(interval)
    }

    fn place_food(&mut self) -> Option<Food> {
        let Settings { grid, food_kinds, .. } = &*self.settings;
        self.now.foods_placed = self.now.foods_placed.saturating_add(1);
        self.now.food = Food::place(
            self.now.foods_placed,
            self.now.tick,
            &self.seed,
            *grid,
            &self.taken,
            food_kinds,
        );
        self.now.food
    }
}
