//! The real server in the test's own process, on a store that can be made to misbehave.

use std::ops::Deref;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hyper_util::rt::TokioIo;
use snakepit::internals::common::time::Time;
use snakepit::internals::engine::{Clock, Random};
use snakepit::internals::store::{MemoryStore, Store};
use snakepit::{Config, Server};
use tokio::io::DuplexStream;
use tonic::transport::Endpoint;

use super::exchange::Exchange;
use super::{Client, Faulty};

type Pipes = Arc<Mutex<Box<dyn Fn() -> DuplexStream + Send>>>;

/// It derefs to a client of its server.
pub struct Harness {
    pub server: Server,
    pub store: Arc<Faulty>,
    /// That of the next server, after a crash.
    pub config: Config,
    clock: Clock,
    random: Random,
    /// Set on the paused clock, which would run on while a socket was waited for.
    pipes: Option<Pipes>,
    client: Client,
}

impl Harness {
    pub async fn new() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::on(Arc::new(MemoryStore::default()), configure).await
    }

    /// For a test with `start_paused = true`. Its clients follow the server across restarts.
    pub async fn paused() -> Self {
        Self::paused_with(|_| {}).await
    }

    pub async fn paused_with(configure: impl FnOnce(&mut Config)) -> Self {
        Self::launch(configure, Arc::new(MemoryStore::default()), Random::default(), true).await
    }

    /// On the paused clock, and with every id, seed and key following from `seed`.
    pub async fn seeded(seed: u64) -> Self {
        let random = Random::seeded(seed);
        Self::launch(|_| {}, Arc::new(MemoryStore::with_secret(random.draw())), random, true).await
    }

    pub async fn on(store: Arc<dyn Store>, configure: impl FnOnce(&mut Config)) -> Self {
        Self::launch(configure, store, Random::default(), false).await
    }

    /// Another server on the same store. The two must not use one game at once.
    pub async fn beside(&self, configure: impl FnOnce(&mut Config)) -> Self {
        Self::on(Arc::clone(&self.store.inner), configure).await
    }

    async fn launch(
        configure: impl FnOnce(&mut Config),
        store: Arc<dyn Store>,
        random: Random,
        paused: bool,
    ) -> Self {
        let mut config = Config::in_memory();
        configure(&mut config);
        let clock = if paused {
            Clock::following_tokio(Time(1_800_000_000_000_000))
        } else {
            Clock::default()
        };
        let store = Faulty::around(store);
        let server =
            snakepit::internals::start(config.clone(), store.clone(), clock, random.clone())
                .await
                .unwrap();
        let pipes: Option<Pipes> =
            paused.then(|| Arc::new(Mutex::new(Box::new(server.pipes()) as _)));
        Self {
            client: connect(&server, pipes.clone()),
            server,
            store,
            config,
            clock,
            random,
            pipes,
        }
    }

    /// A client on a connection of its own.
    pub fn connect(&self) -> Client {
        connect(&self.server, self.pipes.clone())
    }

    /// The same from the address 192.0.2.`host`, which exists only in this process. It does not
    /// follow the server across restarts.
    pub fn connect_from(&self, host: u8) -> Client {
        self.connect_through(host, Endpoint::from_static("http://localhost"))
    }

    /// The same for a caller who takes in little until it reads.
    pub fn connect_narrowly(&self, host: u8) -> Client {
        let endpoint = Endpoint::from_static("http://localhost").initial_stream_window_size(256);
        self.connect_through(host, endpoint)
    }

    fn connect_through(&self, host: u8, endpoint: Endpoint) -> Client {
        let pipes = self.server.pipes_from([192, 0, 2, host].into());
        let connector = tower::service_fn(move |_| {
            std::future::ready(std::io::Result::Ok(TokioIo::new(pipes())))
        });
        Client::over(endpoint.connect_with_connector_lazy(connector))
    }

    /// Posts exactly these headers and bytes, on a connection of its own.
    pub async fn post(
        &self,
        call: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Exchange {
        Exchange::post(self.server.pipes()(), call, headers, body).await
    }

    pub fn refusals(&self, limit: &str) -> f64 {
        self.metric(&format!("refusals_total{{limit=\"{limit}\"}}"))
    }

    /// Cuts the server off from its store, and after `outage` starts another on that store.
    pub async fn crash(&mut self, outage: Duration) {
        self.store.cut_off.store(true, SeqCst);
        self.server.engine().stop();
        tokio::time::sleep(outage).await;
        self.store = Faulty::around(Arc::clone(&self.store.inner));
        self.server = snakepit::internals::start(
            self.config.clone(),
            self.store.clone(),
            self.clock,
            self.random.clone(),
        )
        .await
        .unwrap();
        if let Some(pipes) = &self.pipes {
            *pipes.lock().unwrap() = Box::new(self.server.pipes());
        }
        self.client = self.connect();
    }

    /// The same after a clean stop, in which the server finishes its writes.
    pub async fn restart(&mut self, outage: Duration) {
        self.server.engine().stop();
        self.server.engine().release().await;
        self.crash(outage).await;
    }

    /// The time by the server's clock.
    pub fn now(&self) -> std::time::SystemTime {
        std::time::UNIX_EPOCH + Duration::from_micros(self.clock.now().0.cast_unsigned())
    }

    /// Evicts every game that may be evicted.
    pub fn evict(&self) {
        self.server.engine().evict();
    }

    /// The sum of the metrics whose line starts with `snakepit_` and then `name`.
    pub fn metric(&self, name: &str) -> f64 {
        let (page, prefix) = (self.server.metrics().render().unwrap(), format!("snakepit_{name}"));
        page.lines()
            .filter(|line| line.starts_with(&prefix))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
            .sum()
    }

    pub async fn until_metric(&self, name: &str, value: u32) {
        super::eventually(&format!("{name} is {value}"), || async {
            (self.metric(name) == f64::from(value)).then_some(())
        })
        .await;
    }
}

fn connect(server: &Server, pipes: Option<Pipes>) -> Client {
    let Some(pipes) = pipes else { return Client::to(&server.url()) };
    let connector = tower::service_fn(move |_| {
        std::future::ready(std::io::Result::Ok(TokioIo::new(pipes.lock().unwrap()())))
    });
    Client::over(Endpoint::from_static("http://localhost").connect_with_connector_lazy(connector))
}

impl Deref for Harness {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
