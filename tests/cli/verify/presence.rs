//! `snakepit verify`, `watch` and `list`, on games whose players go away.

use serde_json::{Value, json};
use snakepit::v1::{self, WhenAway, game_event::Kind};

use crate::game::{Game, in_turns, is_the_servers_roll, seated, until};
use crate::history::{
    Forgery, assert_caught, fault_in, hasten, insert, story, transcript, true_history,
    without_actors,
};
use crate::support::{Outcome, Server, ms};

/// With check-in, nobody can go away before the test has opened their watch.
fn checking_in(rules: v1::Rules, change: impl FnOnce(&mut v1::Presence)) -> v1::Rules {
    let mut presence = v1::Presence { away_after: ms(1_000), check_in: true, ..Default::default() };
    change(&mut presence);
    v1::Rules { presence: Some(presence), ..rules }
}

fn strangers(away_after: u64) -> v1::Rules {
    let presence = v1::Presence { away_after: ms(away_after), ..Default::default() };
    v1::Rules { presence: Some(presence), ..in_turns() }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stand_in_rolls_only_for_one_who_is_away_and_only_after_the_delay() {
    let server = Server::start("");
    let rules = checking_in(v1::Rules { bot_delay: ms(50), ..in_turns() }, |_| ());
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules)).await;
    let (_ada, grace) = (game.watch(1).await, game.watch(2).await);
    game.roll(1).await;
    drop(grace);
    until(&server, &game.id, is_the_servers_roll).await;
    let _grace = game.watch(2).await;
    game.remove(2).await;

    assert_eq!(
        transcript(&server, &game.id),
        "\
trusted  A game of 100 cells, in turns: Ada, Grace  [waiting for Ada, Grace to check in]
server   Ada is here  [waiting for Grace to check in]
server   Grace is here
         The game starts  [waiting for Ada]
player   Ada rolls 6: 0 to 6  [waiting for Grace]
server   Grace is away, so the server plays for them  [waiting for the server to roll for Grace]
server   The server rolls 1 for Grace: 0 to 1  [waiting for Ada]
server   Grace is back  [waiting for Ada]
host     Grace is removed
         Ada wins by default
"
    );
    fn ada_goes(events: &[Value]) -> Value {
        let mut event = events[4].clone();
        event["presenceChanged"]["playerId"] = 1.into();
        event
    }
    let forgeries: [(Forgery, &str); 13] = [
        (|it| it[5]["actor"] = "ACTOR_PLAYER".into(), "player 2 plays while away"),
        (|it| it[5]["actor"] = "ACTOR_TRUSTED".into(), "player 2 plays while away"),
        (|it| it[3]["actor"] = "ACTOR_SERVER".into(), "plays for player 1, who is here"),
        (|it| hasten(it, 5), "plays for player 2, before bot_delay"),
        (
            |it| {
                let event = ada_goes(it);
                insert(it, 5, event);
            },
            "though everybody is away",
        ),
        (
            |it| it[0]["created"]["rules"]["presence"]["whenAway"] = "WHEN_AWAY_WAIT".into(),
            "the game has no stand-ins",
        ),
        (
            |it| {
                it[4] = ada_goes(it);
                hasten(it, 4);
            },
            "event 5 disagrees with the rules: the player has not been here and then unseen",
        ),
        (|it| it[6]["presenceChanged"]["playerId"] = 1.into(), "the player was not away"),
        (|it| it[4]["actor"] = "ACTOR_HOST".into(), "is ACTOR_HOST, and should be ACTOR_SERVER"),
        (|it| it[3]["actor"] = Value::Null, "event 4 disagrees with the rules: actor is unset"),
        (|it| it[0]["actor"] = Value::Null, "event 1 disagrees with the rules: actor is unset"),
        (|it| it[7]["actor"] = "ACTOR_SERVER".into(), "has not been away for long enough"),
        (|it| it[1]["status"] = "GAME_STATUS_RUNNING".into(), "event 2 disagrees"),
    ];
    let events = true_history(&server, &game.id);
    for (forge, fault) in forgeries {
        assert_caught(&events, forge, fault);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_who_stays_away_forfeits_and_a_game_that_all_have_left_is_abandoned() {
    let server = Server::start("");
    let rules = checking_in(v1::Rules::default(), |it| it.forfeit_after = ms(2_000));
    let game = Game::create(&server, seated(&["Ada", "Grace", "Alan"], rules)).await;
    let others = (game.watch(1).await, game.watch(2).await);
    drop(game.watch(3).await);
    until(&server, &game.id, |it| matches!(it.kind, Some(Kind::Left(_)))).await;
    drop(others);

    let story = story(&server, &game.id);
    for told in [
        "Alan is away, and is skipped\nAlan has been away too long, and forfeits\n",
        "is away, and nobody is here now\n",
        "forfeits\nThe game is abandoned\n",
    ] {
        assert!(story.contains(told), "{story}");
    }
    assert!(transcript(&server, &game.id).contains("[waiting for somebody to come back]"));
    let events = true_history(&server, &game.id);
    assert_caught(&events, |it| hasten(it, 5), "has not been away for long enough");
    assert_caught(&events, |it| it[5]["left"]["playerId"] = 1.into(), "event 6 disagrees");
    assert_caught(
        &events,
        |it| it[8]["outcome"]["reason"] = "END_REASON_LAST_PLAYER".into(),
        "should be \"END_REASON_ABANDONED\"",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn walking_off_with_the_dice_a_third_time_is_a_timeout_before_the_deadline() {
    let server = Server::start("");
    let rules =
        checking_in(v1::Rules { turn_timeout: ms(3_600_000), ..Default::default() }, |_| ());
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules)).await;
    let _ada = game.watch(1).await;
    drop(game.watch(2).await);
    for _ in 0..3 {
        let held = game.hold(2).await;
        until(&server, &game.id, |it| it.sequence > held).await;
    }
    let events = true_history(&server, &game.id);
    assert_eq!(events.last().unwrap()["timedOut"], json!({"playerId": 2, "forfeited": true}));
    let too_soon: Forgery = |it| {
        let last = it.len() - 1;
        hasten(it, last);
    };
    assert_caught(&events, too_soon, "no turn has run out");
    let never_back: Forgery = |it| {
        let hold = it.remove(it.len() - 2);
        it.remove(it.len() - 2);
        let last = it.len() - 1;
        insert(it, last, hold);
    };
    assert_caught(&events, never_back, "player 2 plays while away");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_who_is_away_contends_in_no_window() {
    let server = Server::start("");
    let judge = v1::BuzzerJudge::Lottery.into();
    let buzzer = Some(v1::Buzzer { judge, window: ms(10), ..Default::default() });
    let rules = checking_in(v1::Rules { buzzer, ..Default::default() }, |_| ());
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules)).await;
    let _ada = game.watch(1).await;
    drop(game.watch(2).await);
    until(&server, &game.id, |it| it.sequence == 4).await;
    game.hold(1).await;
    game.cancel().await;
    let both: Forgery =
        |it| it[4]["diceHeld"]["contenders"] = json!([{"playerId": 1}, {"playerId": 2}]);
    assert_caught(&true_history(&server, &game.id), both, "contender 2 is away");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_starts_only_a_long_absence_again_and_only_once_it_has_run_out() {
    let server = Server::start("");
    let rules = checking_in(in_turns(), |it| {
        (it.forfeit_after, it.when_away) = (ms(3_600_000), WhenAway::Wait.into());
    });
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules)).await;
    let _ada = game.watch(1).await;
    drop(game.watch(2).await);
    until(&server, &game.id, |it| it.sequence == 4).await;
    game.cancel().await;

    // A real restart takes over a minute, so this one is written into a true history.
    let mut events = true_history(&server, &game.id);
    let mut restart = events[3].clone();
    (restart["presenceChanged"], restart["turnRestarted"]) = (Value::Null, json!({}));
    insert(&mut events, 4, restart);
    events[4..].iter_mut().for_each(|event| event["time"] = "2099-01-01T00:00:00Z".into());
    assert_eq!(fault_in(&events), None);
    assert_caught(&events, |it| hasten(it, 4), "and no absence has");
    let short: Forgery = |it| it[0]["created"]["rules"]["presence"]["forfeitAfter"] = "60s".into();
    assert_caught(&events, short, "and no absence has");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_walkover_goes_to_the_one_who_came_and_to_nobody_if_none_did() {
    let server = Server::start("");
    let rules = checking_in(in_turns(), |_| ());
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules.clone())).await;
    let _grace = game.watch(2).await;
    assert!(server.command("list").succeeds().contains("waiting, not all here"));
    game.start().await;
    let ending = "Ada has not checked in, and forfeits\nGrace wins by walkover\n";
    assert!(story(&server, &game.id).ends_with(ending));
    for words in ["list", "feed --change ended --limit 1"] {
        assert!(server.command(words).succeeds().contains("over, Grace won by walkover"));
    }
    let events = true_history(&server, &game.id);
    let other: Forgery = |it| it[2]["startedEarly"]["absentPlayerIds"] = json!([2]);
    assert_caught(&events, other, "absentPlayerIds[0] is 2, and should be 1");
    assert_caught(&events, |it| it[2]["actor"] = "ACTOR_SERVER".into(), "no timer calls for it");

    let rules = v1::Rules { lobby_timeout: ms(100), ..rules };
    let game = Game::create(&server, seated(&["Ada", "Grace"], rules)).await;
    let events = true_history(&server, &game.id);
    assert_caught(&events, |it| it[1]["outcome"]["winnerId"] = 2.into(), "should be unset");
    assert_caught(&events, |it| hasten(it, 1), "no timer calls for it");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stranger_who_never_watches_loses_the_seat_but_not_too_soon() {
    let server = Server::start("");
    let timing_out = v1::Rules { lobby_timeout: ms(100), ..strangers(3_600_000) };
    for rules in [strangers(1_000), timing_out] {
        let game = Game::matched(&server, "Ada", &rules).await;
        let ending = "Ada has gone, and loses the seat\n";
        assert!(story(&server, &game.id).contains(ending));
        let events = true_history(&server, &game.id);
        assert_caught(&events, |it| hasten(it, 2), "has not been away for long enough");
        assert_caught(&events, |it| it[1]["lobbyDeadline"] = Value::Null, "lobbyDeadline is unset");
        assert_caught(&events, |it| it[0]["created"]["quickMatch"] = false.into(), "event 2 ");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn only_the_server_makes_a_lobby_give_way_and_only_that_of_a_quick_match() {
    let (server, rules) = (Server::start(""), strangers(3_600_000));
    Game::matched(&server, "Ada", &rules).await;
    let grace = Game::matched(&server, "Grace", &rules).await;
    let alan = Game::matched(&server, "Alan", &rules).await;
    grace.leave(2).await;
    assert!(transcript(&server, &alan.id).ends_with(
        "Alan joins  [waiting for 1 more player, and for Alan to connect]\n\
        server   The lobby gives way to an older one\n"
    ));
    for words in ["list", "feed --change ended --limit 1"] {
        assert!(server.command(words).succeeds().contains("over, gave way to an older lobby"));
    }
    let events = true_history(&server, &alan.id);
    assert_caught(&events, |it| it[2]["actor"] = "ACTOR_TRUSTED".into(), "outcome.reason is");
    assert_caught(&events, |it| it[1]["actor"] = "ACTOR_HOST".into(), "actor is ACTOR_HOST");

    let hosted = v1::CreateGameRequest { open_seats: 1, ..seated(&["Ada"], rules) };
    let hosted = Game::create(&server, hosted).await;
    hosted.cancel().await;
    let gives_way: Forgery = |it| {
        it[1]["actor"] = "ACTOR_SERVER".into();
        it[1]["outcome"]["reason"] = "END_REASON_MATCH_AGAIN".into();
    };
    assert_caught(&true_history(&server, &hosted.id), gives_way, "only the lobby of a quick match");
}

#[tokio::test]
async fn a_quick_match_passes_if_a_later_release_took_it_over_but_not_an_earlier_one() {
    let server = Server::start("");
    let game = Game::matched(&server, "Ada", &in_turns()).await;
    game.leave(1).await;
    let new = true_history(&server, &game.id);
    let mut old = without_actors(&new);
    (old[0]["created"]["quickMatch"], old[1]["lobbyDeadline"]) = (Value::Null, Value::Null);
    for upgraded in 0..=new.len() {
        assert_eq!(fault_in(&[&old[..upgraded], &new[upgraded..]].concat()), None);
    }
    for downgraded in 1..new.len() {
        let said = fault_in(&[&new[..downgraded], &old[downgraded..]].concat()).unwrap();
        assert!(said.contains("actor is unset, though an earlier event has one"), "{said}");
    }
}
