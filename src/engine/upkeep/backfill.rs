//! What a game of storage format 1 would have stored beside its records, from those records.

use crate::common::time::Time;
use crate::engine::Registry;
use crate::engine::stored::history::History;
use crate::engine::{Error, Game, Stage, tags};
use crate::store::{Backfill, Unindexed};

impl<G: Game> Registry<G> {
    pub(super) async fn retrace(
        &self,
        Unindexed { key, id, time, .. }: Unindexed,
        filled: &mut Backfill,
    ) -> Result<(), Error> {
        let first = self.envelopes(id, key, 1, 1).await?.remove(0);
        let request = first.key;
        let mut history = History::<G>::from_envelope(id, first)?;
        let last_time = Time(time);
        let created = history.game.time().unwrap_or(last_time);
        filled.alias = request.as_ref().map(tags::request::<G>);
        filled.entries = history.first_entries(created);

        if history.game.stage() == Stage::Created {
            let waits = |game: &G| game.stage() == Stage::Created;
            history = self.replay_from(key, id, Some(history), waits).await?;
            if history.game.stage() == Stage::Started {
                filled.entries.push(history.entry(Stage::Started, created));
            }
        }
        let history = self.catch_up(self.find(id).await?, id, Some(history)).await?;
        let last_time = last_time.max(created);
        if history.game.stage() == Stage::Ended {
            filled.entries.push(history.entry(Stage::Ended, last_time));
        }
        filled.summary = Some(history.header(last_time).summary);
        Ok(())
    }
}
