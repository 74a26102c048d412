//! Non-negative numbers with the precision of `f64` and a far wider range.
//!
//! A legal board can have chances of 1e-600 whose ratio is the answer, so they may not underflow.

use std::iter::Sum;
use std::ops::{Add, Div, Mul};

pub const fn power_of_two(exponent: i16) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const STEP: f64 = power_of_two(512);
const STEP_DOWN: f64 = power_of_two(-512);
const HIGH: f64 = power_of_two(256);
const LOW: f64 = power_of_two(-256);

/// `digits` times `STEP` to the power of `steps`.
#[derive(Debug, Clone, Copy)]
// Otherwise a quarter of the solver's memory would be padding.
#[repr(Rust, packed(4))]
pub struct Wide {
    /// 0, or in `LOW..HIGH`, so that no operation meets a slow subnormal.
    digits: f64,
    steps: i32,
}

impl Wide {
    /// Its `steps` is below every other number's, which lets addition ignore it.
    pub const ZERO: Self = Self { digits: 0.0, steps: i32::MIN / 4 };
    pub const ONE: Self = Self { digits: 1.0, steps: 0 };

    fn new(digits: f64, steps: i32) -> Self {
        if digits >= HIGH {
            Self { digits: digits * STEP_DOWN, steps: steps + 1 }
        } else if digits >= LOW {
            Self { digits, steps }
        } else if digits > 0.0 {
            Self { digits: digits * STEP, steps: steps - 1 }
        } else {
            Self::ZERO
        }
    }

    pub fn is_zero(self) -> bool {
        self.digits == 0.0
    }

    /// Adds `a * b`. The solver spends its time here, and nearly always on numbers of like size.
    #[inline]
    pub fn add_product(&mut self, a: Self, b: Self) {
        let digits = self.digits + a.digits * b.digits;
        if a.steps + b.steps == self.steps && digits < HIGH {
            self.digits = digits;
        } else if !a.is_zero() {
            *self = *self + a * b;
        }
    }

    /// The nearest `f64`, which may be 0 or infinity.
    pub fn to_f64(self) -> f64 {
        let step = if self.steps < 0 { STEP_DOWN } else { STEP };
        (0..self.steps.abs().min(3)).fold(self.digits, |value, _| value * step)
    }
}

impl From<u16> for Wide {
    fn from(count: u16) -> Self {
        Self::new(count.into(), 0)
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        match self.steps - other.steps {
            0 => Self::new(self.digits + other.digits, self.steps),
            1 => Self::new(self.digits + other.digits * STEP_DOWN, self.steps),
            -1 => Self::new(self.digits * STEP_DOWN + other.digits, other.steps),
            2.. => self,
            ..-1 => other,
        }
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::new(self.digits * other.digits, self.steps + other.steps)
    }
}

impl Div for Wide {
    type Output = Self;

    /// `divisor` may not be zero.
    fn div(self, divisor: Self) -> Self {
        Self::new(self.digits / divisor.digits, self.steps - divisor.steps)
    }
}

impl Sum for Wide {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}
