//! This server's lease, renewed on a connection of its own, and its view of the others' leases.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::pool::Pool;
use super::schema::FORMAT;
use crate::common::lock::lock;
use crate::common::task;
use crate::store::ownership::{Deadline, Lease};
use crate::store::{Contact, Peer, StoreError};

const BEAT: Duration = Duration::from_secs(1);
/// How soon a beat that failed is tried again.
const RETRY: Duration = Duration::from_millis(250);
/// By the database's clock, from when it runs the statement.
const LEASE: Duration = Duration::from_secs(6);
/// By this server's clock, from before it sends the statement, so it always ends first.
const OWN_RECKONING: Duration = Duration::from_secs(5);

/// The condition under which the lease whose id is `$1` may write.
macro_rules! in_force {
    () => {
        "EXISTS (SELECT FROM servers WHERE id = $1 AND expires > now()
                 AND database_started = pg_postmaster_start_time())"
    };
}
pub(super) use in_force;

/// `$2` is this server's last lease, which it has stopped relying on.
const JOIN: &str = "
    WITH ended AS (DELETE FROM servers WHERE id = $2 OR (expires < now() AND id <> $1))
    INSERT INTO servers
    SELECT $1, $3, $4, now() + make_interval(secs => $5), pg_postmaster_start_time()
    FROM meta WHERE secret = $6 AND format = $7
    ON CONFLICT (id) DO UPDATE SET expires = excluded.expires, database_started = excluded.database_started
    RETURNING id";
/// Gives those of the servers in `$3` that are gone, and whether another has this one's URL.
const RENEW: &str = concat!(
    "UPDATE servers me SET expires = now() + make_interval(secs => $2) WHERE id = $1 AND ",
    in_force!(),
    "RETURNING ARRAY (SELECT unnest($3::uuid[]) EXCEPT SELECT id FROM servers WHERE expires > now()),
               EXISTS (SELECT FROM servers WHERE url = me.url AND id <> me.id AND expires > now())"
);

pub struct Membership {
    connection: Pool,
    contact: Contact,
    secret: [u8; 32],
    lease: Mutex<Arc<Lease>>,
    /// Kept from try to try, so that each waits for the one before, and times out, where it would
    /// otherwise stay in the database for as long as no standby confirms.
    next_id: Mutex<Uuid>,
    peers: Mutex<HashMap<Uuid, Arc<Peer>>>,
    pub leaving: CancellationToken,
}

impl Membership {
    /// Takes a lease, and keeps one until `leaving` is cancelled.
    pub async fn start(
        connection: Pool,
        contact: Contact,
        secret: [u8; 32],
    ) -> Result<Arc<Self>, StoreError> {
        let membership = Arc::new(Self {
            connection,
            contact,
            secret,
            lease: Lease::new(Uuid::nil(), None).into(),
            next_id: Uuid::new_v4().into(),
            peers: Mutex::default(),
            leaving: CancellationToken::new(),
        });
        membership.join().await?;
        let beating = Arc::clone(&membership).beat();
        task::spawn(membership.leaving.clone().run_until_cancelled_owned(beating));
        Ok(membership)
    }

    pub fn lease(&self) -> Result<Arc<Lease>, StoreError> {
        Some(self.last_lease()).filter(|lease| !lease.has_expired()).ok_or_else(no_lease)
    }

    /// The one `Peer` for the lease `id`, which has just been seen in force.
    pub fn peer(&self, id: Uuid, contact: Contact) -> Arc<Peer> {
        let known_under = self.last_lease();
        let met = || Arc::new(Peer { id, contact, gone: CancellationToken::new(), known_under });
        Arc::clone(lock(&self.peers).entry(id).or_insert_with(met))
    }

    /// Frees this server's games for the others at once.
    pub async fn leave(&self) {
        self.leaving.cancel();
        let lease = self.last_lease();
        lease.end();
        if let Err(cause) =
            self.connection.query("DELETE FROM servers WHERE id = $1", &[&lease.id]).await
        {
            tracing::warn!(%cause, "this server's games will be free only when its lease runs out");
        }
        self.connection.close();
    }

    fn last_lease(&self) -> Arc<Lease> {
        Arc::clone(&lock(&self.lease))
    }

    async fn beat(self: Arc<Self>) {
        let (mut pause, mut last_failure, mut shared_for) = (BEAT, None, Duration::ZERO);
        loop {
            tokio::time::sleep(pause).await;
            let failure = match self.keep().await {
                Ok(url_is_shared) => {
                    // For one lease after a crash, the server's own last row has its URL too.
                    shared_for = if url_is_shared { shared_for + BEAT } else { Duration::ZERO };
                    if shared_for == 2 * LEASE {
                        let url = &self.contact.url;
                        tracing::warn!(
                            url,
                            "another server advertises this URL too; give each its own --advertise"
                        );
                    }
                    None
                }
                Err(cause) => Some(cause),
            };
            if let Some(cause) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::warn!(%cause, "cannot renew this server's lease");
            }
            pause = if failure.is_some() { RETRY } else { BEAT };
            last_failure = failure;
        }
    }

    /// Renews the lease or takes a new one. Returns whether another server has this one's URL.
    async fn keep(&self) -> Result<bool, StoreError> {
        if let Ok(lease) = self.lease() {
            let (until, known) =
                (Deadline::after(OWN_RECKONING), Vec::from_iter(lock(&self.peers).keys().copied()));
            let renewed =
                self.connection.query(RENEW, &[&lease.id, &LEASE.as_secs_f64(), &known]).await?;
            if let Some(row) = renewed.first() {
                lease.extend(until);
                let gone: Vec<Uuid> = row.try_get(0)?;
                self.forget(|id| gone.contains(id));
                return Ok(row.try_get(1)?);
            }
            lease.end();
        }
        // Without the database there is no telling which of the others are still there.
        self.forget(|_| true);
        self.join().await?;
        // One that a slow query brought meanwhile is known under the old lease.
        self.forget(|_| true);
        tracing::warn!(
            "this server's lease had ended, so it let go of its games and took a new one"
        );
        Ok(false)
    }

    async fn join(&self) -> Result<(), StoreError> {
        let (until, id, last) =
            (Deadline::after(OWN_RECKONING), *lock(&self.next_id), self.last_lease().id);
        let Contact { url, certificate } = &self.contact;
        let joined = self
            .connection
            .query(
                JOIN,
                &[&id, &last, url, certificate, &LEASE.as_secs_f64(), &&self.secret[..], &FORMAT],
            )
            .await?;
        if joined.is_empty() {
            return Err(StoreError::Unavailable(
                "the database now holds another store, or a newer format; restart or upgrade this server".into(),
            ));
        }
        *lock(&self.lease) = Lease::new(id, Some(until));
        *lock(&self.next_id) = Uuid::new_v4();
        Ok(())
    }

    fn forget(&self, is_gone: impl Fn(&Uuid) -> bool) {
        lock(&self.peers).extract_if(|id, _| is_gone(id)).for_each(|(_, peer)| peer.gone.cancel());
    }
}

pub fn no_lease() -> StoreError {
    StoreError::Unavailable("this server holds no lease".into())
}
