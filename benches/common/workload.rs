//! 128 buzzer games at once, each with two players who both watch it. A wrong or lost event panics.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::rc::Rc;
use std::time::Duration;

use snakepit::v1::game_event::Kind;
use snakepit::v1::watch_game_response::Update;
use snakepit::v1::*;
use tokio::task::{JoinSet, LocalSet};
use tokio::time::{Instant, sleep, sleep_until};

use super::client::{Answers, Connection};

pub const GAMES: usize = 128;
const STALL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Connections {
    /// Kept from game to game.
    OnePerPlayer,
    NewForEachGame,
    Shared(usize),
}

#[derive(Clone)]
pub struct Workload {
    /// Games are spread over these.
    pub servers: Vec<SocketAddr>,
    /// Games are created at one server and played at the next.
    pub play_elsewhere: bool,
    pub connections: Connections,
    /// Turns a second in all. Without it, each game goes as fast as it can.
    pub rate: Option<u32>,
    pub warm_up: Duration,
    pub measure: Duration,
}

impl Workload {
    pub fn on(server: SocketAddr, seconds: u64) -> Self {
        let (warm_up, measure) =
            if super::is_brief() { (100, 1_000) } else { (2_000, 1_000 * seconds) };
        Self {
            servers: vec![server],
            play_elsewhere: false,
            connections: Connections::OnePerPlayer,
            rate: None,
            warm_up: Duration::from_millis(warm_up),
            measure: Duration::from_millis(measure),
        }
    }

    /// Gives the time of each measured turn, and `sample`'s values before and after them.
    pub async fn run<S>(&self, sample: impl Fn() -> S) -> (Vec<Duration>, S, S) {
        let log = Rc::new(RefCell::new(Log {
            turns: Vec::new(),
            last_turn: vec![Instant::now(); GAMES],
        }));
        let mut pools = Vec::new();
        for &server in &self.servers {
            pools.push(
                Connection::pool(
                    server,
                    if let Connections::Shared(size) = self.connections { size } else { 0 },
                )
                .await,
            );
        }
        let (pools, start) = (Rc::new(pools), Instant::now());
        let measuring = async {
            let mut games = JoinSet::new();
            for slot in 0..GAMES {
                games.spawn_local(self.clone().play(
                    slot,
                    start,
                    Rc::clone(&pools),
                    Rc::clone(&log),
                ));
            }
            sleep(self.warm_up).await;
            while log.borrow().last_turn.iter().any(|&last| last <= start) {
                assert!(games.try_join_next().is_none(), "a game went wrong");
                assert!(start.elapsed() < Duration::from_mins(1), "a game never began");
                sleep(Duration::from_millis(10)).await;
            }
            log.borrow_mut().turns.clear();
            let before = sample();
            sleep(self.measure).await;
            let after = sample();
            assert!(games.try_join_next().is_none(), "a game went wrong");
            assert!(
                log.borrow().last_turn.iter().all(|last| last.elapsed() < STALL),
                "a game stalled"
            );
            (std::mem::take(&mut log.borrow_mut().turns), before, after)
        };
        LocalSet::new().run_until(measuring).await
    }

    async fn play(
        self,
        slot: usize,
        start: Instant,
        pools: Rc<Vec<Vec<Connection>>>,
        log: Rc<RefCell<Log>>,
    ) {
        let connect = async |server: usize, player: usize| {
            let server = server % self.servers.len();
            match &pools[server][..] {
                [] => Connection::to(self.servers[server]).await,
                shared => shared[(2 * slot + player) / self.servers.len() % shared.len()].clone(),
            }
        };
        let at = slot + usize::from(self.play_elsewhere);
        let mut players = [connect(at, 0).await, connect(at, 1).await];
        let creator = if self.play_elsewhere { Some(connect(slot, 0).await) } else { None };
        let mut dues = self.rate.map(|rate| {
            (slot as u32..)
                .step_by(GAMES)
                .map(move |turn| start + Duration::from_secs(turn.into()) / rate)
        });
        loop {
            let mut table = Table::lay(creator.as_ref().unwrap_or(&players[0]), &players).await;
            while !table.over {
                let due = dues.as_mut().and_then(Iterator::next);
                if let Some(due) = due {
                    sleep_until(due).await;
                }
                let began = due.unwrap_or_else(Instant::now);
                let answered = table.turn(&players).await;
                let mut log = log.borrow_mut();
                log.turns.push(answered - began);
                log.last_turn[slot] = answered;
            }
            if self.connections == Connections::NewForEachGame {
                players = [connect(at, 0).await, connect(at, 1).await];
            }
        }
    }
}

struct Log {
    turns: Vec<Duration>,
    last_turn: Vec<Instant>,
}

pub fn request_id() -> String {
    uuid::Uuid::from_u128(rand::random()).to_string()
}

/// A game in play, as its players know it.
pub struct Table {
    pub game_id: String,
    pub watchers: Vec<Answers>,
    pub over: bool,
    sequence: u32,
    positions: [i32; 2],
}

impl Table {
    /// Creates a classic game, which each of `watchers` then watches.
    pub async fn lay(creator: &Connection, watchers: &[Connection]) -> Self {
        let request = CreateGameRequest {
            player_ids: vec![0, 1],
            request_id: request_id(),
            ..Default::default()
        };
        let CreateGameResponse { game_id, .. } =
            creator.call("GameService/CreateGame", &request).await;
        let mut table =
            Self { game_id, watchers: Vec::new(), over: false, sequence: 1, positions: [0; 2] };
        for watcher in watchers {
            let watching = table.watch(watcher).await;
            table.watchers.push(watching);
        }
        table
    }

    /// Opens a stream and reads its snapshot.
    pub async fn watch(&self, connection: &Connection) -> Answers {
        let request = WatchGameRequest { game_id: self.game_id.clone(), after_sequence: None };
        let mut answers = connection.open("GameService/WatchGame", &request).await;
        let first = answers.next::<WatchGameResponse>().await.and_then(|response| response.update);
        assert!(matches!(first, Some(Update::Snapshot(game)) if game.sequence == self.sequence));
        answers
    }

    /// Plays a turn, and gives when its roll was answered. It returns when every watcher has seen it.
    pub async fn turn(&mut self, players: &[Connection]) -> Instant {
        let seat = (self.sequence / 2 % 2) as usize;
        let (player, player_id) = (&players[seat % players.len()], seat as i32);
        let hold = HoldDiceRequest {
            game_id: self.game_id.clone(),
            player_id,
            request_id: request_id(),
            ..Default::default()
        };
        let held: HoldDiceResponse = player.call("GameService/HoldDice", &hold).await;
        let roll = RollDiceAndMoveRequest {
            game_id: hold.game_id,
            player_id,
            request_id: request_id(),
            if_sequence: None,
        };
        let rolled: RollDiceAndMoveResponse =
            player.call("GameService/RollDiceAndMove", &roll).await;
        let answered = Instant::now();

        assert!(held.success() && rolled.success(), "{held:?} {rolled:?}");
        assert_eq!([held.sequence, rolled.sequence], [self.sequence + 1, self.sequence + 2]);
        let moved = rolled.r#move.expect("a move");
        assert_eq!((moved.player_id, moved.from_cell), (player_id, self.positions[seat]));
        (self.sequence, self.positions[seat], self.over) =
            (rolled.sequence, moved.to_cell, rolled.outcome.is_some());
        assert_eq!(self.over, moved.to_cell == 100);

        let expected = [
            (held.sequence, Kind::DiceHeld(DiceHeld { player_id, ..Default::default() })),
            (rolled.sequence, Kind::Moved(moved)),
        ];
        for watcher in &mut self.watchers {
            for (sequence, kind) in &expected {
                let event = next_event(watcher).await.expect("an event was lost");
                assert_eq!((event.sequence, event.kind.as_ref()), (*sequence, Some(kind)));
            }
            assert!(!self.over || next_event(watcher).await.is_none(), "an event after the end");
        }
        answered
    }
}

pub async fn next_event(watcher: &mut Answers) -> Option<GameEvent> {
    match watcher.next::<WatchGameResponse>().await?.update {
        Some(Update::Event(event)) => Some(event),
        other => panic!("expected an event, got {other:?}"),
    }
}
