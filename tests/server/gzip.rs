//! Compressed requests, in each protocol.

use std::io::Write;

use prost::Message;

use crate::support::exchange::*;
use crate::support::*;
use crate::with;

const LIST: &str = "GameService/ListGames";
const GRPC_GZIP: [(&str, &str); 2] = [GRPC, ("grpc-encoding", "gzip")];
const JSON_GZIP: [(&str, &str); 2] = [JSON, ("content-encoding", "gzip")];

#[tokio::test]
async fn each_kind_of_call_takes_gzip() {
    let server = Harness::new().await;
    let request = seeded(&[1]).encode_to_vec();
    // A client may leave any one message as it is.
    for body in [framed(1, gzip(&request)), framed(0, &request)] {
        let mut exchange = server.post("GameService/CreateGame", &GRPC_GZIP, body).await;
        assert_eq!(exchange.grpc_code().await, Code::Ok);
    }
    let web = [("content-type", "application/grpc-web"), GRPC_GZIP[1]];
    server.post("GameService/CreateGame", &web, framed(1, gzip(&request))).await.bytes().await;
    let page = server.post(LIST, &JSON_GZIP, [gzip("{"), gzip("}")].concat()).await.json().await;
    assert_eq!(page["games"].as_array().unwrap().len(), 3);

    let id = page["games"][0]["gameId"].as_str().unwrap();
    let watch = framed(1, gzip(format!(r#"{{"gameId": "{id}"}}"#)));
    let headers = [JSON_STREAM, ("connect-content-encoding", "gzip")];
    let mut stream = server.post("GameService/WatchGame", &headers, watch).await;
    assert_eq!(stream.next_json().await["snapshot"]["sequence"], 1);

    let [hold, roll] = [(1, calls::hold(id, 1)), (2, calls::roll(id, 1))].map(|(tag, request)| {
        let calls = vec![with!(Call { tag, request: Some(request) })];
        with!(MultiplexRequest { calls }).encode_to_vec()
    });
    let body = [framed(1, gzip(hold)), framed(0, roll)].concat();
    let mut gateway = server.post("GatewayService/Multiplex", &GRPC_GZIP, body).await;
    assert_eq!((gateway.grpc_code().await, server.get(id).await.rolls), (Code::Ok, 1));

    let list_services = framed(1, gzip([7 << 3 | 2, 0]));
    let reflection = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    let services = server.post(reflection, &GRPC_GZIP, list_services).await.bytes().await;
    assert!(String::from_utf8_lossy(&services).contains("snakepit.v1.GameService"));
}

#[tokio::test]
async fn the_limit_holds_after_decompression_whatever_length_is_claimed() {
    let server = Harness::new().await;
    let padded = |length: usize| gzip(format!("{{}}{}", " ".repeat(length - 2)));
    assert_eq!(server.post(LIST, &JSON_GZIP, padded(4 << 20)).await.status, 200);

    let over = padded((4 << 20) + 1);
    let claiming = |length: u32| [&over[..over.len() - 4], &length.to_le_bytes()].concat();
    let error = server.post(LIST, &JSON_GZIP, &over).await.json().await;
    assert_eq!(
        error["message"],
        "the request is too long; send at most 4 MiB, counted after decompression"
    );
    for call in [LIST, "GatewayService/Multiplex"] {
        for body in [over.clone(), claiming(2), claiming(4 << 20), padded(3 << 20).repeat(2)] {
            let mut refusal = server.post(call, &GRPC_GZIP, framed(1, body)).await;
            assert_eq!(refusal.grpc_code().await, Code::OutOfRange);
        }
    }
    let crowd = with!(CreateGameRequest { players: vec![NewPlayer::default(); 100_000] });
    let headers = [("content-type", "application/proto"), JSON_GZIP[1]];
    let mut refusal =
        server.post("GameService/CreateGame", &headers, gzip(crowd.encode_to_vec())).await;
    assert!(refusal.json().await["message"].as_str().unwrap().starts_with("players: too many"));
}

/// Gzip that ends a block after each of `pieces`.
fn flushed<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    pieces.for_each(|piece| encoder.write_all(piece).and_then(|()| encoder.flush()).unwrap());
    encoder.finish().unwrap()
}

#[tokio::test]
async fn gzip_of_many_blocks_or_members_that_hold_little_is_refused() {
    let server = Harness::new().await;
    let (small, json) = (gzip("{}"), format!("{{}}{}", " ".repeat(1 << 20)).into_bytes());
    let (header, rest) = small.split_at(10);
    let empty_blocks = |fours| [header, &[2, 8, 0x20, 0x80, 0].repeat(fours), rest].concat();
    for body in [empty_blocks(10), flushed(json.chunks(4 << 10)), flushed(json[..20].chunks(1))] {
        assert_eq!(server.post(LIST, &JSON_GZIP, body).await.status, 200);
    }
    let empty_members = [gzip("").repeat(1_000), small.clone()].concat();
    for body in [empty_blocks(200_000), flushed(json[..1_000].chunks(3)), empty_members] {
        let error = server.post(LIST, &JSON_GZIP, &body).await.json().await;
        assert!(error.to_string().contains("gzip has too many blocks"), "{error}");
        for call in [LIST, "GatewayService/Multiplex"] {
            let mut refusal = server.post(call, &GRPC_GZIP, framed(1, &body)).await;
            assert_eq!(refusal.grpc_code().await, Code::InvalidArgument);
        }
    }
}

#[tokio::test]
async fn the_largest_request_may_be_gzip_that_saves_nothing() {
    use rand::{Rng, SeedableRng};
    let (server, mut noise) = (Harness::new().await, vec![0; (4 << 20) - (16 << 10)]);
    rand::rngs::StdRng::seed_from_u64(1).fill_bytes(&mut noise);
    let mut unknown_field = Vec::new();
    prost::encoding::bytes::encode(99, &noise, &mut unknown_field);
    let mut listed = server.post(LIST, &GRPC_GZIP, framed(1, gzip(unknown_field))).await;
    assert_eq!(listed.grpc_code().await, Code::Ok);
}

#[tokio::test]
async fn damaged_gzip_and_other_compressions_are_refused_by_name() {
    let server = Harness::new().await;
    let whole = gzip("{}");
    let mut flipped = whole.clone();
    flipped[whole.len() - 5] ^= 1;
    for body in [&b"{}"[..], &flipped, &whole[..12], &whole[..whole.len() - 1]] {
        let mut refusal = server.post(LIST, &JSON_GZIP, body).await;
        let error = refusal.json().await;
        assert!(refusal.status == 400 && error.to_string().contains("gzip"), "{error}");
    }
    let mut unnamed = server.post("GatewayService/Multiplex", &[GRPC], framed(1, &whole)).await;
    assert_eq!(unnamed.grpc_code().await, Code::Internal);

    let mut grpc = server.post(LIST, &[GRPC, ("grpc-encoding", "zstd")], framed(1, "?")).await;
    assert_eq!(grpc.headers["grpc-accept-encoding"], "gzip,identity");
    assert_eq!(grpc.grpc_code().await, Code::Unimplemented);
    let mut connect = server.post(LIST, &[JSON, ("content-encoding", "br")], "?").await;
    assert_eq!(connect.status, 501);
    assert_eq!(connect.json().await["message"], "unknown compression; use gzip or identity");
}
