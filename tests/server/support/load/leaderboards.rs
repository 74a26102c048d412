//! A few users win, lose, leave and cancel short games of both kinds, which count for a leaderboard.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Run;
use super::answers::Action;
use super::table::Table;
use crate::support::model::{Checked, ensure};
use crate::support::*;
use crate::with;

const USERS: i32 = 4;

/// Each user's score and count of games.
type Totals = BTreeMap<String, (i64, i64)>;

pub async fn results(run: Run) -> Checked {
    let (name, mut tables, mut snakes) = (run.request_id(), Vec::new(), Totals::new());
    while run.goes_on() {
        run.pause(10..30).await;
        tables.push(ladders(&run, &name).await?);
        let (user, score) = snake(&run, &name).await?;
        let (best, games) = snakes.entry(user).or_insert((score, 0));
        (*best, *games) = (score.max(*best), *games + 1);
    }
    let auditor = run.clone();
    run.audit_later(async move {
        let wins = wins(&auditor, &tables).await?;
        check(&auditor, LeaderboardKind::LaddersWins, &name, wins).await?;
        check(&auditor, LeaderboardKind::SnakeScore, &name, snakes).await
    });
    Ok(())
}

fn user(number: i32) -> String {
    format!("user {}", number % USERS)
}

async fn ladders(run: &Run, name: &str) -> Checked<Arc<Table>> {
    let first = run.random(0..USERS);
    let player = |number| with!(NewPlayer { user_id: user(first + number) });
    let request = with!(CreateGameRequest {
        cell_count: 7,
        players: vec![player(0), player(1)],
        rules: Some(Rules { overshoot: Overshoot::Win.into(), ..rotation() }),
        leaderboards: vec![name.into()],
    });
    let table = Table::create(run, request).await?;
    let turns = async {
        for turn in 0..run.random(1..6) {
            let id = 1 + turn % 2;
            let roll = Action::Press { player: id, rolls: true, if_sequence: None };
            table.act(if run.one_in(6) { Action::Leave(id) } else { roll }).await?;
        }
        Ok(())
    };
    table.play(turns).await?;
    Ok(table)
}

async fn snake(run: &Run, name: &str) -> Checked<(String, i64)> {
    let (user_id, autopilot) = (user(run.random(0..USERS)), Autopilot::FillBoard.into());
    let request = with!(CreateSnakeGameRequest {
        settings: Some(with!(SnakeSettings { rows: 4, columns: 4, manual_clock: true, autopilot })),
        leaderboards: vec![name.into()],
        user_id: user_id.clone(),
        request_id: run.request_id(),
    });
    let CreateSnakeGameResponse { game_id, .. } =
        run.call("ArcadeService/CreateSnakeGame", request).await?;
    let start =
        with!(StartSnakeGameRequest { game_id: game_id.clone(), request_id: run.request_id() });
    run.call::<()>("ArcadeService/StartSnakeGame", start).await?;
    let (count, request_id) = (run.random(1..120), run.request_id());
    let tick = with!(TickSnakeGameRequest { game_id: game_id.clone(), count, request_id });
    run.call::<()>("ArcadeService/TickSnakeGame", tick).await?;
    let end = EndSnakeGameRequest { game_id };
    let ended: EndSnakeGameResponse = run.call("ArcadeService/EndSnakeGame", end).await?;
    Ok((user_id, ended.game.unwrap().score.into()))
}

async fn wins(run: &Run, tables: &[Arc<Table>]) -> Checked<Totals> {
    let mut totals = Totals::new();
    for table in tables {
        let history = table.history().await?;
        let game = history.states.last().unwrap();
        let winner = game.outcome.as_ref().unwrap().winner_id;
        let counts = history.events.iter().any(
            |event| matches!(&event.kind, Some(Kind::Moved(moved)) if Some(moved.player_id) == winner),
        );
        run.cover(if counts { "a game that counts" } else { "a game that does not count" });
        for player in game.players.iter().filter(|_| counts) {
            let (wins, games) = totals.entry(player.user_id.clone()).or_default();
            (*wins, *games) = (*wins + i64::from(winner == Some(player.player_id)), *games + 1);
        }
    }
    Ok(totals)
}

async fn check(run: &Run, kind: LeaderboardKind, name: &str, expected: Totals) -> Checked {
    let request = with!(GetLeaderboardRequest { kind: kind.into(), name: name.into() });
    let GetLeaderboardResponse { entries, .. } =
        run.call("LeaderboardService/GetLeaderboard", request).await?;
    let totals: Totals =
        entries.iter().map(|entry| (entry.user_id.clone(), (entry.score, entry.games))).collect();
    ensure!(
        CountedOnce,
        totals == expected,
        "{kind:?} has {totals:?}, and the games give {expected:?}"
    );
    let is_ranked = entries.is_sorted_by(|a, b| a.score >= b.score)
        && (1..).zip(&entries).all(|(rank, entry)| entry.rank == rank);
    ensure!(CountedOnce, is_ranked, "out of order: {entries:?}");
    Ok(())
}
