//! Seeded runs of players, watchers, evictions, store faults and restarts on Tokio's paused
//! clock. All that anybody was told is then held against the guarantees.

mod planted;
mod planted_across_games;
mod planted_in_presence_and_quizzes;
mod planted_in_the_buzzer;
mod planted_in_the_endings;
mod relay;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use rand::prelude::*;
use snakepit::internals::common::task;
use snakepit::internals::engine::{Milestone, Notice, Stage};
use snakepit::internals::store::Store;

use self::planted::Bug;
use crate::support::load::{
    Dial, Load, Run, endings, feed, leaderboards, lobbies, matches, presence, quiz, race, removals,
    snake, timers, windows,
};
use crate::support::model::Checked;
use crate::support::*;

const MS: Duration = Duration::from_millis(1);

/// A scenario, and the cases that must come up in it if its checks are to mean anything.
struct Scenario {
    play: fn(Run) -> BoxFuture<'static, Checked>,
    covers: &'static [&'static str],
}

const RACE: Scenario = Scenario {
    play: |run| race::buzzer(run).boxed(),
    covers: &[
        "DiceAlreadyHeld",
        "STORE_UNAVAILABLE",
        "SERVER_FAULT",
        "SHUTTING_DOWN",
        "an attempt timed out",
    ],
};
const LOBBIES: Scenario = Scenario {
    play: |run| lobbies::lobbies(run).boxed(),
    covers: &["Joined", "Left", "StartedEarly", "Cancelled", "GameNotStarted", "GAME_FULL"],
};
const TIMERS: Scenario = Scenario {
    play: |run| timers::slow_players(run).boxed(),
    covers: &["TimedOut", "TurnRestarted"],
};
const ABSENT: Scenario =
    Scenario { play: |run| timers::absent_player(run).boxed(), covers: &["Abandoned"] };
const BOTS: Scenario =
    Scenario { play: |run| timers::bots_alone(run).boxed(), covers: &["Finished"] };
const ENDINGS: Scenario = Scenario {
    play: |run| endings::limits(run).boxed(),
    covers: &[
        "Placed",
        "Furthest",
        "the rounds run out",
        "time runs out",
        "time runs out in an outage",
        "the host calls time",
    ],
};
const MANUAL_SNAKE: Scenario = Scenario {
    play: |run| snake::manual_clock(run).boxed(),
    covers: &["Snake ate apple", "a late retry"],
};
const CLOCKED_SNAKE: Scenario =
    Scenario { play: |run| snake::server_clock(run).boxed(), covers: &["Snake came back paused"] };
const PILOTED_SNAKE: Scenario =
    Scenario { play: |run| snake::autopilot(run).boxed(), covers: &["Snake ate poison"] };
const FEED: Scenario = Scenario {
    play: |run| feed::readers(run).boxed(),
    covers: &["the feed's Started", "the feed's Ended", "the feed's Deleted"],
};
const POOLS: Scenario = Scenario {
    play: |run| matches::pools(run).boxed(),
    covers: &["a party of 1", "a party of 3", "ALREADY_SEATED"],
};
const REMATCHES: Scenario =
    Scenario { play: |run| matches::rematches(run).boxed(), covers: &["a rematch"] };
const LEADERBOARDS: Scenario = Scenario {
    play: |run| leaderboards::results(run).boxed(),
    covers: &["a game that counts", "a game that does not count"],
};
const WINDOWS: Scenario = Scenario {
    play: |run| windows::contests(run).boxed(),
    covers: &[
        "TooEarly",
        "a contender who was locked out",
        "FastestReaction among several",
        "Lottery among several",
    ],
};
const DROP_OUTS: Scenario = Scenario {
    play: |run| presence::drop_outs(run).boxed(),
    covers: &[
        "away",
        "a return",
        "a stand-in",
        "a forfeit",
        "somebody has not checked in",
        "Abandoned",
    ],
};
const STRANGERS: Scenario = Scenario {
    play: |run| presence::strangers(run).boxed(),
    covers: &["all have checked in", "a lost seat", "a lobby gives way"],
};
const QUIZZES: Scenario = Scenario {
    play: |run| quiz::classes(run).boxed(),
    covers: &[
        "NoQuestion",
        "AlreadyAnswered",
        "NotJudged",
        "a latecomer",
        "an earned roll",
        "a roll by the timer",
        "everybody is wrong",
    ],
};
const REMOVALS: Scenario = Scenario {
    play: |run| removals::cheats(run).boxed(),
    covers: &["a seat before the ban", "USER_BANNED"],
};

const WITHIN_GAMES: &[Scenario] =
    &[RACE, LOBBIES, TIMERS, ABSENT, BOTS, MANUAL_SNAKE, CLOCKED_SNAKE, PILOTED_SNAKE];
/// The feed's readers see the games of the others too.
const ACROSS_GAMES: &[Scenario] = &[FEED, POOLS, REMATCHES, LEADERBOARDS, WINDOWS];

fn unreliable(seed: u64, lies: bool, panics: bool) -> impl FnMut() -> Fault + Send {
    let mut rng = StdRng::seed_from_u64(seed);
    move || match rng.random_range(0..200) {
        0..8 => Fault::Refuse,
        8..16 => Fault::LoseAnswer,
        16..18 if panics => Fault::Panic,
        // Longer than a caller waits, so the caller hangs up and retries meanwhile.
        18 => Fault::Delay(3_000 * MS),
        // Often, so that a watcher sees one. A lost event that only its caller saw looks like a false answer.
        100.. if lies => Fault::Lie,
        _ => Fault::Delay(rng.random_range(0..20) * MS),
    }
}

#[derive(Debug, PartialEq)]
struct Report {
    /// The cases that came up.
    covered: BTreeSet<String>,
    /// How many times a game was loaded.
    loads: usize,
    history: Vec<Vec<u8>>,
}

/// Every entry of the feed and every record of every game, with their ids, times, seeds and keys.
async fn history(store: &dyn Store) -> Vec<Vec<u8>> {
    let mut history = Vec::new();
    for row in store.feed(0, u32::MAX, usize::MAX).await.unwrap() {
        let Some(entry) = row.body else { continue };
        let Notice { id, kind, milestone, .. } = Notice::unseal(&entry).unwrap();
        history.push(entry);
        if milestone == Milestone::Reached(Stage::Created) {
            let key = store.find(id, kind).await.unwrap().unwrap().key;
            let records = store.read(key, 0, u32::MAX).await.unwrap();
            history.extend(records.into_iter().map(|record| record.body));
        }
    }
    history
}

async fn simulate(seed: u64, scenarios: &[Scenario], bug: Option<Bug>) -> Checked<Report> {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut server = Harness::seeded(rng.random()).await;
    // Injected panics would hide the server's own, so only some runs have them.
    let expects_panics = bug.is_none() && seed % 2 == 1;
    let panics = expects_panics || matches!(bug, Some(Bug::Panic));
    let lies = matches!(bug, Some(Bug::LyingStore));
    let unsettle = |server: &Harness, seed| {
        server.store.plan(unreliable(seed, lies, panics));
        if let Some(Bug::InTheEffects(spoil)) = bug {
            *server.store.spoil.lock().unwrap() = spoil;
        }
    };
    unsettle(&server, rng.random());
    let client = match bug {
        Some(Bug::OnTheWire(ref rewrite)) => rewrite.clone().in_front_of(server.connect()),
        _ => server.connect(),
    };
    let dial: Dial = Arc::new(move || client.clone());
    // Of three runs, one makes its calls alone, one through `Multiplex`, and one either way.
    let gateway = (bug.is_none() && !seed.is_multiple_of(3)).then(|| Multiplexer::to(dial.clone()));
    let mut load = Load::new(gateway.as_ref().map_or(dial, |it| it.one_in(seed % 3)), 10 * MS);
    load.set_time(server.now());
    if expects_panics {
        load.expect_panics();
    }
    scenarios.iter().for_each(|scenario| load.add(rng.random(), scenario.play));

    let mut loads = 0;
    for _ in 0..12 {
        load.try_advance(rng.random_range(1..4)).await?;
        for _ in 0..rng.random_range(0..10) {
            tokio::time::sleep(rng.random_range(0..8) * MS).await;
            server.evict();
        }
        if rng.random_bool(0.5) {
            loads += server.store.loads.load(SeqCst);
            let (down, outage) = (server.now(), rng.random_range(0..800) * MS);
            if rng.random_bool(0.3) {
                server.restart(outage).await
            } else {
                server.crash(outage).await
            }
            load.note_outage(down..server.now());
            unsettle(&server, rng.random());
        }
    }
    load.stop().await?;
    gateway.iter().for_each(Multiplexer::assert_used);
    // The audit must see what is stored, and not what a server remembers.
    server.crash(Duration::ZERO).await;
    let covered = load.audit().await?;
    Ok(Report { covered, loads, history: history(&*server.store.inner).await })
}

/// `SNAKEPIT_SIMULATIONS` asks for more seeds: a count, or a range such as `100..200`.
fn seeds() -> std::ops::Range<u64> {
    let seeds = std::env::var("SNAKEPIT_SIMULATIONS").unwrap_or("3".into());
    let (first, end) = seeds.split_once("..").unwrap_or(("0", &seeds));
    first.parse().unwrap()..end.parse().unwrap()
}

/// Each run has a runtime of its own, which takes the run's tasks with it.
fn on_the_paused_clock<T>(run: impl Future<Output = T>) -> T {
    task::STAYS_ON_THIS_THREAD.set(true);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().start_paused(true).build().unwrap().block_on(run)
}

#[test]
fn no_run_breaks_a_guarantee_of_one_game() {
    check(WITHIN_GAMES);
}

#[test]
fn no_run_breaks_a_guarantee_of_the_feed_matches_leaderboards_or_the_buzzer() {
    check(ACROSS_GAMES);
}

/// Several tables at once, since each game ends in only one way.
#[test]
fn no_run_breaks_a_guarantee_of_places_or_limits() {
    check(&[ENDINGS; 3]);
}

/// Apart from busier scenarios, whose failed writes would be one long outage for presence.
#[test]
fn no_run_breaks_a_guarantee_of_presence() {
    check(&[DROP_OUTS, DROP_OUTS, STRANGERS]);
}

#[test]
fn no_run_breaks_a_guarantee_of_a_quiz() {
    check(&[QUIZZES; 3]);
}

/// Apart from the feed's readers, who would be told of entries that change.
#[test]
fn no_run_leaves_a_banned_user_in_a_game_or_tells_of_a_forgotten_one() {
    check(&[REMOVALS; 3]);
}

#[test]
fn a_seed_gives_the_same_history_every_time_and_another_seed_a_different_one() {
    // The last of the usual seeds sends some calls alone and some through `Multiplex`.
    for seed in seeds().rev().step_by(4) {
        for scenarios in [WITHIN_GAMES, ACROSS_GAMES] {
            let [first, again, other] = [seed, seed, seed + 6].map(|seed| run(seed, scenarios));
            let same = first.history.iter().zip(&again.history).take_while(|(a, b)| a == b);
            assert!(first == again, "with seed {seed}, two runs part after {} rows", same.count());
            assert!(first.history != other.history, "the history does not depend on seed {seed}");
        }
    }
}

fn run(seed: u64, scenarios: &[Scenario]) -> Report {
    on_the_paused_clock(simulate(seed, scenarios, None))
        .unwrap_or_else(|violation| panic!("with seed {seed}, {violation:?}"))
}

fn check(scenarios: &[Scenario]) {
    let mut missed = BTreeSet::from_iter(scenarios.iter().flat_map(|scenario| scenario.covers));
    for seed in seeds() {
        let Report { covered, loads, .. } = run(seed, scenarios);
        assert!(loads > 10, "with seed {seed}, games were hardly ever loaded again");
        missed.retain(|&&case| !covered.contains(case));
    }
    // One seed, as when a failure is being repeated, does not reach every case.
    assert!(missed.is_empty() || seeds().count() < 3, "these cases never came up: {missed:?}");
}
