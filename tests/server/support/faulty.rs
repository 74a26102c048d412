//! A real store behind a switchboard of faults.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use snakepit::internals::common::ids::GameId;
use snakepit::internals::store::*;
use tokio::sync::{Semaphore, watch};

#[derive(Clone, Default)]
pub enum Fault {
    #[default]
    None,
    /// The write fails, and has no effect.
    Refuse,
    /// The write takes effect, and reports an error.
    LoseAnswer,
    Delay(Duration),
    /// The write waits for a permit.
    Gate(Arc<Semaphore>),
    Panic,
    /// An append is confirmed and never made. No store may do this: it is a planted bug.
    Lie,
}

type Plan = Box<dyn FnMut() -> Fault + Send>;

pub struct Faulty {
    pub inner: Arc<dyn Store>,
    plan: Mutex<Plan>,
    /// Nothing more reaches the store, as when its server has been killed.
    pub cut_off: AtomicBool,
    pub writes_begun: watch::Sender<usize>,
    /// What happens to the next search for a game: `Refuse` or `Panic`.
    pub next_find: Mutex<Fault>,
    /// The answer to the next listing of games of any status waits for a permit from this.
    pub next_listing: Mutex<Option<Arc<Semaphore>>>,
    pub loads: AtomicUsize,
    /// Changes the effects of every write. No store may do this: it is for planted bugs.
    pub spoil: Mutex<fn(&mut Effects)>,
    /// `Append::is_urgent` of each so far.
    pub urgency: Mutex<Vec<bool>>,
    pub records_read: AtomicUsize,
    pub games_listed: AtomicUsize,
    pub users_read: AtomicUsize,
    /// Each read of users takes the plan's next fault, as a write does.
    pub plans_for_users: AtomicBool,
}

fn injected() -> StoreError {
    StoreError::Unavailable("an injected fault".into())
}

impl Faulty {
    pub fn around(inner: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self {
            inner,
            plan: Mutex::new(Box::new(Fault::default)),
            cut_off: false.into(),
            writes_begun: watch::Sender::new(0),
            next_find: Mutex::default(),
            next_listing: Mutex::default(),
            loads: 0.into(),
            spoil: Mutex::new(|_| {}),
            urgency: Mutex::default(),
            records_read: 0.into(),
            games_listed: 0.into(),
            users_read: 0.into(),
            plans_for_users: false.into(),
        })
    }

    /// `plan` gives the fault of each write from now on.
    pub fn plan(&self, plan: impl FnMut() -> Fault + Send + 'static) {
        *self.plan.lock().unwrap() = Box::new(plan);
    }

    pub fn once(&self, fault: Fault) {
        let mut fault = Some(fault);
        self.plan(move || fault.take().unwrap_or_default());
    }

    /// Holds up the next write. Gives its gate, and what completes when it has arrived there.
    pub fn gate_next_write(&self) -> (Arc<Semaphore>, impl Future<Output = ()> + use<>) {
        let gate = Arc::new(Semaphore::new(0));
        self.once(Fault::Gate(Arc::clone(&gate)));
        let mut begun = self.writes_begun.subscribe();
        (gate, async move { begun.changed().await.unwrap() })
    }

    async fn write<T>(
        &self,
        lie: Option<T>,
        write: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, StoreError> {
        let fault = (self.plan.lock().unwrap())();
        self.writes_begun.send_modify(|count| *count += 1);
        match &fault {
            Fault::Lie => return lie.ok_or_else(injected),
            Fault::Refuse => return Err(injected()),
            Fault::Delay(delay) => tokio::time::sleep(*delay / 2).await,
            Fault::Gate(gate) => gate.acquire().await.unwrap().forget(),
            Fault::None | Fault::LoseAnswer | Fault::Panic => {}
        }
        self.connected()?;
        let written = write.await;
        match fault {
            Fault::LoseAnswer => return Err(injected()),
            // Without the panic hook, whose reports would bury those of a failing test.
            Fault::Panic => std::panic::resume_unwind(Box::new("an injected panic")),
            Fault::Delay(delay) => tokio::time::sleep(delay / 2).await,
            _ => {}
        }
        self.connected().and(written)
    }

    fn connected(&self) -> Result<&dyn Store, StoreError> {
        if self.cut_off.load(SeqCst) { Err(injected()) } else { Ok(&*self.inner) }
    }
}

#[async_trait]
impl Store for Faulty {
    fn secret(&self) -> [u8; 32] {
        self.inner.secret()
    }

    async fn create(&self, mut game: NewGame) -> Result<Claim, StoreError> {
        self.spoil.lock().unwrap()(&mut game.effects);
        self.write(None, self.inner.create(game)).await
    }

    async fn append(&self, mut append: Append) -> Result<(), StoreError> {
        self.spoil.lock().unwrap()(&mut append.effects);
        self.urgency.lock().unwrap().push(append.is_urgent);
        self.write(Some(()), self.inner.append(append)).await
    }

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError> {
        self.loads.fetch_add(1, SeqCst);
        let fault = std::mem::take(&mut *self.next_find.lock().unwrap());
        match fault {
            Fault::Refuse => Err(injected()),
            Fault::Panic => panic!("an injected panic"),
            _ => self.connected()?.find(id, kind).await,
        }
    }

    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError> {
        let records = self.connected()?.read(key, after, limit).await?;
        self.records_read.fetch_add(records.len(), SeqCst);
        Ok(records)
    }

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError> {
        let gate = self.next_listing.lock().unwrap().take_if(|_| listing.status.is_none());
        let games = self.connected()?.list(listing).await?;
        if let Some(gate) = gate {
            gate.acquire().await.unwrap().forget();
        }
        self.games_listed.fetch_add(games.len(), SeqCst);
        Ok(games)
    }

    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.connected()?.due(scan).await
    }

    async fn inactive(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.connected()?.inactive(scan).await
    }

    async fn delete_if_inactive(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        self.write(None, self.inner.delete_if_inactive(key, until)).await
    }

    async fn delete(&self, claim: Claim, entry: Entry) -> Result<(), StoreError> {
        self.write(Some(()), self.inner.delete(claim, entry)).await
    }

    async fn summaries(&self, key: Key) -> Result<Summaries, StoreError> {
        self.connected()?.summaries(key).await
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<(), StoreError> {
        self.write(Some(()), self.inner.rewrite(rewrite)).await
    }

    async fn users(&self, users: &[Name]) -> Result<Vec<UserRow>, StoreError> {
        self.users_read.fetch_add(users.len(), SeqCst);
        let reading = self.connected()?.users(users);
        if self.plans_for_users.load(SeqCst) {
            self.write(None, reading).await
        } else {
            reading.await
        }
    }

    async fn change_user(
        &self,
        user: Name,
        change: UserChange,
        time: i64,
    ) -> Result<(), StoreError> {
        self.write(Some(()), self.inner.change_user(user, change, time)).await
    }

    async fn expire(&self, until: i64) -> Result<(), StoreError> {
        self.connected()?.expire(until).await
    }

    async fn resolve(&self, aliases: &[Name]) -> Result<Vec<Option<Aliased>>, StoreError> {
        self.connected()?.resolve(aliases).await
    }

    async fn feed(
        &self,
        from: i64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<FeedRow>, StoreError> {
        let rows = self.connected()?.feed(from, limit, max_bytes).await?;
        self.records_read.fetch_add(rows.len(), SeqCst);
        Ok(rows)
    }

    async fn feed_end(&self) -> Result<Mark, StoreError> {
        self.connected()?.feed_end().await
    }

    async fn standings(&self, query: StandingsQuery) -> Result<Standings, StoreError> {
        self.connected()?.standings(query).await
    }

    async fn boards(
        &self,
        member: Option<&str>,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>, StoreError> {
        self.connected()?.boards(member, after, limit).await
    }

    async fn delete_standings(
        &self,
        board: Option<&str>,
        member: Option<&str>,
    ) -> Result<(), StoreError> {
        self.write(None, self.inner.delete_standings(board, member)).await
    }

    async fn probe(&self) -> Result<(), StoreError> {
        self.write(None, self.inner.probe()).await
    }

    async fn close(&self) {}
}
