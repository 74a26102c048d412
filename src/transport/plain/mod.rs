//! Plain RPCs: one call for each HTTP request, answered by tonic's handlers.

mod api;
mod health;
mod reflection;
mod response;

pub use self::api::Api;
