//! `Rules.buzzer`, on Tokio's paused clock.

use std::time::Duration;

use futures_util::future::join_all;
use hmac::{Hmac, KeyInit, Mac};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep};

use crate::support::BuzzerJudge::{FastestReaction, FirstToArrive, Lottery};
use crate::support::*;
use crate::with;

type Pressed = JoinHandle<Result<HoldDiceResponse, Status>>;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A rest of a second, a lockout of 500 ms, a mover's wait of 300 and the default window of 250.
fn fair(judge: BuzzerJudge, players: &[i32]) -> CreateGameRequest {
    let buzzer = with!(Buzzer {
        rest: millis(1_000),
        false_start_lockout: millis(500),
        mover_wait: millis(300),
        judge: judge.into()
    });
    CreateGameRequest { rules: Some(with!(Rules { buzzer: Some(buzzer) })), ..endless(players) }
}

async fn open(server: &Harness, judge: BuzzerJudge, players: &[i32]) -> String {
    let id = server.create(fair(judge, players)).await;
    sleep(ms(1_000)).await;
    id
}

/// A press that arrives `after` this many milliseconds from now.
fn press(client: &Client, id: &str, player_id: i32, after: u64, reaction: Option<u64>) -> Pressed {
    let request = with!(HoldDiceRequest {
        game_id: id.into(),
        player_id,
        request_id: format!("{player_id} at {:?}", Instant::now()),
        reaction: reaction.and_then(millis)
    });
    send(client, request, after)
}

fn send(client: &Client, request: HoldDiceRequest, after: u64) -> Pressed {
    let mut games = client.games();
    tokio::spawn(async move {
        sleep(ms(after)).await;
        games.hold_dice(request).await.map(tonic::Response::into_inner)
    })
}

async fn refusals<const N: usize>(presses: [Pressed; N]) -> Vec<Refusal> {
    join_all(presses).await.into_iter().map(|answer| answer.unwrap().unwrap().refusal()).collect()
}

async fn verdict(client: &Client, id: &str) -> DiceHeld {
    match client.history(id).await.pop().unwrap().kind {
        Some(Kind::DiceHeld(held)) => held,
        other => panic!("{other:?}"),
    }
}

fn counted(held: &DiceHeld) -> Vec<(i32, Option<u128>)> {
    let millis = |reaction| Duration::try_from(reaction).unwrap().as_millis();
    held.contenders.iter().map(|it| (it.player_id, it.reaction.map(millis))).collect()
}

#[tokio::test(start_paused = true)]
async fn a_false_start_and_the_last_move_each_cost_their_player_alone_and_for_one_round() {
    let server = Harness::paused().await;
    let id = server.create(fair(FirstToArrive, &[1, 2])).await;
    let game = server.get(&id).await;
    assert_eq!(between(game.create_time, game.buzzer_open_time), ms(1_000));
    let waits = async |player| {
        let answer = server.hold(&id, player).await;
        assert_eq!(answer.refusal(), Refusal::TooEarly);
        answer.wait
    };
    let stale = with!(HoldDiceRequest { game_id: id.clone(), player_id: 2, if_sequence: Some(0) });
    assert_eq!(refusals([send(&server, stale, 0)]).await, [Refusal::Stale]);
    assert_eq!([waits(1).await, waits(1).await], [millis(1_500); 2]);
    server.evict();
    sleep(ms(1_000)).await;
    assert_eq!(waits(1).await, millis(500));
    server.turn(&id, 2).await;

    let [.., held, moved] = &server.history(&id).await[..] else { panic!() };
    assert_eq!(
        (held.buzzer_open_time, between(moved.time, moved.buzzer_open_time)),
        (None, ms(1_000))
    );
    sleep(ms(1_100)).await;
    assert_eq!([waits(2).await, waits(2).await], [millis(200); 2]);
    server.turn(&id, 1).await;
    assert_eq!(waits(1).await, millis(1_500));
}

#[tokio::test(start_paused = true)]
async fn a_lone_player_never_waits_for_having_moved_and_a_restart_keeps_the_wait_of_others() {
    let mut server = Harness::paused().await;
    let (alone, pair) =
        (server.create(fair(Lottery, &[1])).await, open(&server, FirstToArrive, &[1, 2]).await);
    let began = Instant::now();
    for id in [&alone, &pair] {
        server.turn(id, 1).await;
    }
    for _ in 0..1_000 {
        server.set_capacity(&pair, 50, None).await.unwrap();
    }
    server.crash(ms(1_000)).await;
    server.turn(&alone, 1).await;
    assert_eq!((server.hold(&pair, 1).await.wait, began.elapsed()), (millis(300), ms(1_000)));
}

#[tokio::test(start_paused = true)]
async fn the_fastest_reaction_wins_from_afar_and_a_lie_gains_the_window_at_most() {
    let server = Harness::paused().await;
    let id = open(&server, FastestReaction, &[1, 2, 3, 4, 5]).await;
    let began = Instant::now();
    let presses = [
        (1, 205, Some(200)),
        (2, 300, Some(150)),
        (3, 440, Some(0)),
        (4, 210, Some(9_000)),
        (5, 456, Some(0)),
    ];
    let answers = refusals(
        presses.map(|(player, after, reaction)| press(&server, &id, player, after, reaction)),
    )
    .await;
    assert_eq!(
        answers,
        [1, 0, 1, 1, 1].map(|lost| if lost == 1 {
            Refusal::DiceAlreadyHeld
        } else {
            Refusal::Unspecified
        })
    );
    let held = verdict(&server, &id).await;
    assert_eq!(counted(&held), [(1, Some(200)), (2, Some(150)), (3, Some(190)), (4, Some(210))]);
    assert_eq!((held.player_id, began.elapsed()), (2, ms(456)));
}

#[tokio::test(start_paused = true)]
async fn the_window_closes_once_all_have_pressed_and_a_tie_goes_to_the_first_to_arrive() {
    let server = Harness::paused().await;
    let id = open(&server, FastestReaction, &[1, 2]).await;
    let began = Instant::now();
    refusals([
        press(&server, &id, 2, 100, None),
        press(&server, &id, 2, 110, Some(0)),
        press(&server, &id, 1, 120, Some(100)),
    ])
    .await;
    let held = verdict(&server, &id).await;
    assert_eq!(
        (held.player_id, counted(&held), began.elapsed()),
        (2, vec![(1, Some(100)), (2, Some(100))], ms(120))
    );

    server.roll(&id, 2).await;
    refusals([press(&server, &id, 2, 1_310, Some(0)), press(&server, &id, 1, 1_320, Some(290))])
        .await;
    assert_eq!(counted(&verdict(&server, &id).await), [(1, Some(290)), (2, Some(300))]);
}

#[tokio::test(start_paused = true)]
async fn the_lottery_follows_the_seed_whoever_arrives_first_and_leaves_the_dice_alone() {
    let server = Harness::paused().await;
    let (id, mut dice) = (server.create(fair(Lottery, &[7, 3, 5, 9])).await, Vec::new());
    for _ in 0..12 {
        refusals(
            [(5, 1_300), (3, 1_400), (7, 1_500)]
                .map(|(player, after)| press(&server, &id, player, after, Some(0))),
        )
        .await;
        let (held, sequence) = (verdict(&server, &id).await, server.get(&id).await.sequence);
        let mac = Hmac::<sha2::Sha256>::new_from_slice(b"snakepit")
            .unwrap()
            .chain_update(format!("buzz:{sequence}"));
        let draw = u64::from_be_bytes(mac.finalize().into_bytes()[..8].try_into().unwrap());
        assert_eq!(
            (held.player_id, counted(&held)),
            ([7, 3, 5][(draw % 3) as usize], vec![(7, None), (3, None), (5, None)])
        );
        dice.push(server.roll(&id, held.player_id).await.r#move.unwrap().die);
    }
    assert_eq!(dice, [6, 1, 4, 1, 4, 6, 2, 6, 2, 2, 1, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_caller_who_hangs_up_has_pressed_and_every_retry_gets_the_same_answer() {
    let mut server = Harness::paused().await;
    let id = open(&server, FastestReaction, &[1, 2]).await;
    let request = with!(HoldDiceRequest {
        game_id: id.clone(),
        player_id: 1,
        request_id: "press".into(),
        if_sequence: Some(1)
    });
    let first = send(&server, request.clone(), 0);
    sleep(ms(10)).await;
    first.abort();
    server.evict();
    server.set_capacity(&id, 50, Some(2)).await.unwrap();
    let answer = send(&server, request.clone(), 100).await.unwrap().unwrap();
    assert_eq!(
        (answer.success, answer.sequence, counted(&verdict(&server, &id).await)),
        (Some(true), 3, vec![(1, Some(0))])
    );
    server.roll(&id, 1).await;
    server.crash(Duration::ZERO).await;
    assert_eq!(send(&server, request, 0).await.unwrap().unwrap(), answer);
}

#[tokio::test(start_paused = true)]
async fn a_leaver_drops_out_of_the_window_and_only_the_games_end_closes_it() {
    let server = Harness::paused().await;
    let id = open(&server, FastestReaction, &[1, 2, 3, 4]).await;
    let presses = [
        press(&server, &id, 1, 0, None),
        press(&server, &id, 2, 10, None),
        press(&server, &id, 3, 100, Some(5)),
    ];
    sleep(ms(50)).await;
    server.leave(&id, 1).await.unwrap();
    assert_eq!(
        refusals(presses).await,
        [Refusal::PlayerNotInGame, Refusal::DiceAlreadyHeld, Refusal::Unspecified]
    );

    server.roll(&id, 3).await;
    let pressed = press(&server, &id, 2, 1_000, None);
    sleep(ms(1_100)).await;
    server.cancel(&id).await.unwrap();
    assert_eq!(refusals([pressed]).await, [Refusal::GameEnded]);
}

#[tokio::test(start_paused = true)]
async fn nobody_hears_a_verdict_that_is_not_stored_and_a_stop_judges_no_window_early() {
    let mut server = Harness::paused().await;
    let id = open(&server, Lottery, &[1, 2]).await;
    server.store.once(Fault::Refuse);
    press(&server, &id, 1, 0, None).await.unwrap().failed(Code::Unavailable, "STORE_UNAVAILABLE");
    sleep(ms(2_000)).await;
    assert_eq!(server.get(&id).await.sequence, 1);

    let pressed = press(&server, &id, 2, 0, None);
    sleep(ms(10)).await;
    server.restart(Duration::ZERO).await;
    pressed.await.unwrap().failed(Code::Unavailable, "SHUTTING_DOWN");
    assert_eq!(server.get(&id).await.sequence, 1);
}

#[tokio::test(start_paused = true)]
async fn waiting_presses_are_bounded_and_leave_the_limit_on_calls_to_other_games() {
    let server = Harness::paused_with(|config| config.max_calls = 2).await;
    let (other, id) = (server.create(seeded(&[1])).await, open(&server, Lottery, &[1, 2]).await);
    let presses: [_; 16] = std::array::from_fn(|n| press(&server, &id, 1, n as u64, None));
    limited(press(&server, &id, 1, 20, None).await.unwrap(), "presses are already waiting");
    server.turn(&other, 1).await;
    assert_eq!(refusals(presses).await, [Refusal::Unspecified; 16]);
}

#[tokio::test(start_paused = true)]
async fn a_bot_keeps_the_same_rules_with_its_delay_as_its_reaction() {
    for (judge, window) in [(FirstToArrive, 0), (FastestReaction, 250), (Lottery, 250)] {
        let server = Harness::paused().await;
        let mut request =
            CreateGameRequest { players: vec![user("ada"), bot()], ..fair(judge, &[]) };
        request.rules.as_mut().unwrap().bot_delay = millis(200);
        let id = server.create(request).await;
        let [created, first, moved, second] =
            server.watch(&id, 0).await.take(4).await.try_into().unwrap();
        assert_eq!(between(created.buzzer_open_time, first.time), ms(200 + window));
        assert_eq!(between(moved.buzzer_open_time, second.time), ms(300 + window));
    }
    let server = Harness::paused().await;
    let id = server
        .create(CreateGameRequest {
            players: vec![user("ada"), bot()],
            ..fair(FastestReaction, &[])
        })
        .await;
    refusals([press(&server, &id, 1, 2_100, Some(990))]).await;
    let held = verdict(&server, &id).await;
    assert_eq!((held.player_id, counted(&held)), (1, vec![(1, Some(990)), (2, Some(1_000))]));
}

#[tokio::test]
async fn bad_buzzer_rules_and_reactions_are_refused_by_field() {
    let server = Harness::new().await;
    let create = async |rules| {
        server.games().create_game(CreateGameRequest { rules: Some(rules), ..seeded(&[1]) }).await
    };
    let long = millis(60_001);
    let buzzer = Some(Buzzer {
        rest: long,
        false_start_lockout: long,
        mover_wait: long,
        judge: 9,
        window: millis(9),
    });
    create(with!(Rules { buzzer })).await.invalid(&[
        "rules.buzzer.judge",
        "rules.buzzer.rest",
        "rules.buzzer.false_start_lockout",
        "rules.buzzer.mover_wait",
        "rules.buzzer.window",
    ]);
    create(Rules { buzzer: Some(Buzzer::default()), ..rotation() })
        .await
        .invalid(&["rules.buzzer"]);
    let game_id = create(Rules::default()).await.ok_reply().game_id;
    let reaction = Some(prost_types::Duration { seconds: -1, nanos: 0 });
    server
        .games()
        .hold_dice(with!(HoldDiceRequest { game_id, player_id: 1, reaction }))
        .await
        .invalid(&["reaction"]);
}
