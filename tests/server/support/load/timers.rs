//! Games that the server moves by itself, with turn timers and bots.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::Run;
use super::table::Table;
use crate::support::model::ladders::{playing, time};
use crate::support::model::{Checked, ensure};
use crate::support::*;
use crate::with;

const TURN_MS: u64 = 400;
const TURN: Duration = Duration::from_millis(TURN_MS);
const BOT_MS: u64 = 150;

/// A bot plays against two people, who often run out of time.
pub async fn slow_players(run: Run) -> Checked {
    while run.goes_on() {
        let table = create(&run, vec![NewPlayer::default(), NewPlayer::default(), bot()]).await?;
        table.play(async { tokio::try_join!(person(&table, 1), person(&table, 2)) }).await?;
    }
    Ok(())
}

/// Bots play to the end with no call on their game, which would load it.
pub async fn bots_alone(run: Run) -> Checked {
    while run.goes_on() {
        let (table, began) = (create(&run, vec![bot(), bot()]).await?, Instant::now());
        let running = with!(ListGamesRequest { status: GameStatus::Running.into() });
        loop {
            let listed: ListGamesResponse =
                run.call("GameService/ListGames", running.clone()).await?;
            if listed.games.iter().all(|game| game.game_id != table.id) {
                break;
            }
            ensure!(Recovery, began.elapsed() < Duration::from_mins(1), "bots have stopped");
            run.advance(1);
            sleep(TURN / 2).await;
        }
    }
    Ok(())
}

async fn create(run: &Run, players: Vec<NewPlayer>) -> Checked<Arc<Table>> {
    let rules = Rules {
        turn_timeout: millis(TURN_MS),
        bot_delay: millis(BOT_MS),
        overshoot: Overshoot::Win.into(),
        ..if run.one_in(3) { Rules::default() } else { rotation() }
    };
    let request = with!(CreateGameRequest { cell_count: 16, players, rules: Some(rules) });
    let table = Table::create(run, request).await?;
    run.audit_later(audit(Arc::clone(&table)));
    Ok(table)
}

async fn person(table: &Table, id: i32) -> Checked {
    let run = &table.run;
    let slowest = run.random(4..30);
    while run.goes_on() && playing(&table.get().await?, id).is_some() {
        let holds = table.press(id, false, None).await?;
        sleep(TURN * run.random(1..slowest) as u32 / 4).await;
        if holds {
            table.press(id, true, None).await?;
        }
        if table.get().await?.outcome.is_some() {
            break;
        }
    }
    Ok(())
}

/// In these games every event begins a turn, frees the dice or ends the game.
async fn audit(table: Arc<Table>) -> Checked {
    let (history, outages) = (table.history().await?, table.run.outages());
    let mut timeouts = HashMap::new();
    for (event, before) in history.events[1..].iter().zip(&history.states) {
        let [began, now] = [before.update_time, event.time].map(|stamp| time(stamp).unwrap());
        let deadline = event.holder_id.map(|_| now + TURN);
        ensure!(FairTimers, time(event.turn_deadline) == deadline, "a wrong deadline: {event:?}");
        match &event.kind {
            Some(Kind::TimedOut(late)) => {
                let due = began + TURN;
                let outage = outages.iter().find(|outage| outage.start < due && due < outage.end);
                ensure!(FairTimers, outage.is_none(), "{outage:?} cost a turn: {event:?}");
                let count = timeouts.entry(late.player_id).and_modify(|n| *n += 1).or_insert(1);
                ensure!(FairTimers, late.forfeited == (*count == 3), "timeout {count}: {event:?}");
            }
            Some(
                Kind::DiceHeld(DiceHeld { player_id, .. }) | Kind::Moved(Move { player_id, .. }),
            ) => {
                let is_bot = playing(before, *player_id).is_some_and(|player| player.bot);
                let waited = now >= began + Duration::from_millis(BOT_MS);
                ensure!(FairTimers, waited || !is_bot, "a bot did not wait: {event:?}");
                if matches!(event.kind, Some(Kind::Moved(_))) {
                    timeouts.remove(player_id);
                }
            }
            _ => {}
        }
    }
    Ok(())
}
