//! A gRPC service, and the one declaration of its RPCs.

use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tonic::server::NamedService;

use super::admitted::Admitted;
use super::method::Method;
use crate::engine::Error;
use crate::transport::wire::streaming;

type Handling = BoxFuture<'static, Result<Response<Body>, Infallible>>;

/// One RPC's policy and its handler, however its request `R` arrives.
pub trait Rpc<R> {
    type Response;

    fn method() -> Method;
    fn answer(
        &self,
        admitted: Arc<Admitted>,
        request: R,
    ) -> impl Future<Output = Result<Self::Response, Status>> + Send;
}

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

    /// A service whose one method reads and writes its own bodies.
    pub fn raw(
        name: &'static str,
        method: Method,
        serve: impl Fn(Request<Body>) -> Response<Body> + Send + Sync + 'static,
    ) -> Self {
        let server = Box::new(move |request| std::future::ready(Ok(serve(request))).boxed());
        Self { name, methods: vec![method], server }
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
/// handler(Request) -> Response [as ItsStream]: Scope[(|request| caller)] [, at Route] [, lists LIMITS] [, adds BYTES] [, json BYTES];
/// ```
///
/// The rows are tonic's trait and the transport's policy at once, so a missing one fails the
/// build. Each calls the method of that name, with what its `Scope` has established.
macro_rules! service {
    (
        impl $module:ident::$service:ident for $handlers:ident as $server:ident;
        $(
            $handler:ident($request:ident) -> $response:ty $(as $stream:ident)?:
                $scope:ident $(($caller:expr))? $(, at $route:ident)? $(, lists $lists:ident)? $(, adds $adds:ident)? $(, json $json:ident)?;
        )+
    ) => {
        $(impl $crate::transport::Rpc<$crate::v1::$request> for $handlers {
            type Response = $response;

            fn method() -> $crate::transport::Method {
                use $crate::transport::{Method, Scope};
                Method {
                    $(streams_responses: !stringify!($stream).is_empty(),)?
                    $(route: $crate::transport::Route::$route,)?
                    $(lists: $lists,)?
                    $(adds: $adds,)?
                    $(max_json_bytes: $json,)?
                    ..Method::unary(service!(@name $request), Scope::$scope)
                }
            }

            async fn answer(
                &self,
                admitted: std::sync::Arc<$crate::transport::Admitted>,
                fields: $crate::v1::$request,
            ) -> Result<$response, tonic::Status> {
                if let Some(checking) = admitted.check_user() {
                    checking.await?;
                }
                let answering = service!(@$scope self.$handler(admitted, fields: $request) $($caller)?);
                answering.await.map_err(Into::into)
            }
        })+

        #[tonic::async_trait]
        impl $crate::v1::$module::$service for $handlers {$(
            $(type $stream = $response;)?

            async fn $handler(
                &self,
                mut request: tonic::Request<$crate::v1::$request>,
            ) -> Result<tonic::Response<$response>, tonic::Status> {
                let admitted = $crate::transport::Admitted::take_from(request.extensions_mut())?;
                let response = $crate::transport::Rpc::answer(self, admitted, request.into_inner()).await?;
                Ok(service!(@respond response $(, $stream)?))
            }
        )+}

        impl $handlers {
            pub fn service(self: std::sync::Arc<Self>) -> $crate::transport::Service {
                let methods = vec![$(<Self as $crate::transport::Rpc<$crate::v1::$request>>::method()),+];
                // The transport has already held the request to its limit.
                let server = $crate::v1::$module::$server::from_arc(self);
                $crate::transport::Service::new(server.max_decoding_message_size(usize::MAX), methods)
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
        const { stringify!($request).split_at(stringify!($request).len() - "Request".len()).0 }
    };
    (@Trusted $on:ident.$handler:ident($admitted:ident, $fields:ident: $request:ident)) => {{
        drop($admitted);
        Self::$handler($on, $fields)
    }};
    (@Lookup $($row:tt)+) => {
        service!(@Trusted $($row)+)
    };
    (@List $($row:tt)+) => {
        service!(@Compute $($row)+)
    };
    (@Browse $($row:tt)+) => {
        service!(@Compute $($row)+)
    };
    (@Compute $on:ident.$handler:ident($admitted:ident, $fields:ident: $request:ident)) => {
        Self::$handler($on, $admitted.principal.clone(), $fields)
    };
    (@Match $($row:tt)+) => {
        service!(@Create $($row)+)
    };
    (@Create $on:ident.$handler:ident($admitted:ident, $fields:ident: $request:ident)) => {{
        let mut fields = $fields;
        let (request_id, name) = (std::mem::take(&mut fields.request_id), service!(@name $request));
        let creation = $crate::transport::access::creation(&$admitted.principal, &request_id, name, &fields);
        Self::$handler($on, creation, fields)
    }};
    (@Read $on:ident.$handler:ident $arguments:tt) => {
        service!(@Idempotent $on.$handler $arguments |_| $crate::transport::Permission::View)
    };
    (@Read $($row:tt)+) => {
        service!(@Idempotent $($row)+)
    };
    (@Idempotent $on:ident.$handler:ident($admitted:ident, $fields:ident: $request:ident) $caller:expr) => {{
        let (ids, name) = (($fields.game_id.as_str(), ""), service!(@name $request));
        let call = $crate::transport::access::call($admitted, ids, name, &$fields, $caller);
        Self::$handler($on, call, $fields)
    }};
    (@Turn $($row:tt)+) => {
        service!(@Change $($row)+)
    };
    (@Sequel $($row:tt)+) => {
        service!(@Change $($row)+)
    };
    (@Change $on:ident.$handler:ident($admitted:ident, $fields:ident: $request:ident) $caller:expr) => {{
        let mut fields = $fields;
        let ids = (std::mem::take(&mut fields.game_id), std::mem::take(&mut fields.request_id));
        let (ids, name) = ((ids.0.as_str(), ids.1.as_str()), service!(@name $request));
        let call = $crate::transport::access::call($admitted, ids, name, &fields, $caller);
        Self::$handler($on, call, fields)
    }};
}
pub(crate) use service;
