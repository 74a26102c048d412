//! Planted bugs. Each must be caught as the guarantee that it breaks, by the check meant for it.

use std::convert::identity;
use std::sync::Mutex;

use prost::Message;
use snakepit::internals::store::Effects;

use super::relay::Rewrite;
use super::*;
use crate::support::model::Guarantee::{self, *};

#[derive(Clone)]
pub enum Bug {
    /// The store confirms some appends that it never makes.
    LyingStore,
    /// Some writes panic, in a run that expects none to.
    Panic,
    /// The store changes what it keeps beside the records.
    InTheEffects(fn(&mut Effects)),
    OnTheWire(Rewrite),
}

/// Not every seed leads to the bug, or to the check that gives this evidence. But every violation
/// must be of this guarantee.
#[track_caller]
pub fn caught(guarantee: Guarantee, evidence: &str, scenario: Scenario, bug: Bug) {
    let run = |seed| simulate(seed, std::slice::from_ref(&scenario), Some(bug.clone()));
    for violation in (0..30).filter_map(|seed| on_the_paused_clock(run(seed)).err()) {
        assert_eq!(violation.guarantee, guarantee, "{violation:?}");
        if violation.evidence.contains(evidence) {
            return;
        }
    }
    panic!("the bug was never caught as {evidence:?}");
}

fn edited<T>(edit: impl Fn(&mut T)) -> impl Fn(T) -> T {
    move |mut message| {
        edit(&mut message);
        message
    }
}

/// The unknown fields of a message are dropped, so both of a method's types must be named.
pub fn requests<Q: Message + Default + 'static, A: Message + Default + 'static>(
    method: &'static str,
    edit: fn(&mut Q),
) -> Bug {
    Bug::OnTheWire(Rewrite::new(method, edited(edit), Some::<A>))
}

pub fn answers<Q: Message + Default + 'static, A: Message + Default + 'static>(
    method: &'static str,
    edit: impl Fn(&mut A) + Send + Sync + 'static,
) -> Bug {
    let edit = edited(edit);
    Bug::OnTheWire(Rewrite::new(method, identity::<Q>, move |answer| Some(edit(answer))))
}

pub fn events(edit: fn(&mut GameEvent)) -> Bug {
    answers::<WatchGameRequest, WatchGameResponse>("/WatchGame", move |answer| {
        if let Some(watch_game_response::Update::Event(event)) = &mut answer.update {
            edit(event);
        }
    })
}

fn moves(edit: fn(&mut Move)) -> Bug {
    answers::<WatchGameRequest, WatchGameResponse>("/WatchGame", move |answer| {
        if let Some(watch_game_response::Update::Event(event)) = &mut answer.update
            && let Some(Kind::Moved(moved)) = &mut event.kind
        {
            edit(moved);
        }
    })
}

fn replays(edit: fn(&mut SnakeReplay)) -> Bug {
    answers::<GetSnakeReplayRequest, GetSnakeReplayResponse>("/GetSnakeReplay", move |answer| {
        edit(answer.replay.as_mut().unwrap());
    })
}

#[test]
fn a_clock_that_goes_back_breaks_one_history() {
    let bug = events(|event| event.time.as_mut().unwrap().seconds -= i64::from(event.sequence / 9));
    caught(OneHistory, "time goes back", RACE, bug);
}

#[test]
fn a_store_that_forgets_confirmed_writes_breaks_durability() {
    caught(Durable, "", RACE, Bug::LyingStore);
}

#[test]
fn a_tick_or_a_score_that_is_taken_back_breaks_durability() {
    let bug = answers::<GetSnakeGameRequest, GetSnakeGameResponse>("/GetSnakeGame", |answer| {
        answer.game.as_mut().unwrap().tick /= 2;
    });
    caught(Durable, "was kept", MANUAL_SNAKE, bug);

    let bug =
        answers::<WatchSnakeGameRequest, WatchSnakeGameResponse>("/WatchSnakeGame", |answer| {
            if let Some(watch_snake_game_response::Update::Step(step)) = &mut answer.update {
                step.score += if step.ate.is_empty() { 1_000 } else { 0 };
            }
        });
    caught(Durable, "was taken back", CLOCKED_SNAKE, bug);
}

#[test]
fn a_wrong_move_refusal_seat_or_tick_in_an_answer_breaks_true_answers() {
    let bug =
        answers::<RollDiceAndMoveRequest, RollDiceAndMoveResponse>("/RollDiceAndMove", |answer| {
            answer.r#move.iter_mut().for_each(|moved| moved.to_cell += 1);
        });
    caught(TrueAnswers, "rolls: true", RACE, bug);

    let bug = answers::<HoldDiceRequest, HoldDiceResponse>("/HoldDice", |answer| {
        if answer.refusal() == Refusal::GameNotStarted {
            answer.set_refusal(Refusal::GameEnded);
        }
    });
    caught(TrueAnswers, "refusal: GameEnded", LOBBIES, bug);

    let bug = answers::<JoinGameRequest, JoinGameResponse>("/JoinGame", |answer| {
        answer.player.as_mut().unwrap().piece = "A".into();
    });
    caught(TrueAnswers, "action: Join", LOBBIES, bug);

    let bug = requests::<SteerSnakeRequest, SteerSnakeResponse>("/SteerSnake", |request| {
        request.set_direction(Direction::Up);
    });
    caught(TrueAnswers, "were given", CLOCKED_SNAKE, bug);
}

#[test]
fn a_panic_in_the_server_is_no_true_answer() {
    caught(TrueAnswers, "Internal", RACE, Bug::Panic);
}

#[test]
fn an_answer_from_a_cache_breaks_the_order() {
    let cached = Mutex::new(None);
    let bug = answers::<GetGameRequest, GetGameResponse>("/GetGame", move |answer| {
        *answer = cached.lock().unwrap().get_or_insert(answer.clone()).clone();
    });
    caught(InOrder, "after event", RACE, bug);

    let cached = Mutex::new(None);
    let bug = answers::<HoldDiceRequest, HoldDiceResponse>("/HoldDice", move |answer| {
        if !answer.success() {
            *answer = *cached.lock().unwrap().get_or_insert(*answer);
        }
    });
    caught(InOrder, "an answer from the past", RACE, bug);
}

#[test]
fn forgetting_request_ids_breaks_once() {
    let bug = requests::<RollDiceAndMoveRequest, RollDiceAndMoveResponse>(
        "/RollDiceAndMove",
        |request| {
            request.request_id.clear();
        },
    );
    caught(Once, "is the work of []", RACE, bug.clone());
    caught(Once, "a retry of Call", RACE, bug);

    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        request.request_id.clear();
    });
    caught(Once, "a retry of CreateGameRequest", RACE, bug);

    let bug =
        requests::<TickSnakeGameRequest, TickSnakeGameResponse>("/TickSnakeGame", |request| {
            request.request_id.clear();
        });
    caught(Once, "ticks from", MANUAL_SNAKE, bug);

    let bug = requests::<SteerSnakeRequest, SteerSnakeResponse>("/SteerSnake", |request| {
        request.request_id.clear();
    });
    caught(Once, "a retry of the steer", CLOCKED_SNAKE, bug.clone());
    caught(Once, "were given", MANUAL_SNAKE, bug);

    let bug =
        requests::<PauseSnakeGameRequest, PauseSnakeGameResponse>("/PauseSnakeGame", |request| {
            request.request_id.clear();
        });
    caught(Once, "Pause with id 0", MANUAL_SNAKE, bug);
}

#[test]
fn a_move_without_the_dice_breaks_one_holder() {
    caught(OneHolder, "no dice", RACE, moves(|moved| moved.player_id = 1));
}

#[test]
fn a_skipped_event_or_step_breaks_whole_streams() {
    let bug = requests::<WatchGameRequest, WatchGameResponse>("/WatchGame", |request| {
        request.after_sequence = request.after_sequence.map(|after| after.saturating_sub(1));
    });
    caught(WholeStreams, "event", RACE, bug);

    let bug =
        Rewrite::new("/WatchGame", identity::<WatchGameRequest>, |answer: WatchGameResponse| {
            use watch_game_response::Update::Event;
            (!matches!(&answer.update, Some(Event(event)) if event.outcome.is_some()))
                .then_some(answer)
        });
    caught(WholeStreams, "ends with OK", LOBBIES, Bug::OnTheWire(bug));

    let skip = |answer: WatchSnakeGameResponse| {
        use watch_snake_game_response::Update::Step;
        (!matches!(&answer.update, Some(Step(step)) if step.tick == 3)).then_some(answer)
    };
    let bug = Rewrite::new("/WatchSnakeGame", identity::<WatchSnakeGameRequest>, skip);
    caught(WholeStreams, "follows", CLOCKED_SNAKE, Bug::OnTheWire(bug));
}

#[test]
fn a_miscounted_snapshot_does_not_agree() {
    let bug = answers::<GetGameRequest, GetGameResponse>("/GetGame", |answer| {
        answer.game.as_mut().unwrap().open_seats = 0;
    });
    caught(SnapshotsAgree, "", LOBBIES, bug);
}

#[test]
fn a_loaded_die_or_another_seed_breaks_fixed_luck() {
    caught(FixedDice, "shows 6", RACE, moves(|moved| moved.die = 6));
    let bug = events(|event| event.outcome.iter_mut().for_each(|outcome| outcome.seed.push('!')));
    caught(FixedDice, "not the seed", RACE, bug);
    caught(FixedFood, "not the seed", MANUAL_SNAKE, replays(|replay| replay.seed.push('!')));
}

#[test]
fn a_short_turn_a_hasty_bot_or_a_wrong_timeout_breaks_fair_timers() {
    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        request.rules.as_mut().unwrap().turn_timeout = millis(300);
    });
    caught(FairTimers, "a wrong deadline", TIMERS, bug);

    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        request.rules.as_mut().unwrap().bot_delay = millis(0);
    });
    caught(FairTimers, "a bot did not wait", BOTS, bug);

    let bug = events(|event| {
        if let (Some(Kind::TurnRestarted(_)), Some(player_id)) = (&event.kind, event.holder_id) {
            event.kind = Some(Kind::TimedOut(crate::with!(TurnTimedOut { player_id })));
        }
    });
    caught(FairTimers, "cost a turn", TIMERS, bug);

    let bug = events(|event| {
        if matches!(event.kind, Some(Kind::TimedOut(late)) if !late.forfeited) {
            event.kind = Some(Kind::TurnRestarted(TurnRestarted::default()));
        }
    });
    caught(FairTimers, "timeout 1", ABSENT, bug);
}

#[test]
fn bots_that_stand_still_break_recovery() {
    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        request.rules = Some(crate::with!(Rules { bot_delay: millis(60_000) }));
    });
    caught(Recovery, "have stopped", BOTS, bug);
}

#[test]
fn a_replay_without_its_first_input_is_not_true() {
    let bug = replays(|replay| drop(replay.inputs.drain(..replay.inputs.len().min(1))));
    caught(TrueReplays, "plays to", PILOTED_SNAKE, bug);
}
