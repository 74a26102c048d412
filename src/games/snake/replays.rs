//! Replays: reading a finished game's from its records, and playing any.

use std::sync::Arc;

use async_stream::try_stream;
use futures_util::StreamExt;

use super::codec::{load, show};
use super::error::Error;
use super::game::Snake;
use super::rules::{Game, Playback, Replay, Status, Step};
use crate::common::budget::{Account, Budget, Limit};
use crate::common::task;
use crate::engine::{self, Registry};
use crate::transport::{Call, Responses};
use crate::v1::{self, play_snake_replay_response::Update};

/// The inputs of one replay can take 2 MB.
const MAX_UNDER_WAY: usize = 32;
const REPLAYS: Limit = Limit { name: "replays", message: "too many replays are under way" };
/// How many records are read, or steps worked out, at once.
const BATCH: u16 = 1_024;

pub struct Replays {
    games: Arc<Registry<Snake>>,
    under_way: Budget,
}

impl Replays {
    pub fn new(games: Arc<Registry<Snake>>) -> Self {
        Self { under_way: games.shared.budget(&REPLAYS, MAX_UNDER_WAY), games }
    }

    pub async fn read(&self, call: Call) -> Result<Replay, Error> {
        let account = call.sender.account;
        let following = self.games.follow(call, |snake, last| {
            let Game { world, status, .. } = &snake.game;
            if *status != Status::Over {
                return Err(Error::WrongStatus("a game has a replay only when it is over"));
            }
            let (settings, seed) = (Arc::clone(world.settings()), world.seed().reveal().into());
            Ok((last, Replay { settings, seed, inputs: Vec::new(), ticks: world.progress().tick }))
        });
        // The cursor keeps the game loaded, and so safe from deletion, while its records are read.
        let ((last, mut replay), cursor) = following.await?;
        let _permit = self.under_way.take(account, 1).map_err(engine::Error::from)?;

        let (mut read, mut tick) = (1, 0);
        while read < last {
            let count = u32::from(BATCH).min(last - read);
            for change in self.games.facts(&cursor, read, count, usize::MAX).await? {
                let change = change?;
                replay.inputs.extend(load::inputs(&change, tick).map_err(engine::Error::from)?);
                (read, tick) = (read + 1, change.tick);
            }
        }
        Ok(replay)
    }

    pub fn play(
        &self,
        account: Account,
        mut playback: Box<Playback>,
    ) -> Result<Responses<v1::PlaySnakeReplayResponse>, engine::Error> {
        let (permit, shared) = (self.under_way.take(account, 1)?, Arc::clone(&self.games.shared));
        let updates = try_stream! {
            let _permit = permit;
            let settings = Arc::clone(playback.world.settings());
            yield Update::Snapshot(show::world(&playback.world, Status::Ready));
            loop {
                shared.check_running()?;
                let steps: Vec<Step>;
                let batch = move || (playback.by_ref().take(BATCH.into()).collect(), playback);
                (steps, playback) = task::blocking(batch).await?;
                for step in &steps {
                    yield Update::Step(show::step(&settings, step));
                }
                if steps.len() < BATCH.into() {
                    break;
                }
            }
            playback.world.give_up();
            yield Update::Snapshot(show::world(&playback.world, Status::Over));
        };
        let response = |update: Result<_, engine::Error>| {
            Ok(v1::PlaySnakeReplayResponse { update: Some(update?) })
        };
        Ok(Responses::new(updates.map(response)))
    }
}
