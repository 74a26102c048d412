//! What is built on a keyed hash: a game's draws, and signed text.

pub mod draws;
pub mod hmac;
pub mod signer;
