//! Reads text files as editors and shells save them.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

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

/// UTF-8 or UTF-16, with or without a byte-order mark. JSON starts in ASCII, so a zero among the
/// first two bytes gives away UTF-16 that has no mark.
pub fn decode(bytes: &[u8]) -> std::result::Result<Cow<'_, str>, String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, ..] | [_, 0, 0, 0, ..] => {
            return Err("the file is UTF-32 or not text; save it as UTF-8".to_owned());
        }
        [0xff, 0xfe, ..] | [_, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, ..] => u16::from_be_bytes,
        _ => {
            return match str::from_utf8(bytes) {
                Ok(text) => Ok(text.trim_start_matches('\u{feff}').into()),
                Err(error) => {
                    let sound = bytes.iter().take(error.valid_up_to());
                    let line = 1 + sound.filter(|&&byte| byte == b'\n').count();
                    Err(format!("line {line} is not UTF-8; save the file as UTF-8"))
                }
            };
        }
    };
    let (pairs, rest) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if rest.is_empty() => Ok(text.trim_start_matches('\u{feff}').to_owned().into()),
        _ => Err("the file starts as UTF-16 but is not; save it as UTF-8".to_owned()),
    }
}
