//! Taking turns, named players, seats, leaving and listing.

use std::sync::atomic::Ordering::SeqCst;

use crate::support::*;
use crate::with;

fn lobby(open_seats: i32, rules: Rules) -> CreateGameRequest {
    CreateGameRequest { open_seats, rules: Some(rules), ..seeded(&[]) }
}

#[tokio::test]
async fn in_rotation_the_dice_go_from_seat_to_seat_and_holding_them_makes_no_event() {
    let server = Harness::new().await;
    let id =
        server.create(CreateGameRequest { rules: Some(rotation()), ..seeded(&[5, 3, 9]) }).await;
    let game = server.get(&id).await;
    assert_eq!((game.holder_id, game.rules.unwrap().default_capacity), (Some(5), 3));
    assert_eq!(server.hold(&id, 3).await.refusal(), Refusal::DiceAlreadyHeld);
    for (sequence, (player, next)) in (2..).zip([(5, 3), (3, 9), (9, 5), (5, 3)]) {
        let rolled = server.turn(&id, player).await;
        assert_eq!((rolled.sequence, rolled.holder_id), (sequence, Some(next)));
    }
}

#[tokio::test]
async fn a_six_keeps_the_dice_in_either_order_even_if_the_piece_stayed_put() {
    let server = Harness::new().await;
    for (rules, next) in [(Rules::default(), None), (rotation(), Some(2))] {
        let id = server
            .create(CreateGameRequest {
                rules: Some(Rules { roll_again_on_six: true, ..rules }),
                ..endless(&[1, 2])
            })
            .await;
        let six = server.turn(&id, 1).await;
        assert_eq!((six.r#move.unwrap().result(), six.holder_id), (MoveResult::Blocked, Some(1)));
        server.evict();
        let one = server.turn(&id, 1).await;
        assert_eq!((one.sequence, one.holder_id), (six.sequence + 1, next));
    }
}

#[tokio::test]
async fn defaults_never_take_an_id_or_a_piece_that_a_later_player_asked_for() {
    let server = Harness::new().await;
    let players = vec![
        NewPlayer::default(),
        with!(NewPlayer { player_id: Some(1), name: "Ada <b>".into(), piece: "A".into() }),
    ];
    let game = server.get(&server.create(with!(CreateGameRequest { players })).await).await;
    let seats: Vec<_> = game
        .players
        .iter()
        .map(|player| (player.player_id, player.name.as_str(), player.piece.as_str()))
        .collect();
    assert_eq!(seats, [(2, "Player 2", "B"), (1, "Ada <b>", "A")]);
}

#[tokio::test]
async fn the_game_starts_when_its_last_seat_is_taken() {
    let server = Harness::new().await;
    let id = server.create(lobby(2, rotation())).await;
    let join = with!(JoinGameRequest { game_id: id.clone(), request_id: "join".into() });
    let first = server.games().join_game(join.clone()).await.ok_reply();
    assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::GameNotStarted);
    server.join(&id, with!(NewPlayer { piece: "A".into() })).await.invalid(&["player.piece"]);
    server.join(&id, with!(NewPlayer { name: "a\nb".into() })).await.invalid(&["player.name"]);

    assert_eq!(server.leave(&id, 1).await.unwrap().status(), GameStatus::Waiting);
    server.evict();
    assert_eq!(server.games().join_game(join).await.ok_reply(), first);
    server.join(&id, with!(NewPlayer { player_id: Some(1) })).await.invalid(&["player.player_id"]);
    let second = server.join(&id, NewPlayer::default()).await.unwrap().player.unwrap();
    assert_eq!((second.player_id, second.piece.as_str()), (2, "A"));

    server.join(&id, NewPlayer::default()).await.unwrap();
    let game = server.get(&id).await;
    assert_eq!(
        (game.status(), game.open_seats, game.holder_id, game.sequence),
        (GameStatus::Running, 0, Some(2), 5)
    );
    server.join(&id, NewPlayer::default()).await.failed(Code::FailedPrecondition, "GAME_FULL");
}

#[tokio::test]
async fn the_host_starts_early_or_cancels() {
    let server = Harness::new().await;
    let id = server.create(lobby(4, Rules::default())).await;
    let wrong_status =
        |result: Result<GameEvent, Status>| result.failed(Code::FailedPrecondition, "WRONG_STATUS");
    wrong_status(server.start(&id).await);
    server.join(&id, NewPlayer::default()).await.unwrap();
    assert_eq!(server.start(&id).await.unwrap().status(), GameStatus::Running);
    wrong_status(server.start(&id).await);
    server.turn(&id, 1).await;

    let outcome = server.cancel(&id).await.unwrap().outcome;
    assert_eq!(
        outcome,
        Some(Outcome {
            reason: EndReason::Cancelled.into(),
            winner_id: None,
            seed: "snakepit".into(),
            ranking: vec![],
        })
    );
    wrong_status(server.cancel(&id).await);
    wrong_status(server.leave(&id, 1).await);
    wrong_status(server.set_capacity(&id, 5, None).await);
    server.join(&id, bot()).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
}

#[tokio::test]
async fn a_holder_who_leaves_frees_the_dice_and_the_last_player_wins() {
    let server = Harness::new().await;
    for (rules, next) in [(Rules::default(), None), (rotation(), Some(3))] {
        let id =
            server.create(CreateGameRequest { rules: Some(rules), ..seeded(&[1, 2, 3, 4]) }).await;
        server.hold(&id, 1).await;
        assert_eq!(server.leave(&id, 2).await.unwrap().holder_id, Some(1));
        assert_eq!(server.leave(&id, 1).await.unwrap().holder_id, next);
        assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::PlayerNotInGame);
        server.leave(&id, 1).await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
        server
            .games()
            .leave_game(with!(LeaveGameRequest { game_id: id.clone() }))
            .await
            .invalid(&["player_id"]);
        let outcome = server.leave(&id, 3).await.unwrap().outcome.unwrap();
        assert_eq!((outcome.reason(), outcome.winner_id), (EndReason::LastPlayer, Some(4)));
    }
    let alone = server.create(seeded(&[1])).await;
    let outcome = server.leave(&alone, 1).await.unwrap().outcome.unwrap();
    assert_eq!((outcome.reason(), outcome.winner_id), (EndReason::Abandoned, None));
}

#[tokio::test]
async fn paging_is_stable_while_games_are_created_and_loads_none() {
    let server = Harness::new().await;
    let mut ids = Vec::new();
    for _ in 0..55 {
        ids.insert(0, server.create(seeded(&[1])).await);
    }
    server.evict();
    assert_eq!(
        server.games().list_games(ListGamesRequest::default()).await.ok_reply().games.len(),
        50
    );

    let (mut listed, mut page_token, mut pages) = (Vec::new(), String::new(), 0);
    while pages == 0 || !page_token.is_empty() {
        let page = server
            .games()
            .list_games(with!(ListGamesRequest { page_size: 11, page_token }))
            .await
            .ok_reply();
        listed.extend(page.games.into_iter().map(|game| game.game_id));
        (page_token, pages) = (page.next_page_token, pages + 1);
        server.create(seeded(&[1])).await;
    }
    assert_eq!((listed, pages), (ids, 5));
    assert_eq!(server.store.loads.load(SeqCst), 0);
}

#[tokio::test]
async fn listing_filters_by_status_and_refuses_a_foreign_token() {
    let server = Harness::new().await;
    let waiting = server.create(lobby(3, rotation())).await;
    server.join(&waiting, bot()).await.unwrap();
    let over = server.create(seeded(&[1, 2])).await;
    let last = server.leave(&over, 1).await.unwrap();
    let list = async |status: i32, page_size, page_token: &str| {
        server
            .games()
            .list_games(ListGamesRequest {
                status,
                page_size,
                page_token: page_token.into(),
                ..Default::default()
            })
            .await
    };

    let expected = with!(GameSummary {
        create_time: server.get(&waiting).await.create_time,
        game_id: waiting,
        status: GameStatus::Waiting.into(),
        cell_count: 100,
        turn_order: TurnOrder::Rotation.into(),
        player_count: 1,
        open_seats: 2,
    });
    assert_eq!(list(GameStatus::Waiting.into(), i32::MAX, "").await.ok_reply().games, [expected]);
    assert_eq!(list(GameStatus::Running.into(), 0, "").await.ok_reply().games, []);
    let ended = list(GameStatus::Over.into(), 0, "").await.ok_reply().games.remove(0);
    assert_eq!((ended.game_id, ended.outcome, ended.end_time), (over, last.outcome, last.time));

    let token = list(0, 1, "").await.ok_reply().next_page_token;
    list(GameStatus::Over.into(), 1, &token).await.invalid(&["page_token"]);
    list(9, -1, "nonsense").await.invalid(&["status", "page_size", "page_token"]);
}

#[tokio::test]
async fn a_name_or_piece_with_nothing_visible_is_unset_and_any_other_is_kept_as_written() {
    #[rustfmt::skip]
    let blank = [
        " ", "\u{200B}", "\u{A0}\u{3000}\u{2028}", "\u{202E}\u{2066}", "\u{FEFF}\u{AD}", "\u{200D}\u{FE0F}",
        "\u{3164}\u{FFA0}\u{115F}\u{1160}", "\u{2800}", "\u{E0067}\u{E007F}", " \u{301}", "\u{FFFC}",
    ];
    #[rustfmt::skip]
    let visible = [
        " a ", "Zoe\u{308}", "李", "\u{1112}\u{1161}\u{11AB}", "می\u{200C}رود", "שרה", "क्षि", "น้ำ", "⠁", ".",
        "👩\u{200D}👩\u{200D}👧", "👍🏽", "🇳🇿", "1\u{FE0F}\u{20E3}", "❤\u{FE0F}",
    ];
    let server = Harness::new().await;
    let cases = blank.map(|text| (text, false)).into_iter().chain(visible.map(|text| (text, true)));
    for (text, kept) in cases {
        let player = with!(NewPlayer { name: text.into(), piece: text.into() });
        let created =
            server.create(with!(CreateGameRequest { players: vec![player.clone()] })).await;
        let joined = server.create(lobby(1, Rules::default())).await;
        server.join(&joined, player).await.unwrap();
        for id in [created, joined] {
            let seated = server.get(&id).await.players.remove(0);
            let expected = if kept { [text, text] } else { ["Player 1", "A"] };
            assert_eq!([seated.name, seated.piece], expected, "{text:?}");
        }
    }

    let id = server.create(lobby(3, Rules::default())).await;
    for expected in ["A", "B"] {
        let joined = server.join(&id, with!(NewPlayer { piece: " ".into() })).await;
        assert_eq!(joined.unwrap().player.unwrap().piece, expected);
    }
    server.join(&id, with!(NewPlayer { name: "\n".into() })).await.invalid(&["player.name"]);
}

#[tokio::test]
async fn in_rotation_bump_sends_a_player_back_unless_a_capacity_is_given() {
    let server = Harness::new().await;
    for (default_capacity, bumped) in [(0, vec![1]), (2, vec![])] {
        let rules =
            Some(Rules { when_full: WhenFull::Bump.into(), default_capacity, ..rotation() });
        // The first two dice are 6 and 1, and both lead to cell 6.
        let ladders = [(1, 6)].into();
        let request = CreateGameRequest { board_size: 10, ladders, rules, ..seeded(&[1, 2]) };
        let id = server.create(request).await;
        server.roll(&id, 1).await;
        assert_eq!(server.roll(&id, 2).await.r#move.unwrap().bumped_player_ids, bumped);
    }
}
