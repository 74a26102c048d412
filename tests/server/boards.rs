//! Boards and other settings that people send: played, analysed, or refused with the reason.

use serde_json::{Value, from_value};
use tonic_types::StatusExt;

use crate::support::*;
use crate::with;

#[tokio::test]
async fn boards_from_the_wild_are_played_to_the_end_or_refused_with_the_reason() {
    let server = Harness::new().await;
    let boards: Vec<Value> = serde_json::from_str(include_str!("../data/wild.json")).unwrap();
    let mut played = 0;
    for board in boards {
        let request = CreateGameRequest {
            cell_count: from_value(board["cells"].clone()).unwrap(),
            snakes: from_value(board["snakes"].clone()).unwrap(),
            ladders: from_value(board["ladders"].clone()).unwrap(),
            ..seeded(&[0, 1])
        };
        if let Some(refusal) = board["refusal"].as_str() {
            assert_eq!(server.games().create_game(request).await.invalid(&["ladders"]), refusal);
            continue;
        }
        let id = server.create(request).await;
        let mut player = 0;
        while server.turn(&id, player).await.outcome.is_none() {
            player = 1 - player;
        }
        let game = model::fold(&server.history(&id).await);
        assert_eq!(game.outcome.unwrap().winner_id, Some(player), "{}", board["source"]);
        assert_eq!(game.players[player as usize].position, board["cells"]);
        played += 1;
    }
    assert_eq!((played, server.list().await.len()), (11, 11));
}

#[tokio::test]
async fn a_bad_game_is_refused_by_field_and_nothing_is_created() {
    type Spoil = fn(&mut CreateGameRequest);
    fn rules(request: &mut CreateGameRequest) -> &mut Rules {
        request.rules.get_or_insert_default()
    }
    fn named(request: &mut CreateGameRequest, second: NewPlayer) {
        request.player_ids.clear();
        request.players = vec![with!(NewPlayer { player_id: Some(1), piece: "🐍".into() }), second];
    }
    #[rustfmt::skip]
    let cases: &[(&str, &str, Spoil)] = &[
        ("snakes", "snakes: 40 leads up to 55; did you mean a ladder?", |r| r.snakes = [(40, 55)].into()),
        ("snakes", "100 is the last cell", |r| r.snakes = [(100, 5)].into()),
        ("snakes", "7 leads to itself", |r| r.snakes = [(7, 7)].into()),
        ("snakes", "7 leads to -1, off the board", |r| r.snakes = [(7, -1)].into()),
        ("ladders", "0 is not on the board", |r| r.ladders = [(0, 5)].into()),
        ("ladders", "5 leads to 101, off the board", |r| r.ladders = [(5, 101)].into()),
        ("ladders", "65541 is not on the board", |r| r.ladders = [(65_541, 9)].into()),
        ("snakes", "9 leads to 3, and from there back to 9", |r| { (r.snakes, r.ladders) = ([(9, 3)].into(), [(3, 9)].into()); rules(r).chain_jumps = true }),
        ("snakes", "at most 1000", |r| (r.board_size, r.snakes) = (100, (1..=1_001).map(|n| (5 * n, 0)).collect())),
        ("board_size", "101 is out of range; use 1 to 100", |r| r.board_size = 101),
        ("board_size", "-3 is out of range", |r| r.board_size = -3),
        ("board_size", "needs a size", |r| (r.board_size, r.snakes) = (0, [(9, 3)].into())),
        ("cell_count", "disagrees with board_size 10", |r| r.cell_count = 99),
        ("cell_count", "use 1 to 10000", |r| (r.board_size, r.cell_count) = (0, 10_001)),
        ("player_ids", "at least one seat", |r| r.player_ids.clear()),
        ("player_ids", "player 2 is in this game already", |r| r.player_ids = vec![2, 2]),
        ("player_ids", "at most 256", |r| r.player_ids = (0..257).collect()),
        ("open_seats", "257 seats in all", |r| r.open_seats = 255),
        ("open_seats", "-1 is out of range", |r| r.open_seats = -1),
        ("players", "give only one", |r| r.players = vec![bot()]),
        ("players[1].player_id", "player 1 is in this game already", |r| named(r, with!(NewPlayer { player_id: Some(1) }))),
        ("players[1].piece", "is taken", |r| named(r, with!(NewPlayer { piece: "🐍".into() }))),
        ("players[1].piece", "at most 16", |r| named(r, with!(NewPlayer { piece: "é".repeat(17) }))),
        ("players[1].name", "at most 64", |r| named(r, with!(NewPlayer { name: "é".repeat(65) }))),
        ("players[1].name", "U+001B", |r| named(r, with!(NewPlayer { name: "\x1b[2J".into() }))),
        ("cell_capacities", "cell 100 has no capacity", |r| r.cell_capacities = [(100, 1)].into()),
        ("cell_capacities", "cell 5 cannot hold -1", |r| r.cell_capacities = [(5, -1)].into()),
        ("seed", "at most 256", |r| r.seed = "é".repeat(129)),
        ("rules.turn_order", "9 is not one of its values", |r| rules(r).turn_order = 9),
        ("rules.default_capacity", "negative", |r| rules(r).default_capacity = -1),
        ("rules.turn_timeout", "100 ms to 30 days", |r| rules(r).turn_timeout = millis(99)),
        ("rules.turn_timeout", "100 ms to 30 days", |r| rules(r).turn_timeout = millis(30 * 86_400_000 + 1)),
        ("rules.bot_delay", "0 to 1 minute", |r| rules(r).bot_delay = millis(60_001)),
        ("rules.bot_delay", "negative", |r| rules(r).bot_delay = Some(prost_types::Duration { seconds: -1, nanos: 0 })),
    ];
    let server = Harness::new().await;
    for (field, says, spoil) in cases {
        let mut request = CreateGameRequest { board_size: 10, ..seeded(&[1, 2]) };
        spoil(&mut request);
        let message = server.games().create_game(request).await.invalid(&[field]);
        assert!(message.starts_with(field) && message.contains(says), "{message}");
    }
    assert_eq!(server.list().await, []);
}

#[tokio::test]
async fn a_game_at_every_limit_is_accepted() {
    let server = Harness::new().await;
    let request = with!(CreateGameRequest {
        board_size: 100,
        snakes: (1..=1_000).map(|n| (5 * n, 0)).collect(),
        players: vec![with!(NewPlayer { name: "🐍".repeat(64) }); 256],
        cell_capacities: (1..10_000).map(|cell| (cell, i32::MAX)).collect(),
        seed: "x".repeat(256),
        request_id: "x".repeat(128),
        rules: Some(with!(Rules {
            turn_timeout: millis(30 * 86_400_000),
            bot_delay: millis(60_000)
        })),
    });
    let created = server.games().create_game(request).await.ok_reply();
    server.evict();
    assert_eq!(Some(server.get(&created.game_id).await), created.game);
}

#[tokio::test]
async fn a_board_that_cannot_be_won_is_refused_and_says_where() {
    let server = Harness::new().await;
    let request = CreateGameRequest {
        board_size: 10,
        snakes: (41..=46).map(|cell| (cell, 2)).collect(),
        ..seeded(&[1])
    };
    let status =
        server.games().create_game(request).await.failed(Code::InvalidArgument, "BOARD_UNWINNABLE");
    assert!(
        status.message().starts_with("snakes: no sequence of rolls gets past cell 40"),
        "{status}"
    );
}

#[tokio::test]
async fn whether_a_board_can_be_won_depends_on_the_rules() {
    let server = Harness::new().await;
    let create = async |cell_count, heads: &[i32], rules| {
        let snakes = heads.iter().map(|&cell| (cell, 0)).collect();
        let request = CreateGameRequest { cell_count, snakes, rules: Some(rules), ..seeded(&[1]) };
        server.games().create_game(request).await
    };
    let refusal = async |cell_count, heads, rules| {
        let refused = create(cell_count, heads, rules).await;
        refused.failed(Code::InvalidArgument, "BOARD_UNWINNABLE").message().to_owned()
    };
    let (two_dice, wall) = (with!(Rules { dice: 2 }), Vec::from_iter(41..=52));
    create(100, &wall[..11], two_dice.clone()).await.unwrap();
    let said = refusal(100, &wall, two_dice).await;
    assert!(said.ends_with("remove a snake that 2 dice reach from 40"), "{said}");

    let said = refusal(100, &[6], with!(Rules { enter_on: vec![6] })).await;
    assert!(said.starts_with("rules.enter_on: no sequence of rolls gets past cell 0"), "{said}");
    let said = refusal(100, &[1, 2, 3, 4, 5, 6], with!(Rules { enter_on: vec![6] })).await;
    assert!(said.ends_with("remove a snake from the six cells after 0"), "{said}");

    let all_but_sixes = Vec::from_iter((1..18).filter(|cell| cell % 6 != 0));
    let third = |rule: ThirdSix| with!(Rules { roll_again_on_six: true, third_six: rule.into() });
    create(18, &all_but_sixes, third(ThirdSix::Stay)).await.unwrap();
    let said = refusal(18, &all_but_sixes, third(ThirdSix::Undo)).await;
    assert!(said.ends_with("remove a snake from the six cells after 12"), "{said}");
}

#[tokio::test]
async fn an_analysis_with_several_dice_gives_its_shortest_game_as_sums() {
    let server = Harness::new().await;
    let rules = with!(Rules { dice: 4, roll_again_on_six: true, third_six: ThirdSix::Undo.into() });
    let request = with!(AnalyzeBoardRequest { cell_count: 71, rules: Some(rules) });
    let found = server.games().analyze_board(request).await.ok_reply();
    assert_eq!((found.min_rolls, found.board), (Some(3), None));
    assert_eq!(found.shortest_game.iter().sum::<i32>(), 71);
}

#[tokio::test]
async fn a_refusal_lists_twenty_faults_and_fits_in_a_proxys_headers() {
    let server = Harness::new().await;
    let many = CreateGameRequest {
        board_size: 10,
        snakes: (1..=60).map(|cell| (cell, 99)).collect(),
        ..seeded(&[1])
    };
    let listed = server.games().create_game(many.clone()).await.invalid(&["snakes"; 20]);
    assert!(listed.ends_with(" more"));

    let wordy = with!(CreateGameRequest {
        players: vec![with!(NewPlayer { piece: "\u{10fffd}".repeat(16) }); 30]
    });
    for request in [many, wordy] {
        let status = server.games().create_game(request).await.unwrap_err();
        let mut headers = http::HeaderMap::new();
        status.add_header(&mut headers).unwrap();
        let bytes: usize =
            headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
        // Faults are left out only once they have nearly filled the room.
        let faults = status.get_details_bad_request().unwrap().field_violations.len();
        assert!(bytes < 3_500 && (faults == 20 || bytes > 3_000), "{faults} in {bytes} bytes");
    }
}

#[tokio::test]
async fn analysis_gives_the_published_figures_of_the_classic_board() {
    let server = Harness::new().await;
    let classic = server.games().analyze_board(AnalyzeBoardRequest::default()).await.ok_reply();
    assert!((classic.expected_rolls() - 39.225_122_3).abs() < 5e-8, "{}", classic.expected_rolls());
    assert_eq!(
        (classic.finish_probability, classic.min_rolls, classic.shortest_game.len()),
        (Some(1.0), Some(7), 7)
    );
    assert_eq!((classic.most_likely_rolls, classic.median_rolls), (Some(22), Some(32)));

    let bounce = with!(AnalyzeBoardRequest {
        rules: Some(with!(Rules { overshoot: Overshoot::Bounce.into() }))
    });
    assert!(
        (server.games().analyze_board(bounce).await.ok_reply().expected_rolls() - 43.324_597_44)
            .abs()
            < 5e-9
    );

    let trap = with!(AnalyzeBoardRequest {
        board_size: 3,
        snakes: (2..=8).map(|cell| (cell, 1)).collect(),
        start_cell: 1
    });
    assert_eq!(
        server.games().analyze_board(trap).await.ok_reply(),
        with!(AnalyzeBoardResponse { finish_probability: Some(0.0) })
    );
    server
        .games()
        .analyze_board(with!(AnalyzeBoardRequest { start_cell: 100 }))
        .await
        .invalid(&["start_cell"]);
}

#[tokio::test]
async fn analysis_lets_no_move_end_on_a_closed_cell() {
    let server = Harness::new().await;
    let analyze = async |cell_count, ladders: &[(i32, i32)], capacities: &[(i32, i32)]| {
        let request = with!(AnalyzeBoardRequest {
            cell_count,
            ladders: ladders.iter().copied().collect(),
            cell_capacities: capacities.iter().copied().collect(),
        });
        server.games().analyze_board(request).await.map(tonic::Response::into_inner)
    };
    let wall = Vec::from_iter((10..16).map(|cell| (cell, 0)));
    let walled = analyze(36, &[], &wall).await.unwrap();
    assert_eq!((walled.finish_probability, walled.min_rolls), (Some(0.0), None));
    // A ladder is taken from a closed cell, but not to one.
    assert_eq!(analyze(36, &[(10, 36)], &wall).await.unwrap().min_rolls, Some(2));
    assert_eq!(analyze(36, &[(1, 15)], &wall).await.unwrap().min_rolls, None);
    // Only a 6 leaves the start, and from there only a 1 finishes: 6 rolls for each.
    let narrow = analyze(7, &[], &[(1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 2)]).await.unwrap();
    assert!((narrow.expected_rolls.unwrap() - 12.0).abs() < 1e-9, "{narrow:?}");
    for bad in [(99, 0), (36, 1), (3, -1)] {
        analyze(36, &[], &[bad]).await.invalid(&["cell_capacities"]);
    }
}

/// The page's designer refuses the same files, in the same words.
#[tokio::test]
async fn board_files_that_are_well_formed_but_illegal_are_refused_by_field() {
    let server = Harness::new().await;
    let cases: Vec<serde_json::Value> =
        serde_json::from_str(include_str!("../data/board-files.json")).unwrap();
    let illegal = Vec::from_iter(
        cases.iter().filter_map(|it| it["file"].as_str().zip(it["illegal"].as_str())),
    );
    assert!(illegal.len() > 10);
    for (file, cause) in illegal {
        let board = snakepit::internals::read_board_file(file.as_bytes()).unwrap();
        let refusal =
            server.games().create_game(CreateGameRequest { player_ids: vec![1], ..board }).await;
        let refusal = refusal.failed(Code::InvalidArgument, "INVALID_FIELD");
        assert!(refusal.message().contains(cause), "{file}: {refusal}");
    }
}

#[tokio::test]
async fn a_board_file_is_read_into_a_request_that_makes_its_game() {
    let server = Harness::new().await;
    let read = async |file: &[u8], cell_count| {
        let request = with!(ReadBoardFileRequest { file: file.into(), cell_count });
        server.games().read_board_file(request).await.map(tonic::Response::into_inner)
    };
    let table = read(b"Mine\nto,from\n9,33\n19,3", 42).await.unwrap();
    assert_eq!((table.skipped_lines, table.hint), (vec![1, 2], String::new()));
    let id = server.create(CreateGameRequest { player_ids: vec![1], ..table.game.unwrap() }).await;
    let board = server.get(&id).await.board.unwrap();
    assert_eq!(board.cell_count, 42);
    assert_eq!((board.snakes, board.ladders), ([(33, 9)].into(), [(3, 19)].into()));

    assert_eq!(read(b"33:9", 0).await.unwrap().game.unwrap().cell_count, 100);
    let classic = read(br#"{"snakes": {}}"#, 0).await.unwrap();
    assert_eq!(classic.game, Some(CreateGameRequest::default()));
    assert_eq!(read(br#"{"snakes": []}"#, 0).await.unwrap().game.unwrap().cell_count, 100);
    let square = read(br#"{"board_size": 36, "snakes": [[33, 9]]}"#, 0).await.unwrap();
    assert!(square.hint.contains(r#"write "cell_count": 36"#), "{square:?}");

    for (file, cells) in [("33 9", 42), (r#"{"cell_count": 36, "snakes": [[33, 9]]}"#, 36)] {
        let request = with!(ReadBoardFileRequest { file: file.into(), default_cell_count: 42 });
        let answer = server.games().read_board_file(request).await.ok_reply();
        assert_eq!(answer.has_default_size, cells == 42);
        assert_eq!(answer.game.unwrap().cell_count, cells);
    }

    let said = read(b"33 9\n30,", 0).await.invalid(&["file"]);
    assert!(said.contains(r#"line 2, "30,", is not one pair"#), "{said}");
    assert!(read(b"", 0).await.invalid(&["file"]).contains("empty"));
    for cells in [-1, 10_001] {
        read(b"33 9", cells).await.invalid(&["cell_count"]);
    }
    let too_large = read(&vec![b' '; 4 << 20], 0).await.unwrap_err();
    assert!(too_large.message().contains("4 MiB"), "{too_large}");
}
