//! One `Multiplex` stream, driven by hand.

use std::collections::VecDeque;

use snakepit::v1::gateway_service_client::GatewayServiceClient;
use snakepit::v1::*;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::Client;

pub struct Gateway {
    requests: Option<UnboundedSender<MultiplexRequest>>,
    responses: Streaming<MultiplexResponse>,
    unread: VecDeque<Answer>,
}

impl Client {
    pub async fn gateway(&self) -> Result<Gateway, Status> {
        let (requests, queue) = unbounded_channel();
        let mut client =
            GatewayServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone());
        let responses = client.multiplex(UnboundedReceiverStream::new(queue)).await?.into_inner();
        Ok(Gateway { requests: Some(requests), responses, unread: VecDeque::new() })
    }
}

impl Gateway {
    /// All in one request.
    pub fn send(&self, calls: impl IntoIterator<Item = (u64, call::Request)>) {
        self.send_calls(
            calls
                .into_iter()
                .map(|(tag, request)| Call { tag, token: None, request: Some(request) })
                .collect(),
        );
    }

    pub fn send_calls(&self, calls: Vec<Call>) {
        self.requests.as_ref().unwrap().send(MultiplexRequest { calls, ..Default::default() }).ok();
    }

    pub fn close(&mut self) {
        self.requests = None;
    }

    /// `None` when the stream ends with OK.
    pub async fn try_next(&mut self) -> Result<Option<(u64, answer::Response)>, Status> {
        while self.unread.is_empty() {
            let Some(response) = self.responses.message().await? else { return Ok(None) };
            self.unread = response.answers.into();
        }
        Ok(self.unread.pop_front().map(|answer| (answer.tag, answer.response.unwrap())))
    }

    pub async fn next(&mut self) -> (u64, answer::Response) {
        self.try_next().await.unwrap().expect("the stream ended")
    }

    /// The next answers, in order of their tags and then of their arrival.
    pub async fn take(&mut self, count: usize) -> Vec<(u64, answer::Response)> {
        let mut answers = Vec::new();
        for _ in 0..count {
            answers.push(self.next().await);
        }
        answers.sort_by_key(|(tag, _)| *tag);
        answers
    }
}
