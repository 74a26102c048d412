//! Planted bugs in places, limits and rankings.

use super::planted::{answers, caught, events};
use super::*;
use crate::support::model::Guarantee::{ByTheRules, FairTimers, SnapshotsAgree};
use crate::support::model::ladders::time;

#[test]
fn a_roll_after_the_time_limit_breaks_fair_timers() {
    let bug = events(|event| {
        if let Some(Kind::Created(game)) = &mut event.kind {
            game.end_deadline = time(game.end_deadline).map(|end| (end - 500 * MS).into());
        }
    });
    caught(FairTimers, "after the time limit", ENDINGS, bug);
}

#[test]
fn a_snapshot_that_forgets_a_place_or_the_rounds_does_not_agree() {
    let forgetful: [fn(&mut Game); 2] =
        [|game| game.players.iter_mut().for_each(|it| it.place = 0), |game| game.rounds = 0];
    for forget in forgetful {
        let bug = answers::<GetGameRequest, GetGameResponse>("/GetGame", move |answer| {
            answer.game.iter_mut().filter(|game| game.outcome.is_none()).for_each(forget);
        });
        caught(SnapshotsAgree, "", ENDINGS, bug);
    }
}

#[test]
fn a_wrong_ranking_or_an_uncounted_round_breaks_the_rules() {
    let bug = events(|event| {
        if let Some([.., a, b]) = event.outcome.as_mut().map(|outcome| &mut outcome.ranking[..]) {
            std::mem::swap(a, b);
        }
    });
    caught(ByTheRules, "the ending should be", ENDINGS, bug);
    caught(ByTheRules, "1 rounds", ENDINGS, events(|event| event.rounds = 0));
}
