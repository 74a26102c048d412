//! Boards that the server draws, in a new game, a quick match and an analysis.

use std::collections::BTreeSet;
use std::sync::Arc;

use futures_util::future::join_all;
use snakepit::internals::common::budget::Account;

use crate::support::*;
use crate::with;

fn drawn(expected_rolls: i32, game: CreateGameRequest) -> CreateGameRequest {
    CreateGameRequest { random_board: Some(with!(RandomBoard { expected_rolls })), ..game }
}

fn unseeded() -> CreateGameRequest {
    with!(CreateGameRequest { player_ids: vec![1] })
}

fn wanting(game: CreateGameRequest) -> QuickMatchRequest {
    with!(QuickMatchRequest { game: Some(game) })
}

async fn board_of(server: &Harness, id: &str) -> Board {
    server.get(id).await.board.unwrap()
}

async fn rolls_on(server: &Harness, board: Board, rules: Option<Rules>) -> f64 {
    let Board { cell_count, snakes, ladders, .. } = board;
    let request = with!(AnalyzeBoardRequest { cell_count, snakes, ladders, rules });
    server.games().analyze_board(request).await.ok_reply().expected_rolls.unwrap()
}

#[tokio::test]
async fn a_game_draws_its_board_from_its_seed_and_is_played_on_it() {
    let server = Harness::new().await;
    let rules = Some(with!(Rules { dice: 2, enter_on: vec![6] }));
    let request = drawn(30, CreateGameRequest { rules: rules.clone(), ..seeded(&[1]) });
    let (id, twin) = (server.create(request.clone()).await, server.create(request.clone()).await);
    let other = server.create(CreateGameRequest { seed: "other".into(), ..request }).await;
    server.evict();
    let board = board_of(&server, &id).await;
    assert_eq!((board.board_size, board.snakes.len(), board.ladders.len()), (10, 10, 10));
    assert_eq!(board, board_of(&server, &twin).await);
    assert_ne!(board, board_of(&server, &other).await);
    assert!((28.5..=31.5).contains(&rolls_on(&server, board, rules).await));
    while server.turn(&id, 1).await.outcome.is_none() {}
}

#[tokio::test]
async fn a_drawn_board_keeps_the_games_closed_cells() {
    let server = Harness::new().await;
    let cell_capacities = (41..=46).map(|cell| (cell, 0)).collect();
    let id = server.create(drawn(0, CreateGameRequest { cell_capacities, ..unseeded() })).await;
    let Game { board, cell_capacities, .. } = server.get(&id).await;
    assert_eq!(cell_capacities.len(), 6);
    let Board { cell_count, snakes, ladders, .. } = board.unwrap();
    let request = with!(AnalyzeBoardRequest { cell_count, snakes, ladders, cell_capacities });
    assert_eq!(server.games().analyze_board(request).await.ok_reply().finish_probability(), 1.0);
}

#[tokio::test]
async fn each_analysis_draws_another_board_and_describes_that_one() {
    let server = Harness::new().await;
    let random_board = Some(RandomBoard { snakes: Some(7), ladders: Some(0), expected_rolls: 60 });
    let request = with!(AnalyzeBoardRequest { board_size: 8, random_board });
    let first = server.games().analyze_board(request.clone()).await.ok_reply();
    assert_ne!(first.board, server.games().analyze_board(request).await.ok_reply().board);
    let (rolls, board) = (first.expected_rolls(), first.board.unwrap());
    assert_eq!((board.cell_count, board.snakes.len(), board.ladders.len()), (64, 7, 0));
    assert!((57.0..=63.0).contains(&rolls));
    assert_eq!(rolls, rolls_on(&server, board, None).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_fills_its_tables_and_each_table_has_its_own_board() {
    let server = Harness::new().await;
    let request = wanting(drawn(0, CreateGameRequest::default()));
    let answers = join_all((0..200).map(|_| server.quick_match(request.clone()))).await;
    let games = BTreeSet::from_iter(answers.into_iter().map(|answer| answer.unwrap().game_id));
    let boards = join_all(games.iter().map(async |id| board_of(&server, id).await.snakes)).await;
    assert_eq!((games.len(), BTreeSet::from_iter(boards).len()), (100, 100));
}

#[tokio::test]
async fn players_meet_if_they_ask_for_the_same_random_board() {
    let server = Harness::new().await;
    let game_of = async |board_size, random_board| {
        let game = with!(CreateGameRequest { board_size, random_board, open_seats: 8 });
        server.quick_match(wanting(game)).await.unwrap().game_id
    };
    let asked = |snakes, expected_rolls| Some(with!(RandomBoard { snakes, expected_rolls }));
    let id = game_of(0, asked(None, 40)).await;
    assert!((38.0..=42.0).contains(&rolls_on(&server, board_of(&server, &id).await, None).await));
    assert_eq!(game_of(10, asked(Some(10), 40)).await, id);
    for other in [None, asked(None, 0), asked(None, 41), asked(Some(9), 40)] {
        assert_ne!(game_of(10, other).await, id);
    }
}

#[tokio::test]
async fn only_a_call_that_draws_is_a_computation() {
    let server = Harness::new().await;
    let retried = drawn(40, CreateGameRequest { request_id: "once".into(), ..unseeded() });
    let first = server.games().create_game(retried.clone()).await.ok_reply();
    assert_eq!(server.games().create_game(retried.clone()).await.ok_reply(), first);
    let table = wanting(drawn(40, CreateGameRequest::default()));
    let lobby = server.quick_match(table.clone()).await.unwrap().game_id;

    let workers = &server.server.engine().shared.workers;
    let _taken = Vec::from_iter(std::iter::from_fn(|| workers.enqueue(Account::Trusted).ok()));
    limited(server.games().create_game(drawn(0, unseeded())).await, "computations");
    server.create(unseeded()).await;
    assert_eq!(server.games().create_game(retried).await.ok_reply(), first);
    assert_eq!(server.quick_match(table.clone()).await.unwrap().game_id, lobby);
    limited(server.quick_match(table).await, "computations");
}

#[tokio::test]
async fn a_games_timers_do_not_run_while_it_waits_for_its_board() {
    let server = Harness::new().await;
    let shared = &server.server.engine().shared;
    let ticket = || shared.workers.enqueue(Account::Trusted).ok();
    let gate = Arc::new(tokio::sync::RwLock::new(()));
    let closed = gate.write().await;
    for _ in 0..4 {
        let gate = Arc::clone(&gate);
        tokio::spawn(ticket().unwrap().run(move || drop(gate.blocking_read())));
    }
    let free = || Vec::from_iter(std::iter::from_fn(ticket)).len();
    let before = free();
    let (id, opened) = tokio::join!(server.create(drawn(0, unseeded())), async {
        eventually("the draw is queued", || async { (free() < before).then_some(()) }).await;
        let opened = shared.clock.now();
        drop(closed);
        opened
    });
    let created = server.get(&id).await.create_time.unwrap();
    assert!(created.seconds * 1_000_000 + i64::from(created.nanos / 1_000) >= opened.0);
}

#[tokio::test]
async fn a_bad_random_board_is_refused_by_field_in_all_three_calls() {
    type Spoil = fn(&mut CreateGameRequest);
    fn it(request: &mut CreateGameRequest) -> &mut RandomBoard {
        request.random_board.get_or_insert_default()
    }
    #[rustfmt::skip]
    let cases: &[(&str, &str, Spoil)] = &[
        ("snakes", "give only one", |r| r.snakes = [(9, 3)].into()),
        ("ladders", "give only one", |r| r.ladders = [(3, 9)].into()),
        ("board_size", "101 is out of range", |r| r.board_size = 101),
        ("random_board.snakes", "-1 is out of range", |r| it(r).snakes = Some(-1)),
        ("random_board.ladders", "use 0 to 1000", |r| it(r).ladders = Some(i32::MAX)),
        ("random_board.ladders", "at most 49 in all", |r| it(r).ladders = Some(40)),
        ("random_board.snakes", "at most 1000 in all", |r| (r.board_size, it(r).snakes) = (100, Some(501))),
        ("random_board.snakes", "at most 0 in all", |r| (r.cell_count, it(r).snakes) = (1, Some(1))),
        ("random_board.expected_rolls", "-5 is out of range", |r| it(r).expected_rolls = -5),
        ("random_board.expected_rolls", "at most 400 cells", |r| (r.cell_count, it(r).expected_rolls) = (401, 90)),
        ("random_board.expected_rolls", "the nearest takes 6.0", |r| (r.cell_count, it(r).expected_rolls) = (6, 90)),
        ("random_board", "certain to finish", |r| (r.cell_count, r.cell_capacities) = (9, (1..=6).map(|cell| (cell, 0)).collect())),
        ("random_board", "certain to finish", |r| (r.cell_count, r.rules) = (5, Some(with!(Rules { enter_on: vec![6] })))),
    ];
    let server = Harness::new().await;
    for &(field, says, spoil) in cases {
        let mut game = drawn(0, CreateGameRequest::default());
        spoil(&mut game);
        let CreateGameRequest {
            board_size,
            cell_count,
            snakes,
            ladders,
            rules,
            cell_capacities,
            random_board,
            ..
        } = game.clone();
        let analysis = AnalyzeBoardRequest {
            board_size,
            cell_count,
            snakes,
            ladders,
            rules,
            cell_capacities,
            random_board,
            start_cell: 0,
        };
        let created = CreateGameRequest { open_seats: 2, ..game.clone() };
        for said in [
            server.games().create_game(created).await.invalid(&[field]),
            server.games().analyze_board(analysis).await.invalid(&[field]),
            server.quick_match(wanting(game)).await.invalid(&[&format!("game.{field}")]),
        ] {
            assert!(said.contains(says), "{said}");
        }
    }
    assert_eq!(server.list().await, []);
}
