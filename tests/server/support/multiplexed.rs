//! A gateway in front of a server: the calls that `Multiplex` can carry share one stream, and the
//! rest pass through. So any load can be played through it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use futures_util::future::ready;
use futures_util::{FutureExt, Stream};
use prost::Message;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::sleep;
use tonic::body::Body;
use tonic_prost::ProstCodec;
use tonic_types::{ErrorDetails, StatusExt};

use super::answer::Response;
use super::call::Request;
use super::load::Dial;
use super::proxy::{self, Responding};
use super::{Call, CallError, Code, Gateway, Status};

type Caller = UnboundedSender<Result<Response, Status>>;

#[derive(Clone)]
pub struct Multiplexer {
    dial: Dial,
    calls: UnboundedSender<(Call, Caller)>,
    tags: Arc<AtomicU64>,
    /// How many answers to calls, and how many updates, have come through a stream.
    carried: Arc<[AtomicU64; 2]>,
}

impl Multiplexer {
    /// A stream stays at its server until it breaks.
    pub fn to(dial: Dial) -> Self {
        let (calls, queue) = unbounded_channel();
        tokio::spawn(carry(Arc::clone(&dial), queue));
        Self { dial, calls, tags: Arc::default(), carried: Arc::default() }
    }

    /// Gives the gateway one time in `n`, and otherwise a server itself.
    pub fn one_in(&self, n: u64) -> Dial {
        let (this, dial, dials) = (self.clone(), Arc::clone(&self.dial), AtomicU64::new(0));
        let gateway = proxy::client_of(move |call| this.route(call));
        Arc::new(move || {
            if dials.fetch_add(1, SeqCst).is_multiple_of(n) { gateway.clone() } else { dial() }
        })
    }

    #[track_caller]
    pub fn assert_used(&self) {
        let [answers, updates] = self.carried.each_ref().map(|count| count.load(SeqCst));
        assert!(answers >= 10 && updates > 0, "it carried {answers} answers and {updates} updates");
    }

    fn route(&self, call: http::Request<Body>) -> Responding {
        macro_rules! carried {
            ($($case:ident),+) => {
                match call.uri().path().rsplit('/').next() {
                    $(Some(stringify!($case)) => self.serve(call, Request::$case, |response| {
                        if let Response::$case(response) = response { Some(response) } else { None }
                    }),)+
                    _ => proxy::pass((self.dial)().channel, call),
                }
            };
        }
        carried!(
            HoldDice,
            RollDiceAndMove,
            WatchGame,
            SteerSnake,
            TickSnakeGame,
            WatchSnakeGame,
            CreateGame,
            CreateSnakeGame,
            EndSnakeGame
        )
    }

    /// On the wire, a unary call is a stream of one answer.
    fn serve<Q: Message + Default + 'static, A: Message + 'static>(
        &self,
        call: http::Request<Body>,
        wrap: fn(Q) -> Request,
        unwrap: fn(Response) -> Option<A>,
    ) -> Responding {
        let this = self.clone();
        let handler = tower::service_fn(move |request: tonic::Request<Q>| {
            let header = request.metadata().get("authorization");
            let token = header.map(|header| header.to_str().unwrap().replacen("Bearer ", "", 1));
            ready(Ok(tonic::Response::new(this.answers(wrap(request.into_inner()), token, unwrap))))
        });
        let mut grpc = tonic::server::Grpc::new(ProstCodec::<A, Q>::default());
        async move { grpc.server_streaming(handler, call).await }.boxed()
    }

    fn answers<A>(
        &self,
        request: Request,
        token: Option<String>,
        unwrap: fn(Response) -> Option<A>,
    ) -> impl Stream<Item = Result<A, Status>> + use<A> {
        let is_watch = matches!(request, Request::WatchGame(_) | Request::WatchSnakeGame(_));
        let (tag, mut answers) = self.send(request, token);
        let (unwatch, carried) =
            (is_watch.then(|| Unwatch(self.clone(), tag)), self.carried.clone());
        async_stream::try_stream! {
            loop {
                let answer = answers.recv().await;
                // A watch is never refused outright here, so its caller tries again without a pause.
                if is_watch && matches!(answer, Some(Err(_) | Ok(Response::Error(_)))) {
                    sleep(Duration::from_millis(50)).await;
                }
                match answer.unwrap_or_else(|| Err(Status::internal("a call had no last answer")))? {
                    Response::Done(_) => break,
                    Response::Error(error) => Err(status_of(error))?,
                    response => {
                        carried[usize::from(is_watch)].fetch_add(1, SeqCst);
                        yield unwrap(response).ok_or(Status::internal("an answer of another kind"))?;
                    }
                }
                if unwatch.is_none() {
                    break;
                }
            }
        }
    }

    fn send(
        &self,
        request: Request,
        token: Option<String>,
    ) -> (u64, UnboundedReceiver<Result<Response, Status>>) {
        let (tag, (caller, answers)) = (self.tags.fetch_add(1, SeqCst), unbounded_channel());
        self.calls.send((Call { tag, token, request: Some(request) }, caller)).ok();
        (tag, answers)
    }
}

struct Unwatch(Multiplexer, u64);

impl Drop for Unwatch {
    fn drop(&mut self) {
        self.0.send(Request::Unwatch(self.1), None);
    }
}

/// Opens a stream whenever there is a call and none is open.
async fn carry(dial: Dial, mut queue: UnboundedReceiver<(Call, Caller)>) {
    while let Some((call, caller)) = queue.recv().await {
        let mut callers = BTreeMap::from([(call.tag, caller)]);
        let end = match dial().gateway().await {
            Ok(gateway) => {
                gateway.send_calls(vec![call]);
                let Some(end) = exchange(gateway, &mut queue, &mut callers).await else { return };
                end
            }
            Err(refusal) => refusal,
        };
        let end = proxy::passed_on(end);
        callers.values().for_each(|caller| drop(caller.send(Err(end.clone()))));
    }
}

/// Gives how the stream ended, unless the gateway itself has been dropped.
async fn exchange(
    mut gateway: Gateway,
    queue: &mut UnboundedReceiver<(Call, Caller)>,
    callers: &mut BTreeMap<u64, Caller>,
) -> Option<Status> {
    let mut batch = Vec::new();
    loop {
        tokio::select! {
            biased;
            count = queue.recv_many(&mut batch, 1_000) => {
                if count == 0 {
                    return None;
                }
                callers.extend(batch.iter().map(|(call, caller)| (call.tag, caller.clone())));
                gateway.send_calls(batch.drain(..).map(|(call, _)| call).collect());
            }
            answer = gateway.try_next() => {
                let (tag, response) = match answer {
                    Ok(answer) => answer.expect("a stream that was never closed ended with OK"),
                    Err(end) => return Some(end),
                };
                let caller = callers.remove(&tag).expect("an answer came after its call's last");
                if matches!(response, Response::WatchGame(_) | Response::WatchSnakeGame(_)) {
                    callers.insert(tag, caller.clone());
                }
                caller.send(Ok(response)).ok();
            }
        }
    }
}

fn status_of(error: CallError) -> Status {
    let reason = error.reason().as_str_name().trim_start_matches("ERROR_REASON_");
    let details =
        ErrorDetails::with_error_info(reason, "snakepit", HashMap::from_iter(error.metadata));
    Status::with_error_details(Code::from_i32(error.code), error.message, details)
}
