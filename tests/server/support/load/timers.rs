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
        let players = vec![NewPlayer::default(), NewPlayer::default(), bot()];
        let table = create(&run, players, either_order(&run)).await?;
        table.play(async { tokio::try_join!(person(&table, 1), person(&table, 2)) }).await?;
    }
    Ok(())
}

/// Bots play to the end.
pub async fn bots_alone(run: Run) -> Checked {
    while run.goes_on() {
        leave_alone(&*create(&run, vec![bot(), bot()], either_order(&run)).await?).await?;
    }
    Ok(())
}

/// The only player never rolls, and so forfeits.
pub async fn absent_player(run: Run) -> Checked {
    while run.goes_on() {
        leave_alone(&*create(&run, vec![NewPlayer::default()], rotation()).await?).await?;
    }
    Ok(())
}

/// Waits for the game's end with no call on it, which would load it.
async fn leave_alone(table: &Table) -> Checked {
    let (run, began) = (&table.run, Instant::now());
    let running = with!(ListGamesRequest { status: GameStatus::Running.into() });
    loop {
        let listed: ListGamesResponse = run.call("GameService/ListGames", running.clone()).await?;
        if listed.games.iter().all(|game| game.game_id != table.id) {
            return Ok(());
        }
        ensure!(Recovery, began.elapsed() < Duration::from_mins(1), "bots or timers have stopped");
        run.advance(1);
        sleep(TURN / 2).await;
    }
}

fn either_order(run: &Run) -> Rules {
    if run.one_in(3) { Rules::default() } else { rotation() }
}

async fn create(run: &Run, players: Vec<NewPlayer>, order: Rules) -> Checked<Arc<Table>> {
    let rules = Rules {
        turn_timeout: millis(TURN_MS),
        bot_delay: millis(BOT_MS),
        overshoot: Overshoot::Win.into(),
        ..order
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
    let (mut timeouts, mut restarts) = (HashMap::new(), 0);
    for (event, before) in history.events[1..].iter().zip(&history.states) {
        let [began, now] = [before.update_time, event.time].map(|stamp| time(stamp).unwrap());
        let deadline = event.holder_id.map(|_| now + TURN);
        ensure!(FairTimers, time(event.turn_deadline) == deadline, "a wrong deadline: {event:?}");
        match &event.kind {
            Some(Kind::TimedOut(late)) => {
                let due = began + TURN;
                // An outage that leaves under half of the turn counts too, but only three times.
                let grace = if restarts < 3 { TURN / 2 } else { Duration::ZERO };
                let outage =
                    outages.iter().find(|outage| outage.start < due && due < outage.end + grace);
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
        restarts =
            if matches!(event.kind, Some(Kind::TurnRestarted(_))) { restarts + 1 } else { 0 };
    }
    Ok(())
}
