//! Text in files, however an editor or a shell saved it.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

pub const MIB: usize = 1 << 20;

/// A small file that the operator has named.
#[derive(Clone, PartialEq, Eq)]
pub struct TextFile {
    /// The flag or option, and the path.
    pub name: String,
    pub text: String,
}

impl TextFile {
    /// Its errors, and those of `fault`, are lines for the operator.
    pub fn read(flag: &str, path: &Path) -> Result<Self, String> {
        let file = Self { name: format!("{flag} {path:?}"), text: String::new() };
        let bytes = std::fs::read(path).map_err(|error| file.fault(error))?;
        Ok(Self { text: encoding_rs::UTF_8.decode(&bytes).0.into_owned(), ..file })
    }

    pub fn fault(&self, problem: impl Display) -> String {
        format!("cannot use {}: {problem}", self.name)
    }
}

pub fn check_size(bytes: &[u8], limit: usize) -> Result<(), String> {
    if bytes.len() > limit {
        return Err(format!("the file is larger than the limit of {} MiB", limit / MIB));
    }
    Ok(())
}

/// The text, and why any of it could not be decoded.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    // Only for a file without a byte-order mark. In UTF-16, an ASCII character has a zero byte.
    let unmarked = match bytes {
        [0, ..] => UTF_16BE,
        [_, 0, ..] => UTF_16LE,
        _ => UTF_8,
    };
    let (text, encoding, malformed) = unmarked.decode(bytes);
    let problem = malformed.then(|| {
        if encoding != UTF_8 {
            return "the file starts as UTF-16 but is not; save it as UTF-8".to_owned();
        }
        let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
        format!("line {line} is not UTF-8; save the file as UTF-8")
    });
    (text, problem)
}
