//! Every RPC against every kind of caller, on every kind of server, from one table.

use std::collections::BTreeSet;
use std::time::Duration;

use prost::Message;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use crate::support::*;
use crate::with;

const KEY: &str = "the-key";
const CALLERS: [&str; 8] = [
    "nobody",
    "the key",
    "nonsense",
    "the player",
    "another player",
    "the host",
    "a leaver",
    "another game's player",
];
/// Whether there is a key, and whether guests are let in.
const SERVERS: [(bool, bool); 4] = [(false, false), (true, false), (false, true), (true, true)];

/// For each of `SERVERS`, a mark for each of `CALLERS`: admitted (.), UNAUTHENTICATED (U) or
/// PERMISSION_DENIED (D). To a game of Snake, the last four are all strangers.
type Verdicts = [&'static str; 4];
const CREATE: Verdicts = ["........", "U.UUUUUU", "........", "..UUUUUU"];
/// Also every call on a game without tokens.
const LIST: Verdicts = ["........", "U.UUUUUU", "UUUUUUUU", "U.UUUUUU"];
const LOOK: Verdicts = ["........", "..U....U", "........", "..U....U"];
const PLAYER: Verdicts = ["UUU.DDDU", "U.U.DDDU", "UUU.DDDU", "U.U.DDDU"];
const PLAYER_OR_HOST: Verdicts = ["UUU.D.DU", "U.U.D.DU", "UUU.D.DU", "U.U.D.DU"];
const HOST: Verdicts = ["UUUDD.DU", "U.UDD.DU", "UUUDD.DU", "U.UDD.DU"];
const SNAKE_LOOK: Verdicts = ["........", "..U.UUUU", "........", "..U.UUUU"];
const SNAKE_PLAYER: Verdicts = ["UUU.UUUU", "U.U.UUUU", "UUU.UUUU", "U.U.UUUU"];

/// The method, who may call it, and its request given a game's id.
type Row = (&'static str, Verdicts, fn(String) -> Vec<u8>);

macro_rules! row {
    ($method:literal, $verdicts:ident, |$id:pat_param| $($request:tt)+) => {
        ($method, $verdicts, |$id| with!($($request)+).encode_to_vec())
    };
}

#[rustfmt::skip]
const TABLE: &[Row] = &[
    row!("GameService/CreateGame", CREATE, |_| CreateGameRequest { open_seats: 1 }),
    row!("GameService/AnalyzeBoard", CREATE, |_| AnalyzeBoardRequest { board_size: 2 }),
    row!("GameService/ListGames", LIST, |_| ListGamesRequest { page_size: 1 }),
    row!("GameService/GetGame", LOOK, |game_id| GetGameRequest { game_id }),
    row!("GameService/WatchGame", LOOK, |game_id| WatchGameRequest { game_id }),
    row!("GameService/JoinGame", LOOK, |game_id| JoinGameRequest { game_id }),
    row!("GameService/JoinGame", HOST, |game_id| JoinGameRequest { game_id, player: Some(bot()) }),
    row!("GameService/HoldDice", PLAYER, |game_id| HoldDiceRequest { game_id, player_id: 1 }),
    row!("GameService/RollDiceAndMove", PLAYER, |game_id| RollDiceAndMoveRequest { game_id, player_id: 1 }),
    row!("GameService/LeaveGame", PLAYER_OR_HOST, |game_id| LeaveGameRequest { game_id, player_id: Some(1) }),
    row!("GameService/StartGame", HOST, |game_id| StartGameRequest { game_id }),
    row!("GameService/CancelGame", HOST, |game_id| CancelGameRequest { game_id }),
    row!("GameService/SetCellCapacity", HOST, |game_id| SetCellCapacityRequest { game_id, cell: 5 }),
    row!("ArcadeService/CreateSnakeGame", CREATE, |_| CreateSnakeGameRequest {}),
    row!("ArcadeService/PlaySnakeReplay", CREATE, |_| PlaySnakeReplayRequest {}),
    row!("ArcadeService/ListSnakeGames", LIST, |_| ListSnakeGamesRequest { page_size: 1 }),
    row!("ArcadeService/GetSnakeGame", SNAKE_LOOK, |game_id| GetSnakeGameRequest { game_id }),
    row!("ArcadeService/WatchSnakeGame", SNAKE_LOOK, |game_id| WatchSnakeGameRequest { game_id }),
    row!("ArcadeService/GetSnakeReplay", SNAKE_LOOK, |game_id| GetSnakeReplayRequest { game_id }),
    row!("ArcadeService/StartSnakeGame", SNAKE_PLAYER, |game_id| StartSnakeGameRequest { game_id }),
    row!("ArcadeService/PauseSnakeGame", SNAKE_PLAYER, |game_id| PauseSnakeGameRequest { game_id }),
    row!("ArcadeService/SteerSnake", SNAKE_PLAYER, |game_id| SteerSnakeRequest { game_id, direction: 1 }),
    row!("ArcadeService/TickSnakeGame", SNAKE_PLAYER, |game_id| TickSnakeGameRequest { game_id }),
    row!("ArcadeService/EndSnakeGame", SNAKE_PLAYER, |game_id| EndSnakeGameRequest { game_id }),
];

#[test]
fn the_table_has_every_rpc_of_the_contract() {
    let files = prost_types::FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).unwrap().file;
    let services = files.iter().flat_map(|file| &file.service);
    let contract: BTreeSet<String> = services
        .flat_map(|service| {
            service.method.iter().map(|method| format!("{}/{}", service.name(), method.name()))
        })
        .collect();
    assert_eq!(TABLE.iter().map(|row| row.0.to_owned()).collect::<BTreeSet<_>>(), contract);
}

async fn lobby_with_tokens(maker: &Client) -> CreateGameResponse {
    let request =
        with!(CreateGameRequest { player_ids: vec![1, 2, 3], open_seats: 2, require_tokens: true });
    let created = maker.games().create_game(request).await.ok_reply();
    maker.bearing(&created.player_tokens[&3]).leave(&created.game_id, 3).await.unwrap();
    created
}

/// A new game for `method` to be called on, and what each of `CALLERS` would send.
async fn stage(
    maker: &Client,
    method: &str,
    require_tokens: bool,
    foreign: &str,
) -> (String, [Option<String>; 8]) {
    let CreateGameResponse { mut game_id, player_tokens, host_token, .. } =
        lobby_with_tokens(maker).await;
    let mut player = player_tokens[&1].clone();
    if method.starts_with("Arcade") {
        let request = with!(CreateSnakeGameRequest {
            require_tokens,
            settings: Some(with!(SnakeSettings { manual_clock: true }))
        });
        let created = maker.arcade().create_snake_game(request).await.ok_reply();
        (game_id, player) =
            (created.game_id, if require_tokens { created.player_token } else { player });
    } else if !require_tokens {
        game_id =
            maker.create(with!(CreateGameRequest { player_ids: vec![1], open_seats: 2 })).await;
    }
    let sent = [
        "",
        KEY,
        "nonsense",
        &player,
        &player_tokens[&2],
        &host_token,
        &player_tokens[&3],
        foreign,
    ];
    (game_id, sent.map(|secret| (!secret.is_empty()).then(|| secret.to_owned())))
}

#[tokio::test(flavor = "multi_thread")]
async fn every_rpc_admits_exactly_the_callers_that_the_table_says() {
    let maker = Harness::new().await;
    let foreign = lobby_with_tokens(&maker).await.player_tokens[&1].clone();
    for (column, (keyed, guests)) in SERVERS.into_iter().enumerate() {
        let server = maker
            .beside(|config| {
                (config.api_keys, config.guests) =
                    (Vec::from_iter(keyed.then(|| KEY.into())), guests)
            })
            .await;
        for (&(method, verdicts, request), require_tokens) in
            TABLE.iter().flat_map(|row| [(row, true), (row, false)])
        {
            let verdicts = if require_tokens || verdicts == CREATE { verdicts } else { LIST };
            for (caller, expected) in verdicts[column].chars().enumerate() {
                let (id, secrets) = stage(&maker, method, require_tokens, &foreign).await;
                let client = secrets[caller]
                    .as_ref()
                    .map_or_else(|| Client::clone(&server), |secret| server.bearing(secret));
                let writes = *server.store.writes_begun.borrow();
                let verdict =
                    match client.send(method, &request(id)).await.map_err(|status| status.code()) {
                        Err(Code::Unauthenticated) => 'U',
                        Err(Code::PermissionDenied) => 'D',
                        Ok(()) | Err(Code::FailedPrecondition | Code::InvalidArgument) => '.',
                        Err(other) => panic!("{method}: {other:?}"),
                    };
                let case = format!(
                    "{method} by {}: key {keyed}, guests {guests}, tokens {require_tokens}",
                    CALLERS[caller]
                );
                assert_eq!(verdict, expected, "{case}");
                assert!(
                    verdict == '.' || *server.store.writes_begun.borrow() == writes,
                    "{case} wrote"
                );
            }
        }
        assert!(server.bearing("nonsense").is_serving().await);
    }
}

#[tokio::test]
async fn tokens_survive_a_restart_and_a_leavers_is_good_only_for_a_retry() {
    let mut server = Harness::new().await;
    let created = lobby_with_tokens(&server).await;
    let id = &created.game_id;
    let joined = server.join(id, NewPlayer::default()).await.unwrap();
    assert_eq!(server.bearing(&created.host_token).join(id, bot()).await.unwrap().player_token, "");
    server.bearing(&created.host_token).start(id).await.unwrap();
    server.crash(Duration::ZERO).await;

    let player = server.bearing(&joined.player_token);
    let held = player.try_hold(id, 4, "hold").await.unwrap();
    assert_eq!(held.success, Some(true));
    server.try_hold(id, 4, "hold").await.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    server
        .bearing(&joined.player_token.replace("player4", "player1"))
        .try_hold(id, 1, "")
        .await
        .failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");

    player.leave(id, 4).await.unwrap();
    assert_eq!(player.try_hold(id, 4, "hold").await.unwrap(), held);
    player.try_hold(id, 4, "another").await.failed(Code::PermissionDenied, "NOT_ALLOWED");
    player.leave(id, 4).await.failed(Code::PermissionDenied, "NOT_ALLOWED");
}

#[tokio::test]
async fn a_call_is_checked_for_its_game_then_access_then_fields_then_status() {
    let server = Harness::with(|config| config.api_keys = vec![KEY.into()]).await;
    let keyed = server.bearing(KEY);
    let id = keyed.create(seeded(&[1])).await;
    keyed.cancel(&id).await.unwrap();
    server
        .set_capacity(&uuid::Uuid::nil().to_string(), 0, None)
        .await
        .failed(Code::NotFound, "GAME_NOT_FOUND");
    server.set_capacity(&id, 0, None).await.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    keyed.set_capacity(&id, 0, None).await.invalid(&["cell"]);
    keyed.leave(&id, 9).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
}

#[tokio::test]
async fn a_guests_game_always_has_tokens_and_no_hasty_bots() {
    let server =
        Harness::with(|config| (config.guests, config.api_keys) = (true, vec![KEY.into()])).await;
    let request = with!(CreateGameRequest {
        open_seats: 2,
        rules: Some(with!(Rules { bot_delay: millis(0) }))
    });
    for (client, tokens, delay) in
        [(Client::clone(&server), true, 100), (server.bearing(KEY), false, 0)]
    {
        let created = client.games().create_game(request.clone()).await.ok_reply();
        let game = created.game.unwrap();
        assert_eq!(
            (game.require_tokens, created.host_token.is_empty(), game.rules.unwrap().bot_delay),
            (tokens, !tokens, millis(delay))
        );
        let snake =
            client.arcade().create_snake_game(CreateSnakeGameRequest::default()).await.ok_reply();
        assert_eq!(snake.player_token.is_empty(), !tokens);
    }
}

#[tokio::test]
async fn tls_serves_those_who_trust_its_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    let (certificate, key) = (folder.path().join("cert.pem"), folder.path().join("key.pem"));
    // As a Windows editor saves it.
    std::fs::write(&certificate, format!("\u{feff}{}", made.cert.pem().replace('\n', "\r\n")))
        .unwrap();
    std::fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    let server = Harness::with(|config| config.tls = Some((certificate, key))).await;

    let trust = ClientTlsConfig::new()
        .ca_certificate(Certificate::from_pem(made.cert.pem()))
        .domain_name("localhost");
    let secure = Client::over(
        Endpoint::from_shared(server.server.url())
            .unwrap()
            .tls_config(trust)
            .unwrap()
            .connect_lazy(),
    );
    assert_eq!(secure.turn(&secure.create(seeded(&[1])).await, 1).await.sequence, 3);
    assert!(
        Client::to(&format!("http://{}", server.server.address()))
            .games()
            .create_game(seeded(&[1]))
            .await
            .is_err()
    );
}
