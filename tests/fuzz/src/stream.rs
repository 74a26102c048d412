//! The target on the bytes of a `Multiplex` stream.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use prost::Message;
use snakepit::internals::common::budget::{Account, Budget, Limit};
use snakepit::internals::transport::multiplex::inbox;
use snakepit::v1::{self, call::Request};
use tonic::body::Body;
use tonic::{Code, Status};

const ROOM: usize = 8 << 20;

/// The first byte is the size of the pieces in which the rest arrives. If it is odd, the rest is
/// one message and is framed here, so that its length may change. Returns whether it was accepted.
pub fn multiplex(data: &[u8]) -> bool {
    let Some((&first, rest)) = data.split_first() else { return false };
    let bytes = if first % 2 == 1 { frame(rest) } else { rest.into() };
    let (calls, end) = read(&bytes, usize::from(first) + 1);
    let (at_once, same_end) = read(&bytes, usize::MAX);
    assert_eq!((&calls, end), (&at_once, same_end));
    if end == Code::Ok {
        let requests = messages(&bytes).into_iter().map(v1::MultiplexRequest::decode);
        // It may skip an unknown field that a decoder of the whole would refuse.
        if let Ok(requests) = requests.collect::<Result<Vec<_>, _>>() {
            assert!(requests.iter().all(|request| request.calls.len() <= 1_000));
            assert!(requests.iter().flat_map(|request| &request.calls).eq(&calls));
        }
    }
    end == Code::Ok
}

fn read(bytes: &[u8], piece: usize) -> (Vec<v1::Call>, Code) {
    let frame = |piece| Ok::<_, Status>(Frame::data(Bytes::copy_from_slice(piece)));
    let body = StreamBody::new(stream::iter(Vec::from_iter(bytes.chunks(piece).map(frame))));
    let room = Budget::new(&Limit { name: "", message: "" }, ROOM, false);
    let mut end = Code::Ok;
    let calls = inbox::calls(Body::new(body), Vec::new(), room.clone(), Account::Trusted, || ())
        .map(|received| received.map(|it| it.call).map_err(|status| end = status.code()).ok());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let calls = runtime.block_on(calls.filter_map(std::future::ready).collect());
    assert!(room.can_take(Account::Trusted, ROOM));
    (calls, end)
}

/// Panics unless the bytes are whole, uncompressed messages.
fn messages(mut bytes: &[u8]) -> Vec<&[u8]> {
    let mut messages = Vec::new();
    while let Some((&[0, length @ ..], rest)) = bytes.split_first_chunk::<5>() {
        let (message, later) = rest.split_at(u32::from_be_bytes(length) as usize);
        messages.push(message);
        bytes = later;
    }
    assert!(bytes.is_empty());
    messages
}

fn frame(message: &[u8]) -> Vec<u8> {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

/// Inputs that `multiplex` accepts: a call of each kind, and a large request of the most calls.
pub fn multiplex_samples() -> Vec<Vec<u8>> {
    let reaction = Some(prost_types::Duration { seconds: 0, nanos: 200_000_000 });
    let kinds = [
        Request::HoldDice(v1::HoldDiceRequest { player_id: 1, reaction, ..Default::default() }),
        Request::RollDiceAndMove(Default::default()),
        Request::WatchGame(v1::WatchGameRequest {
            player_id: Some(1),
            game_id: "g".into(),
            after_sequence: Some(2),
            heartbeats: true,
        }),
        Request::SteerSnake(v1::SteerSnakeRequest { direction: 2, ..Default::default() }),
        Request::TickSnakeGame(v1::TickSnakeGameRequest { count: 3, ..Default::default() }),
        Request::WatchSnakeGame(Default::default()),
        Request::CreateGame(Box::new(v1::CreateGameRequest {
            player_ids: vec![1, 2],
            ..Default::default()
        })),
        Request::CreateSnakeGame(Box::new(v1::CreateSnakeGameRequest {
            start: true,
            ..Default::default()
        })),
        Request::EndSnakeGame(Default::default()),
        Request::Unwatch(2),
    ];
    let call = |(tag, kind)| v1::Call { tag, token: Some("t".into()), request: Some(kind) };
    let calls = Vec::from_iter((0..).zip(kinds).map(call));
    let request = |calls: &[v1::Call]| {
        v1::MultiplexRequest { calls: calls.into(), heartbeats: true }.encode_to_vec()
    };
    let framed = [&calls[..3], &[], &calls[3..]].map(|calls| frame(&request(calls)));
    let mut most = vec![v1::Call::default(); 1_000];
    most[0].token = Some("t".repeat(2_200));
    vec![[vec![2], framed.concat()].concat(), [vec![255], request(&most)].concat()]
}
