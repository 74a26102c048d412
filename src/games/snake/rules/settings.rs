//! A game's settings, with their defaults and bounds.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::food::checked_kinds;
use super::{Effect, FoodKind, FoodKindSetup, Grid, Limits, Spot, SpotSet, Version};
use crate::common::corrupt::Corrupt;
use crate::common::violations::Violations;

const DEFAULT_SIDE: u16 = 20;
const DEFAULT_INTERVAL: Duration = Duration::from_millis(200);
const DEFAULT_MIN_INTERVAL: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Autopilot {
    #[default]
    None,
    ShortestPath,
    FillBoard,
}

/// Settings as a caller wrote them, unchecked. A 0 stands for the default; a cell is (row, column).
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SettingsSetup {
    pub version: Version,
    pub rows: i32,
    pub columns: i32,
    pub start: Option<(i32, i32)>,
    pub wrap: bool,
    pub obstacles: Vec<(i32, i32)>,
    pub food_kinds: Vec<FoodKindSetup>,
    pub manual_clock: bool,
    pub tick_interval: Option<Duration>,
    pub min_tick_interval: Option<Duration>,
    pub autopilot: Autopilot,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Settings {
    pub version: Version,
    pub grid: Grid,
    pub start: Spot,
    /// In the order given.
    pub obstacles: Vec<Spot>,
    /// At least one.
    pub food_kinds: Vec<FoodKind>,
    pub manual_clock: bool,
    pub tick_interval: Duration,
    pub min_tick_interval: Duration,
    pub autopilot: Autopilot,
}

impl Settings {
    /// `field` is the path of the settings in their request.
    pub fn new(field: &str, setup: SettingsSetup) -> Result<Self, Violations> {
        let limits = setup.version.limits();
        let mut check = Check { field, limits, violations: Violations::default() };
        let rows = check.side("rows", setup.rows);
        let columns = check.side("columns", setup.columns);
        let food_kinds = checked_kinds(
            &check.path("food_kinds"),
            setup.food_kinds,
            limits,
            &mut check.violations,
        );
        let tick_interval = check
            .interval("tick_interval", setup.tick_interval, limits.intervals.clone())
            .unwrap_or(DEFAULT_INTERVAL);
        let min_tick_interval = check
            .interval(
                "min_tick_interval",
                setup.min_tick_interval,
                *limits.intervals.start()..=tick_interval,
            )
            .unwrap_or(DEFAULT_MIN_INTERVAL.min(tick_interval));
        let (Some(rows), Some(columns)) = (rows, columns) else {
            return Err(check.violations);
        };
        let grid = Grid { rows, columns, wrap: setup.wrap };
        let obstacles = check.obstacles(grid, &setup.obstacles);
        let start = check.start(grid, setup.start, &obstacles);
        let settings = Self {
            version: setup.version,
            grid,
            start,
            obstacles,
            food_kinds,
            manual_clock: setup.manual_clock,
            tick_interval,
            min_tick_interval,
            autopilot: setup.autopilot,
        };
        if settings.autopilot == Autopilot::FillBoard {
            check.fillable(&settings);
        }
        check.violations.or(settings)
    }

    /// Settings read back from the store. Only their shape is checked, never a limit.
    pub fn restore(self) -> Result<Self, Corrupt> {
        let sound = self.grid.rows.min(self.grid.columns) >= 2
            && !self.obstacles.contains(&self.start)
            && self.food_kinds.iter().any(|kind| kind.weight > 0)
            && !self.min_tick_interval.is_zero()
            && self.min_tick_interval <= self.tick_interval
            && u32::try_from(self.tick_interval.as_millis()).is_ok()
            && (self.autopilot != Autopilot::FillBoard || self.bars_to_filling().next().is_none());
        sound.then_some(self).ok_or(Corrupt("impossible settings"))
    }

    /// What `FillBoard` needs, and these settings lack.
    fn bars_to_filling(&self) -> impl Iterator<Item = &'static str> {
        let Grid { rows, columns, .. } = self.grid;
        let plain = |kind: &FoodKind| kind.effect == Effect::Grow && kind.lifetime.is_none();
        let needs = [
            (rows % 2 == 0 && columns % 2 == 0, "even rows and columns"),
            (self.obstacles.is_empty(), "a board without obstacles"),
            (self.food_kinds.iter().all(plain), "food that makes it GROW and stays until eaten"),
        ];
        needs.into_iter().filter(|(met, _)| !met).map(|(_, need)| need)
    }
}

struct Check<'a> {
    field: &'a str,
    limits: &'a Limits,
    violations: Violations,
}

impl Check<'_> {
    fn path(&self, leaf: &str) -> String {
        format!("{}.{leaf}", self.field)
    }

    fn side(&mut self, leaf: &str, given: i32) -> Option<u16> {
        if given == 0 {
            Some(DEFAULT_SIDE)
        } else {
            self.violations.in_range(self.path(leaf), given, self.limits.sides.clone())
        }
    }

    fn interval(
        &mut self,
        leaf: &str,
        given: Option<Duration>,
        range: RangeInclusive<Duration>,
    ) -> Option<Duration> {
        let given = given?;
        if !range.contains(&given) {
            let (shortest, longest) = range.into_inner();
            self.violations.add(
                self.path(leaf),
                format_args!("{given:?} is out of range; use {shortest:?} to {longest:?}"),
            );
            return None;
        }
        if given.subsec_nanos() % 1_000_000 != 0 {
            self.violations.add(
                self.path(leaf),
                format_args!("{given:?} has a fraction; use whole milliseconds"),
            );
        }
        Some(given)
    }

    fn on_board(
        &mut self,
        leaf: impl Fn() -> String,
        grid: Grid,
        (row, column): (i32, i32),
    ) -> Option<Spot> {
        let spot = grid.spot(row, column);
        if spot.is_none() {
            let (last_row, last_column) = (grid.rows - 1, grid.columns - 1);
            self.violations.add(
                self.path(&leaf()),
                format_args!("row {row}, column {column} is off the board; use rows 0 to {last_row} and columns 0 to {last_column}"),
            );
        }
        spot
    }

    fn obstacles(&mut self, grid: Grid, written: &[(i32, i32)]) -> Vec<Spot> {
        let most = grid.area() - 2;
        if written.len() > most {
            self.violations.add(
                self.path("obstacles"),
                format_args!(
                    "{} leave no room for both the snake and its food; use at most {most}",
                    written.len()
                ),
            );
            return Vec::new();
        }
        let mut seen = SpotSet::empty(grid);
        let mut obstacles = Vec::with_capacity(written.len());
        for (i, &(row, column)) in written.iter().enumerate() {
            let leaf = || format!("obstacles[{i}]");
            match self.on_board(leaf, grid, (row, column)) {
                Some(spot) if seen.insert(spot) => obstacles.push(spot),
                Some(_) => self.violations.add(
                    self.path(&leaf()),
                    format_args!("row {row}, column {column} is listed twice; remove one"),
                ),
                None => {}
            }
        }
        obstacles
    }

    fn start(&mut self, grid: Grid, given: Option<(i32, i32)>, obstacles: &[Spot]) -> Spot {
        let (row, column) = given.unwrap_or(((grid.rows / 2).into(), (grid.columns / 2).into()));
        let start = self.on_board(|| "start".into(), grid, (row, column));
        if start.is_some_and(|start| obstacles.contains(&start)) {
            self.violations.add(
                self.path("start"),
                format_args!("row {row}, column {column} is on an obstacle; start elsewhere or remove the obstacle"),
            );
        }
        start.unwrap_or(Spot(0))
    }

    fn fillable(&mut self, settings: &Settings) {
        let (most, words) = self.limits.fill_board_area;
        let too_large = (settings.grid.area() > most).then_some(words);
        for need in settings.bars_to_filling().chain(too_large) {
            self.violations.add(
                self.path("autopilot"),
                format_args!("FILL_BOARD needs {need}; change that or use SHORTEST_PATH"),
            );
        }
    }
}
