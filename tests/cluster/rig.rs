//! Three servers on one database, a balancer in front of them, and a cable that can be cut.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tonic::Response;

use crate::postgres::Postgres;
use crate::support::load::{Dial, Load};
use crate::support::*;
use crate::with;

pub async fn server(store: &str, flags: &[&str]) -> Process {
    Process::start(|command| {
        command.args(["--listen", "127.0.0.1:0", "--store", store]).args(flags)
    })
    .await
}

pub struct Cluster {
    stores: [String; 3],
    flags: Vec<&'static str>,
    servers: [Option<Process>; 3],
    /// A dead server stays here until another takes its place, as at a balancer that is slow to notice.
    clients: Arc<Mutex<Vec<Client>>>,
}

impl Cluster {
    pub async fn on(database: &Postgres) -> Self {
        Self::with([(); 3].map(|()| database.url()), &[]).await
    }

    /// The servers start at once.
    pub async fn with(stores: [String; 3], flags: &[&'static str]) -> Self {
        let [a, b, c] = stores.each_ref().map(|store| server(store, flags));
        let servers = <[Process; 3]>::from(tokio::join!(a, b, c));
        let clients = Mutex::new(servers.iter().map(Process::client).collect()).into();
        Self { stores, flags: flags.into(), servers: servers.map(Some), clients }
    }

    pub fn server(&self, n: usize) -> &Process {
        self.servers[n].as_ref().unwrap()
    }

    pub fn at(&self, n: usize) -> Client {
        self.clients.lock().unwrap()[n].clone()
    }

    /// Gives all that it logged.
    pub async fn end(&mut self, n: usize, signal: Signal) -> String {
        let (status, log) = self.servers[n].take().unwrap().end(signal).await;
        assert_eq!(status.success(), signal == Signal::TERM, "{log}");
        log
    }

    pub async fn replace(&mut self, n: usize) {
        let server = server(&self.stores[n], &self.flags).await;
        self.clients.lock().unwrap()[n] = server.client();
        self.servers[n] = Some(server);
    }

    /// Each call goes to the next server.
    pub fn dial(&self) -> Dial {
        let (clients, calls) = (Arc::clone(&self.clients), AtomicUsize::new(0));
        Arc::new(move || clients.lock().unwrap()[calls.fetch_add(1, SeqCst) % 3].clone())
    }

    /// Six games under way, some of them at each server.
    pub async fn load(&self) -> Load {
        under_way(self.dial()).await
    }

    /// The same with every other call by way of `Multiplex`.
    pub async fn load_with_gateway(&self) -> (Load, Multiplexer) {
        let gateway = Multiplexer::to(self.dial());
        (under_way(gateway.one_in(2)).await, gateway)
    }

    pub async fn until_serving(&self, serving: bool, servers: &[usize]) {
        for &n in servers {
            let what = format!("server {n} has serving = {serving}");
            eventually(&what, || async {
                (self.at(n).is_serving().await == serving).then_some(())
            })
            .await;
        }
    }

    /// Waits until each server has reached the database after its restart.
    pub async fn until_reconnected(&self) {
        for n in [0, 1, 2] {
            self.until_reconnected_at(n).await;
        }
    }

    pub async fn until_reconnected_at(&self, n: usize) {
        let nothing = with!(DeleteEntriesRequest { user_id: "nobody".into() });
        let client = self.at(n);
        let asking = || async { client.leaderboards().delete_entries(nothing.clone()).await.ok() };
        eventually("the server has the database again", asking).await;
    }

    /// Plays on with every server serving, and checks the whole history.
    pub async fn check(&self, mut load: Load) {
        load.advance(10).await;
        self.until_serving(true, &[0, 1, 2]).await;
        load.check().await;
    }

    /// Which of the servers has a game, by the database.
    pub async fn owner(&self, database: &Postgres, game: &str) -> Option<usize> {
        let url = "SELECT url FROM snakepit.games g JOIN snakepit.servers s ON s.id = owner AND expires > now()";
        let url = database.sql(&format!("{url} WHERE g.id = '{game}'")).await;
        self.servers
            .iter()
            .position(|server| server.as_ref().is_some_and(|server| server.url == url))
    }
}

async fn under_way(dial: Dial) -> Load {
    let mut load = Load::start(dial, 6, Duration::from_millis(2)).await;
    load.advance(5).await;
    load
}

/// A TCP relay to a port. While it is cut nothing passes, and nobody is told.
pub struct Cable {
    pub port: u16,
    cut: watch::Sender<bool>,
}

impl Cable {
    pub async fn to(target: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let cable =
            Self { port: listener.local_addr().unwrap().port(), cut: watch::Sender::new(false) };
        let cut = cable.cut.subscribe();
        tokio::spawn(async move {
            while let Ok((near, _)) = listener.accept().await {
                tokio::spawn(relay(near, target, cut.clone()));
            }
        });
        cable
    }

    pub fn set_cut(&self, cut: bool) {
        self.cut.send_replace(cut);
    }
}

/// What was sent during a cut arrives after it, as TCP would have it.
async fn relay(mut near: TcpStream, target: u16, mut cut: watch::Receiver<bool>) -> Option<()> {
    let mut far = TcpStream::connect(("127.0.0.1", target)).await.ok()?;
    near.set_nodelay(true).and(far.set_nodelay(true)).ok()?;
    let mut copying = std::pin::pin!(copy_bidirectional(&mut near, &mut far));
    loop {
        cut.wait_for(|cut| !cut).await.ok()?;
        tokio::select! {
            biased;
            changed = cut.changed() => changed.ok()?,
            _ = &mut copying => return None,
        }
    }
}

/// The status that a stream ends with, after any events that it still had.
pub async fn end_of(mut watcher: Watcher) -> Result<(), Status> {
    let reading = async {
        while watcher.try_next().await?.is_some() {}
        Ok(())
    };
    tokio::time::timeout(Duration::from_mins(1), reading).await.expect("the stream never ended")
}

/// Makes a call again, at the next server, for as long as servers or the database fail it.
pub async fn insist<T, F: Future<Output = Result<Response<T>, Status>>>(
    dial: &Dial,
    call: impl Fn(Client) -> F,
) -> Result<T, Status> {
    eventually("a server answers", || async {
        match call(dial()).await {
            Err(status) if is_passing(&status) => {
                tokio::time::sleep(Duration::from_millis(50)).await;
                None
            }
            answer => Some(answer.map(Response::into_inner)),
        }
    })
    .await
}

/// A status with a source stands for a broken connection.
pub fn is_passing(status: &Status) -> bool {
    status.code() == Code::Unavailable || std::error::Error::source(status).is_some()
}

/// Every entry that is kept, with its cursor. It ends with those that were stored before the call.
pub async fn whole_feed(client: &Client) -> Vec<WatchFeedResponse> {
    let (_, end) = client.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    let mut reader =
        FeedReader(client.feed().watch_feed(with!(WatchFeedRequest {})).await.ok_reply());
    let mut entries = Vec::new();
    loop {
        let response = reader.response().await.unwrap();
        let is_last = response.cursor == end;
        entries.extend(response.entry.is_some().then_some(response));
        if is_last {
            return entries;
        }
    }
}

/// What happened to which game, in order.
pub fn changes(feed: &[WatchFeedResponse]) -> Vec<(FeedChange, &str)> {
    let entries = feed.iter().flat_map(|response| &response.entry);
    entries.map(|entry| (entry.change(), entry.game_id.as_str())).collect()
}

/// Players 1 and 2 are these users. Whoever rolls first wins, and it counts on the leaderboard `wins`.
pub fn duel(users: [&str; 2]) -> CreateGameRequest {
    let seated = |(id, player_id)| NewPlayer { player_id: Some(player_id), ..user(id) };
    CreateGameRequest {
        players: users.into_iter().zip(1..).map(seated).collect(),
        board_size: 10,
        ladders: [(6, 100)].into(),
        labels: labels(&[("season", "one")]),
        leaderboards: vec!["wins".into()],
        ..seeded(&[])
    }
}

/// Each user's wins and games.
pub async fn wins(client: &Client, name: &str) -> BTreeMap<String, (i64, i64)> {
    let kind = LeaderboardKind::LaddersWins.into();
    let request = with!(GetLeaderboardRequest { kind, name: name.into() });
    let entries = client.leaderboards().get_leaderboard(request).await.ok_reply().entries;
    entries.into_iter().map(|entry| (entry.user_id, (entry.score, entry.games))).collect()
}

/// Waits until a game can be read at a server, past any change of owner.
pub async fn game_at(client: &Client, id: &str) -> Game {
    let passing = |status: &Status| assert_eq!(status.code(), Code::Unavailable, "{status}");
    eventually("the game is back", || async { client.try_get(id).await.inspect_err(passing).ok() })
        .await
}
