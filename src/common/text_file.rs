//! Text in files, however an editor or a shell saved it.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use encoding_rs::UTF_8;

pub const MIB: usize = 1 << 20;
/// For a file with a zero byte, as a spreadsheet has, and UTF-16 that is read as UTF-8.
pub const NOT_TEXT: &str =
    "the file is not text, or is UTF-16 with no byte-order mark; save it as text in UTF-8";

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
        Ok(Self { text: decode(&bytes).0.into_owned(), ..file })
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

/// The text, and why any of it could not be decoded. It is UTF-8, unless a byte-order mark says
/// UTF-16.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    let (text, encoding, malformed) = UTF_8.decode(bytes);
    let problem = if text.contains('\0') {
        Some(NOT_TEXT.to_owned())
    } else if malformed && encoding != UTF_8 {
        Some("the file starts as UTF-16 but is not; save it as UTF-8".to_owned())
    } else {
        malformed.then(|| {
            let line = 1 + text.lines().take_while(|line| !line.contains('\u{fffd}')).count();
            format!("line {line} is not UTF-8; save the file as UTF-8")
        })
    };
    (text, problem)
}
