//! What every layer may use. Nothing here knows of any game.

pub mod budget;
mod concurrency;
pub mod corrupt;
mod crypto;
pub mod host;
pub mod ids;
pub mod metrics;
pub mod names;
pub mod protobuf;
mod requests;
pub mod text_file;
pub mod time;
pub mod tls;

pub use self::concurrency::{lock, task, unstoppable};
pub use self::crypto::{draws, hmac, signer};
pub use self::requests::{labels, pages, text, violations};
