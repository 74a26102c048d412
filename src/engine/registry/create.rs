//! Creating a game, once however often the request is sent.

use std::sync::Arc;

use prost::Message;
use uuid::{Builder, Uuid};

use super::Registry;
use crate::codec::record::{Place, Record, Request, Secrets, decode};
use crate::engine::live::{History, MISSING, NO_SECRETS, seal_header, unseal};
use crate::engine::slot::SlotGuard;
use crate::engine::{Error, Game};
use crate::rules::draws::{Seed, hmac};
use crate::store::{GameId, NewGame, StoreError};

/// Who creates a game, as far as that shapes it.
#[derive(Debug, Clone, Copy)]
pub struct Creator {
    pub guest: bool,
}

impl Creator {
    pub(in crate::engine) fn secrets(self, seed: Seed, require_tokens: bool) -> Secrets {
        Secrets {
            seed,
            token_key: (require_tokens || self.guest).then(rand::random),
            created_by_guest: self.guest,
        }
    }
}

pub struct Created<G: Game> {
    pub id: GameId,
    pub creation: G::Creation,
    pub secrets: Secrets,
}

impl<G: Game> Registry<G> {
    /// A request id always leads to the same game id, which nobody without the store's secret can foresee.
    pub(in crate::engine) fn id_for(&self, request: Option<&Request>) -> GameId {
        GameId(request.map_or_else(Uuid::new_v4, |request| {
            let hash = hmac(&self.shared.store.secret(), &[b"game id", &[G::KIND.0], &request.id]);
            Builder::from_random_bytes(std::array::from_fn(|i| hash[i])).into_uuid()
        }))
    }

    /// Stores `game`, or gives the game that an earlier sending of `request` stored.
    pub(in crate::engine) async fn insert(
        self: &Arc<Self>,
        game: Created<G>,
        request: Option<Request>,
    ) -> Result<Created<G>, Error> {
        let mut guard = self.lock(game.id).await?;
        let registry = Arc::clone(self);
        let task = self.shared.commits.spawn(async move {
            if guard.live.is_none()
                && guard.corrupt.is_none()
                && registry.store_first(&mut guard, &game, request).await?
            {
                return Ok(game);
            }
            registry.created_before(game.id, request).await
        });
        task.await?
    }

    /// Whether the game was new.
    async fn store_first(
        self: &Arc<Self>,
        guard: &mut SlotGuard<G>,
        game: &Created<G>,
        request: Option<Request>,
    ) -> Result<bool, Error> {
        self.make_room()?;
        let Created { id, creation, secrets } = game;
        let history = History::<G>::begin(*id, creation.clone(), secrets.clone(), request)?;
        let record =
            Record { fact: creation.encode_to_vec(), request, secrets: Some(secrets.clone()) };
        let header = history.game.header();
        let first = NewGame {
            id: *id,
            kind: G::KIND,
            time: self.shared.clock.now().0,
            header: seal_header(*id, &header),
            body: record.seal(Place { game: id.0, number: 1 }),
        };
        match self.shared.store.create(first).await {
            Err(StoreError::Conflict) => Ok(false),
            written => {
                let claim = self.shared.wrote(written)?;
                self.install(guard, claim, history, Some(header));
                Ok(true)
            }
        }
    }

    /// Answers from record 1 alone, so the game need not be loaded, nor be this server's.
    async fn created_before(
        &self,
        id: GameId,
        request: Option<Request>,
    ) -> Result<Created<G>, Error> {
        let key = self.find(id).await?.key;
        let first = self.shared.read(self.shared.store.read(key, 0, 1).await)?;
        let Record { fact, request: made_by, secrets } =
            unseal(id, 1, first.first().ok_or(MISSING)?)?;
        if request.is_none() || made_by != request {
            return Err(Error::RequestIdReused);
        }
        Ok(Created { id, secrets: secrets.ok_or(NO_SECRETS)?, creation: decode(&fact)? })
    }
}
