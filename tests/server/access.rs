//! Every RPC against every kind of caller, on every kind of server, from one table.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, RwLock};
use std::time::Duration;

use prost::Message;
use snakepit::internals::common::time::Time;
use snakepit::internals::engine::Clock;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use crate::support::*;
use crate::with;

const KEY: &str = "the-key";
const CALLERS: [&str; 12] = [
    "nobody",
    "the key",
    "nonsense",
    "the player",
    "another player",
    "the host",
    "a leaver",
    "another game's player",
    "a guest's user",
    "the player's user",
    "another user",
    "an expired user",
];
/// Whether there is a key, and whether guests are let in.
const SERVERS: [(bool, bool); 4] = [(false, false), (true, false), (false, true), (true, true)];

/// For each of `SERVERS`, a mark for each of `CALLERS`: admitted (.), UNAUTHENTICATED (U) or
/// PERMISSION_DENIED (D). To a game of Snake, all of a game's tokens but the player's are strangers'.
/// A user's token is the best that the server itself gives, so with guests and no key all are guests'.
type Verdicts = [&'static str; 4];
const ANYBODY: Verdicts = ["........U..U", "........U..U", "...........U", "...........U"];
/// Anybody who sends no wrong credential.
const LOOKUP: Verdicts = ["........U..U", "..UUUUUUU..U", "...........U", "..UUUUUU...U"];
const CREATE: Verdicts = ["........U..U", "U.UUUUUUUDDU", "...........U", "..UUUUUU...U"];
const MATCH: Verdicts = ["........U..U", "U.UUUUUUU..U", "...........U", "..UUUUUU...U"];
const NEW_USER: Verdicts = ["........U..U", "U.UUUUUUUDDU", "...........U", "..UUUUUU.DDU"];
const LIST: Verdicts = ["........U..U", "U.UUUUUUU..U", "UUUUUUUU...U", "U.UUUUUU...U"];
const TRUSTED: Verdicts = ["........UDDU", "U.UUUUUUUDDU", "UUUUUUUUDDDU", "U.UUUUUUDDDU"];
/// A field for trusted callers, in a call that guests may make.
const TRUSTED_FIELD: Verdicts = ["........UDDU", "U.UUUUUUUDDU", "DDDDDDDDDDDU", "D.UUUUUUDDDU"];
/// The player's user, named in each kind of call.
const CREATE_AS: Verdicts = ["........U.DU", "U.UUUUUUUDDU", "DDDDDDDDD.DU", "D.UUUUUUD.DU"];
const MATCH_AS: Verdicts = ["........U.DU", "U.UUUUUUU.DU", "DDDDDDDDD.DU", "D.UUUUUUD.DU"];
const RENEW_AS: Verdicts = ["........U.DU", "U.UUUUUUUDDU", "DDDDDDDDD.DU", "D.UUUUUUDDDU"];
const LIST_AS: Verdicts = ["........U.DU", "U.UUUUUUU.DU", "UUUUUUUUD.DU", "U.UUUUUUD.DU"];

/// Every call on a game without tokens.
const TOKENLESS: Verdicts = ["........U..U", "U.UUUUUUUDDU", "UUUUUUUUDDDU", "U.UUUUUUDDDU"];
const LOOK: Verdicts = ["........U..U", "..U....UU..U", "...........U", "..U....U...U"];
const JOIN_AS: Verdicts = ["........U.DU", "D.UDDDDUU.DU", "DDDDDDDDD.DU", "D.UDDDDUD.DU"];
const PLAYER: Verdicts = ["UUU.DDDUUDDU", "U.U.DDDUUDDU", "UUU.DDDUDDDU", "U.U.DDDUDDDU"];
const PLAYER_OR_HOST: Verdicts = ["UUU.D.DUUDDU", "U.U.D.DUUDDU", "UUU.D.DUDDDU", "U.U.D.DUDDDU"];
const HOST: Verdicts = ["UUUDD.DUUDDU", "U.UDD.DUUDDU", "UUUDD.DUDDDU", "U.UDD.DUDDDU"];
const SNAKE_LOOK: Verdicts = ["........U..U", "..U.UUUUU..U", "...........U", "..U.UUUU...U"];
const SNAKE_PLAYER: Verdicts = ["UUU.UUUUUDDU", "U.U.UUUUUDDU", "UUU.UUUUDDDU", "U.U.UUUUDDDU"];

/// In a game with members_only and players_may_start.
const MEMBER: Verdicts = ["........UDDU", "U.U....UUDDU", "UUU....UDDDU", "U.U....UDDDU"];
const MEMBERS_HOST: Verdicts = ["........UDDU", "U.UDD.DUUDDU", "UUUDD.DUDDDU", "U.UDD.DUDDDU"];
const STARTER: Verdicts = ["UUU...DUUDDU", "U.U...DUUDDU", "UUU...DUDDDU", "U.U...DUDDDU"];
const SNAKE_MEMBER: Verdicts = ["........UDDU", "U.U.UUUUUDDU", "UUU.UUUUDDDU", "U.U.UUUUDDDU"];

/// The user in the player's seat. With guests and no key, the server chooses the id.
static USER: RwLock<String> = RwLock::new(String::new());

fn own() -> String {
    USER.read().unwrap().clone()
}

fn player() -> NewPlayer {
    with!(NewPlayer { user_id: own() })
}

fn marked() -> BTreeMap<String, String> {
    labels(&[("cup", "a")])
}

fn ranked() -> Vec<String> {
    vec!["wins".into()]
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Game {
    Tokenless,
    WithTokens,
    MembersOnly,
}

/// The method, who may call it, and its request given a game's id.
type Row = (&'static str, Verdicts, fn(String) -> Vec<u8>);

macro_rules! row {
    ($method:literal, $verdicts:ident, |$id:pat_param| $($request:tt)+) => {
        ($method, $verdicts, |$id| with!($($request)+).encode_to_vec())
    };
}

/// The calls whose access does not depend on a game.
#[rustfmt::skip]
const ON_THE_SERVER: &[Row] = &[
    row!("GameService/CreateGame", CREATE, |_| CreateGameRequest { open_seats: 1 }),
    row!("GameService/CreateGame", CREATE_AS, |_| CreateGameRequest { players: vec![player()] }),
    row!("GameService/CreateGame", TRUSTED_FIELD, |_| CreateGameRequest { open_seats: 1, labels: marked() }),
    row!("GameService/CreateGame", TRUSTED_FIELD, |_| CreateGameRequest { open_seats: 1, leaderboards: ranked() }),
    row!("GameService/AnalyzeBoard", CREATE, |_| AnalyzeBoardRequest { board_size: 2 }),
    row!("GameService/ReadBoardFile", CREATE, |_| ReadBoardFileRequest { file: b"30 7".into() }),
    row!("GameService/FindGame", LOOKUP, |_| FindGameRequest { join_code: "ABC234".into() }),
    row!("GameService/ListGames", LIST, |_| ListGamesRequest { page_size: 1, labels: marked(), with_players: true }),
    row!("GameService/ListGames", LIST_AS, |_| ListGamesRequest { page_size: 1, user_id: own() }),
    row!("GameService/DeleteGame", TRUSTED, |game_id| DeleteGameRequest { game_id }),
    row!("ArcadeService/CreateSnakeGame", CREATE, |_| CreateSnakeGameRequest {}),
    row!("ArcadeService/CreateSnakeGame", CREATE_AS, |_| CreateSnakeGameRequest { user_id: own() }),
    row!("ArcadeService/CreateSnakeGame", TRUSTED_FIELD, |_| CreateSnakeGameRequest { labels: marked() }),
    row!("ArcadeService/CreateSnakeGame", TRUSTED_FIELD, |_| CreateSnakeGameRequest { leaderboards: ranked() }),
    row!("ArcadeService/PlaySnakeReplay", MATCH, |_| PlaySnakeReplayRequest {}),
    row!("ArcadeService/ListSnakeGames", LIST, |_| ListSnakeGamesRequest { page_size: 1 }),
    row!("ArcadeService/ListSnakeGames", LIST_AS, |_| ListSnakeGamesRequest { page_size: 1, user_id: own() }),
    row!("GatewayService/Multiplex", ANYBODY, |_| MultiplexRequest {}),
    row!("FeedService/WatchFeed", TRUSTED, |_| WatchFeedRequest { from_now: true }),
    row!("UserService/CreateUserToken", NEW_USER, |_| CreateUserTokenRequest {}),
    row!("UserService/CreateUserToken", RENEW_AS, |_| CreateUserTokenRequest { user_id: own() }),
    row!("UserService/CreateUserToken", TRUSTED_FIELD, |_| CreateUserTokenRequest { name: "Official Support".into() }),
    row!("UserService/BanUser", TRUSTED, |_| BanUserRequest { user_id: "cheat".into() }),
    row!("UserService/UnbanUser", TRUSTED, |_| UnbanUserRequest { user_id: own() }),
    row!("UserService/ForgetUser", TRUSTED, |_| ForgetUserRequest { user_id: "cheat".into() }),
    row!("UserService/GetSeat", LIST, |game_id| GetSeatRequest { game_id }),
    row!("UserService/GetSeat", LIST_AS, |game_id| GetSeatRequest { game_id, user_id: own() }),
    row!("MatchService/QuickMatch", MATCH, |_| QuickMatchRequest {}),
    row!("MatchService/QuickMatch", MATCH_AS, |_| QuickMatchRequest { players: vec![player()] }),
    row!("MatchService/QuickMatch", TRUSTED_FIELD, |_| QuickMatchRequest { game: Some(with!(CreateGameRequest { labels: marked() })) }),
    row!("MatchService/QuickMatch", TRUSTED_FIELD, |_| QuickMatchRequest { game: Some(with!(CreateGameRequest { leaderboards: ranked() })) }),
    row!("LeaderboardService/GetLeaderboard", MATCH, |_| GetLeaderboardRequest { kind: 1, name: "wins".into(), user_id: own() }),
    row!("LeaderboardService/ListLeaderboards", LIST, |_| ListLeaderboardsRequest {}),
    row!("LeaderboardService/DeleteEntries", TRUSTED, |_| DeleteEntriesRequest { user_id: own() }),
];

#[rustfmt::skip]
const MEMBERS_ONLY: &[Row] = &[
    row!("GameService/GetGame", MEMBER, |game_id| GetGameRequest { game_id }),
    row!("GameService/WatchGame", MEMBER, |game_id| WatchGameRequest { game_id }),
    row!("GameService/WatchGame", PLAYER, |game_id| WatchGameRequest { game_id, player_id: Some(1) }),
    row!("GameService/JoinGame", MEMBERS_HOST, |game_id| JoinGameRequest { game_id }),
    row!("GameService/StartGame", STARTER, |game_id| StartGameRequest { game_id }),
    row!("GameService/CancelGame", HOST, |game_id| CancelGameRequest { game_id }),
    row!("GameService/EndGame", HOST, |game_id| EndGameRequest { game_id }),
    row!("ArcadeService/GetSnakeGame", SNAKE_MEMBER, |game_id| GetSnakeGameRequest { game_id }),
    row!("ArcadeService/WatchSnakeGame", SNAKE_MEMBER, |game_id| WatchSnakeGameRequest { game_id }),
    row!("ArcadeService/GetSnakeReplay", SNAKE_MEMBER, |game_id| GetSnakeReplayRequest { game_id }),
];

#[rustfmt::skip]
const JOIN_AS_A_USER: &[Row] = &[
    row!("GameService/JoinGame", JOIN_AS, |game_id| JoinGameRequest { game_id, player: Some(player()) }),
];

#[rustfmt::skip]
const ON_A_GAME: &[Row] = &[
    row!("MatchService/Rematch", PLAYER, |game_id| RematchRequest { game_id, player_id: Some(1) }),
    row!("GameService/GetGame", LOOK, |game_id| GetGameRequest { game_id }),
    row!("GameService/WatchGame", LOOK, |game_id| WatchGameRequest { game_id }),
    row!("GameService/WatchGame", PLAYER, |game_id| WatchGameRequest { game_id, player_id: Some(1) }),
    row!("GameService/JoinGame", LOOK, |game_id| JoinGameRequest { game_id }),
    row!("GameService/JoinGame", HOST, |game_id| JoinGameRequest { game_id, player: Some(bot()) }),
    row!("GameService/HoldDice", PLAYER, |game_id| HoldDiceRequest { game_id, player_id: 1 }),
    row!("GameService/RollDiceAndMove", PLAYER, |game_id| RollDiceAndMoveRequest { game_id, player_id: 1 }),
    row!("GameService/LeaveGame", PLAYER_OR_HOST, |game_id| LeaveGameRequest { game_id, player_id: Some(1) }),
    row!("GameService/StartGame", HOST, |game_id| StartGameRequest { game_id }),
    row!("GameService/CancelGame", HOST, |game_id| CancelGameRequest { game_id }),
    row!("GameService/EndGame", HOST, |game_id| EndGameRequest { game_id }),
    row!("GameService/AskQuestion", HOST, |game_id| AskQuestionRequest { game_id }),
    row!("GameService/JudgeAnswer", HOST, |game_id| JudgeAnswerRequest { game_id, player_id: Some(1), right: Some(true) }),
    row!("GameService/SetCellCapacity", HOST, |game_id| SetCellCapacityRequest { game_id, cell: 5 }),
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
    assert_eq!(
        ON_THE_SERVER.iter().chain(ON_A_GAME).map(|row| row.0.to_owned()).collect::<BTreeSet<_>>(),
        contract
    );
}

async fn lobby(maker: &Client, members_only: bool, first: NewPlayer) -> CreateGameResponse {
    let request = with!(CreateGameRequest {
        players: vec![first, NewPlayer::default(), NewPlayer::default()],
        open_seats: 2,
        require_tokens: true,
        members_only,
        rules: Some(with!(Rules { players_may_start: members_only })),
    });
    let created = maker.games().create_game(request).await.ok_reply();
    maker.bearing(&created.player_tokens[&3]).leave(&created.game_id, 3).await.unwrap();
    created
}

/// A new game for `method` to be called on, and its tokens in the order of `CALLERS`.
async fn stage(maker: &Client, method: &str, game: Game) -> (String, [String; 4]) {
    let (require_tokens, members_only) = (game != Game::Tokenless, game == Game::MembersOnly);
    let CreateGameResponse { mut game_id, player_tokens, host_token, .. } =
        lobby(maker, members_only, player()).await;
    let mut player = player_tokens[&1].clone();
    if method.starts_with("Arcade") {
        let settings = Some(with!(SnakeSettings { manual_clock: true }));
        let request = with!(CreateSnakeGameRequest { require_tokens, members_only, settings });
        let created = maker.arcade().create_snake_game(request).await.ok_reply();
        (game_id, player) =
            (created.game_id, if require_tokens { created.player_token } else { player });
    } else if !require_tokens {
        game_id =
            maker.create(with!(CreateGameRequest { player_ids: vec![1], open_seats: 2 })).await;
    }
    (game_id, [player, player_tokens[&2].clone(), host_token, player_tokens[&3].clone()])
}

/// The tokens of the last four of `CALLERS`.
async fn users(maker: &Harness, server: &Harness) -> [String; 4] {
    let guest = maker.beside(|config| config.guests = true).await.user_token("").await;
    let issuer = server.bearing(KEY);
    let own = issuer.users().create_user_token(CreateUserTokenRequest::default()).await.ok_reply();
    *USER.write().unwrap() = own.user_id.clone();
    // The same server as it was in 1970.
    let past = Clock::following_tokio(Time(0));
    let then = snakepit::internals::start(
        server.config.clone(),
        Arc::clone(&maker.store.inner),
        past,
        Default::default(),
    )
    .await
    .unwrap();
    let expired = Client::to(&then.url()).bearing(KEY).user_token("").await;
    [guest, own.user_token, issuer.user_token("").await, expired]
}

#[tokio::test(flavor = "multi_thread")]
async fn every_rpc_admits_exactly_the_callers_that_the_table_says() {
    let maker = Harness::new().await;
    let foreign = lobby(&maker, false, NewPlayer::default()).await.player_tokens[&1].clone();
    let tables = [
        (ON_THE_SERVER, Game::WithTokens),
        (ON_A_GAME, Game::WithTokens),
        (JOIN_AS_A_USER, Game::WithTokens),
        (ON_A_GAME, Game::Tokenless),
        (MEMBERS_ONLY, Game::MembersOnly),
    ];
    for (column, (keyed, guests)) in SERVERS.into_iter().enumerate() {
        let server = maker
            .beside(|config| {
                (config.api_keys, config.guests) =
                    (Vec::from_iter(keyed.then(|| KEY.into())), guests)
            })
            .await;
        let users = users(&maker, &server).await;
        let rows = tables.iter().flat_map(|&(rows, game)| rows.iter().map(move |row| (row, game)));
        for (host, (&(method, verdicts, request), game)) in (1..).zip(rows) {
            // An address for each row, so that no guest meets its rate.
            let nobody = server.connect_from(host);
            let verdicts = if game == Game::Tokenless { TOKENLESS } else { verdicts };
            assert_eq!(verdicts[column].len(), CALLERS.len());
            let (mut id, mut tokens) = stage(&maker, method, game).await;
            for (caller, expected) in verdicts[column].chars().enumerate() {
                let sent = tokens.iter().chain([&foreign]).chain(&users).map(String::as_str);
                let secret = ["", KEY, "nonsense"].into_iter().chain(sent).nth(caller).unwrap();
                let client =
                    if secret.is_empty() { nobody.clone() } else { nobody.bearing(secret) };
                let writes = *server.store.writes_begun.borrow();
                let verdict = match client.send(method, &request(id.clone())).await {
                    Ok(()) => '.',
                    Err(status) => match status.code() {
                        Code::Unauthenticated => 'U',
                        Code::PermissionDenied => 'D',
                        Code::FailedPrecondition | Code::InvalidArgument | Code::AlreadyExists => {
                            '.'
                        }
                        Code::NotFound if status.message().contains("no seat") => '.',
                        Code::NotFound if method.ends_with("FindGame") => '.',
                        _ => panic!("{method}: {status}"),
                    },
                };
                let case = format!(
                    "{method}, row {host}, by {}: key {keyed}, guests {guests}, {game:?}",
                    CALLERS[caller]
                );
                assert_eq!(verdict, expected, "{case}");
                if *server.store.writes_begun.borrow() != writes {
                    assert_eq!(verdict, '.', "{case} wrote");
                    (id, tokens) = stage(&maker, method, game).await;
                }
            }
        }
        assert!(server.bearing("nonsense").is_serving().await);
        assert!(server.bearing(&users[3]).is_serving().await);
    }
}

#[tokio::test]
async fn tokens_survive_a_restart_and_a_leavers_is_good_only_for_a_retry() {
    let mut server = Harness::new().await;
    let created = lobby(&server, false, NewPlayer::default()).await;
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
