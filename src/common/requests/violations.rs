//! What is wrong with a request, field by field, and the checks that any request may need.

use std::fmt::{self, Display};
use std::ops::RangeInclusive;

/// A refusal lists this many violations at most.
const MAX_LISTED: usize = 20;
/// As one line of text, a refusal lists as many violations as fit in this.
const MAX_LINE_BYTES: usize = 700;
/// In code points.
pub const MAX_PLAYER_NAME: usize = 64;
const MAX_USER_ID_BYTES: usize = 128;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldViolation {
    /// The field's path, such as `players[1].name`.
    pub field: String,
    /// What is wrong and what to change. It never quotes a secret.
    pub problem: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Violations {
    listed: Vec<FieldViolation>,
    unlisted: usize,
}

impl Violations {
    pub fn one(field: impl Display, problem: impl Display) -> Self {
        let mut violations = Self::default();
        violations.add(field, problem);
        violations
    }

    pub fn add(&mut self, field: impl Display, problem: impl Display) {
        if self.listed.len() < MAX_LISTED {
            self.listed
                .push(FieldViolation { field: field.to_string(), problem: problem.to_string() });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn listed(&self) -> &[FieldViolation] {
        &self.listed
    }

    /// One line of text, with as many violations as fit in `bytes` and a count of the rest.
    pub fn line(&self, bytes: usize) -> String {
        let shown = self.within(bytes);
        let mut parts =
            Vec::from_iter(shown.iter().map(|it| format!("{}: {}", it.field, it.problem)));
        let more = self.listed.len() - shown.len() + self.unlisted;
        parts.extend((more > 0).then(|| format!("and {more} more")));
        parts.join(" | ")
    }

    /// The first violations, as many as fit in `bytes` and at least one.
    fn within(&self, bytes: usize) -> &[FieldViolation] {
        let mut total = 0;
        let fit = self.listed.iter().take_while(|violation| {
            total += violation.field.len() + violation.problem.len();
            total <= bytes
        });
        self.listed.get(..fit.count().max(1)).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    /// `value`, if nothing is wrong.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.is_empty() { Ok(value) } else { Err(self) }
    }

    /// Like `or`, for the result of a check that gives `None` when it adds a violation.
    pub fn or_some<T>(self, value: Option<T>) -> Result<T, Self> {
        value.filter(|_| self.is_empty()).ok_or(self)
    }

    /// Gives the value of a separate check, or adds its violations to these.
    pub fn merge<T>(&mut self, checked: Result<T, Self>) -> Option<T> {
        checked
            .map_err(|other| {
                self.unlisted += other.unlisted;
                for violation in other.listed {
                    self.add(violation.field, violation.problem);
                }
            })
            .ok()
    }

    /// Puts `parent` before each field's path, for a message that is nested in its request.
    pub fn under(mut self, parent: &str) -> Self {
        for violation in &mut self.listed {
            violation.field = format!("{parent}.{}", violation.field);
        }
        self
    }

    /// A count from 1 to `max`, in a field that is unset at 0.
    pub fn up_to<T>(&mut self, field: &str, value: i32, max: T) -> Option<T>
    where
        T: From<u8> + TryFrom<i64> + PartialOrd + Display,
    {
        (value != 0).then(|| self.in_range(field, value, 1.into()..=max)).flatten()
    }

    /// `value` in the range's own type, if it lies in the range.
    pub fn in_range<T>(
        &mut self,
        field: impl Display,
        value: impl Into<i64>,
        range: RangeInclusive<T>,
    ) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let value = value.into();
        let checked = T::try_from(value).ok().filter(|value| range.contains(value));
        if checked.is_none() {
            self.add(
                field,
                format_args!("{value} is out of range; use {} to {}", range.start(), range.end()),
            );
        }
        checked
    }

    /// Whether `text` is fit to show to people: short enough, and free of control characters.
    pub fn check_text(&mut self, field: impl Display, text: &str, max_code_points: usize) -> bool {
        if text.chars().nth(max_code_points).is_some() {
            self.add(field, format_args!("too long; use at most {max_code_points} code points"));
        } else if let Some(control) = text.chars().find(|c| c.is_control()) {
            self.add(
                field,
                format_args!("has the control character U+{:04X}; remove it", u32::from(control)),
            );
        } else {
            return true;
        }
        false
    }

    /// The same for text whose limit is in bytes.
    pub fn check_line(&mut self, field: impl Display + Copy, text: &str, max: usize) -> bool {
        self.check_bytes(field, text, max) && self.check_text(field, text, max)
    }

    pub fn check_user_id(&mut self, field: impl Display + Copy, id: &str) -> bool {
        self.check_line(field, id, MAX_USER_ID_BYTES)
    }

    pub fn check_bytes(&mut self, field: impl Display, text: &str, max: usize) -> bool {
        if text.len() > max {
            self.add(field, format_args!("{} bytes is too long; use at most {max}", text.len()));
        }
        text.len() <= max
    }
}

impl Display for Violations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.line(MAX_LINE_BYTES))
    }
}

impl std::error::Error for Violations {}
