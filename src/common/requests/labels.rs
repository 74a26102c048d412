//! What a back end attaches to its games: labels, the names of leaderboards and user ids.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::violations::Violations;

pub const MAX_LABELS: usize = 16;
pub const MAX_LEADERBOARDS: usize = 4;
const MAX_NAME_BYTES: usize = 63;
const MAX_VALUE_BYTES: usize = 256;

pub type Labels = BTreeMap<String, String>;

impl Violations {
    /// The name of a leaderboard or a pool, with its capitals turned into small letters.
    pub fn name(&mut self, field: impl Display, given: &str) -> String {
        let name = given.to_ascii_lowercase();
        self.check_name(field, &name);
        name
    }

    fn check_name(&mut self, field: impl Display, name: &str) -> bool {
        let is_allowed = |c: &char| matches!(c, 'a'..='z' | '0'..='9' | '.' | '_' | '-' | '/');
        let problem = match name.chars().find(|c| !is_allowed(c)) {
            Some(other) => format!("a name has the character {other:?}"),
            None if name.is_empty() => "a name is empty".into(),
            None if name.len() > MAX_NAME_BYTES => format!("a name has {} characters", name.len()),
            None => return true,
        };
        self.add(field, format_args!("{problem}; use 1 to {MAX_NAME_BYTES} of a-z, 0-9 and ._-/"));
        false
    }

    pub fn check_labels(&mut self, labels: &Labels) {
        if self.check_count("labels", labels.len(), MAX_LABELS) {
            for (key, value) in labels {
                if self.check_name("labels", key) {
                    self.check_line(format_args!("labels[{key:?}]"), value, MAX_VALUE_BYTES);
                }
            }
        }
    }

    /// A game's leaderboards, each spelt as `name` gives it.
    pub fn leaderboards(&mut self, mut names: Vec<String>) -> Vec<String> {
        names.iter_mut().for_each(|name| name.make_ascii_lowercase());
        if self.check_count("leaderboards", names.len(), MAX_LEADERBOARDS) {
            for (i, name) in names.iter().enumerate() {
                let field = format!("leaderboards[{i}]");
                if self.check_name(&field, name) && names.iter().take(i).any(|other| other == name)
                {
                    self.add(field, format_args!("{name:?} is there twice; name it once"));
                }
            }
        }
        names
    }

    fn check_count(&mut self, field: &str, count: usize, max: usize) -> bool {
        if count > max {
            self.add(field, format_args!("too many; use at most {max}"));
        }
        count <= max
    }
}

/// Roughly the memory that a game's labels and leaderboard names take.
pub fn bytes(labels: &Labels, leaderboards: &[String]) -> usize {
    let texts = labels.iter().flat_map(|(key, value)| [key, value]).chain(leaderboards);
    texts.map(|text| text.len() + 48).sum()
}
