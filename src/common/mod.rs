//! What every layer may use. Nothing here knows of any game.

pub mod budget;
pub mod corrupt;
pub mod draws;
pub mod hmac;
pub mod host;
pub mod ids;
pub mod labels;
pub mod lock;
pub mod metrics;
pub mod pages;
pub mod protobuf;
pub mod refusals;
pub mod signer;
pub mod task;
pub mod text;
pub mod text_file;
pub mod time;
pub mod tls;
pub mod unstoppable;
pub mod violations;
