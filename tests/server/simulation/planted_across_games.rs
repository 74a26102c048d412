//! Planted bugs in the feed, in matches, in leaderboards and in bans.

use std::convert::identity;
use std::sync::Mutex;

use super::planted::{answers, caught, requests};
use super::relay::Rewrite;
use super::*;
use crate::support::model::Guarantee::*;

#[test]
fn a_forgotten_cursor_or_an_entry_that_one_reader_misses_breaks_the_whole_feed_or_its_order() {
    let bug = requests::<WatchFeedRequest, WatchFeedResponse>("/WatchFeed", |request| {
        request.after_cursor.clear();
    });
    caught(WholeFeed, "comes twice", FEED, bug);

    let left_out = Mutex::new(BTreeSet::new());
    let skip = move |answer: WatchFeedResponse| {
        let is_start =
            answer.entry.as_ref().is_some_and(|entry| entry.change() == FeedChange::Started);
        (!is_start || !left_out.lock().unwrap().insert(answer.entry.clone()?.game_id))
            .then_some(answer)
    };
    let bug = Rewrite::new("/WatchFeed", identity::<WatchFeedRequest>, skip);
    caught(OneOrder, "and a later one", FEED, Bug::OnTheWire(bug));
}

#[test]
fn a_lost_or_false_entry_is_not_with_its_change() {
    let bug = Bug::InTheEffects(|effects| effects.entries.truncate(1));
    caught(WithItsChange, "has [Created, Ended]", FEED, bug);

    let bug = answers::<WatchFeedRequest, WatchFeedResponse>("/WatchFeed", |answer| {
        if let Some(FeedEntry { game: Some(feed_entry::Game::Ladders(game)), .. }) =
            &mut answer.entry
        {
            game.outcome = None;
        }
    });
    caught(WithItsChange, "ends in the feed as", FEED, bug);
}

#[test]
fn a_store_that_forgets_who_was_seated_breaks_one_seat() {
    caught(OneSeat, "two attempts", POOLS, Bug::InTheEffects(|effects| effects.aliases.clear()));

    let bug = requests::<QuickMatchRequest, QuickMatchResponse>("/QuickMatch", |request| {
        request.pool = request.request_id.clone();
    });
    caught(OneSeat, "waits twice", POOLS, bug);

    let bug = answers::<RematchRequest, RematchResponse>("/Rematch", |answer| {
        answer.game_id += &answer.seat.as_ref().unwrap().player_token;
    });
    caught(OneSeat, "one rematch leads to", REMATCHES, bug);
}

#[test]
fn a_party_that_loses_a_member_is_not_whole() {
    let bug = requests::<QuickMatchRequest, QuickMatchResponse>("/QuickMatch", |request| {
        request.players.truncate(2);
    });
    caught(WholeParties, "sit as", POOLS, bug);
}

#[test]
fn a_score_that_is_lost_or_doubled_is_not_counted_once() {
    let bug = Bug::InTheEffects(|effects| effects.scores.truncate(1));
    caught(CountedOnce, "LaddersWins", LEADERBOARDS, bug);

    let bug = Bug::InTheEffects(|effects| {
        if let [only] = &effects.scores[..] {
            effects.scores.push(only.clone());
        }
    });
    caught(CountedOnce, "SnakeScore", LEADERBOARDS, bug);
}

#[test]
fn a_seat_that_does_not_depend_on_its_user_makes_a_ban_untrue() {
    caught(TrueAnswers, "is banned", REMOVALS, Bug::InTheEffects(|effects| effects.users.clear()));
}
