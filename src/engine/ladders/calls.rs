//! The board game's calls that are not plain commands: creating, watching and analysing.

use std::sync::Arc;
use std::time::Duration;

use async_stream::try_stream;
use futures_util::stream::{self, StreamExt};

use super::Ladders;
use crate::codec::ladders::{request, show};
use crate::codec::record::{Caller, Request, Secrets};
use crate::engine::registry::Created;
use crate::engine::watchers::Next;
use crate::engine::{Creator, Error, Registry, Stream};
use crate::rules::draws::Seed;
use crate::rules::ladders::{Game, Status, analyze};
use crate::rules::violations::Violations;
use crate::store::GameId;
use crate::v1;
use crate::v1::watch_game_response::Update;

const MIN_GUEST_BOT_DELAY: Duration = Duration::from_millis(100);
/// How much a watcher who is behind holds at once.
const WATCH_PAGE: u32 = 48;
const WATCH_PAGE_BYTES: usize = 4 << 10;

impl Registry<Ladders> {
    pub async fn create(
        self: &Arc<Self>,
        mut asked: v1::CreateGameRequest,
        creator: Creator,
    ) -> Result<Created<Ladders>, Error> {
        let mut violations = Violations::default();
        let request_id = std::mem::take(&mut asked.request_id);
        let request =
            Request::new(&request_id, "CreateGame", &asked, Caller::Newcomer, &mut violations);
        let secrets = creator.secrets(
            Seed::requested(&asked.seed, rand::random(), &mut violations),
            asked.require_tokens,
        );
        let mut setup = request::setup(asked, &mut violations);
        if creator.guest {
            setup.rules.bot_delay =
                setup.rules.bot_delay.map(|delay| delay.max(MIN_GUEST_BOT_DELAY));
        }
        let game = Game::new(setup, secrets.seed.clone(), self.shared.clock.now(), violations)?;
        let id = self.id_for(request.as_ref());
        let creation = show::created(Ladders::new(id, game, &secrets).snapshot());
        self.insert(Created { id, creation, secrets }, request).await
    }

    /// Every event after `after`, or else a snapshot and every event after that.
    pub async fn watch(
        self: &Arc<Self>,
        id: GameId,
        after: Option<u32>,
        admit: impl FnOnce(&Secrets) -> Result<(), Error>,
    ) -> Result<Stream<Update>, Error> {
        let following = self.follow(id, |live| {
            admit(&live.history.secrets)?;
            let (ladders, newest) = (&live.history.game, live.history.number);
            if after.is_some_and(|after| after > newest) {
                return Err(Error::SequenceAhead { newest });
            }
            let nothing_to_come =
                ladders.game.status == Status::Over && after.is_none_or(|after| after == newest);
            Ok((
                live.claim.key,
                after.is_none().then(|| Box::new(ladders.snapshot())),
                nothing_to_come,
            ))
        });
        let ((key, snapshot, mut over), mut cursor) = following.await?;
        cursor.position = after.map_or(cursor.position, u64::from);

        let registry = Arc::clone(self);
        let events = try_stream! {
            while !over {
                match cursor.next().await? {
                    Next::Update(event) => {
                        over = event.outcome.is_some();
                        yield event;
                    }
                    Next::Behind { newest } => {
                        let [read, newest] = [cursor.position, newest].map(|n| u32::try_from(n).unwrap_or(u32::MAX));
                        // Boxed, so that the watchers who keep up do not carry room for it.
                        let page = registry.facts::<v1::GameEvent>(id, key, read, WATCH_PAGE.min(newest - read), WATCH_PAGE_BYTES);
                        for event in Box::pin(page).await? {
                            let event = event?;
                            cursor.position += 1;
                            over = event.outcome.is_some();
                            yield Arc::new(event);
                        }
                    }
                }
            }
        };
        // The messages are large, so they are made last, and no waiting watcher holds room for one.
        let events =
            events.map(|event: Result<_, Error>| Ok(Update::Event(Arc::unwrap_or_clone(event?))));
        let snapshot = stream::iter(snapshot).map(|game| Ok(Update::Snapshot(*game)));
        Ok(Box::pin(snapshot.chain(events)))
    }

    pub async fn analyze(
        &self,
        asked: v1::AnalyzeBoardRequest,
    ) -> Result<v1::AnalyzeBoardResponse, Error> {
        self.shared.check_running()?;
        let (board, movement, start) = request::analysis(asked)?;
        self.shared
            .workers
            .admit()?
            .run(move || show::analysis(analyze(&board, movement, start)))
            .await
    }
}
