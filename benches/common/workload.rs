//! Buzzer games, each with two players who both watch it. 128 turns are under way at once.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep, sleep_until};

use super::client::Connection;
use super::multiplex::Gateway;
use super::table::{Table, Way};

const AT_ONCE: usize = 128;
/// How many turns each game's place has had before anything is measured. New games are cheaper to
/// write, since they lie side by side in the store.
const AGE: usize = 18;
const STALL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connections {
    /// Kept from game to game.
    OnePerPlayer,
    NewForEachGame,
    Shared(usize),
    /// That many connections, each with one `Multiplex` stream.
    Multiplexed(usize),
}

#[derive(Clone)]
pub struct Workload {
    /// Games are spread over these.
    pub servers: Vec<SocketAddr>,
    /// Games are created at one server and played at the next.
    pub play_elsewhere: bool,
    pub connections: Connections,
    /// How many are in play. They take their turns in rotation.
    pub games: usize,
    /// The games have no tokens and no timer.
    pub plain: bool,
    /// Turns a second in all. Without it, play goes as fast as it can.
    pub rate: Option<u32>,
    /// With a rate: turns come at random times, as people make them, and not evenly.
    pub random: bool,
    pub warm_up: Duration,
    pub measure: Duration,
}

struct Log {
    turns: Vec<Duration>,
    /// For each loop of play: its turns so far, and when the last was answered.
    progress: Vec<(usize, Instant)>,
}

impl Workload {
    pub fn on(server: SocketAddr, seconds: u64) -> Self {
        let (warm_up, measure) =
            if super::is_brief() { (100, 1_000) } else { (2_000, 1_000 * seconds) };
        Self {
            servers: vec![server],
            play_elsewhere: false,
            connections: Connections::OnePerPlayer,
            games: AT_ONCE,
            plain: false,
            rate: None,
            random: false,
            warm_up: Duration::from_millis(warm_up),
            measure: Duration::from_millis(measure),
        }
    }

    /// Gives the time of each measured turn, and `sample`'s values before and after them.
    pub async fn run<S>(&self, sample: impl Fn() -> S) -> (Vec<Duration>, S, S) {
        let (start, loops) = (Instant::now(), self.games.min(AT_ONCE));
        let log =
            Rc::new(RefCell::new(Log { turns: Vec::new(), progress: vec![(0, start); loops] }));
        let measuring = async {
            let mut playing = self.begin(loops, start, &log).await;
            let warm = if super::is_brief() { 1 } else { AGE } * self.games.div_ceil(loops);
            sleep(self.warm_up).await;
            while log.borrow().progress.iter().any(|&(turns, _)| turns < warm) {
                assert!(playing.try_join_next().is_none(), "a game went wrong");
                let is_stuck = |&(_, last): &(_, Instant)| last.elapsed() > Duration::from_mins(1);
                assert!(!log.borrow().progress.iter().any(is_stuck), "a game never began");
                sleep(Duration::from_millis(10)).await;
            }
            log.borrow_mut().turns.clear();
            let before = sample();
            sleep(self.measure).await;
            let after = sample();
            assert!(playing.try_join_next().is_none(), "a game went wrong");
            assert!(
                log.borrow().progress.iter().all(|(_, last)| last.elapsed() < STALL),
                "a game stalled"
            );
            (std::mem::take(&mut log.borrow_mut().turns), before, after)
        };
        LocalSet::new().run_until(measuring).await
    }

    async fn begin(&self, loops: usize, start: Instant, log: &Rc<RefCell<Log>>) -> JoinSet<()> {
        let (mut pools, mut gateways, mut playing) = (Vec::new(), Vec::new(), JoinSet::new());
        for &server in &self.servers {
            pools.push(match self.connections {
                Connections::Shared(size) | Connections::Multiplexed(size) => {
                    Connection::pool(server, size).await
                }
                Connections::OnePerPlayer | Connections::NewForEachGame => Vec::new(),
            });
        }
        if let Connections::Multiplexed(_) = self.connections {
            for pool in &pools {
                let opening = futures_util::future::join_all(pool.iter().map(Gateway::over));
                gateways.push(Vec::from_iter(opening.await.into_iter().map(Rc::new)));
            }
        }
        let (pools, gateways) = (Rc::new(pools), Rc::new(gateways));
        for number in 0..loops {
            let (pools, gateways) = (Rc::clone(&pools), Rc::clone(&gateways));
            let play =
                Play { workload: self.clone(), pools, number, loops, start, log: Rc::clone(log) };
            if gateways.is_empty() {
                playing.spawn_local(play.run(async |play, game, at, seat| {
                    let connection = play.connect(game, at, seat).await;
                    (connection.clone(), connection)
                }));
            } else {
                playing.spawn_local(play.run(async move |play, game, at, seat| {
                    (
                        play.shared(&gateways, game, at, seat).expect("a stream"),
                        play.connect(game, at, seat).await,
                    )
                }));
            }
        }
        playing
    }
}

/// One loop of play: a turn in each of its games, over and over.
struct Play {
    workload: Workload,
    pools: Rc<Vec<Vec<Connection>>>,
    number: usize,
    loops: usize,
    start: Instant,
    log: Rc<RefCell<Log>>,
}

impl Play {
    /// `join` gives a player's way to a server, and the connection under it.
    async fn run<W: Way>(self, join: impl AsyncFn(&Self, usize, usize, usize) -> (W, Connection)) {
        let Workload { games, play_elsewhere, plain, rate, random, connections, .. } =
            self.workload;
        let seat = async |game: usize| {
            let at = game + usize::from(play_elsewhere);
            let [(first, connection), (second, _)] =
                [join(&self, game, at, 0).await, join(&self, game, at, 1).await];
            (
                if play_elsewhere { self.connect(game, game, 0).await } else { connection },
                [first, second],
            )
        };
        let mut tables = Vec::new();
        for game in (self.number..games).step_by(self.loops) {
            let (creator, players) = seat(game).await;
            tables.push((game, Table::lay_as(plain, &creator, &players).await, creator, players));
        }
        let turns = (self.number as u32..).step_by(self.loops);
        let mut dues = rate.map(|rate| {
            let mut draws = StdRng::seed_from_u64(self.number as u64);
            let spread = if random { self.loops as f64 * 0.75 } else { 0.0 };
            let shift = move |turn| f64::from(turn) + draws.random_range(0.0..=spread);
            turns.map(shift).map(move |turn| self.start + Duration::from_secs_f64(turn) / rate)
        });
        loop {
            for (game, table, creator, players) in &mut tables {
                let due = dues.as_mut().and_then(Iterator::next);
                if let Some(due) = due {
                    sleep_until(due).await;
                }
                let began = due.unwrap_or_else(Instant::now);
                self.note(began, table.turn(players).await);
                if table.over {
                    if connections == Connections::NewForEachGame {
                        (*creator, *players) = seat(*game).await;
                    }
                    *table = Table::lay_as(plain, creator, players).await;
                }
            }
        }
    }

    fn note(&self, began: Instant, answered: Instant) {
        let mut log = self.log.borrow_mut();
        log.turns.push(answered - began);
        log.progress[self.number] = (log.progress[self.number].0 + 1, answered);
    }

    async fn connect(&self, game: usize, server: usize, seat: usize) -> Connection {
        let servers = &self.workload.servers;
        match self.shared(&self.pools, game, server, seat) {
            Some(connection) => connection,
            None => Connection::to(servers[server % servers.len()]).await,
        }
    }

    fn shared<T: Clone>(
        &self,
        pools: &[Vec<T>],
        game: usize,
        server: usize,
        seat: usize,
    ) -> Option<T> {
        let pool = &pools[server % pools.len()];
        Some(pool[((2 * game + seat) / pools.len()).checked_rem(pool.len())?].clone())
    }
}
