//! Commit-and-reveal randomness: all of a game's luck follows from its seed.

use std::fmt;

use sha2::{Digest, Sha256};

use super::hmac::hmac;
use crate::common::violations::Violations;

pub const MAX_SEED_BYTES: usize = 256;

/// A game's seed. `Debug` hides it, so that it cannot reach a log by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct Seed {
    text: String,
    chosen_by_creator: bool,
}

impl Seed {
    pub fn new(text: impl Into<String>, chosen_by_creator: bool) -> Self {
        Self { text: text.into(), chosen_by_creator }
    }

    /// The seed that a request's `seed` field asks for, or one made from `entropy` if it is empty.
    pub fn requested(text: &str, entropy: [u8; 32], violations: &mut Violations) -> Self {
        if violations.check_bytes("seed", text, MAX_SEED_BYTES) && !text.is_empty() {
            Self::new(text, true)
        } else {
            Self::random(entropy)
        }
    }

    pub fn random(entropy: [u8; 32]) -> Self {
        Self::new(hex::encode(entropy), false)
    }

    /// The secret itself. Only the store may see it before the game is over.
    pub fn reveal(&self) -> &str {
        &self.text
    }

    pub fn chosen_by_creator(&self) -> bool {
        self.chosen_by_creator
    }

    pub fn commitment(&self) -> String {
        hex::encode(Sha256::digest(&self.text))
    }

    /// Draw `k`, counting from 1.
    pub fn draw(&self, k: u64) -> u64 {
        self.draw_for(&k.to_string())
    }

    /// Number (d mod n) of n `items`, from 0, where d is the draw for `message`.
    pub fn choose<'a, T>(&self, message: &str, items: &'a [T]) -> Option<&'a T> {
        let index = self.draw_for(message).checked_rem(items.len().try_into().ok()?)?;
        items.get(usize::try_from(index).ok()?)
    }

    pub fn draw_for(&self, message: &str) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = hmac(self.text.as_bytes(), &[message.as_bytes()]);
        u64::from_be_bytes([a, b, c, d, e, f, g, h])
    }
}

impl fmt::Debug for Seed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seed(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    // Each vector is the start of: printf %s K | openssl dgst -sha256 -hmac SEED
    #[test]
    fn draws_match_openssl() {
        let long = "x".repeat(256);
        for (seed, k, draw) in [
            ("snakepit", 1, 0xc298_90fa_c381_4e99),
            ("snakepit", 2, 0x463f_8f62_0ab6_a89a),
            ("snakepit", 10, 0x79d6_1f05_6e6b_e1e5),
            ("snakepit", 1_000_000, 0x8fa9_981b_b37f_29c2),
            ("würfel 🎲", 1, 0x8bf5_5a27_b37e_ccc1),
            (long.as_str(), 7, 0x06b6_27ff_06a8_b4d0),
        ] {
            assert_eq!(Seed::new(seed, true).draw(k), draw, "draw {k} of {seed}");
        }
    }

    // printf %s SEED | openssl dgst -sha256
    #[test]
    fn commitment_matches_openssl() {
        assert_eq!(
            Seed::new("snakepit", true).commitment(),
            "a047a33d970b2bb388e3cf48f814843c6aef1b53e24e7850fe92542158b051dd"
        );
    }

    #[test]
    fn debug_output_hides_the_seed() {
        assert!(!format!("{:?}", Seed::new("hush", true)).contains("hush"));
    }
}
