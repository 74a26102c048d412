//! Food as data: its kinds, their checks, and where the next one appears.

use super::{Grid, Limits, Spot, SpotSet};
use crate::common::draws::Seed;
use crate::common::violations::Violations;

const DEFAULT_POINTS: i32 = 10;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Effect {
    #[default]
    Grow,
    KeepLength,
    Shrink,
}

/// A kind of food as a caller wrote it, unchecked. A 0 stands for the default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FoodKindSetup {
    pub name: String,
    pub points: Option<i32>,
    pub effect: Effect,
    pub weight: i32,
    pub lifetime_ticks: i32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FoodKind {
    pub name: String,
    pub points: i32,
    pub effect: Effect,
    pub weight: u16,
    /// In ticks. Without one, the food stays until it is eaten.
    pub lifetime: Option<u32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Food {
    pub spot: Spot,
    /// The index of its kind in the settings.
    pub kind: usize,
    /// The tick at whose end the food is replaced.
    pub expires: Option<u32>,
}

impl Food {
    /// Food number `j` of a game, from 1, appearing at the end of `tick`. `None` if no cell is free.
    pub(super) fn place(
        j: u32,
        tick: u32,
        seed: &Seed,
        grid: Grid,
        taken: &SpotSet,
        kinds: &[FoodKind],
    ) -> Option<Self> {
        let k = 2 * u64::from(j);
        let free = u64::try_from(grid.area().checked_sub(taken.count())?).ok()?;
        let spot = taken.nth_absent(seed.draw(k - 1).checked_rem(free)?.try_into().ok()?)?;

        let pick =
            seed.draw(k).checked_rem(kinds.iter().map(|kind| u64::from(kind.weight)).sum())?;
        let mut share_end = 0;
        let (index, kind) = kinds.iter().enumerate().find(|(_, kind)| {
            share_end += u64::from(kind.weight);
            pick < share_end
        })?;
        Some(Self {
            spot,
            kind: index,
            expires: kind.lifetime.map(|ticks| tick.saturating_add(ticks)),
        })
    }
}

/// Checks the kinds written in `field`. None at all stands for plain apples.
pub(super) fn checked_kinds(
    field: &str,
    written: Vec<FoodKindSetup>,
    limits: &Limits,
    violations: &mut Violations,
) -> Vec<FoodKind> {
    if written.is_empty() {
        return checked_kinds(
            field,
            vec![FoodKindSetup { name: "apple".into(), ..FoodKindSetup::default() }],
            limits,
            violations,
        );
    }
    if written.len() > limits.food_kinds {
        violations
            .add(field, format_args!("{} kinds; use at most {}", written.len(), limits.food_kinds));
        return Vec::new();
    }
    let mut kinds: Vec<FoodKind> = Vec::new();
    for (i, FoodKindSetup { name, points, effect, weight, lifetime_ticks }) in
        written.into_iter().enumerate()
    {
        let path = |leaf: &str| format!("{field}[{i}].{leaf}");
        if name.is_empty() {
            violations.add(path("name"), "missing; give each kind of food a name");
        } else if violations.check_text(path("name"), &name, limits.food_name)
            && kinds.iter().any(|kind| kind.name == name)
        {
            violations.add(
                path("name"),
                format_args!("{name:?} is used twice; give each kind its own name"),
            );
        }
        let points = violations.in_range(
            path("points"),
            points.unwrap_or(DEFAULT_POINTS),
            limits.points.clone(),
        );
        let weight = violations.in_range(
            path("weight"),
            if weight == 0 { 1 } else { weight },
            limits.weights.clone(),
        );
        let lifetime = violations.in_range(
            path("lifetime_ticks"),
            lifetime_ticks,
            0..=i32::MAX.unsigned_abs(),
        );
        kinds.push(FoodKind {
            name,
            points: points.unwrap_or(0),
            effect,
            weight: weight.unwrap_or(1),
            lifetime: lifetime.filter(|&ticks| ticks > 0),
        });
    }
    kinds
}
