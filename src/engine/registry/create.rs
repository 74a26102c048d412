//! Creating a game, once however often the request is sent.

use std::sync::Arc;

use prost::Message;
use uuid::{Builder, Uuid};

use super::Registry;
use crate::codec::record::{Place, Record, Request, Secrets};
use crate::engine::live::{History, seal_header};
use crate::engine::slot::Held;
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
        let mut held = self.lock(game.id).await?;
        let registry = Arc::clone(self);
        let task = self.shared.commits.spawn(async move {
            if held.live.is_none()
                && held.corrupt.is_none()
                && registry.store_first(&mut held, &game, request).await?
            {
                return Ok(game);
            }
            registry.created_before(&mut held, request).await
        });
        task.await?
    }

    /// Whether the game was new.
    async fn store_first(
        self: &Arc<Self>,
        held: &mut Held<G>,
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
                let key = self.shared.wrote(written)?;
                self.install(held, key, history, Some(header));
                Ok(true)
            }
        }
    }

    async fn created_before(
        self: &Arc<Self>,
        held: &mut Held<G>,
        request: Option<Request>,
    ) -> Result<Created<G>, Error> {
        if held.live.is_none() {
            self.load(held).await?;
        }
        let live = held.loaded()?;
        let id = live.history.id;
        let number =
            request.map(|request| live.history.retries.find(&request)).transpose()?.flatten();
        if number != Some(1) {
            return Err(Error::RequestIdReused);
        }
        Ok(Created {
            id,
            secrets: live.history.secrets.clone(),
            creation: self.fact(id, live.key, 1).await?,
        })
    }
}
