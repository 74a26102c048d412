//! Reads text files as editors and shells save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use super::failure::{Failure, Result};

pub const MIB: usize = 1 << 20;

/// The bytes of a file, or of standard input for `-`. It reads no further than `limit`.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| Failure::in_file(path, error))?)
    };
    let mut bytes = Vec::new();
    let most = u64::try_from(limit + 1).unwrap_or(u64::MAX);
    source.take(most).read_to_end(&mut bytes).map_err(|error| Failure::in_file(path, error))?;
    check_size(&bytes, limit).map_err(|problem| Failure::in_file(path, problem))?;
    Ok(bytes)
}

pub fn check_size(bytes: &[u8], limit: usize) -> std::result::Result<(), String> {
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
