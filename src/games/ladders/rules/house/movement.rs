//! The house rules that matter to a lone piece.

use crate::common::violations::Violations;
use crate::games::ladders::rules::{Cell, Faces, Roll};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Overshoot {
    #[default]
    Stay,
    Bounce,
    Win,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ThirdSix {
    Stay,
    Undo,
    ToStart,
}

/// The sixes that a player has rolled in a row, in this turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sixes {
    /// 1 or 2.
    pub count: u8,
    /// Where the piece stood before the first.
    pub from: Cell,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Movement {
    pub overshoot: Overshoot,
    pub chain_jumps: bool,
    /// `None` is one.
    pub dice: Option<u8>,
    /// If it is empty, any roll will do.
    pub enter_on: Faces,
    pub third_six: Option<ThirdSix>,
}

impl Movement {
    pub fn check(self, roll_again_on_six: bool, violations: &mut Violations) {
        if self.third_six.is_some() && !roll_again_on_six {
            violations.add(
                "rules.third_six",
                "a turn has one roll, so it has no third six; set rules.roll_again_on_six too",
            );
        }
    }

    pub fn has_several_dice(self) -> bool {
        self.dice.is_some_and(|dice| dice > 1)
    }

    /// A piece that must finish exactly rolls no more dice than it needs.
    pub fn dice_to_roll(self, from: Cell, last: Cell) -> u8 {
        let dice = self.dice.unwrap_or(1);
        let needed = u8::try_from(last.0.saturating_sub(from.0).div_ceil(6)).unwrap_or(dice);
        if self.overshoot == Overshoot::Win { dice } else { needed.clamp(1, dice) }
    }

    pub fn may_leave(self, from: Cell, roll: Roll) -> bool {
        from != Cell::START
            || self.enter_on.is_empty()
            || roll.dice().any(|die| self.enter_on.contains(die))
    }

    /// Where `roll` puts a piece that stands on `from`, if it is a third six under that rule.
    pub fn third_six_cell(self, from: Cell, sixes: Option<Sixes>, roll: Roll) -> Option<Cell> {
        let sixes = sixes.filter(|sixes| sixes.count == 2 && roll.is_six())?;
        Some(match self.third_six? {
            ThirdSix::Stay => from,
            ThirdSix::Undo => sixes.from,
            ThirdSix::ToStart => Cell::START,
        })
    }

    /// The sixes in a row after `roll` from `from`. They are counted only for a `third_six` rule.
    pub fn sixes_after(self, from: Cell, sixes: Option<Sixes>, roll: Roll) -> Option<Sixes> {
        match sixes {
            _ if self.third_six.is_none() || !roll.is_six() => None,
            None => Some(Sixes { count: 1, from }),
            Some(Sixes { count: 1, from }) => Some(Sixes { count: 2, from }),
            Some(_) => None,
        }
    }
}
