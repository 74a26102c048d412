//! Holding, rolling and retrying in the buzzer game.

use std::sync::Arc;

use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::support::*;
use crate::with;

#[tokio::test]
async fn a_new_game_shows_every_default_and_hides_its_seed() {
    let server = Harness::new().await;
    let created = server
        .games()
        .create_game(with!(CreateGameRequest { player_ids: vec![7, -2] }))
        .await
        .ok_reply();
    let game = created.game.unwrap();
    assert_eq!(game, server.get(&created.game_id).await);
    assert!(uuid::Uuid::parse_str(&created.game_id).is_ok());
    assert_eq!((game.status(), game.sequence, game.holder_id), (GameStatus::Running, 1, None));
    let board = game.board.unwrap();
    assert_eq!(
        (board.board_size, board.cell_count, board.snakes.len(), board.ladders[&80]),
        (10, 100, 10, 100)
    );
    let rules = game.rules.unwrap();
    assert_eq!(
        (
            rules.turn_order(),
            rules.default_capacity,
            rules.when_full(),
            rules.overshoot(),
            rules.bot_delay
        ),
        (TurnOrder::Buzzer, 1, WhenFull::Stay, Overshoot::Stay, millis(1_000))
    );
    assert_eq!(
        game.players[1],
        with!(Player { player_id: -2, name: "Player -2".into(), piece: "B".into() })
    );
    let randomness = game.randomness.unwrap();
    assert_eq!(
        (randomness.commitment.len(), randomness.seed.as_str(), randomness.chosen_by_creator),
        (64, "", false)
    );
    assert!(created.player_tokens.is_empty() && created.host_token.is_empty());
}

#[tokio::test]
async fn the_dice_are_those_that_openssl_gives() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1])).await;
    let mut moves = Vec::new();
    for _ in 0..8 {
        let moved = server.turn(&id, 1).await.r#move.unwrap();
        moves.push((moved.die, moved.to_cell));
    }
    assert_eq!(moves, [(6, 6), (1, 7), (4, 11), (1, 12), (4, 6), (6, 12), (2, 14), (6, 20)]);
}

#[tokio::test]
async fn every_refusal_is_an_answer_with_its_reason() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1, 2])).await;
    let refusals = async |id: &str, player| {
        let (rolled, held) = (server.roll(id, player).await, server.hold(id, player).await);
        assert_eq!((held.success, rolled.success, rolled.r#move), (Some(false), Some(false), None));
        (held.refusal(), held.holder_id, rolled.refusal)
    };
    let both = |refusal: Refusal, holder| (refusal, holder, i32::from(refusal));

    let snake = server.create_snake(SnakeSettings::default()).await;
    for unknown in ["", "no such game", "00000000-0000-4000-8000-000000000000", &snake] {
        assert_eq!(refusals(unknown, 1).await, both(Refusal::GameNotFound, None));
        server.try_get(unknown).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        server.try_watch(unknown, None).await.failed(Code::NotFound, "GAME_NOT_FOUND");
    }
    assert_eq!(server.roll(&id, 1).await.refusal(), Refusal::DiceNotHeld);
    assert_eq!(
        server.hold(&id, 1).await,
        HoldDiceResponse {
            success: Some(true),
            refusal: 0,
            holder_id: Some(1),
            sequence: 2,
            ..Default::default()
        }
    );
    assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::DiceAlreadyHeld);
    assert_eq!(
        refusals(&id, 2).await,
        (Refusal::DiceAlreadyHeld, Some(1), Refusal::NotTheHolder.into())
    );
    assert_eq!(refusals(&id, 3).await, both(Refusal::PlayerNotInGame, Some(1)));
    assert_eq!(server.get(&id).await.sequence, 2);

    server.cancel(&id).await.unwrap();
    assert_eq!(refusals(&id, 3).await, both(Refusal::GameEnded, None));
    assert_eq!(server.roll(&id, 1).await.outcome.unwrap().reason(), EndReason::Cancelled);
}

#[tokio::test]
async fn a_late_press_wins_no_later_round() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1, 2])).await;
    server.turn(&id, 1).await;
    let hold = async |seen| {
        server
            .games()
            .hold_dice(with!(HoldDiceRequest {
                game_id: id.clone(),
                player_id: 2,
                if_sequence: Some(seen)
            }))
            .await
            .ok_reply()
    };
    let stale = hold(1).await;
    assert_eq!((stale.refusal(), stale.sequence), (Refusal::Stale, 3));
    assert_eq!(hold(3).await.success, Some(true));
    let roll =
        with!(RollDiceAndMoveRequest { game_id: id.clone(), player_id: 2, if_sequence: Some(3) });
    assert_eq!(server.games().roll_dice_and_move(roll).await.ok_reply().refusal(), Refusal::Stale);
}

#[tokio::test(flavor = "multi_thread")]
async fn of_players_racing_for_the_dice_one_wins_and_the_rest_learn_who() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let players: Vec<(i32, Client)> = (1..=8).map(|player| (player, server.client())).collect();
    let referee = server.client();
    let id = referee.create(endless(&[1, 2, 3, 4, 5, 6, 7, 8])).await;
    for round in 1..=40 {
        let (mut race, start) = (JoinSet::new(), Arc::new(Barrier::new(players.len())));
        for (player, client) in players.clone() {
            let (id, start) = (id.clone(), Arc::clone(&start));
            race.spawn(async move {
                start.wait().await;
                (player, client.hold(&id, player).await)
            });
        }
        let (won, lost): (Vec<_>, Vec<_>) =
            race.join_all().await.into_iter().partition(|(_, held)| held.success());
        let [(winner, _)] = won[..] else { panic!("round {round} had the winners {won:?}") };
        for (_, held) in lost {
            assert_eq!(
                (held.refusal(), held.holder_id, held.sequence),
                (Refusal::DiceAlreadyHeld, Some(winner), 2 * round)
            );
        }
        assert_eq!(referee.roll(&id, winner).await.holder_id, None);
    }
}

#[tokio::test]
async fn a_capacity_changes_in_mid_game() {
    let server = Harness::new().await;
    let id = server
        .create(CreateGameRequest {
            board_size: 10,
            ladders: [(1, 6), (4, 6)].into(),
            ..seeded(&[1, 2])
        })
        .await;
    let result = async |player| server.turn(&id, player).await.r#move.unwrap().result();
    assert_eq!([result(1).await, result(2).await], [MoveResult::Moved, MoveResult::Blocked]);
    server.set_capacity(&id, 6, Some(2)).await.unwrap();
    assert_eq!(server.get(&id).await.cell_capacities, [(6, 2)].into());
    assert_eq!(result(2).await, MoveResult::Moved);

    server.set_capacity(&id, 6, None).await.unwrap();
    let game = server.get(&id).await;
    assert_eq!(
        (game.cell_capacities.len(), game.players[0].position, game.players[1].position),
        (0, 6, 6)
    );
    for cell in [-1, 0, 100] {
        server.set_capacity(&id, cell, Some(1)).await.invalid(&["cell"]);
    }
    server.set_capacity(&id, 5, Some(-1)).await.invalid(&["capacity"]);
    assert_eq!(server.get(&id).await, game);
}

#[tokio::test]
async fn a_retry_gets_the_first_answer_and_changes_nothing() {
    let server = Harness::new().await;
    let create = CreateGameRequest { request_id: "create".into(), ..endless(&[1, 2]) };
    let created = server.games().create_game(create.clone()).await.ok_reply();
    let id = &created.game_id;
    let (held, rolled) =
        (server.try_hold(id, 1, "h").await.unwrap(), server.try_roll(id, 1, "r").await.unwrap());
    for _ in 0..10 {
        server.turn(id, 2).await;
    }
    server.hold(id, 1).await;
    for _ in 0..2 {
        assert_eq!(server.games().create_game(create.clone()).await.ok_reply(), created);
        assert_eq!(server.try_hold(id, 1, "h").await.unwrap(), held);
        assert_eq!(server.try_roll(&id.to_uppercase(), 1, "r").await.unwrap(), rolled);
        server.evict();
    }
    assert_eq!((server.get(id).await.sequence, server.list().await.len()), (24, 1));

    let reused =
        |result: Result<(), Status>| result.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
    reused(server.try_roll(id, 1, "h").await.map(drop));
    reused(server.try_hold(id, 2, "h").await.map(drop));
    reused(server.try_hold(id, 1, "create").await.map(drop));
    reused(
        server.games().create_game(CreateGameRequest { board_size: 9, ..create }).await.map(drop),
    );
    server.try_hold(id, 1, &"x".repeat(129)).await.invalid(&["request_id"]);
}

#[tokio::test]
async fn a_refused_call_is_judged_afresh() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1])).await;
    assert_eq!(server.try_roll(&id, 1, "r").await.unwrap().refusal(), Refusal::DiceNotHeld);
    server.hold(&id, 1).await;
    assert_eq!(server.try_roll(&id, 1, "r").await.unwrap().success, Some(true));
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_creates_with_one_request_id_make_one_game() {
    let server = Harness::new().await;
    let request = with!(CreateGameRequest {
        player_ids: vec![1],
        require_tokens: true,
        request_id: "once".into()
    });
    let creates = (0..8).map(|_| (server.connect(), request.clone()));
    let creates: JoinSet<_> = creates
        .map(
            |(client, request)| async move { client.games().create_game(request).await.ok_reply() },
        )
        .collect();
    let answers = creates.join_all().await;
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_eq!(server.list().await.len(), 1);
}
