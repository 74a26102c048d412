//! What a multiplexed stream needs of the transport, and of the services that it reaches.

use std::sync::Arc;

use tonic::Status;

use crate::transport::credentials::Source;
use crate::transport::gates::Gates;
use crate::transport::policy::Admitted;
use crate::transport::streaming::Messages;
use crate::transport::{Method, Principal};
use crate::v1::{answer, call};

pub type Describe = fn(&call::Request) -> Option<(usize, &str)>;

/// The RPCs that a stream can carry.
pub trait Calls: Send + Sync + 'static {
    fn methods() -> Vec<Method>;
    /// A request's place in `methods`, and its game's id.
    fn describe(request: &call::Request) -> Option<(usize, &str)>;
    fn answer(
        &self,
        admitted: Admitted,
        request: call::Request,
    ) -> impl Future<Output = Result<Reply, Status>> + Send;
}

#[allow(clippy::large_enum_variant, reason = "nearly every reply is the large one")]
pub enum Reply {
    One(answer::Response),
    /// With the field of `Answer` that holds each.
    Many(u32, Messages),
}

/// Who has opened a stream.
#[derive(Clone)]
pub struct Opening {
    pub(in crate::transport) gates: Arc<Gates>,
    pub(in crate::transport) principal: Principal,
    pub(in crate::transport) source: Source,
}
