//! Parties race for the seats of a pool, and players for those of a rematch. They send their calls
//! twice at once, and again later.

use std::collections::HashSet;

use futures_util::future::try_join_all;

use super::Run;
use super::answers::History;
use super::stored::{self, Labels};
use crate::support::model::ladders::time;
use crate::support::model::{Checked, ensure, violation};
use crate::support::*;
use crate::with;

type Seated = (QuickMatchRequest, QuickMatchResponse);

pub async fn pools(run: Run) -> Checked {
    while run.goes_on() {
        run.pause(10..40).await;
        let (labels, open_seats) = (stored::new_labels(&run), run.random(2..5));
        let game = with!(CreateGameRequest { open_seats, labels: labels.clone() });
        let party = |number: i32| {
            // The first two parties have a user in common.
            let player = |place: i32| {
                with!(NewPlayer {
                    name: format!("{number}/{place}"),
                    user_id: format!(
                        "user {}/{place}",
                        if place == 0 { number.max(1) } else { number }
                    ),
                })
            };
            QuickMatchRequest {
                pool: labels["round"].clone(),
                game: Some(game.clone()),
                players: (0..run.random(1..open_seats + 1)).map(player).collect(),
                request_id: run.request_id(),
            }
        };
        let seated = try_join_all((0..6).map(|number| seat(&run, party(number)))).await?;
        let seated: Vec<Seated> = seated.into_iter().flatten().collect();
        for (_, answer) in &seated {
            try_join_all(answer.seats.iter().map(|seat| leave(&run, &answer.game_id, seat)))
                .await?;
        }
        run.audit_later(audit_pool(run.clone(), labels, seated));
    }
    Ok(())
}

async fn seat(run: &Run, request: QuickMatchRequest) -> Checked<Option<Seated>> {
    let attempt = async || {
        run.pause(0..6).await;
        run.try_call::<QuickMatchResponse>("MatchService/QuickMatch", request.clone()).await
    };
    let (first, second) = tokio::try_join!(attempt(), attempt())?;
    run.advance(1);
    let answers = Vec::from_iter([first, second].into_iter().flatten());
    ensure!(OneSeat, answers.first() == answers.last(), "two attempts get {answers:?}");
    Ok(answers.into_iter().next().map(|answer| (request, answer)))
}

async fn leave(run: &Run, game_id: &str, seat: &Seat) -> Checked {
    run.advance(1);
    let player_id = seat.player.as_ref().map(|player| player.player_id);
    let request =
        LeaveGameRequest { game_id: game_id.into(), player_id, request_id: run.request_id() };
    run.bearing(&seat.player_token).try_call::<()>("GameService/LeaveGame", request).await.map(drop)
}

/// Each player who joined, with the place of that event in the history.
fn joins(history: &History) -> impl Iterator<Item = (usize, &Player)> {
    history.events.iter().enumerate().filter_map(|(place, event)| match &event.kind {
        Some(Kind::Joined(player)) => Some((place, player)),
        _ => None,
    })
}

async fn audit_pool(run: Run, labels: Labels, seated: Vec<Seated>) -> Checked {
    let (mut waits, mut found) = (Vec::new(), 0);
    for game in stored::games(&run, &labels).await? {
        let id = &game.game_id;
        ensure!(OneSeat, game.outcome.is_some(), "nobody was told of a seat in {game:?}");
        let history = stored::history(&run, id).await?;
        let mut joined: Vec<_> = joins(&history).collect();
        for &(place, player) in &joined {
            let is_over = |event: &&GameEvent| {
                event.status() != GameStatus::Waiting
                    || matches!(event.kind, Some(Kind::Left(left)) if left.player_id == player.player_id)
            };
            let (from, until) =
                (&history.events[place], history.events[place..].iter().find(is_over));
            waits.push((player.user_id.clone(), time(from.time), time(until.unwrap().time)));
        }
        for (request, answer) in seated.iter().filter(|(_, answer)| answer.game_id == *id) {
            let is_theirs = |(_, player): &mut (_, &Player)| {
                answer.seats.iter().any(|seat| seat.player.as_ref() == Some(player))
            };
            let party: Vec<_> = joined.extract_if(.., is_theirs).collect();
            ensure!(
                OneSeat,
                party.len() == answer.seats.len(),
                "{answer:?} is stored as {party:?}"
            );
            let names = party.iter().map(|(_, player)| &player.name);
            let is_whole = names.eq(request.players.iter().map(|player| &player.name))
                && party.is_sorted_by(|a, b| a.0 + 1 == b.0);
            ensure!(WholeParties, is_whole, "{:?} sit as {party:?}", request.players);
            run.cover(format!("a party of {}", party.len()));
            found += 1;
        }
        ensure!(OneSeat, joined.is_empty(), "nobody was told of the seats {joined:?}");
    }
    ensure!(OneSeat, found == seated.len(), "seats in games that are not stored: {seated:?}");
    waits.sort();
    for pair in waits.windows(2) {
        let overlap = pair[0].0 == pair[1].0 && pair[1].1 < pair[0].2;
        ensure!(OneSeat, !overlap, "a user waits twice in a pool: {pair:?}");
    }
    for (request, answer) in seated {
        let again = run.try_call("MatchService/QuickMatch", request).await?;
        ensure!(OneSeat, again.as_ref() == Ok(&answer), "a retry of {answer:?} gets {again:?}");
    }
    Ok(())
}

pub async fn rematches(run: Run) -> Checked {
    while run.goes_on() {
        run.pause(10..40).await;
        let (labels, player_ids) = (stored::new_labels(&run), Vec::from_iter(1..run.random(3..6)));
        let request = with!(CreateGameRequest {
            player_ids: player_ids.clone(),
            labels: labels.clone(),
            require_tokens: true
        });
        let first = stored::create(&run, request).await?;
        stored::cancel(&run.bearing(&first.host_token), &first.game_id).await?;
        let back = try_join_all(player_ids.iter().map(|&id| come_back(&run, &first, id))).await?;

        let successors: HashSet<_> = back.iter().map(|answer| &answer.game_id).collect();
        ensure!(OneSeat, successors.len() == 1, "one rematch leads to {successors:?}");
        let id = back[0].game_id.clone();
        let named = stored::game(&run, &first.game_id).await?.rematch_game_id;
        ensure!(OneSeat, named == id, "the players are in {id}, and their game names {named}");
        let game = stored::game(&run, &id).await?.game.unwrap();
        let mut sitting = Vec::from_iter(game.players.iter().map(|player| player.player_id));
        sitting.sort_unstable();
        let has_started = sitting == player_ids && game.status() == GameStatus::Running;
        ensure!(OneSeat, has_started, "everybody is back, and the rematch is {game:?}");
        for answer in &back {
            leave(&run, &id, answer.seat.as_ref().unwrap()).await?;
        }
        let auditor = run.clone();
        run.audit_later(async move {
            let games = stored::games(&auditor, &labels).await?;
            let ids = Vec::from_iter(games.into_iter().map(|game| game.game_id));
            ensure!(OneSeat, ids == [first.game_id, id], "a game and its rematches are {ids:?}");
            auditor.cover("a rematch");
            Ok(())
        });
    }
    Ok(())
}

async fn come_back(run: &Run, first: &CreateGameResponse, id: i32) -> Checked<RematchResponse> {
    let player = run.bearing(&first.player_tokens[&id]);
    let call = async |request_id| {
        run.pause(0..8).await;
        let request =
            RematchRequest { game_id: first.game_id.clone(), player_id: Some(id), request_id };
        let answer = player.try_call::<RematchResponse>("MatchService/Rematch", request).await?;
        answer.map_err(|reason| violation!(OneSeat, "player {id} cannot come back: {reason}"))
    };
    let (one, another) = tokio::try_join!(call(run.request_id()), call(String::new()))?;
    let later = call(run.request_id()).await?;
    run.advance(1);
    ensure!(
        OneSeat,
        one == another && one == later,
        "one player gets {:?}",
        [&one, &another, &later]
    );
    Ok(one)
}
