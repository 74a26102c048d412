//! This server's lease, renewed on a connection of its own, and its view of the others' leases.

mod roster;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio_postgres::Row;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use self::roster::Member;
use super::connect::{Pool, Values, bigint};
use super::schema::FORMAT;
use crate::common::lock::lock;
use crate::common::task;
use crate::common::tls::CurrentCertificate;
use crate::store::ownership::{Deadline, Lease};
use crate::store::{Contact, Peer, StoreError, Surplus};

const RENEW_EVERY: Duration = Duration::from_millis(150);
/// How soon a renewal that failed is tried again.
const RETRY_AFTER: Duration = Duration::from_millis(250);
/// A server that has died loses its lease this long after its last renewal, by the database's clock.
const SILENCE: Duration = Duration::from_millis(600);

/// This server relies on only five sixths of `span`, counted from before it sends the statement. So
/// a lease always ends by this server's clock before it does by the database's.
fn local_deadline(span: Duration) -> Deadline {
    Deadline::after(span * 5 / 6)
}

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
    ON CONFLICT (id) DO UPDATE SET renewed = now(), expires = excluded.expires, database_started = excluded.database_started
    RETURNING id";
/// The connection holds a lock named after its lease, by which the others see that it is there.
/// Gives the other servers, or one row of nulls if there are none.
const RENEW: &str = concat!(
    "WITH me AS (
        UPDATE servers SET renewed = now(), expires = now() + make_interval(secs => $2), games = $3, certificate = $4
        WHERE id = $1 AND ",
    in_force!(),
    "   RETURNING pg_try_advisory_lock_shared(hashtextextended(id::text, 0))
    )
    SELECT id, url, CASE WHEN NOT late THEN games END,
           CASE WHEN late THEN pg_try_advisory_xact_lock(hashtextextended(id::text, 0)) ELSE false END
    FROM me LEFT JOIN (
        SELECT *, renewed < now() - make_interval(secs => $5) AS late FROM servers
        WHERE id <> $1 AND expires > now()
    ) others ON true"
);
/// Ends a silent server's lease. It skips a row that a renewal has locked, and a renewal that comes
/// later finds no row.
const REVOKE: &str = "
    DELETE FROM servers WHERE id = (
        SELECT id FROM servers WHERE id = $1 AND renewed < now() - make_interval(secs => $2)
        FOR UPDATE SKIP LOCKED
    ) RETURNING id";

pub struct Membership {
    connection: Pool,
    contact: Contact,
    secret: [u8; 32],
    /// How long a lease lasts after each renewal.
    length: Duration,
    lease: Mutex<Arc<Lease>>,
    /// The id of the next lease. Every attempt to join uses the same one, so a retry waits for the
    /// row lock of the attempt before, and times out. With new ids, attempts would pile up in the
    /// database for as long as no standby confirms.
    next_id: Mutex<Uuid>,
    peers: Mutex<HashMap<Uuid, Arc<Peer>>>,
    /// How many games are in play here, or `None` if this server takes no more.
    games: Mutex<Option<usize>>,
    roster: Mutex<Vec<Member>>,
    pub leaving: CancellationToken,
}

impl Membership {
    /// Takes a lease, and keeps one until `leaving` is cancelled.
    pub async fn start(
        connection: Pool,
        contact: Contact,
        secret: [u8; 32],
        length: Duration,
    ) -> Result<Arc<Self>, StoreError> {
        let membership = Arc::new(Self {
            connection,
            contact,
            secret,
            length,
            lease: Lease::ended().into(),
            games: Mutex::default(),
            roster: Mutex::default(),
            next_id: Uuid::new_v4().into(),
            peers: Mutex::default(),
            leaving: CancellationToken::new(),
        });
        membership.join().await?;
        let renewing = Arc::clone(&membership).keep_renewing();
        task::spawn(membership.leaving.clone().run_until_cancelled_owned(renewing));
        Ok(membership)
    }

    pub fn lease(&self) -> Result<Arc<Lease>, StoreError> {
        Some(self.last_lease()).filter(|lease| !lease.has_expired()).ok_or_else(no_lease)
    }

    /// The one `Peer` for the lease `id`, which has just been seen in force.
    pub fn peer(&self, id: Uuid, url: String, certificate: Option<Vec<u8>>) -> Arc<Peer> {
        let (known_under, contact) =
            (self.last_lease(), Contact { url, certificate: CurrentCertificate::default() });
        let met = || Arc::new(Peer { id, contact, gone: CancellationToken::new(), known_under });
        let peer = Arc::clone(lock(&self.peers).entry(id).or_insert_with(met));
        peer.contact.certificate.set(certificate);
        peer
    }

    pub fn report_load(&self, games: Option<usize>) -> Option<Surplus> {
        *lock(&self.games) = games;
        roster::surplus(games?, &lock(&self.roster))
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

    async fn keep_renewing(self: Arc<Self>) {
        let (mut pause, mut last_failure) = (RENEW_EVERY, None);
        // For one lease after a crash, the server's own last row may have its URL too.
        let mut warn_at = Some(Instant::now() + 2 * self.length);
        loop {
            tokio::time::sleep(pause).await;
            let failure = self.renew_or_join().await.err();
            if let Some(cause) = &failure {
                self.last_lease().doubt();
                lock(&self.roster).clear();
                if failure != last_failure {
                    tracing::warn!(%cause, "cannot renew this server's lease");
                }
            }
            pause = if failure.is_some() { RETRY_AFTER } else { RENEW_EVERY };
            last_failure = failure;

            let (roster, url) = (lock(&self.roster).clone(), &self.contact.url);
            if roster.iter().all(|member| member.url != *url) {
                warn_at = Some(Instant::now() + 2 * self.length);
            } else if warn_at.take_if(|at| *at <= Instant::now()).is_some() {
                tracing::warn!(
                    url,
                    "another server advertises this URL too; give each its own --advertise"
                );
            }
            for member in roster.iter().filter(|member| member.has_vanished) {
                let has_its_port = |other: &Member| !other.has_vanished && other.url == member.url;
                let is_replaced = member.url == *url || roster.iter().any(has_its_port);
                task::spawn(Arc::clone(&self).revoke_if_dead(member.clone(), is_replaced));
            }
        }
    }

    /// Ends the lease of a server whose port refuses connections, or is another server's by now.
    /// That is safe even if it is alive, since it answers calls only within `SILENCE` of a renewal.
    async fn revoke_if_dead(self: Arc<Self>, member: Member, is_replaced: bool) {
        if (is_replaced || member.refuses_connections().await)
            && let Ok(revoked) =
                self.connection.query(REVOKE, &[&member.id, &SILENCE.as_secs_f64()]).await
            && !revoked.is_empty()
        {
            tracing::warn!(
                url = member.url,
                "a server has died, so its games are free for the others"
            );
            self.forget(|&id| id == member.id);
        }
    }

    /// Gives the other servers, or `None` if the lease has ended.
    async fn renew(&self, lease: &Lease) -> Result<Option<Vec<Member>>, StoreError> {
        let (until, sure_until) = (local_deadline(self.length), local_deadline(SILENCE));
        let (games, certificate) = (lock(&self.games).map(bigint), self.contact.certificate.get());
        let (length, silence) = (self.length.as_secs_f64(), SILENCE.as_secs_f64());
        let values: Values = &[&lease.id, &length, &games, &certificate, &silence];
        let rows = self.connection.query(RENEW, values).await?;
        if rows.is_empty() {
            return Ok(None);
        }
        lease.extend(until, sure_until);
        rows.iter().filter_map(|row| member(row).transpose()).collect::<Result<_, _>>().map(Some)
    }

    /// Renews the lease or takes a new one.
    async fn renew_or_join(&self) -> Result<(), StoreError> {
        // Only peers that are known now may be forgotten: one that is met during the renewal may
        // have joined after the roster was read.
        let known = Vec::from_iter(lock(&self.peers).keys().copied());
        if let Ok(lease) = self.lease()
            && let Some(roster) = self.renew(&lease).await?
        {
            self.forget(|id| known.contains(id) && roster.iter().all(|member| member.id != *id));
            *lock(&self.roster) = roster;
            return Ok(());
        }
        self.last_lease().end();
        // Without the database there is no telling which of the others are still there.
        self.forget(|_| true);
        self.join().await?;
        // A query that was under way meanwhile may have added a peer under the old lease.
        self.forget(|_| true);
        tracing::warn!(
            "this server's lease had ended, so it let go of its games and took a new one"
        );
        Ok(())
    }

    async fn join(&self) -> Result<(), StoreError> {
        let (until, sure_until) = (local_deadline(self.length), local_deadline(SILENCE));
        let (id, last) = (*lock(&self.next_id), self.last_lease().id);
        let (url, certificate) = (&self.contact.url, &self.contact.certificate.get());
        let joined = self
            .connection
            .query(
                JOIN,
                &[
                    &id,
                    &last,
                    url,
                    certificate,
                    &self.length.as_secs_f64(),
                    &&self.secret[..],
                    &FORMAT,
                ],
            )
            .await?;
        if joined.is_empty() {
            return Err(StoreError::Unavailable(
                "the database now holds another store, or a newer format; restart or upgrade this server".into(),
            ));
        }
        *lock(&self.lease) = Lease::new(id, until, sure_until);
        *lock(&self.next_id) = Uuid::new_v4();
        Ok(())
    }

    fn forget(&self, is_gone: impl Fn(&Uuid) -> bool) {
        lock(&self.peers).extract_if(|id, _| is_gone(id)).for_each(|(_, peer)| peer.gone.cancel());
    }
}

fn member(row: &Row) -> Result<Option<Member>, StoreError> {
    let Some(id) = row.try_get(0)? else { return Ok(None) };
    let games = row.try_get::<_, Option<i64>>(2)?.and_then(|games| games.try_into().ok());
    Ok(Some(Member { id, url: row.try_get(1)?, games, has_vanished: row.try_get(3)? }))
}

pub fn no_lease() -> StoreError {
    StoreError::Unavailable("this server holds no lease".into())
}
