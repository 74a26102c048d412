//! Compressed answers in each protocol, the answers that must never be, and the compressed page.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use http::Method;
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::TokioIo;
use prost::Message;
use prost_reflect::{DescriptorPool, Kind, MessageDescriptor};
use serde_json::{Value, json};

use crate::support::calls::crowded;
use crate::support::exchange::*;
use crate::support::*;
use crate::with;

type Header = (&'static str, &'static str);

const GET: &str = "GameService/GetGame";
const WATCH: &str = "GameService/WatchGame";
const WEB: Header = ("content-type", "application/grpc-web+proto");
const PROTO: Header = ("content-type", "application/proto");
const PROTO_STREAM: Header = ("content-type", "application/connect+proto");
/// As Python's gRPC, a browser and Connect's clients ask.
const GRPC_ASKS: Header = ("grpc-accept-encoding", "identity, deflate, gzip");
const HTTP_ASKS: Header = ("accept-encoding", "gzip, deflate, br, zstd");
const STREAM_ASKS: Header = ("connect-accept-encoding", "gzip,br");

/// It serves as a request to watch too.
fn naming(game_id: &str) -> Vec<u8> {
    GetGameRequest { game_id: game_id.into() }.encode_to_vec()
}

fn names_a_compression(exchange: &Exchange) -> bool {
    let names = ["content-encoding", "grpc-encoding", "connect-content-encoding"];
    names.iter().any(|&name| exchange.headers.contains_key(name))
}

#[tokio::test]
async fn a_large_message_is_compressed_and_the_small_ones_after_it_are_not() {
    let server = Harness::new().await;
    for (content_type, asks, named_by) in [
        (GRPC, GRPC_ASKS, "grpc-encoding"),
        (WEB, GRPC_ASKS, "grpc-encoding"),
        (PROTO_STREAM, STREAM_ASKS, "connect-content-encoding"),
    ] {
        let id = server.create(crowded()).await;
        let request = framed(0, naming(&id));
        let mut plain = server.post(WATCH, &[content_type, HTTP_ASKS], &request).await;
        let mut asked = server.post(WATCH, &[content_type, HTTP_ASKS, asks], &request).await;
        assert!(!names_a_compression(&plain) && !asked.headers.contains_key("content-encoding"));
        assert_eq!(asked.headers[named_by], "gzip");
        let (flag, snapshot) = asked.message().await.unwrap();
        assert_eq!((flag, plain.message().await), (1, Some((0, gunzip(&snapshot)))));

        server.cancel(&id).await.unwrap();
        let rest = asked.bytes().await;
        assert_eq!((rest[0], &rest), (0, &plain.bytes().await));
    }
}

#[tokio::test]
async fn a_unary_answer_is_compressed_only_if_it_is_large() {
    let server = Harness::new().await;
    // The middle one is compressed in place, and the last on another thread.
    for (seats, is_large) in [(2, false), (64, true), (256, true)] {
        let players = crowded().players[..seats].to_vec();
        let id = server.create(with!(CreateGameRequest { players })).await;
        let (request, in_json) = (naming(&id), json!({ "gameId": id }).to_string().into_bytes());
        for (content_type, body) in
            [(JSON, in_json), (PROTO, naming(&id)), (WEB, framed(0, &request))]
        {
            let mut plain = server.post(GET, &[content_type], &body).await;
            let mut asked = server.post(GET, &[content_type, HTTP_ASKS], &body).await;
            assert!(!names_a_compression(&plain));
            assert_eq!(names_a_compression(&asked), is_large);
            assert_eq!(
                asked.headers.get("content-encoding").is_some_and(|it| it == "gzip"),
                is_large
            );
            let bytes = asked.bytes().await;
            assert_eq!(if is_large { gunzip(&bytes) } else { bytes }, plain.bytes().await);
        }
        // One that asks in both ways is compressed once.
        for content_type in [GRPC, WEB] {
            let headers = [content_type, GRPC_ASKS, HTTP_ASKS];
            let mut asked = server.post(GET, &headers, framed(0, &request)).await;
            let (flag, message) = asked.message().await.unwrap();
            assert_eq!(flag, u8::from(is_large));
            let message = if is_large { gunzip(&message) } else { message };
            let answer = GetGameResponse::decode(&message[..]).unwrap();
            assert_eq!(answer.game, Some(server.get(&id).await));
        }
    }
}

#[tokio::test]
async fn only_gzip_in_the_protocols_own_header_counts_as_asking() {
    let server = Harness::new().await;
    let request = naming(&server.create(crowded()).await);
    for (asks, is_compressed) in [
        (("accept-encoding", "br;q=1.0, GZIP ; q=0.5"), true),
        (("accept-encoding", "gzip;q=0, br"), false),
        (("accept-encoding", "gzip; q=0.000"), false),
        (("accept-encoding", "br, gzipped, identity"), false),
        (("accept-encoding", ""), false),
        (GRPC_ASKS, false),
        (STREAM_ASKS, false),
    ] {
        let answer = server.post(GET, &[PROTO, asks], &request).await;
        assert_eq!((answer.status, names_a_compression(&answer)), (200, is_compressed), "{asks:?}");
    }
    let unknown = naming("nothing");
    let mut refusal = server.post(GET, &[WEB, HTTP_ASKS], framed(0, &unknown)).await;
    assert_eq!(refusal.grpc_code().await, Code::NotFound);
    let mut refusal = server.post(GET, &[PROTO, HTTP_ASKS], unknown).await;
    assert_eq!(refusal.json().await["code"], "not_found");
}

fn has_a_token(message: &MessageDescriptor) -> bool {
    message.fields().any(|field| {
        let (name, kind) = (field.name(), field.kind());
        let is_token = name.contains("token") && !name.contains("page") && kind != Kind::Bool;
        is_token || kind.as_message().is_some_and(has_a_token)
    })
}

#[tokio::test]
async fn no_answer_with_a_token_is_compressed() {
    let server = Harness::new().await;
    let mut covered = BTreeSet::new();
    let mut call = async |call: &str, request: Value| {
        let mut exchange = server.post(call, &[JSON, HTTP_ASKS], request.to_string()).await;
        assert!(!names_a_compression(&exchange), "{call}");
        let answer = exchange.json().await;
        assert!(answer.to_string().contains("Token"), "{call}: {answer}");
        covered.insert(call.to_owned());
        answer
    };
    // Each answer is as long as its caller's text can make it, or well past the threshold.
    let (name, user) = ("🐍".repeat(64), "u".repeat(64));
    let (one, crowd) = (json!({ "name": name, "userId": user }), vec![json!({ "name": name }); 64]);
    let game = json!({ "players": crowd, "openSeats": 1, "requireTokens": true });
    let created = call("GameService/CreateGame", game).await;
    let id = created["gameId"].as_str().unwrap();
    call("GameService/JoinGame", json!({ "gameId": id, "player": one })).await;
    call("UserService/GetSeat", json!({ "gameId": id, "userId": user })).await;
    call("UserService/CreateUserToken", one).await;
    let game = json!({ "openSeats": 64, "requireTokens": true });
    call("MatchService/QuickMatch", json!({ "game": game, "players": crowd })).await;
    let obstacles =
        Vec::from_iter((0..2_000).map(|n| json!({ "row": 1 + n / 100, "column": n % 100 })));
    let settings = json!({ "rows": 100, "columns": 100, "start": {}, "obstacles": obstacles });
    call("ArcadeService/CreateSnakeGame", json!({ "settings": settings, "requireTokens": true }))
        .await;

    server.bearing(created["hostToken"].as_str().unwrap()).end_game(id, "").await.unwrap();
    let bearer = format!("Bearer {}", created["playerTokens"]["1"].as_str().unwrap());
    let rematch = with!(RematchRequest { game_id: id.into(), player_id: Some(1) }).encode_to_vec();
    let large = CreateGameRequest { require_tokens: true, ..crowded() }.encode_to_vec();
    // gRPC names its compression before any message, so these need no large answer.
    for (call, headers, request) in [
        ("MatchService/Rematch", &[GRPC, GRPC_ASKS, ("authorization", &bearer)], rematch),
        ("GatewayService/Multiplex", &[GRPC, GRPC_ASKS, HTTP_ASKS], Vec::new()),
        ("GameService/CreateGame", &[WEB, GRPC_ASKS, HTTP_ASKS], large),
    ] {
        let answer = server.post(call, headers, framed(0, request)).await;
        assert!(!names_a_compression(&answer), "{call}");
        assert_eq!((answer.status, answer.headers.get("grpc-status")), (200, None), "{call}");
        covered.insert(call.to_owned());
    }

    for service in DescriptorPool::decode(FILE_DESCRIPTOR_SET).unwrap().services() {
        for method in service.methods().filter(|method| has_a_token(&method.output())) {
            let call = format!("{}/{}", service.name(), method.name());
            assert!(covered.contains(&call), "{call} answers with a token; add it to this test");
        }
    }
}

#[tokio::test]
async fn an_unread_answer_counts_against_the_limit_at_its_plain_length() {
    for (content_type, asks) in [(GRPC, GRPC_ASKS), (WEB, HTTP_ASKS)] {
        let server = Harness::with(|config| config.guests = true).await;
        let game = CreateGameRequest { require_tokens: true, ..crowded() };
        let id = server.create(game).await;
        let (request, length) = (framed(0, naming(&id)), server.get(&id).await.encoded_len());
        let mut narrow = h2::client::Builder::new();
        let connecting = narrow.initial_window_size(0).handshake(server.server.pipes()());
        let (mut sender, connection) = connecting.await.unwrap();
        tokio::spawn(connection);
        let mut unread = Vec::new();
        while server.refusals("large_answers") == 0.0 {
            assert!(unread.len() * length <= 25 << 20);
            unread.push(Exchange::post_on(&mut sender, GET, &[content_type, asks], &request).await);
        }
        assert!(names_a_compression(&unread[0]) && unread.len() * length > 23 << 20);
        drop(unread);
        eventually("there is room again", || async { server.try_get(&id).await.ok() }).await;
    }
}

#[tokio::test]
async fn the_pages_large_files_are_compressed_and_head_says_what_get_does() {
    let server = Harness::new().await;
    let io = TokioIo::new(server.server.pipes()());
    let (mut sender, connection) = hyper::client::conn::http1::handshake(io).await.unwrap();
    tokio::spawn(connection);
    let mut fetch = async |method: Method, name: &str, accepted: &str| {
        let request = http::Request::builder().method(method).uri(format!("/{name}"));
        let request = request.header("host", "localhost").header("accept-encoding", accepted);
        sender.ready().await.unwrap();
        let response = sender.send_request(request.body(Empty::<&[u8]>::new()).unwrap());
        let (mut head, body) = response.await.unwrap().into_parts();
        head.headers.remove("date");
        (head.headers, body.collect().await.unwrap().to_bytes())
    };
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("clients/web/dist/assets");
    let mut compressed = BTreeSet::new();
    for file in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("assets/{}", file.file_name().display());
        for accepted in ["identity", HTTP_ASKS.1] {
            let (headers, body) = fetch(Method::GET, &name, accepted).await;
            assert!(headers.get_all("vary").iter().any(|name| name == "accept-encoding"));
            assert_eq!(headers["content-length"], body.len().to_string());
            let is_gzip = headers.get("content-encoding").is_some_and(|name| name == "gzip");
            let plain = if is_gzip { gunzip(&body) } else { body.into() };
            assert!(plain == fs::read(file.path()).unwrap(), "{name}");
            assert_eq!(fetch(Method::HEAD, &name, accepted).await, (headers, "".into()));
            let kind = name.rsplit('.').next().unwrap();
            compressed.extend(is_gzip.then(|| (kind.to_owned(), accepted)));
        }
    }
    assert_eq!(compressed, ["css", "js"].map(|kind| (kind.into(), HTTP_ASKS.1)).into());
    let (_, index) = fetch(Method::GET, "", HTTP_ASKS.1).await;
    assert!(String::from_utf8_lossy(&index).contains("\"loopback\""));
}
