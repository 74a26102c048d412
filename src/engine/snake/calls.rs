//! Snake's calls that are not plain commands: creating, watching and replays.

use std::collections::VecDeque;
use std::sync::Arc;

use async_stream::try_stream;
use futures_util::TryStreamExt;
use tokio::sync::OwnedSemaphorePermit;

use super::{Snake, Update};
use crate::codec::record::{Caller, Request, Secrets};
use crate::codec::snake::{load, request, show};
use crate::codec::stored;
use crate::engine::live::CHECKPOINT_EVERY;
use crate::engine::registry::Created;
use crate::engine::watchers::Next;
use crate::engine::{Creator, Error, Registry, Stream};
use crate::rules::draws::Seed;
use crate::rules::snake::{Game, Replay, Status, Step, World};
use crate::rules::violations::Violations;
use crate::store::GameId;
use crate::v1;
use crate::v1::{play_snake_replay_response as replayed, watch_snake_game_response as watched};

/// How many steps of a replay are worked out, and held, at once.
const REPLAY_BATCH: usize = 1_024;

impl Registry<Snake> {
    pub async fn create(
        self: &Arc<Self>,
        mut asked: v1::CreateSnakeGameRequest,
        creator: Creator,
    ) -> Result<Created<Snake>, Error> {
        let mut violations = Violations::default();
        let request_id = std::mem::take(&mut asked.request_id);
        let request =
            Request::new(&request_id, "CreateSnakeGame", &asked, Caller::Newcomer, &mut violations);
        let secrets = creator.secrets(
            Seed::requested(&asked.seed, rand::random(), &mut violations),
            asked.require_tokens,
        );
        let settings =
            violations.merge(request::settings("settings", asked.settings.unwrap_or_default()));
        let settings = settings.filter(|_| violations.is_empty()).ok_or(violations)?;

        let game = Game::new(
            World::new(settings.into(), secrets.seed.clone()),
            Status::Ready,
            VecDeque::new(),
        );
        let id = self.id_for(request.as_ref());
        let creation = Snake::new(id, (game, self.shared.clock.now()), &secrets).snapshot();
        self.insert(Created { id, creation, secrets }, request).await
    }

    pub async fn watch(
        self: &Arc<Self>,
        id: GameId,
        admit: impl FnOnce(&Secrets) -> Result<(), Error>,
    ) -> Result<Stream<watched::Update>, Error> {
        let following = self.follow(id, |live| {
            admit(&live.history.secrets)?;
            let snake = &live.history.game;
            Ok((Arc::clone(snake.game.world.settings()), Update::Snapshot(snake.snapshot().into())))
        });
        let ((settings, mut update), mut cursor) = following.await?;

        let registry = Arc::clone(self);
        let updates = try_stream! {
            loop {
                let over = matches!(&update, Update::Snapshot(game) if game.status() == v1::SnakeStatus::Over);
                yield update;
                if over {
                    break;
                }
                update = match cursor.next().await? {
                    Next::Update(update) => update,
                    Next::Behind { .. } => {
                        let afresh = registry.follow(id, |live| Ok(Arc::new(live.history.game.snapshot())));
                        let (game, fresh) = Box::pin(afresh).await?;
                        cursor = fresh;
                        Update::Snapshot(game)
                    }
                };
            }
        };
        Ok(Box::pin(updates.map_ok(move |update| match update {
            Update::Step(step) => watched::Update::Step(show::step(&settings, &step)),
            Update::Snapshot(game) => watched::Update::Snapshot(Arc::unwrap_or_clone(game)),
        })))
    }

    pub async fn replay(
        self: &Arc<Self>,
        id: GameId,
        admit: impl FnOnce(&Secrets) -> Result<(), Error>,
    ) -> Result<v1::SnakeReplay, Error> {
        // The cursor keeps the game loaded, and so safe from deletion, while its records are read.
        let following = self.follow(id, |live| {
            admit(&live.history.secrets)?;
            let Game { world, status, .. } = &live.history.game.game;
            if *status != Status::Over {
                return Err(Error::WrongStatus("a game has a replay only when it is over"));
            }
            let (settings, seed) = (Arc::clone(world.settings()), world.seed().reveal().into());
            Ok((
                live.claim.key,
                live.history.number,
                Replay { settings, seed, inputs: Vec::new(), ticks: world.progress().tick },
            ))
        });
        let ((key, last, mut replay), _cursor) = following.await?;
        let _place = self.admit_replay()?;

        let (mut read, mut tick) = (1, 0);
        while read < last {
            for change in self
                .facts::<stored::SnakeChange>(
                    id,
                    key,
                    read,
                    CHECKPOINT_EVERY.min(last - read),
                    usize::MAX,
                )
                .await?
            {
                let change = change?;
                replay.inputs.extend(load::inputs(&change, tick)?);
                (read, tick) = (read + 1, change.tick);
            }
        }
        Ok(show::replay(replay))
    }

    pub fn play(
        &self,
        asked: v1::PlaySnakeReplayRequest,
    ) -> Result<Stream<replayed::Update>, Error> {
        self.shared.check_running()?;
        let mut playback = Box::new(request::playback(asked)?);
        let place = self.admit_replay()?;
        let shared = Arc::clone(&self.shared);
        Ok(Box::pin(try_stream! {
            let _place = place;
            let settings = Arc::clone(playback.world.settings());
            yield replayed::Update::Snapshot(show::world(&playback.world, Status::Ready));
            loop {
                shared.check_running()?;
                let steps: Vec<Step>;
                let batch = move || (playback.by_ref().take(REPLAY_BATCH).collect(), playback);
                (steps, playback) = tokio::task::spawn_blocking(batch).await?;
                for step in &steps {
                    yield replayed::Update::Step(show::step(&settings, step));
                }
                if steps.len() < REPLAY_BATCH {
                    break;
                }
            }
            playback.world.give_up();
            yield replayed::Update::Snapshot(show::world(&playback.world, Status::Over));
        }))
    }

    fn admit_replay(&self) -> Result<OwnedSemaphorePermit, Error> {
        Arc::clone(&self.shared.replays)
            .try_acquire_owned()
            .map_err(|_| Error::LimitReached("too many replays are under way"))
    }
}
