//! The one port: connections, TLS, protocols, credentials, limits, forwarding and the page.
//!
//! A service declares its RPCs with [`service!`], and the [`Api`] holds each call to that policy.

mod admission;
mod api;
mod connect;
mod connection;
mod content_type;
mod credentials;
mod deadline;
mod form;
mod forward;
mod gates;
mod growing;
mod guests;
mod health;
pub mod heartbeat;
pub mod json;
pub mod list_limits;
mod method;
pub mod multiplex;
mod origins;
mod page;
mod place;
pub mod policy;
mod principal;
mod reflection;
mod request;
mod response;
mod router;
mod scrape;
mod service;
pub mod status;
pub mod streaming;
mod tally;
pub mod tls;
mod tokens;
mod user_tokens;

pub use self::admission::Admission;
pub use self::api::Api;
pub use self::connection::{Lifetime, Port};
pub use self::credentials::Authenticator;
pub use self::gates::Limits;
pub use self::list_limits::ListLimit;
pub use self::method::{Method, Route, Scope};
pub use self::origins::Origins;
pub use self::place::Place;
pub use self::policy::{Call, Caller};
pub use self::principal::{Permission, Principal};
pub use self::router::Router;
pub(crate) use self::service::service;
pub use self::service::{Rpc, Service};
pub use self::streaming::Responses;
pub use self::tokens::Role;
pub use self::user_tokens::{Issuer, UserTokens};
