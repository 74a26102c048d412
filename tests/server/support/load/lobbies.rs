//! One short game after another, in which more people come than there are seats, some leave, and
//! the host seats bots, starts early and cancels.

use futures_util::future::try_join_all;

use super::Run;
use super::answers::{Action, Reply};
use super::table::Table;
use crate::support::model::Checked;
use crate::support::*;
use crate::with;

pub async fn lobbies(run: Run) -> Checked {
    while run.goes_on() {
        let order = if run.one_in(2) { rotation() } else { Rules::default() };
        let rules = Rules { bot_delay: millis(50), roll_again_on_six: run.one_in(2), ..order };
        let open_seats = run.random(2..6);
        let request = with!(CreateGameRequest { open_seats, rules: Some(rules) });
        let table = Table::create(&run, request).await?;
        let guests = try_join_all((0..4).map(|_| guest(&table)));
        table.play(async { tokio::try_join!(guests, host(&table)) }).await?;
    }
    Ok(())
}

async fn guest(table: &Table) -> Checked {
    let run = &table.run;
    run.pause(0..20).await;
    let Reply::Joined(joined) = table.act(Action::Join { bot: false }).await? else {
        return Ok(());
    };
    let id = joined.player.unwrap().player_id;
    // A guest pays no heed to the game, and so meets every refusal.
    for _ in 0..run.random(1..7) {
        let if_sequence = run.one_in(3).then(|| table.known());
        run.pause(0..6).await;
        if run.one_in(6) {
            table.act(Action::Leave(id)).await?;
        } else {
            table.press(id, run.one_in(2), if_sequence).await?;
        }
    }
    Ok(())
}

async fn host(table: &Table) -> Checked {
    let run = &table.run;
    for _ in 0..2 {
        run.pause(0..15).await;
        let action = match run.random(0..10) {
            0..4 => Action::Start,
            4..6 => Action::Join { bot: true },
            6 => Action::Leave(run.random(1..4)),
            7 => Action::Cancel,
            _ => {
                let capacity = run.one_in(2).then(|| run.random(0..3));
                Action::SetCapacity { cell: run.random(1..7), capacity }
            }
        };
        table.act(action).await?;
    }
    Ok(())
}
