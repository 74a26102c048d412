//! Calls and their answers as JSON, which a later version must answer alike from the same store.

use std::path::{Path, PathBuf};

use bytes::{Buf, Bytes, BytesMut};
use http_body_util::{BodyExt, Full};
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower::ServiceExt;

use super::*;
use crate::with;

/// The format of each fixture, oldest first.
pub const FORMATS: [&str; 3] = ["1", "2", "3"];
/// A token for the user "ann" as format 2 signed them, for its fixture's store. It never expires.
const ANN_OF_FORMAT_2: &str = "user.616e6e.7fffffffffffffff-d7ebb122c104bbe392f582a0aec1607f";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    /// Such as `GameService/HoldDice`.
    pub call: String,
    pub token: String,
    pub request: Value,
    /// For a stream, its first messages. For an error, its code.
    pub answers: Vec<Value>,
}

pub fn fixture(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/data/formats", name].iter().collect()
}

/// The number of the format whose fixture is to be written.
pub fn new_format() -> String {
    std::env::var("SNAKEPIT_NEW_FORMAT").expect("set SNAKEPIT_NEW_FORMAT")
}

impl Exchange {
    /// Makes the call, and keeps up to `count` answers.
    pub async fn make(
        client: &Client,
        call: &str,
        token: &str,
        request: Value,
        count: usize,
    ) -> Self {
        let (service, name) = call.split_once('/').unwrap();
        let contract = DescriptorPool::decode(FILE_DESCRIPTOR_SET).unwrap();
        let service = contract.get_service_by_name(&format!("snakepit.v1.{service}")).unwrap();
        let method = service.methods().find(|method| method.name() == name).unwrap();
        let message =
            DynamicMessage::deserialize(method.input(), &request).unwrap().encode_to_vec();
        let framed = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
        let mut head = http::Request::post(format!("http://localhost/snakepit.v1.{call}"))
            .header("content-type", "application/grpc");
        if !token.is_empty() {
            head = head.header("authorization", format!("Bearer {token}"));
        }
        let sent = head.body(tonic::body::Body::new(Full::new(Bytes::from(framed)))).unwrap();
        let (head, mut body) = client.channel.clone().oneshot(sent).await.unwrap().into_parts();

        let refusal = Status::from_header_map(&head.headers)
            .map(|status| format!("{:?}", status.code()).into());
        let (mut answers, mut buffer) = (Vec::from_iter(refusal), BytesMut::new());
        while answers.len() < count {
            if let Some(&[_, length @ ..]) = buffer.first_chunk::<5>()
                && let Some(message) = buffer[5..].get(..u32::from_be_bytes(length) as usize)
            {
                let answer = DynamicMessage::decode(method.output(), message).unwrap();
                let every_field = SerializeOptions::new().skip_default_fields(false);
                answers.push(
                    answer
                        .serialize_with_options(serde_json::value::Serializer, &every_field)
                        .unwrap(),
                );
                buffer.advance(5 + message.len());
            } else if let Some(frame) = body.frame().await {
                buffer.extend(frame.unwrap().into_data().ok());
            } else {
                break;
            }
        }
        Self { call: call.into(), token: token.into(), request, answers }
    }
}

/// Whether `now` says all that `then` did. Only fields may have been added.
pub fn agrees(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().all(|(name, then)| agrees(then, &now[name]))
        }
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| agrees(then, now))
        }
        _ => then == now,
    }
}

/// Holds a server on a fixture's store to that fixture's answers.
pub async fn check_answers(client: &Client, format: &str) {
    let lines = std::fs::read_to_string(fixture(&format!("answers-{format}.jsonl"))).unwrap();
    assert!(lines.lines().count() > 20);
    // The one answer that the contract has changed: a leaderboard shows no default name.
    let lines = lines.replace(r#""name":"Player 2","rank""#, r#""name":"","rank""#);
    for line in lines.lines() {
        let then: Exchange = serde_json::from_str(line).unwrap();
        let now = Exchange::make(
            client,
            &then.call,
            &then.token,
            then.request.clone(),
            then.answers.len(),
        )
        .await;
        assert!(
            agrees(&then.answers.clone().into(), &now.answers.clone().into()),
            "{then:?} is now {now:?}"
        );
    }
}

/// The same, and then it reads every game and plays on.
pub async fn check(client: &Client, format: &str) {
    check_answers(client, format).await;
    for GameSummary { game_id, .. } in client.list().await {
        let game = client.get(&game_id).await;
        let history = client.watch(&game_id, 0).await.take(game.sequence).await;
        assert_eq!(model::fold(&history), game);
    }
    let new = client.create(seeded(&[1])).await;
    assert_eq!((client.turn(&new, 1).await.sequence, &client.list().await[0].game_id), (3, &new));
}

/// Bans and then forgets users of the fixture of format 2. Gives bytes that were stored of them.
pub async fn remove_users_of_format_2(client: &Client) -> [&'static str; 3] {
    let ann = client.bearing(ANN_OF_FORMAT_2);
    let hers = ann.listed(ListGamesRequest::default()).await.unwrap();
    let [_matched, rematch, _won] = &hers[..] else { panic!("{hers:?}") };
    assert_eq!(client.get(rematch).await.status(), GameStatus::Running);
    client.ban("ann").await.unwrap();
    ann.listed(ListGamesRequest::default()).await.failed(Code::PermissionDenied, "USER_BANNED");
    assert!(client.get(rematch).await.players[0].left);
    client.unban("ann").await.unwrap();
    assert_eq!(ann.listed(ListGamesRequest::default()).await.unwrap(), hers);

    client.forget("ann").await.unwrap();
    let refused = ann.listed(ListGamesRequest::default()).await;
    refused.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    assert_eq!(client.standings(LeaderboardKind::LaddersWins, "weekly").await, ["1 bob 0/1"]);
    assert_eq!(client.standings(LeaderboardKind::SnakeScore, "weekly").await, [""; 0]);
    client.forget("bob").await.unwrap();
    for id in &hers {
        assert_eq!(model::fold(&client.history(id).await), client.get(id).await);
    }
    let lines = std::fs::read_to_string(fixture("answers-2.jsonl")).unwrap();
    for line in lines.lines().filter(|line| line.contains(r#""ann""#)) {
        let Exchange { call, token, request, answers } = serde_json::from_str(line).unwrap();
        let now = Exchange::make(client, &call, &token, request, answers.len()).await;
        let now = Value::from(now.answers).to_string().to_lowercase();
        assert!(!now.contains(r#""ann""#) && !now.contains(r#""bob""#), "{call}: {now}");
    }
    // The ids and the name, each after its length, as a field of protobuf has them.
    ["\x03ann", "\x03Ann", "\x03bob"]
}

/// Serves a folder, bans the user "mallory" there, and copies the store to `destination`.
pub async fn ban_and_back_up(data: &Path, destination: &str) {
    let server = Process::on(data, &[]).await;
    server.client().ban("mallory").await.unwrap();
    let copied = run(["backup", "--data", data.to_str().unwrap(), destination]).await;
    assert!(copied.status.success(), "{copied:?}");
}

/// The store must have the ban of `ban_and_back_up`.
pub async fn check_ban(client: &Client) {
    let request = with!(CreateUserTokenRequest { user_id: "mallory".into() });
    client.users().create_user_token(request).await.failed(Code::PermissionDenied, "USER_BANNED");
}

/// A folder with a copy of a fixture's store.
pub fn a_copy(format: &str) -> tempfile::TempDir {
    let data = tempfile::tempdir().unwrap();
    std::fs::copy(fixture(&format!("sqlite-{format}.db")), data.path().join("snakepit.db"))
        .unwrap();
    data
}
