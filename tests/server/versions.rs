//! Old games and replays keep their rules, whatever today's are.

use serde_json::{Value, json};
use snakepit::internals::common::corrupt::Corrupt;
use snakepit::internals::common::draws::Seed;
use snakepit::internals::games::snake::rules::Version;
use snakepit::internals::games::{ladders, snake};

use crate::support::transcript::{Exchange, agrees};
use crate::support::*;
use crate::with;

#[tokio::test]
async fn the_recorded_games_of_every_version_end_as_they_did() {
    let server = Harness::new().await;
    for version in Version::ALL.map(Version::number) {
        let file = format!("{}/tests/data/snake-rules-{version}.jsonl", env!("CARGO_MANIFEST_DIR"));
        let games = std::fs::read_to_string(file).unwrap();
        assert!(games.lines().count() >= 10);
        for line in games.lines() {
            let game: Value = serde_json::from_str(line).unwrap();
            let request = json!({"replay": game["replay"]});
            let played =
                Exchange::make(&server, "ArcadeService/PlaySnakeReplay", "", request, usize::MAX)
                    .await;
            let last = played.answers.last().unwrap();
            assert!(agrees(&game["last"], &last["snapshot"]), "{}: {last}", game["name"]);
            assert_eq!(last["snapshot"]["rulesVersion"], version);
        }
    }
}

#[tokio::test]
async fn a_new_game_and_its_replay_name_the_newest_version() {
    let server = Harness::new().await;
    let id = server.create_snake(SnakeSettings::default()).await;
    server.evict();
    let over = server.end_snake(&id).await.unwrap();
    assert_eq!([over.rules_version, server.replay(&id).await.unwrap().rules_version], [1, 1]);
}

type Edit = fn(&mut SnakeSettings);

/// Record 1 of a new game of Snake, with its settings edited.
async fn opening(server: &Harness, edit: Edit) -> SnakeGame {
    let mut game = server.snake(&server.create_snake(SnakeSettings::default()).await).await;
    edit(game.settings.as_mut().unwrap());
    game
}

fn load(opening: SnakeGame) -> Result<SnakeGame, Corrupt> {
    let (game, metadata) = snake::codec::load::created(opening, Seed::new("snakepit", true))?;
    Ok(snake::codec::show::game(&game, String::new(), &metadata))
}

#[tokio::test]
async fn a_stored_snake_is_held_to_its_shape_and_to_no_limit() {
    let server = Harness::new().await;
    let beyond_the_limits: [Edit; 6] = [
        |s| s.rows = 150,
        |s| (s.tick_interval, s.min_tick_interval) = (millis(60_000), millis(1)),
        |s| s.food_kinds.extend(vec![FoodKind { name: "x".repeat(99), ..s.food_kinds[0] }; 20]),
        |s| s.food_kinds[0].points = Some(5_000),
        |s| s.food_kinds[0].weight = 5_000,
        |s| (s.rows, s.autopilot) = (100, Autopilot::FillBoard.into()),
    ];
    for edit in beyond_the_limits {
        let stored = opening(&server, edit).await;
        assert_eq!(load(stored.clone()).unwrap().settings, stored.settings);
    }
    let misshapen: [Edit; 8] = [
        |s| s.rows = 0,
        |s| (s.rows, s.columns) = (300, 300),
        |s| s.start = None,
        |s| s.obstacles = vec![GridCell { row: 20, column: 0 }],
        |s| s.food_kinds[0].weight = 0,
        |s| s.min_tick_interval = millis(0),
        |s| s.tick_interval = millis(u64::MAX),
        |s| (s.rows, s.autopilot) = (21, Autopilot::FillBoard.into()),
    ];
    for (row, edit) in misshapen.into_iter().enumerate() {
        assert!(load(opening(&server, edit).await).is_err(), "row {row}");
    }
}

#[tokio::test]
async fn a_stored_snake_with_no_version_has_the_first_and_a_newer_one_asks_for_an_upgrade() {
    let stored = opening(&Harness::new().await, |_| {}).await;
    let under = |rules_version| load(SnakeGame { rules_version, ..stored.clone() });
    assert_eq!(under(0).unwrap().rules_version, 1);
    let refusal = under(Version::default().number() + 1).unwrap_err().to_string();
    assert!(refusal.contains("newer rules") && refusal.contains("upgrade"), "{refusal}");
}

#[tokio::test]
async fn a_stored_board_game_is_held_to_no_limit() {
    let server = Harness::new().await;
    let mut created = server.history(&server.create(seeded(&[1])).await).await.remove(0);
    let Some(Kind::Created(game)) = &mut created.kind else { panic!("{created:?}") };
    let snakes = (100..2_100).map(|cell| (cell, 1)).collect();
    game.board = Some(with!(Board { cell_count: 20_000, snakes }));
    let player = |player_id| with!(Player { player_id, name: " ".repeat(99) });
    game.players = (0..300).map(player).collect();
    let rules = game.rules.as_mut().unwrap();
    (rules.turn_timeout, rules.bot_delay) = (millis(1), millis(3_600_000));

    let stored = game.clone();
    let (loaded, metadata) =
        ladders::codec::load::created(created, Seed::new("snakepit", true)).unwrap();
    let shown = ladders::codec::show::game(&loaded, stored.game_id.clone(), &metadata);
    assert_eq!(shown, *stored);
}
