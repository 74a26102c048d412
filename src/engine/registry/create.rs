//! Creating a game, once however often the request is sent.

use std::sync::Arc;

use prost::Message;
use uuid::{Builder, Uuid};

use super::Registry;
use super::slots::Purpose;
use crate::common::budget::Account;
use crate::common::hmac::hmac;
use crate::common::ids::GameId;
use crate::engine::envelope::{Envelope, Location, MISSING, NO_SECRETS, decode};
use crate::engine::history::History;
use crate::engine::live::{Live, seal_header};
use crate::engine::slot::SlotGuard;
use crate::engine::storage_rate::Priority;
use crate::engine::{Error, Game, IdempotencyKey, Secrets};
use crate::store::{NewGame, StoreError};

pub struct Created<G: Game> {
    pub id: GameId,
    pub opening: G::Opening,
    pub secrets: Secrets,
}

impl<G: Game> Registry<G> {
    /// Stores a new game, or gives the one that an earlier attempt with `key` stored.
    pub async fn create(
        self: &Arc<Self>,
        key: Option<IdempotencyKey>,
        secrets: Secrets,
        opening: impl FnOnce(GameId, &Secrets) -> G::Opening,
    ) -> Result<Created<G>, Error> {
        let id = self.id_for(key.as_ref());
        let game = Created { id, opening: opening(id, &secrets), secrets };
        let mut guard = self.lock(id).await?;
        let registry = Arc::clone(self);
        let commit = async move {
            let known = guard.live.is_some() || guard.corrupt.is_some();
            let stored =
                if known { Ok(false) } else { registry.store_first(&mut guard, &game, key).await };
            match stored {
                Ok(true) => Ok(game),
                Ok(false) => registry.created_before(id, key).await,
                // A limit must not hide the game that an earlier attempt made.
                Err(limit @ Error::LimitReached(_)) if key.is_some() => {
                    let earlier = registry.created_before(id, key).await;
                    earlier
                        .map_err(|error| if error == Error::GameNotFound { limit } else { error })
                }
                Err(error) => Err(error),
            }
        };
        self.shared.to_the_end(commit).await
    }

    /// A request id always leads to the same game id, which nobody without the store's secret can foresee.
    fn id_for(&self, key: Option<&IdempotencyKey>) -> GameId {
        GameId(key.map_or_else(Uuid::new_v4, |key| {
            let hash = hmac(&self.shared.store.secret(), &[b"game id", &[G::KIND.0], &key.id]);
            Builder::from_random_bytes(std::array::from_fn(|i| hash[i])).into_uuid()
        }))
    }

    /// Whether the game was new.
    async fn store_first(
        self: &Arc<Self>,
        guard: &mut SlotGuard<G>,
        &Created { id, ref opening, ref secrets }: &Created<G>,
        key: Option<IdempotencyKey>,
    ) -> Result<bool, Error> {
        self.shared.storage_rate.check(secrets.creator, Priority::Background)?;
        let history = History::<G>::begin(id, opening.clone(), secrets.clone(), key)?;
        let header = history.game.header();
        let memory = match self.make_room(secrets.creator, Purpose::Wait) {
            Ok(()) => Some(self.memory.overdraw(secrets.creator, Live::bytes(&history))),
            // It can wait in the store until somebody plays it.
            Err(_) if secrets.creator == Account::Trusted && self.has_games_in_play() => None,
            Err(full) => return Err(full),
        };
        let envelope = Envelope {
            fact: opening.encode_to_vec(),
            key,
            secrets: Some(secrets.clone()),
            attended: None,
        };
        let first = NewGame {
            id,
            kind: G::KIND,
            time: self.shared.clock.now().0,
            header: seal_header(id, &header),
            due: header.due.map(|due| due.0),
            records: vec![envelope.seal(Location { game: id, number: 1 })],
            effects: Default::default(),
        };
        self.shared.storage_rate.spend(secrets.creator, first.bytes());
        match self.shared.store.create(first).await {
            Err(StoreError::Conflict) => Ok(false),
            written => {
                let claim = self.shared.health.wrote(written)?;
                if let Some(memory) = memory {
                    self.install(guard, claim, history, memory, Some(header));
                }
                Ok(true)
            }
        }
    }

    /// Answers from record 1 alone, so the game need not be loaded, nor be this server's.
    async fn created_before(
        &self,
        id: GameId,
        key: Option<IdempotencyKey>,
    ) -> Result<Created<G>, Error> {
        let found = self.find(id).await?;
        let first = self.shared.health.read(self.shared.store.read(found.key, 0, 1).await)?;
        let Envelope { fact, key: made_by, secrets, .. } =
            Envelope::unseal(Location { game: id, number: 1 }, first.first().ok_or(MISSING)?)?;
        if key.is_none() || made_by != key {
            return Err(Error::RequestIdReused);
        }
        Ok(Created { id, secrets: secrets.ok_or(NO_SECRETS)?, opening: decode(&fact)? })
    }
}
