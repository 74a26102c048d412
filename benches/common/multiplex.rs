//! A client of `Multiplex`: the calls that are made together leave together.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use snakepit::v1::answer::Response;
use snakepit::v1::*;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::spawn_local;

use super::client::{Connection, frame};

const CALLS_A_REQUEST: usize = 1_000;

/// Boxed, since a channel makes room for 32 at a time.
type Callers = RefCell<HashMap<u64, UnboundedSender<Box<Response>>>>;
pub type Replies = UnboundedReceiver<Box<Response>>;

pub struct Gateway {
    calls: UnboundedSender<Call>,
    callers: Rc<Callers>,
    tags: Cell<u64>,
}

impl Gateway {
    pub async fn over(connection: &Connection) -> Self {
        let (mut requests, mut responses) = connection.stream("GatewayService/Multiplex").await;
        let ((calls, mut queue), callers) = (unbounded_channel(), Rc::<Callers>::default());
        spawn_local(async move {
            let mut request = MultiplexRequest::default();
            while queue.recv_many(&mut request.calls, CALLS_A_REQUEST).await > 0 {
                requests.send_data(frame(&request), false).expect("an open stream");
                request.calls.clear();
            }
        });
        let waiting = Rc::clone(&callers);
        spawn_local(async move {
            while let Some(MultiplexResponse { answers }) = responses.next().await {
                let mut waiting = waiting.borrow_mut();
                for Answer { tag, response } in answers {
                    let response = Box::new(response.expect("a known answer"));
                    let is_update = matches!(*response, Response::WatchGame(_));
                    waiting[&tag].send(response).ok();
                    if !is_update {
                        waiting.remove(&tag);
                    }
                }
            }
        });
        Self { calls, callers, tags: Cell::new(0) }
    }

    pub fn send(&self, request: call::Request, token: Option<&str>) -> Replies {
        let (tag, (caller, replies)) =
            (self.tags.replace(self.tags.get() + 1), unbounded_channel());
        self.callers.borrow_mut().insert(tag, caller);
        self.calls
            .send(Call { tag, token: token.map(Into::into), request: Some(request) })
            .expect("an open stream");
        replies
    }
}
