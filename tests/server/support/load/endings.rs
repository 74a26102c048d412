//! Short games that are played for places, and that a limit or the host may cut short.

use futures_util::future::try_join_all;

use super::Run;
use super::answers::Action;
use super::table::Table;
use crate::support::model::ladders::{is_past_the_limit, playing, time};
use crate::support::model::{Checked, referee};
use crate::support::*;
use crate::with;

pub async fn limits(run: Run) -> Checked {
    while run.goes_on() {
        let in_turns = !run.one_in(3);
        let rules = Rules {
            dice: run.random(0..3),
            overshoot: Overshoot::Win.into(),
            bot_delay: millis(120),
            places: run.random(0..4),
            round_limit: if in_turns { run.random(0..3) } else { 0 },
            time_limit: millis(1_000).filter(|_| !run.one_in(4)),
            draw_first_turn: in_turns,
            ..if in_turns { rotation() } else { Rules::default() }
        };
        let players = vec![NewPlayer::default(), bot(), NewPlayer::default()];
        let cell_count = if run.one_in(2) { 6 } else { 200 };
        let request = with!(CreateGameRequest { cell_count, players, rules: Some(rules) });
        let table = Table::create(&run, request).await?;
        let people = try_join_all([1, 3].map(|id| person(&table, id)));
        table.play(async { tokio::try_join!(people, host(&table)) }).await?;
        judge(&table).await?;
        run.audit_later(async move { note_ending(&table).await });
    }
    Ok(())
}

async fn person(table: &Table, id: i32) -> Checked {
    let run = &table.run;
    for _ in 0..6 {
        run.pause(0..45).await;
        // A player presses once more after a finish or the end, so that those refusals are judged too.
        let is_done = playing(&table.get().await?, id).is_none();
        if run.one_in(10) {
            table.act(Action::Leave(id)).await?;
        } else if table.press(id, false, None).await? {
            table.press(id, true, None).await?;
        }
        if is_done {
            break;
        }
    }
    Ok(())
}

async fn host(table: &Table) -> Checked {
    if table.run.one_in(3) {
        table.run.pause(0..120).await;
        table.act(Action::End).await?;
    }
    Ok(())
}

async fn judge(table: &Table) -> Checked {
    let history = table.history().await?;
    referee::check(&history.events, &history.states)
}

/// It waits for the audit, when every outage is known.
async fn note_ending(table: &Table) -> Checked {
    let (run, history) = (&table.run, table.history().await?);
    let (first, last) = (&history.states[0], history.events.last().unwrap());
    let (deadline, round_limit) =
        (time(first.end_deadline), first.rules.as_ref().unwrap().round_limit);
    run.cover(match last.kind {
        Some(Kind::TimeCalled(_)) if !is_past_the_limit(last, first) => "the host calls time",
        Some(Kind::TimeCalled(_))
            if run.outages().iter().any(|it| it.contains(&deadline.unwrap())) =>
        {
            "time runs out in an outage"
        }
        Some(Kind::TimeCalled(_)) => "time runs out",
        _ if last.rounds > 0 && last.rounds == round_limit as u32 => "the rounds run out",
        _ => "no limit is reached",
    });
    Ok(())
}
