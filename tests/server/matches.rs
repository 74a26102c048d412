//! `QuickMatch` at one server. `tests/cluster` has the races between several.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;
use tonic_types::StatusExt;

use crate::support::*;
use crate::with;

fn table(open_seats: i32, users: &[&str]) -> QuickMatchRequest {
    let (game, players) =
        (Some(with!(CreateGameRequest { open_seats })), users.iter().map(|id| user(id)).collect());
    with!(QuickMatchRequest { game, players })
}

async fn game_of(client: &Client, request: QuickMatchRequest) -> String {
    client.quick_match(request).await.unwrap().game_id
}

#[tokio::test(flavor = "multi_thread")]
async fn six_hundred_users_who_each_call_twice_at_once_make_150_full_tables() {
    let server = Harness::new().await;
    let calls = (0..1_200).map(|n| {
        let (client, id) = (Client::clone(&server), format!("u{}", n / 2));
        tokio::spawn(async move {
            client
                .quick_match(QuickMatchRequest { request_id: id.clone(), ..table(4, &[&id]) })
                .await
        })
    });
    let answers: Vec<_> =
        join_all(calls).await.into_iter().map(|answer| answer.unwrap().unwrap()).collect();
    assert!(answers.chunks(2).all(|pair| pair[0] == pair[1]));
    let seat = |answer: &QuickMatchResponse| {
        (answer.game_id.clone(), answer.seats[0].player.clone().unwrap().user_id)
    };
    let games = server
        .games()
        .list_games(with!(ListGamesRequest { page_size: 1_000, with_players: true }))
        .await
        .ok_reply()
        .games;
    assert!(games.len() == 150 && games.iter().all(|game| game.status() == GameStatus::Running));
    let stored = games.iter().flat_map(|game| {
        game.players.iter().map(|player| (game.game_id.clone(), player.user_id.clone()))
    });
    assert_eq!(stored.collect::<BTreeSet<_>>(), answers.iter().map(seat).collect());
}

#[tokio::test(start_paused = true)]
async fn strangers_get_a_game_that_none_of_them_can_stall_or_take_over() {
    let server = Harness::paused().await;
    let piece =
        with!(QuickMatchRequest { players: vec![with!(NewPlayer { piece: "🐍".into() })] });
    let first = server.quick_match(piece.clone()).await.unwrap();
    server
        .join(&first.game_id, NewPlayer::default())
        .await
        .failed(Code::FailedPrecondition, "GAME_FULL");
    let second = server.quick_match(piece).await.unwrap();
    let game = server.get(&second.game_id).await;
    assert_eq!(
        game.players,
        [&first, &second].map(|answer| answer.seats[0].player.clone().unwrap())
    );
    assert_eq!([&game.players[0].piece, &game.players[1].piece], ["🐍", "A"]);
    let rules = game.rules.unwrap();
    assert_eq!(
        (rules.turn_timeout, rules.idle_timeout, rules.lobby_timeout, rules.after_lobby_timeout()),
        (millis(30_000), millis(600_000), millis(120_000), AfterLobbyTimeout::Cancel)
    );
    server
        .bearing(&first.seats[0].player_token)
        .cancel(&game.game_id)
        .await
        .failed(Code::PermissionDenied, "NOT_ALLOWED");
    server.bearing(&second.seats[0].player_token).turn(&game.game_id, 2).await;
}

#[tokio::test(start_paused = true)]
async fn a_party_sits_whole_in_the_oldest_lobby_that_has_room_for_it() {
    let server = Harness::paused().await;
    let mut games = Vec::new();
    for party in
        [&["a", "b", "c"][..], &["d", "e"], &["f", "g", "h"], &["i"], &["j", "k"], &["l"], &["m"]]
    {
        let writes = *server.store.writes_begun.borrow();
        let answer = server.quick_match(table(4, party)).await.unwrap();
        assert!(answer.seats.iter().map(|seat| &seat.player.as_ref().unwrap().user_id).eq(party));
        assert_eq!(*server.store.writes_begun.borrow(), writes + 1);
        games.push(answer.game_id);
    }
    let first_there = games.iter().map(|id| games.iter().position(|other| other == id).unwrap());
    assert_eq!(first_there.collect::<Vec<_>>(), [0, 1, 2, 0, 1, 2, 6]);
}

#[tokio::test(start_paused = true)]
async fn players_meet_only_in_the_same_pool_with_the_same_settings_and_the_same_trust() {
    let server = Harness::paused_with(|config| {
        (config.api_keys, config.guests) = (vec!["key".into()], true)
    })
    .await;
    let backend = server.bearing("key");
    let wanting =
        |game| with!(QuickMatchRequest { game: Some(CreateGameRequest { open_seats: 3, ..game }) });
    let id = game_of(&backend, table(3, &[])).await;
    let spelt_out = with!(Rules {
        turn_timeout: millis(30_000),
        default_capacity: 1,
        turn_order: TurnOrder::Buzzer.into()
    });
    let same = QuickMatchRequest {
        pool: "default".into(),
        ..wanting(with!(CreateGameRequest { rules: Some(spelt_out) }))
    };
    assert_eq!(game_of(&backend, same).await, id);

    let mut ids = BTreeSet::from([id, game_of(&server, table(3, &[])).await]);
    for other in [
        QuickMatchRequest { pool: "eu".into(), ..table(3, &[]) },
        table(4, &[]),
        wanting(with!(CreateGameRequest { rules: Some(rotation()) })),
        wanting(with!(CreateGameRequest { board_size: 5 })),
        wanting(with!(CreateGameRequest { cell_capacities: [(9, 0)].into() })),
        wanting(with!(CreateGameRequest { labels: labels(&[("cup", "a")]) })),
        wanting(with!(CreateGameRequest { leaderboards: vec!["wins".into()] })),
        wanting(with!(CreateGameRequest { members_only: true })),
    ] {
        ids.insert(game_of(&backend, other).await);
    }
    assert_eq!(ids.len(), 10);
}

#[tokio::test(start_paused = true)]
async fn a_user_waits_once_in_a_pool_until_they_leave_or_the_wait_ends() {
    let mut server = Harness::paused().await;
    let first = server.quick_match(table(3, &["ada"])).await.unwrap();
    game_of(&server, table(3, &["bo"])).await;
    server.crash(Duration::ZERO).await;
    let status = server
        .quick_match(table(2, &["cy", "ada"]))
        .await
        .failed(Code::AlreadyExists, "ALREADY_SEATED");
    let metadata: BTreeMap<_, _> =
        status.get_details_error_info().unwrap().metadata.into_iter().collect();
    assert_eq!(metadata, labels(&[("game_id", &first.game_id), ("user_id", "ada")]));
    game_of(&server, QuickMatchRequest { pool: "eu".into(), ..table(3, &["ada"]) }).await;

    server.bearing(&first.seats[0].player_token).leave(&first.game_id, 1).await.unwrap();
    assert_eq!(game_of(&server, table(3, &["ada", "cy"])).await, first.game_id);
    let after_the_start = game_of(&server, table(3, &["ada", "bo"])).await;
    sleep(Duration::from_secs(121)).await;
    let after_the_timeout = game_of(&server, table(3, &["ada", "bo"])).await;
    server.delete(&after_the_timeout).await.unwrap();
    let after_the_deletion = game_of(&server, table(3, &["ada", "bo"])).await;
    assert_eq!(
        BTreeSet::from([first.game_id, after_the_start, after_the_timeout, after_the_deletion])
            .len(),
        4
    );
}

#[tokio::test(start_paused = true)]
async fn a_lobby_ends_with_its_last_leaver_or_its_last_join() {
    let server = Harness::paused().await;
    let visit = async || {
        let QuickMatchResponse { game_id, seats } =
            server.quick_match(table(3, &[])).await.unwrap();
        let player = seats[0].player.as_ref().unwrap().player_id;
        server.bearing(&seats[0].player_token).leave(&game_id, player).await.ok();
        game_id
    };
    assert_eq!(server.get(&visit().await).await.status(), GameStatus::Over);
    let id = game_of(&server, table(3, &["ada"])).await;
    for _ in 1..1_000 {
        assert_eq!(visit().await, id);
    }
    assert_eq!(server.get(&id).await.outcome.unwrap().reason(), EndReason::Cancelled);
    assert_ne!(game_of(&server, table(3, &["ada"])).await, id);
}

#[tokio::test(start_paused = true)]
async fn a_retry_gives_the_same_seats_whatever_became_of_the_first_attempt() {
    for fault in [Fault::Refuse, Fault::LoseAnswer, Fault::Panic] {
        let mut server = Harness::paused().await;
        let mut seated = Vec::new();
        for party in [["a", "b"], ["c", "d"]] {
            let request = QuickMatchRequest { request_id: party[0].into(), ..table(4, &party) };
            server.store.once(fault.clone());
            server.quick_match(request.clone()).await.unwrap_err();
            let answer = server.quick_match(request.clone()).await.unwrap();
            server.crash(Duration::ZERO).await;
            assert_eq!(server.quick_match(request.clone()).await.unwrap(), answer);
            let other = QuickMatchRequest { pool: "eu".into(), ..request };
            server.quick_match(other).await.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
            seated.extend(answer.seats.into_iter().flat_map(|seat| seat.player));
        }
        let [game] = server.list().await.try_into().unwrap();
        assert_eq!(server.get(&game.game_id).await.players, seated);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stranger_who_uses_up_their_rate_of_stored_bytes_stalls_nobody_else() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    let (greedy, other) = (server.connect_from(1), server.connect_from(2));
    let brisk = Some(with!(Rules { turn_timeout: millis(100) }));
    let request =
        with!(QuickMatchRequest { game: Some(with!(CreateGameRequest { rules: brisk })) });
    let (id, seat) = (
        game_of(&greedy, request.clone()).await,
        other.quick_match(request).await.unwrap().seats.remove(0),
    );
    let large = with!(CreateGameRequest {
        players: vec![with!(NewPlayer { name: "🐍".repeat(64) }); 256]
    });
    while greedy.games().create_game(large.clone()).await.is_ok() {}
    assert_eq!(server.refusals("stored_bytes"), 1.0);
    let held = other.bearing(&seat.player_token).hold(&id, 2).await;
    let [held, late] = other.watch(&id, held.sequence - 1).await.take(2).await.try_into().unwrap();
    assert_eq!(late.time, held.turn_deadline);
}

#[tokio::test(start_paused = true)]
async fn a_stranger_who_uses_up_their_share_of_memory_blocks_no_pool() {
    let server =
        Harness::paused_with(|config| (config.guests, config.max_game_memory) = (true, 64 << 10))
            .await;
    let (greedy, other) = (server.connect_from(1), server.connect_from(2));
    let id = game_of(&greedy, table(3, &[])).await;
    let mut watchers = Vec::new();
    while let Ok(created) = greedy.games().create_game(seeded(&[1])).await {
        watchers.push(greedy.watch(&created.into_inner().game_id, 1).await);
    }
    limited(greedy.try_get(&id).await, "too many games");
    let answers = tokio::join!(greedy.quick_match(table(3, &[])), other.quick_match(table(3, &[])));
    limited(answers.0, "too many games");
    assert_eq!(answers.1.unwrap().game_id, id);
    server.evict();
    assert_eq!(other.get(&id).await.players.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn the_bots_of_a_match_keep_to_its_creators_rate_of_stored_bytes() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    let rules = with!(Rules {
        lobby_timeout: millis(100),
        bot_delay: millis(100),
        after_lobby_timeout: AfterLobbyTimeout::SeatBots.into()
    });
    let id = game_of(
        &server,
        with!(QuickMatchRequest { game: Some(with!(CreateGameRequest { rules: Some(rules) })) }),
    )
    .await;
    server.watch(&id, 0).await.take(4).await;
    let large = with!(CreateGameRequest {
        players: vec![with!(NewPlayer { name: "🐍".repeat(64) }); 256]
    });
    while server.games().create_game(large.clone()).await.is_ok() {}
    sleep(Duration::from_millis(150)).await;
    assert_eq!((server.get(&id).await.sequence, server.refusals("stored_bytes")), (4, 2.0));
}

#[tokio::test]
async fn slow_turns_get_an_idle_timeout_that_outlasts_a_forfeit() {
    let server = Harness::new().await;
    for (days, idle) in [(1, 4), (30, 30)] {
        let rules = Some(with!(Rules { turn_timeout: millis(days * 86_400_000) }));
        let id = game_of(
            &server,
            with!(QuickMatchRequest { game: Some(with!(CreateGameRequest { rules })) }),
        )
        .await;
        assert_eq!(server.get(&id).await.rules.unwrap().idle_timeout, millis(idle * 86_400_000));
    }
}

#[tokio::test]
async fn what_a_match_cannot_have_is_refused_by_field() {
    let server = Harness::new().await;
    let players = vec![with!(NewPlayer { player_id: Some(1) }), bot(), user("ada"), user("ada")];
    let game = Some(CreateGameRequest { request_id: "a".into(), board_size: 101, ..seeded(&[1]) });
    server
        .quick_match(with!(QuickMatchRequest { pool: "e u".into(), game, players }))
        .await
        .invalid(&[
            "pool",
            "players[0].player_id",
            "players[1].bot",
            "players[3].user_id",
            "game.player_ids",
            "game.seed",
            "game.request_id",
            "game.board_size",
        ]);
    server.quick_match(table(2, &["a", "b", "c"])).await.invalid(&["players"]);
    server.quick_match(table(257, &[])).await.invalid(&["game.open_seats"]);
    assert_eq!(server.list().await, []);
}

fn party(open_seats: i32, size: usize) -> QuickMatchRequest {
    QuickMatchRequest { players: vec![NewPlayer::default(); size], ..table(open_seats, &[]) }
}

#[tokio::test(start_paused = true)]
async fn one_guest_waits_with_64_seats_at_most_and_gets_back_each_that_stops_waiting() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    let (greedy, other) = (server.connect_from(1), server.connect_from(2));
    // Each pool has rounds of its own, which run at the same time.
    let in_pool =
        |n: usize, size| QuickMatchRequest { pool: format!("p{}", n % 5), ..party(4, size) };
    let answers = join_all((0..100).map(|n| greedy.quick_match(in_pool(n, 3)))).await;
    let (seated, refused): (Vec<_>, Vec<_>) = answers.into_iter().partition(Result::is_ok);
    assert_eq!(seated.len(), 21);
    refused.into_iter().for_each(|answer| limited(answer, "64 seats"));
    greedy.quick_match(party(4, 1)).await.unwrap();
    limited(greedy.quick_match(party(4, 1)).await, "64 seats");

    // Taking a game's last seats is no waiting.
    other.quick_match(party(2, 1)).await.unwrap();
    greedy.quick_match(party(2, 1)).await.unwrap();

    let QuickMatchResponse { game_id, seats } = seated[0].clone().unwrap();
    let leaver = seats[0].player.as_ref().unwrap().player_id;
    greedy.bearing(&seats[0].player_token).leave(&game_id, leaver).await.unwrap();
    sleep(Duration::from_secs(1)).await;
    greedy.quick_match(party(4, 1)).await.unwrap();
    limited(greedy.quick_match(party(3, 2)).await, "64 seats");
    other.quick_match(party(4, 2)).await.unwrap();
    sleep(Duration::from_secs(1)).await;
    greedy.quick_match(party(3, 2)).await.unwrap();
    limited(greedy.quick_match(party(5, 1)).await, "64 seats");

    sleep(Duration::from_secs(121)).await;
    greedy.quick_match(party(100, 64)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_crowd_behind_one_address_that_fills_its_tables_is_never_refused() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    for _ in 0..100 {
        server.quick_match(party(4, 1)).await.unwrap();
    }
    let answers = join_all((0..100).map(|_| server.quick_match(party(4, 1)))).await;
    assert!(answers.iter().all(Result::is_ok));
}

#[tokio::test(start_paused = true)]
async fn a_party_is_shown_only_lobbies_that_it_fits_and_finds_one_that_leavers_make_room_in() {
    let server = Harness::paused().await;
    let mut lobbies = Vec::new();
    for _ in 0..40 {
        server.quick_match(party(5, 2)).await.unwrap();
        lobbies.push(server.quick_match(party(5, 2)).await.unwrap());
    }
    server.store.games_listed.store(0, SeqCst);
    server.quick_match(party(5, 4)).await.unwrap();
    assert_eq!(server.store.games_listed.load(SeqCst), 1, "only the newest lobby is read");

    let QuickMatchResponse { game_id, seats } = &lobbies[20];
    let leaver = seats[0].player.as_ref().unwrap().player_id;
    server.bearing(&seats[0].player_token).leave(game_id, leaver).await.unwrap();
    assert_eq!(&game_of(&server, party(5, 2)).await, game_id);
}
