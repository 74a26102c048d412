//! What a ban takes from a user, and what it leaves to them and to everybody else.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use prost::Message;
use tonic_types::StatusExt;

use super::life::{self, ID};
use super::site::*;
use crate::support::exchange::{JSON, framed};
use crate::support::*;
use crate::with;

on_each_store!(
    a_ban_takes_the_user_out_of_every_unfinished_game_and_keeps_their_entries,
    nobody_can_seat_a_banned_user_or_make_them_a_token_until_they_are_unbanned,
    a_banned_host_loses_their_unfinished_games_and_the_rematches_of_their_finished_ones,
);

fn reason<T>(result: Result<T, Status>) -> String {
    let info = result.err().and_then(|status| status.get_details_error_info());
    info.map(|info| info.reason).unwrap_or_default()
}

#[tokio::test]
async fn every_call_with_the_token_of_a_banned_or_forgotten_user_is_refused_at_every_door() {
    let site = Site::on(Backing::Memory).await;
    let id = site.create(CreateGameRequest { require_tokens: true, ..seeded(&[1]) }).await;
    let files = prost_types::FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).unwrap().file;
    let services = files.iter().flat_map(|file| &file.service);
    let methods = Vec::from_iter(services.flat_map(|service| {
        service.method.iter().map(|method| format!("{}/{}", service.name(), method.name()))
    }));
    let [cheat, gone] = [site.user_token("cheat").await, site.user_token("gone").await];
    site.ban("cheat").await.unwrap();
    site.forget("gone").await.unwrap();
    for (token, code, refusal) in [
        (&cheat, Code::PermissionDenied, ErrorReason::UserBanned),
        (&gone, Code::Unauthenticated, ErrorReason::CredentialsNeeded),
    ] {
        let (client, expected) = (site.bearing(token), &refusal.as_str_name()[13..]);
        // A stream of calls is anybody's, and a user token gives no right to hold or roll.
        let is_checked =
            |method: &&String| !method.contains("Multiplex") && !method.contains("Dice");
        for method in methods.iter().filter(is_checked) {
            let is_trusted = ["Delete", "WatchFeed", "anUser", "ForgetUser"];
            let is_trusted = is_trusted.iter().any(|part| method.contains(part));
            let expected = if is_trusted { "NOT_ALLOWED" } else { expected };
            assert_eq!(reason(client.send(method, &[]).await), expected, "{method}");
        }
        let invalid = with!(QuickMatchRequest { pool: "?".into() });
        assert_eq!(reason(client.quick_match(invalid).await), expected);

        let bearer = ("authorization", &*format!("Bearer {token}"));
        let mut json = site.harness.post("GameService/GetGame", &[JSON, bearer], "{}").await;
        assert_eq!(json.status, if code == Code::PermissionDenied { 403 } else { 401 });
        assert!(json.json().await["message"].as_str().unwrap().contains("user"));
        let headers = [("content-type", "application/grpc-web+proto"), bearer];
        let web = site.harness.post("GameService/GetGame", &headers, framed(0, [])).await;
        assert_eq!(Status::from_header_map(&web.headers).unwrap().code(), code);

        let (mut own, mut shared) =
            (client.gateway().await.unwrap(), site.gateway().await.unwrap());
        own.send([(1, calls::watch(&id, 0))]);
        shared.send_calls(vec![calls::with_token(1, token, calls::watch(&id, 0))]);
        for gateway in [&mut own, &mut shared] {
            assert_eq!(calls::heard(gateway, 1).await, [format!("1 {code:?} {refusal:?}")]);
        }
    }
}

async fn a_ban_takes_the_user_out_of_every_unfinished_game_and_keeps_their_entries(
    backing: Backing,
) {
    let mut site = Site::on(backing).await;
    life::live(&site).await;
    life::host(&site).await;
    let four = site.create(table([user("ada"), user(ID), user("bo"), user("cy")], 0)).await;
    site.hold(&four, 2).await;
    let mut watcher = site.watch(&four, 2).await;
    let entries = site.standings(LeaderboardKind::LaddersWins, "all").await;
    site.ban(ID).await.unwrap();
    assert_in_no_game(&site, ID).await;

    let left = watcher.next().await;
    assert!(matches!(&left.kind, Some(Kind::Left(it)) if it.player_id == 2), "{left:?}");
    assert_eq!((left.actor(), left.holder_id), (Actor::Trusted, None));
    site.turn(&four, 1).await;
    assert_eq!(site.standings(LeaderboardKind::LaddersWins, "all").await, entries);

    let before = life::sweep(&site).await;
    site.crash().await;
    assert_in_no_game(&site, ID).await;
    site.ban(ID).await.unwrap();
    assert_eq!(life::sweep(&site).await.mentions(), before.mentions());
}

async fn nobody_can_seat_a_banned_user_or_make_them_a_token_until_they_are_unbanned(
    backing: Backing,
) {
    let mut site = Site::on(backing).await;
    let token = site.user_token("cheat").await;
    let finished = won(&site, [user("cheat"), user("bo")], &[]).await;
    let lobby = site.create(table([], 2)).await;
    let attempts = async |site: &Site| {
        let party = with!(QuickMatchRequest { players: vec![user("bo"), user("cheat")] });
        let snake = with!(CreateSnakeGameRequest { user_id: "cheat".into() });
        let new_token = with!(CreateUserTokenRequest { user_id: "cheat".into() });
        [
            site.games().create_game(table([user("bo"), user("cheat")], 0)).await.map(drop),
            site.join(&lobby, user("cheat")).await.map(drop),
            site.quick_match(party).await.map(drop),
            site.rematch(&finished, 1, "").await.map(drop),
            site.arcade().create_snake_game(snake).await.map(drop),
            site.users().create_user_token(new_token).await.map(drop),
            site.bearing(&token).listed(Default::default()).await.map(drop),
        ]
    };
    site.ban("cheat").await.unwrap();
    site.crash().await;
    attempts(&site).await.into_iter().for_each(|attempt| banned(attempt, "cheat"));
    assert_eq!(*site.harness.store.writes_begun.borrow(), 0);

    for _ in 0..2 {
        site.unban("cheat").await.unwrap();
    }
    attempts(&site).await.into_iter().for_each(Result::unwrap);
}

async fn a_banned_host_loses_their_unfinished_games_and_the_rematches_of_their_finished_ones(
    backing: Backing,
) {
    let mut site = Site::on(backing).await;
    let cheat = site.signed_in("cheat").await;
    let pair = table([NewPlayer::default(), NewPlayer::default()], 0);
    let pair =
        |request_id: &str| CreateGameRequest { request_id: request_id.into(), ..pair.clone() };
    let mut games = Vec::new();
    for name in ["running", "rematched before", "rematched after"] {
        games.push(cheat.games().create_game(pair(name)).await.ok_reply());
    }
    let [running, before, after] = games.try_into().unwrap();
    finish(&site, &before.game_id).await;
    finish(&site, &after.game_id).await;
    let rematch = async |site: &Site, old: &CreateGameResponse| {
        let player = site.bearing(&old.player_tokens[&1]);
        (player.rematch(&old.game_id, 1, "").await.unwrap().game_id, old.host_token.clone())
    };
    let earlier = rematch(&site, &before).await;
    site.bearing(&earlier.1).set_capacity(&earlier.0, 8, Some(1)).await.unwrap();

    site.ban("cheat").await.unwrap();
    let hosted = [
        (running.game_id.clone(), running.host_token.clone()),
        earlier,
        rematch(&site, &after).await,
    ];
    site.unban("cheat").await.unwrap();
    for _ in 0..2 {
        for (id, host_token) in &hosted {
            void(site.bearing(host_token).cancel(id).await);
        }
        assert_in_no_game(&site, "cheat").await;
        site.bearing(&running.player_tokens[&1]).turn(&running.game_id, 1).await;
        site.crash().await;
    }
    let retried = site.signed_in("cheat").await.games().create_game(pair("running")).await;
    assert_eq!(retried.ok_reply(), running);
}

#[tokio::test(start_paused = true)]
async fn a_ban_ends_at_the_time_that_was_last_given() {
    let site = Site::paused().await;
    let cheat = site.signed_in("cheat").await;
    let ban = async |user_id: &str, seconds| {
        let end_time = Some((site.harness.now() + Duration::from_secs(seconds)).into());
        site.users().ban_user(BanUserRequest { user_id: user_id.into(), end_time }).await
    };
    let own_games = async || cheat.listed(Default::default()).await;
    site.ban("cheat").await.unwrap();
    ban("cheat", 600).await.unwrap();
    ban("cheat", 60).await.unwrap();
    pass(59.999).await;
    banned(own_games().await, "cheat");
    pass(0.001).await;
    own_games().await.unwrap();
    site.create(table([user("cheat")], 1)).await;

    ban("", 0).await.invalid(&["user_id", "end_time"]);
    ban("cheat", 0).await.invalid(&["end_time"]);
    own_games().await.unwrap();
    for bad in ["", "a\n"] {
        site.unban(bad).await.invalid(&["user_id"]);
        site.forget(bad).await.invalid(&["user_id"]);
    }
}

#[tokio::test]
async fn a_banned_guest_cannot_renew_their_token_and_a_trusted_retry_is_answered_as_before() {
    let site = Site::on(Backing::Memory).await;
    let ask = async |client: &Client| {
        client.users().create_user_token(CreateUserTokenRequest::default()).await
    };
    let guest = ask(&site.harness).await.ok_reply();
    site.ban(&guest.user_id).await.unwrap();
    banned(ask(&site.bearing(&guest.user_token)).await, &guest.user_id);

    let first = life::live(&site).await;
    site.ban(ID).await.unwrap();
    assert_eq!(life::live(&site).await.mentions(), first.mentions());
    assert_in_no_game(&site, ID).await;
}

#[tokio::test(start_paused = true)]
async fn a_ban_is_a_leave_in_a_lobby_a_quiz_an_open_window_and_after_a_finish() {
    let site = Site::paused().await;
    let game = async |rules, open_seats| {
        let players = [user("cheat"), user("bo"), user("cy")];
        site.create(CreateGameRequest { rules: Some(rules), ..table(players, open_seats) }).await
    };
    let lobby = game(Rules::default(), 1).await;
    let quiz = game(with!(Rules { quiz: true }), 0).await;
    site.ask(&quiz, "Who?").await.unwrap();
    site.hold(&quiz, 1).await;
    let placed = game(with!(Rules { places: 2 }), 0).await;
    for cell in 1..=6 {
        site.set_capacity(&placed, cell, None).await.unwrap();
    }
    while site.get(&placed).await.players[0].place == 0 {
        site.turn(&placed, 1).await;
    }
    let buzzer = Some(with!(Buzzer { judge: BuzzerJudge::Lottery.into() }));
    let window = game(with!(Rules { buzzer }), 0).await;
    let ban = async {
        pass(0.1).await;
        site.ban("cheat").await.unwrap();
    };
    let (cheats, bos, ()) = tokio::join!(site.hold(&window, 1), site.hold(&window, 2), ban);
    assert_eq!([cheats.refusal(), bos.refusal()], [Refusal::PlayerNotInGame, Refusal::Unspecified]);

    assert_eq!(site.get(&lobby).await.open_seats, 2);
    assert_eq!(site.hold(&quiz, 2).await.refusal(), Refusal::Unspecified);
    let finisher = site.get(&placed).await.players.remove(0);
    assert_eq!((finisher.place, finisher.left), (1, true));
    for id in [lobby, quiz, placed, window] {
        assert!(site.story(&id).await.iter().any(|line| line.contains("1 leaves")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_game_of_snake_that_is_ahead_of_its_last_record_ends_and_can_still_be_loaded() {
    let mut site = Site::paused().await;
    let settings = Some(with!(SnakeSettings { autopilot: Autopilot::FillBoard.into() }));
    let request = with!(CreateSnakeGameRequest { settings, seed: "snakepit".into() });
    let cheat = site.signed_in("cheat").await;
    let id = cheat.arcade().create_snake_game(request).await.ok_reply().game_id;
    for _ in 0..500 {
        site.start_snake(&id).await.unwrap();
        site.pause_snake(&id).await.unwrap();
    }
    site.start_snake(&id).await.unwrap();
    pass(9.0).await;
    site.ban("cheat").await.unwrap();
    let ended = site.snake(&id).await;
    assert!(ended.status() == SnakeStatus::Over && ended.tick > 0);
    site.crash().await;
    assert_eq!(site.snake(&id).await, ended);
    site.forget("cheat").await.unwrap();
    site.crash().await;
    assert_eq!(site.snake(&id).await, SnakeGame { user_id: String::new(), ..ended });
}

#[tokio::test(start_paused = true)]
async fn a_user_who_keeps_their_share_of_memory_full_is_still_banned_and_forgotten() {
    let mut site = Site::paused().await;
    let token = site.user_token("cheat").await;
    let mut ids = Vec::new();
    for _ in 0..8 {
        ids.push(site.bearing(&token).create(calls::crowded()).await);
    }
    site.harness.config.max_game_memory = 1 << 20;
    site.crash().await;
    let mut watchers = Vec::new();
    for id in &ids {
        watchers.push(site.bearing(&token).try_watch(id, Some(1)).await);
    }
    limited(watchers.pop().unwrap(), "too many games");
    site.ban("cheat").await.unwrap();
    site.forget("cheat").await.unwrap();
    assert_eq!(games_of(&site, "cheat").await, [""; 0]);
}

#[tokio::test]
async fn holds_and_rolls_read_no_users_row_and_a_match_reads_one() {
    let site = Site::on(Backing::Memory).await;
    let users_read = || site.harness.store.users_read.swap(0, SeqCst);
    let mut seats = Vec::new();
    for name in ["ada", "bo"] {
        let client = site.signed_in(name).await;
        users_read();
        seats.push(client.quick_match(QuickMatchRequest::default()).await.unwrap());
        assert_eq!(users_read(), 1);
    }
    let (id, token) = (&seats[0].game_id, &seats[0].seats[0].player_token);
    site.bearing(token).turn(id, 1).await;
    site.turn(id, 2).await;
    let mut gateway = site.bearing(token).gateway().await.unwrap();
    gateway.send([(1, calls::hold(id, 1)), (2, calls::roll(id, 1))]);
    assert_eq!(calls::heard(&mut gateway, 2).await, ["1 made 8", "2 made 9"]);
    site.signed_in("ada")
        .await
        .try_hold(id, 1, "")
        .await
        .failed(Code::PermissionDenied, "NOT_ALLOWED");
    assert_eq!(users_read(), 1, "only making the token reads one");

    let open = Harness::new().await;
    let (ada, id) = (open.signed_in("ada").await, open.create(table([user("ada")], 0)).await);
    let before = open.store.users_read.load(SeqCst);
    ada.turn(&id, 1).await;
    assert_eq!(open.store.users_read.load(SeqCst), before);
}
