//! Gets the history of a game of Snakes and Ladders, from a file or a server, and checks it.

use std::path::Path;

use super::checker::Checker;
use super::seed::{self, mismatch};
use crate::cli::failure::{Failure, Result, required};
use crate::cli::remote::Remote;
use crate::cli::remote::follow;
use crate::cli::remote::resume::StreamItem;
use crate::cli::text::file;
use crate::cli::text::json;
use crate::cli::text::output::{plural, print};
use crate::games::ladders::rules::JoinPolicy;
use crate::v1::{self, game_event::Kind};

/// Room for a game's million events, in UTF-16.
const MAX_HISTORY_BYTES: usize = 1024 * file::MIB;

pub fn check_file(path: &Path, noted: Option<&str>) -> Result {
    report(&checked(&read(path)?, noted)?)
}

pub async fn check_on_server(remote: &Remote, game: v1::Game, noted: Option<&str>) -> Result {
    let (game, events) = fetch(remote, game).await?;
    let checker = checked(&events, noted)?;
    let mut replayed = checker.snapshot();
    if events.first().is_some_and(predates_actors) {
        replayed.quick_match = game.quick_match;
    }
    if let Some(difference) = json::difference(&game, &replayed) {
        return Err(mismatch(format_args!("the game disagrees with its history: {difference}")));
    }
    report(&checker)
}

/// The game and its history as of one moment. Forgetting a user changes both, so if that happens
/// meanwhile they are read again.
async fn fetch(remote: &Remote, mut game: v1::Game) -> Result<(v1::Game, Vec<v1::GameEvent>)> {
    let users = |game: &v1::Game| game.players.iter().filter(|it| !it.user_id.is_empty()).count();
    loop {
        let mut events = Vec::new();
        let mut watcher = follow::ladders(remote, &game.game_id, 0);
        while let Some(item) = watcher.next().await? {
            if let StreamItem::Update(event) = item {
                events.push(event);
            }
        }
        let request = v1::GetGameRequest { game_id: game.game_id.clone() };
        let afterwards = required(remote.call(request).await?.game, "game")?;
        if users(&afterwards) >= users(&game) {
            return Ok((game, events));
        }
        game = afterwards;
    }
}

fn read(path: &Path) -> Result<Vec<v1::GameEvent>> {
    let bytes = file::read(path, MAX_HISTORY_BYTES)?;
    let text = match file::decode(&bytes) {
        (text, None) => text,
        (_, Some(problem)) => return Err(Failure::in_file(path, problem)),
    };
    let lines = (1_u64..).zip(text.trim_start_matches('\u{feff}').lines());
    let events = lines.filter(|(_, line)| !line.trim().is_empty()).map(|(number, line)| {
        let event = json::read::<v1::GameEvent>(line).ok().filter(|event| event.sequence > 0);
        event.ok_or_else(|| {
            let problem = "is not an event of Snakes and Ladders from `watch --json`";
            Failure::in_file(path, format_args!("line {number} {problem}"))
        })
    });
    events.collect()
}

/// Checks every event against the seed, which the last event reveals.
fn checked(events: &[v1::GameEvent], noted: Option<&str>) -> Result<Checker> {
    let outcome = events.iter().rev().find_map(|event| event.outcome.as_ref());
    let (Some((first, rest)), Some(outcome)) = (events.split_first(), outcome) else {
        return Err(Failure::new("the history stops before the game's end"));
    };
    let Some(Kind::Created(created)) = &first.kind else {
        return Err(mismatch(format_args!(
            "the history starts with event {}, which is not the game's creation",
            first.sequence
        )));
    };
    let randomness =
        created.randomness.clone().ok_or_else(|| mismatch("event 1 has no commitment"))?;
    let seed =
        seed::committed(&v1::Randomness { seed: outcome.seed.clone(), ..randomness }, noted)?;
    let replay = |join_policy: Option<JoinPolicy>| {
        let mut checker = Checker::start(first, created, seed.clone())?;
        checker.game.join_policy = join_policy.unwrap_or(checker.game.join_policy);
        rest.iter().try_for_each(|event| checker.check(event)).map(|()| checker)
    };
    // A release from before actors did not say that a game was a quick match. It shows if a later
    // release took the lobby over.
    let may_be_quick_match = predates_actors(first)
        && created.require_tokens
        && created.players.is_empty()
        && created.previous_game_id.is_empty();
    match replay(None) {
        Err(fault) if may_be_quick_match => replay(Some(JoinPolicy::Pool)).or(Err(fault)),
        replayed => replayed,
    }
    .map_err(mismatch)
}

fn predates_actors(event: &v1::GameEvent) -> bool {
    event.actor() == v1::Actor::Unspecified
}

fn report(checker: &Checker) -> Result {
    if checker.was_ended_early {
        print("The game was ended early, at a moment that its host or the server chose.")?;
    }
    if checker.unattributed > 0 {
        let events = plural(checker.unattributed, "event");
        print(format_args!(
            "Who made {events} was not checked: earlier releases do not store it."
        ))?;
    }
    seed::report(&checker.game.seed, &plural(checker.game.rolls, "roll"))
}
