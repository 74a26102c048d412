//! Three players race for the dice of one game, for as long as the run lasts.

use std::sync::Arc;

use futures_util::future::try_join_all;

use super::Run;
use super::table::Table;
use crate::support::model::Checked;
use crate::support::*;

pub async fn buzzer(run: Run) -> Checked {
    race(create(&run).await?).await
}

pub(super) async fn create(run: &Run) -> Checked<Arc<Table>> {
    // The six cells before the last are closed, so the game never ends by itself.
    let cell_capacities = (9_994..10_000).map(|cell| (cell, 0)).collect();
    let request = CreateGameRequest { board_size: 100, cell_capacities, ..seeded(&[1, 2, 3]) };
    Table::create(run, request).await
}

pub(super) async fn race(table: Arc<Table>) -> Checked {
    table.play(try_join_all([1, 2, 3].map(|id| player(&table, id)))).await
}

async fn player(table: &Table, id: i32) -> Checked {
    let mut holds = false;
    while table.run.goes_on() {
        holds = table.press(id, holds, None).await?;
        if table.run.one_in(10) {
            table.get().await?;
        }
        table.run.pause(0..if holds { 2 } else { 12 }).await;
    }
    Ok(())
}
