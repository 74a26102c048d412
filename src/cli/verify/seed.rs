//! Checks a game's seed against its commitment, and prints the verdict.

use std::fmt::Display;

use crate::cli::failure::{Failure, Result};
use crate::cli::text::output::{isolate, print};
use crate::common::draws::Seed;
use crate::v1;

/// A commitment, and a seed that the server draws, are this many hexadecimal digits.
const DIGITS: usize = 64;

/// Parses `--commitment`.
pub fn commitment(text: &str) -> std::result::Result<String, String> {
    let text = text.trim();
    let found = match text.chars().find(|c| !c.is_ascii_hexdigit()) {
        Some(other) => format!("{other:?}"),
        None if text.len() != DIGITS => text.len().to_string(),
        None => return Ok(text.to_owned()),
    };
    Err(format!("a commitment is {DIGITS} hexadecimal digits, and this has {found}"))
}

pub fn mismatch(what: impl Display) -> Failure {
    Failure::new(format_args!("mismatch: {what}"))
}

/// The seed, if it hashes to the game's commitment and to the one that the user `noted`.
pub fn committed(randomness: &v1::Randomness, noted: Option<&str>) -> Result<Seed> {
    let seed = Seed::new(&randomness.seed, randomness.chosen_by_creator);
    let hash = seed.commitment();
    let mut commitments = noted.into_iter().chain([randomness.commitment.as_str()]);
    if let Some(other) = commitments.find(|other| !other.trim().eq_ignore_ascii_case(&hash)) {
        let other = isolate(other);
        return Err(mismatch(format_args!(
            "the seed hashes to {hash}, not to the commitment {other}"
        )));
    }
    if randomness.seed.is_empty() {
        return Err(mismatch("the game is over, but its seed was not revealed"));
    }
    if !randomness.chosen_by_creator && commitment(&randomness.seed).is_err() {
        return Err(mismatch("the game says that the server drew its seed, but somebody chose it"));
    }
    Ok(seed)
}

pub fn report(seed: &Seed, checked: &str) -> Result {
    print(format_args!("Commitment  {}", seed.commitment()))?;
    print(format_args!("Seed        {}", isolate(seed.reveal())))?;
    if seed.chosen_by_creator() {
        print("The game's creator chose the seed, and so could know every draw.")?;
    }
    print(format_args!("Verified: the seed matches the commitment and gives {checked}, as played."))
}
