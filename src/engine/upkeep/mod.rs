//! What is done to the games of every kind with no caller asking: waking, moving and stopping them.

mod any;
mod handover;
mod registries;
mod sweep;
mod upgrade;

pub use self::any::AnyRegistry;
pub use self::registries::Registries;
