//! A gRPC service, and the one declaration of its RPCs.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tonic::server::NamedService;

use super::{Method, streaming};
use crate::engine::Error;

type Handling = BoxFuture<'static, Result<Response<Body>, Infallible>>;

pub struct Service {
    pub name: &'static str,
    pub methods: Vec<Method>,
    server: Box<dyn Fn(Request<Body>) -> Handling + Send + Sync>,
}

impl Service {
    /// `server` is one that tonic generated, and so always ready.
    pub fn new<S>(server: S, methods: Vec<Method>) -> Self
    where
        S: tower::Service<Request<Body>, Future = Handling> + NamedService,
        S: Clone + Send + Sync + 'static,
    {
        let server = Box::new(move |request| server.clone().call(request));
        Self { name: S::NAME, methods, server }
    }

    /// Runs the request's handler, and leaves the request empty.
    pub fn handle(
        &self,
        request: &mut Request<Body>,
    ) -> impl Future<Output = Response<Body>> + use<> {
        let handling = (self.server)(std::mem::take(request));
        AssertUnwindSafe(handling).catch_unwind().map(|handled| match handled {
            Ok(Ok(response)) => streaming::attach(response),
            Err(_) => Status::from(Error::Panicked).into_http(),
        })
    }
}

/// Declares the RPCs of a service of the contract, a row for each:
///
/// ```text
/// handler(Request) -> Response [as ItsStream]: Scope[(|request| caller)] [, at Route] [, lists LIMITS] [, adds BYTES];
/// ```
///
/// The rows are tonic's trait and the transport's policy at once, so a missing one fails the
/// build. Each calls the method of that name, with what its `Scope` has established.
macro_rules! service {
    (
        impl $module:ident::$service:ident for $handlers:ident as $server:ident;
        $(
            $handler:ident($request:ident) -> $response:ty $(as $stream:ident)?:
                $scope:ident $(($caller:expr))? $(, at $route:ident)? $(, lists $lists:ident)? $(, adds $adds:ident)?;
        )+
    ) => {
        #[tonic::async_trait]
        impl $crate::v1::$module::$service for $handlers {$(
            $(type $stream = $response;)?

            async fn $handler(
                &self,
                request: tonic::Request<$crate::v1::$request>,
            ) -> Result<tonic::Response<$response>, tonic::Status> {
                let handling = service!(@$scope self.$handler(request: $request) $($caller)?);
                Ok(service!(@respond handling.await? $(, $stream)?))
            }
        )+}

        impl From<$handlers> for $crate::transport::Service {
            fn from(handlers: $handlers) -> Self {
                use $crate::transport::{Method, Scope};
                let methods = vec![$(Method {
                    $(streams_responses: !stringify!($stream).is_empty(),)?
                    $(route: $crate::transport::Route::$route,)?
                    $(lists: $lists,)?
                    $(adds: $adds,)?
                    ..Method::unary(service!(@name $request), Scope::$scope)
                }),+];
                // The transport has already held the request to its limit.
                let server = $crate::v1::$module::$server::new(handlers);
                Self::new(server.max_decoding_message_size(usize::MAX), methods)
            }
        }
    };
    (@respond $message:expr) => {
        tonic::Response::new($message)
    };
    (@respond $messages:expr, $stream:ident) => {
        $crate::transport::streaming::respond($messages)
    };
    (@name $request:ident) => {
        stringify!($request).trim_end_matches("Request")
    };
    (@Trusted $on:ident.$handler:ident($sent:ident: $request:ident)) => {
        Self::$handler($on, $sent.into_inner())
    };
    (@List $($row:tt)+) => {
        service!(@Compute $($row)+)
    };
    (@Browse $($row:tt)+) => {
        service!(@Compute $($row)+)
    };
    (@Compute $on:ident.$handler:ident($sent:ident: $request:ident)) => {{
        let (admitted, fields) = $crate::transport::policy::open($sent)?;
        Self::$handler($on, admitted.principal, fields)
    }};
    (@Match $($row:tt)+) => {
        service!(@Create $($row)+)
    };
    (@Create $on:ident.$handler:ident($sent:ident: $request:ident)) => {{
        let (admitted, mut fields) = $crate::transport::policy::open($sent)?;
        let request_id = std::mem::take(&mut fields.request_id);
        let name = service!(@name $request);
        let creation = $crate::transport::policy::creation(&admitted.principal, &request_id, name, &fields);
        Self::$handler($on, creation, fields)
    }};
    (@Read $($row:tt)+) => {
        service!(@Idempotent $($row)+ |_| $crate::transport::Caller::VIEWER)
    };
    (@Idempotent $on:ident.$handler:ident($sent:ident: $request:ident) $caller:expr) => {{
        let (admitted, fields) = $crate::transport::policy::open($sent)?;
        let (ids, name) = ((fields.game_id.as_str(), ""), service!(@name $request));
        let call = $crate::transport::policy::call(admitted, ids, name, &fields, $caller);
        Self::$handler($on, call, fields)
    }};
    (@Change $on:ident.$handler:ident($sent:ident: $request:ident) $caller:expr) => {{
        let (admitted, mut fields) = $crate::transport::policy::open($sent)?;
        let ids = (std::mem::take(&mut fields.game_id), std::mem::take(&mut fields.request_id));
        let (ids, name) = ((ids.0.as_str(), ids.1.as_str()), service!(@name $request));
        let call = $crate::transport::policy::call(admitted, ids, name, &fields, $caller);
        Self::$handler($on, call, fields)
    }};
}
pub(crate) use service;
