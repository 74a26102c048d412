//! Lines of output. Every one passes through here, so none carries a control code.
//!
//! Printing keeps the two marks that `isolate` adds. A user's text could have those marks too,
//! so it goes through `isolate` or `escape` first.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::SystemTime;

use prost_types::Timestamp;
use unicode_bidi::{BidiClass, bidi_class};

use crate::cli::failure::{Failure, Result};

/// Unicode's "first strong isolate" and "pop directional isolate". Neither takes up room.
pub const ISOLATE: [char; 2] = ['\u{2068}', '\u{2069}'];

/// `text` with its control codes and bidirectional controls spelled as in JSON: `\u001b`.
pub fn escape(text: impl Display) -> String {
    escape_except(text, &[])
}

/// A user's text, escaped, and marked so that right-to-left letters in it move nothing around it.
pub fn isolate(text: &str) -> String {
    let (text, [open, close]) = (escape(text), ISOLATE);
    let reorders = |c| matches!(bidi_class(c), BidiClass::R | BidiClass::AL | BidiClass::AN);
    if text.contains(reorders) { format!("{open}{text}{close}") } else { text }
}

fn escape_except(text: impl Display, kept: &[char]) -> String {
    let text = text.to_string();
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text;
    }
    let mut safe = String::new();
    for c in text.chars() {
        let is_control =
            c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_control && !kept.contains(&c) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Prints a line to standard output.
pub fn print(line: impl Display) -> Result {
    writeln!(io::stdout(), "{}", escape_except(line, &ISOLATE)).map_err(|error| {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => Failure::new(format_args!("cannot write the output: {error}")),
        }
    })
}

/// Prints a line to standard error. Should that fail, there is nowhere left to say so.
pub fn eprint(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape_except(line, &ISOLATE));
}

/// "1 roll", "2 rolls".
pub fn plural(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// In UTC, to the second.
pub fn utc(time: Option<Timestamp>) -> String {
    // The formatter takes only the years 1970 to 9999.
    const LAST_SECOND: i64 = 253_402_300_799;
    let time = time.filter(|time| (0..=LAST_SECOND).contains(&time.seconds));
    let time = time.and_then(|time| SystemTime::try_from(Timestamp { nanos: 0, ..time }).ok());
    time.map_or_else(String::new, |time| humantime::format_rfc3339_seconds(time).to_string())
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn control_codes_are_spelled_out_and_other_text_is_kept() {
        assert_eq!(escape("a\x1b[2J\r\n\u{9b}\u{202e}"), r"a\u001b[2J\u000d\u000a\u009b\u202e");
        assert_eq!(escape("Zoë 👩‍🔬 עדה"), "Zoë 👩‍🔬 עדה");
    }
}
