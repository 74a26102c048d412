//! What a multiplexed stream needs of the services that it reaches.

use std::sync::Arc;

use tonic::Status;

use crate::transport::call::{Admitted, Method};
use crate::transport::wire::streaming::Messages;
use crate::v1::{answer, call};

pub type Describe = fn(&call::Request) -> Option<(usize, &str)>;

/// The RPCs that a stream can carry.
pub trait Rpcs: Send + Sync + 'static {
    /// Each with the field of `Call` that holds its request.
    fn methods() -> Vec<(u32, Method)>;
    /// A request's index in `methods`, and its game's id, which is empty for a new game.
    fn describe(request: &call::Request) -> Option<(usize, &str)>;
    fn answer(
        &self,
        admitted: Arc<Admitted>,
        request: call::Request,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

#[allow(clippy::large_enum_variant, reason = "nearly every reply is the large one")]
pub enum Reply {
    One(answer::Response),
    /// With the field of `Answer` that holds each.
    Many(u32, Messages),
}
