//! Snake's rules, to play a replay without the server.

use super::{Checked, commitment, draw, ensure};
use crate::support::*;

/// The part of a game that follows from its replay.
#[derive(Debug, Clone, PartialEq)]
pub struct Position {
    pub tick: u32,
    pub body: Vec<GridCell>,
    pub direction: Direction,
    pub food: Option<Food>,
    pub score: i32,
}

impl Position {
    pub fn of(game: &SnakeGame) -> Self {
        let SnakeGame { tick, body, food, score, .. } = game.clone();
        Self { tick, body, direction: game.direction(), food, score }
    }

    /// Follows a step, as a watcher does.
    pub fn follow(&mut self, step: &SnakeStep) {
        self.body.insert(0, step.head.unwrap());
        self.body.truncate(step.length as usize);
        self.food = step.food.clone().or(self.food.take());
        (self.tick, self.direction, self.score) = (step.tick, step.direction(), step.score);
    }
}

/// The position after each tick, from 0, and how the game ends. `created` is the game at its creation.
pub fn play(created: &SnakeGame, replay: &SnakeReplay) -> Checked<(Vec<Position>, SnakeEnd)> {
    let SnakeReplay { seed, inputs, ticks, .. } = replay;
    let committed = &created.randomness.as_ref().unwrap().commitment;
    ensure!(FixedFood, commitment(seed) == *committed, "{seed:?} is not the seed committed to");
    ensure!(TrueReplays, replay.settings == created.settings, "other settings: {replay:?}");

    let settings = replay.settings.as_ref().unwrap();
    let body = vec![settings.start.unwrap()];
    let now = Position { tick: 0, body, direction: Direction::Right, food: None, score: 0 };
    let mut world = World { settings, seed, foods: 0, now };
    world.place_food();
    ensure!(FixedFood, world.now.food == created.food, "the first food is {:?}", created.food);

    let mut positions = vec![world.now.clone()];
    for tick in 1..=*ticks {
        let input = inputs.iter().find(|input| input.tick == tick);
        let ticked = world.tick(input.map(SnakeInput::direction));
        positions.push(world.now.clone());
        if let Err(end) = ticked {
            return Ok((positions, end));
        }
    }
    Ok((positions, SnakeEnd::GaveUp))
}

struct World<'a> {
    settings: &'a SnakeSettings,
    seed: &'a str,
    foods: u32,
    now: Position,
}

/// In rows and columns.
fn offset(direction: Direction) -> [i32; 2] {
    match direction {
        Direction::Up => [-1, 0],
        Direction::Down => [1, 0],
        Direction::Left => [0, -1],
        Direction::Right | Direction::Unspecified => [0, 1],
    }
}

impl World<'_> {
    fn tick(&mut self, input: Option<Direction>) -> Result<(), SnakeEnd> {
        self.now.tick += 1;
        let back = offset(self.now.direction).map(|by| -by);
        let direction = input.filter(|&turn| offset(turn) != back).unwrap_or(self.now.direction);
        let head = self.ahead(direction)?;
        let food = self.now.food.clone().unwrap();
        let meal = (self.settings.food_kinds.iter())
            .find(|kind| food.cell == Some(head) && kind.name == food.kind);
        let length = match (meal.map(FoodKind::effect), self.now.body.len()) {
            (Some(FoodEffect::Shrink), 1) => return Err(SnakeEnd::Poisoned),
            (Some(FoodEffect::Shrink), length) => length - 1,
            (Some(FoodEffect::Grow), length) => length + 1,
            (_, length) => length,
        };
        self.now.direction = direction;
        self.now.body.insert(0, head);
        self.now.body.truncate(length);
        self.now.score += meal.map_or(0, FoodKind::points);
        if meal.is_some() || food.expires_tick == self.now.tick {
            self.place_food();
        }
        self.now.food.as_ref().map(drop).ok_or(SnakeEnd::BoardFull)
    }

    fn ahead(&self, direction: Direction) -> Result<GridCell, SnakeEnd> {
        let ([down, right], head) = (offset(direction), self.now.body[0]);
        let straight = GridCell { row: head.row + down, column: head.column + right };
        let cell = GridCell {
            row: straight.row.rem_euclid(self.settings.rows),
            column: straight.column.rem_euclid(self.settings.columns),
        };
        if cell != straight && !self.settings.wrap {
            Err(SnakeEnd::HitWall)
        } else if self.settings.obstacles.contains(&cell) {
            Err(SnakeEnd::HitObstacle)
        } else if self.now.body.contains(&cell) {
            Err(SnakeEnd::HitSelf)
        } else {
            Ok(cell)
        }
    }

    fn place_food(&mut self) {
        let SnakeSettings { rows, columns, obstacles, food_kinds, .. } = self.settings;
        let free: Vec<GridCell> = (0..rows * columns)
            .map(|n| GridCell { row: n / columns, column: n % columns })
            .filter(|cell| !obstacles.contains(cell) && !self.now.body.contains(cell))
            .collect();
        let weighted: Vec<&FoodKind> = (food_kinds.iter())
            .flat_map(|kind| std::iter::repeat_n(kind, kind.weight as usize))
            .collect();
        self.foods += 1;
        self.now.food = (!free.is_empty()).then(|| {
            let kind = weighted[draw(self.seed, 2 * self.foods, weighted.len())];
            let lifetime = kind.lifetime_ticks as u32;
            Food {
                cell: Some(free[draw(self.seed, 2 * self.foods - 1, free.len())]),
                kind: kind.name.clone(),
                expires_tick: if lifetime == 0 { 0 } else { self.now.tick + lifetime },
            }
        });
    }
}
