//! Planted bugs in the buzzer's rules and windows.

use super::planted::{caught, events, requests};
use super::*;
use crate::support::model::Guarantee::FairBuzzer;

macro_rules! without {
    ($rule:ident) => {
        requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
            request.rules.as_mut().unwrap().buzzer.as_mut().unwrap().$rule = None;
        })
    };
}

#[test]
fn a_buzzer_that_opens_too_soon_is_not_fair() {
    caught(FairBuzzer, "a wrong rest", WINDOWS, without!(rest));
    caught(FairBuzzer, "did not wait", WINDOWS, without!(false_start_lockout));
    caught(FairBuzzer, "", WINDOWS, without!(mover_wait));
}

#[test]
fn a_short_window_or_a_wrong_verdict_is_not_fair() {
    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        let window = &mut request.rules.as_mut().unwrap().buzzer.as_mut().unwrap().window;
        *window = window.and(millis(10));
    });
    caught(FairBuzzer, "closed early", WINDOWS, bug);

    let bug = requests::<HoldDiceRequest, HoldDiceResponse>("/HoldDice", |request| {
        request.reaction = millis(0);
    });
    caught(FairBuzzer, "counts as", WINDOWS, bug);

    let bug = requests::<CreateGameRequest, CreateGameResponse>("/CreateGame", |request| {
        let buzzer = request.rules.as_mut().unwrap().buzzer.as_mut().unwrap();
        if buzzer.judge() == BuzzerJudge::Lottery {
            buzzer.set_judge(BuzzerJudge::FastestReaction);
        }
    });
    caught(FairBuzzer, "the lot fell to", WINDOWS, bug);

    let bug = events(|event| {
        if let Some(Kind::DiceHeld(held)) = &mut event.kind {
            let losers = held.contenders.iter_mut().filter(|one| one.player_id != held.player_id);
            losers.for_each(|loser| loser.reaction = loser.reaction.and(millis(0)));
        }
    });
    caught(FairBuzzer, "the quickest did not win", WINDOWS, bug);
}
