//! Who is calling, and what they may do.

mod api_keys;
mod authenticator;
mod game_tokens;
mod guests;
mod origins;
mod principal;
mod scope;
mod user_tokens;

pub use self::api_keys::ApiKeys;
pub use self::authenticator::{Authenticator, Source};
pub use self::game_tokens::Role;
pub use self::guests::VOUCHER;
pub use self::origins::Origins;
pub use self::principal::{Permission, Principal, WITHDRAWN};
pub use self::scope::Scope;
pub use self::user_tokens::UserTokens;
