//! Readers follow the feed, and resume from their cursors, while games come, end and are deleted.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use FeedChange::{Created, Deleted, Ended, Started};
use feed_entry::Game as Summary;

use super::Run;
use super::run::Next;
use super::stored::{self, Labels};
use crate::support::model::ladders::time;
use crate::support::model::{Checked, ensure, violation};
use crate::support::*;
use crate::with;

pub async fn readers(run: Run) -> Checked {
    let labels = stored::new_labels(&run);
    let (last, ends) = (Mutex::new(None), vec![Ended.into()]);
    let filter = with!(WatchFeedRequest { labels: labels.clone(), changes: ends });
    let is_last = |entry: &FeedEntry| {
        entry.change() == Ended && last.lock().unwrap().as_ref() == Some(&entry.game_id)
    };
    let playing = async {
        let deleted = games(&run, &labels).await?;
        let id = create(&run, &labels).await?;
        *last.lock().unwrap() = Some(id.clone());
        stored::cancel(&run, &id).await.map(|()| deleted)
    };
    let (deleted, all, filtered) = tokio::try_join!(
        playing,
        read(&run, WatchFeedRequest::default(), true, is_last),
        read(&run, filter, true, is_last),
    )?;
    run.audit_later(audit(run.clone(), labels, deleted, [all, filtered]));
    Ok(())
}

async fn create(run: &Run, labels: &Labels) -> Checked<String> {
    let (player_ids, open_seats) = (vec![1], run.random(0..2));
    let request = with!(CreateGameRequest { player_ids, open_seats, labels: labels.clone() });
    Ok(stored::create(run, request).await?.game_id)
}

/// Gives the games that it deleted.
async fn games(run: &Run, labels: &Labels) -> Checked<HashSet<String>> {
    let mut deleted = HashSet::new();
    while run.goes_on() {
        let game_id = create(run, labels).await?;
        if run.one_in(2) {
            let join =
                with!(JoinGameRequest { game_id: game_id.clone(), request_id: run.request_id() });
            run.try_call::<()>("GameService/JoinGame", join).await?.ok();
        }
        run.pause(0..20).await;
        let deletes = run.one_in(3);
        if !deletes || run.one_in(2) {
            stored::cancel(run, &game_id).await?;
        }
        if deletes {
            let request = DeleteGameRequest { game_id: game_id.clone() };
            run.call::<()>("GameService/DeleteGame", request).await?;
            deleted.insert(game_id);
        }
        run.advance(1);
    }
    Ok(deleted)
}

/// The entries up to the last. A reader that `wanders` drops its stream now and then.
async fn read(
    run: &Run,
    mut request: WatchFeedRequest,
    wanders: bool,
    is_last: impl Fn(&FeedEntry) -> bool,
) -> Checked<Vec<FeedEntry>> {
    let (mut entries, mut seen) = (Vec::new(), HashSet::new());
    loop {
        let mut stream = run.open("FeedService/WatchFeed", request.clone()).await?;
        loop {
            let WatchFeedResponse { cursor, entry } = match run.next(&mut stream).await? {
                Next::Message(response) => response,
                Next::Broken => break,
                Next::End => return Err(violation!(WholeFeed, "the feed ends with OK")),
            };
            request.after_cursor = cursor;
            let Some(entry) = entry else { continue };
            let is_new = seen.insert((entry.game_id.clone(), entry.change));
            ensure!(WholeFeed, is_new, "{entry:?} comes twice");
            run.cover(format!("the feed's {:?}", entry.change()));
            entries.push(entry);
            if entries.last().is_some_and(&is_last) {
                return Ok(entries);
            }
            if wanders && run.one_in(12) {
                run.pause(0..10).await;
                break;
            }
        }
    }
}

fn labels_of(entry: &FeedEntry) -> Option<&Labels> {
    entry.game.as_ref().map(|game| match game {
        Summary::Ladders(game) => &game.labels,
        Summary::Snake(game) => &game.labels,
    })
}

async fn audit(
    run: Run,
    labels: Labels,
    deleted: HashSet<String>,
    [all, filtered]: [Vec<FeedEntry>; 2],
) -> Checked {
    let games = stored::games(&run, &Labels::new()).await?;
    let request = with!(ListSnakeGamesRequest { page_size: 1_000 });
    let snakes: ListSnakeGamesResponse = run.call("ArcadeService/ListSnakeGames", request).await?;
    let end = create(&run, &Labels::new()).await?;
    let mut feed =
        read(&run, WatchFeedRequest::default(), false, |entry| entry.game_id == end).await?;
    feed.pop();

    // A deletion takes its game's earlier entries from a reader who has yet to get them.
    let is_kept =
        |entry: &FeedEntry| entry.change() == Deleted || !deleted.contains(&entry.game_id);
    let passes = |entry: &&FeedEntry| entry.change() == Ended && labels_of(entry) == Some(&labels);
    for (live, later) in
        [(all, Vec::from_iter(&feed)), (filtered, feed.iter().filter(passes).collect())]
    {
        let live = live.iter().filter(|entry| is_kept(entry));
        let mut later = later.into_iter().filter(|entry| is_kept(entry));
        for entry in live {
            let later = later.next();
            ensure!(
                OneOrder,
                Some(entry) == later,
                "a reader got {entry:?}, and a later one {later:?}"
            );
        }
    }

    let mut by_game: HashMap<&str, Vec<&FeedEntry>> = HashMap::new();
    feed.iter().for_each(|entry| by_game.entry(&entry.game_id).or_default().push(entry));
    let mut take = |id: &str, expected: &[&[FeedChange]]| {
        let entries = by_game.remove(id).unwrap_or_default();
        let changes = Vec::from_iter(entries.iter().map(|entry| entry.change()));
        ensure!(
            WithItsChange,
            expected.contains(&&changes[..]),
            "{id} has {changes:?}, not {expected:?}"
        );
        Ok(entries)
    };
    let ends_as = |entries: &[&FeedEntry], game: Summary| {
        let last = entries.last().and_then(|entry| entry.game.as_ref());
        ensure!(WithItsChange, last == Some(&game), "{game:?} ends in the feed as {last:?}");
        Ok(())
    };
    for id in &deleted {
        take(id, &[&[Deleted]])?;
    }
    let either: [&[_]; 2] = [&[Created, Started, Ended], &[Created, Ended]];
    for game in snakes.games {
        ends_as(&take(&game.game_id, &either)?, Summary::Snake(game))?;
    }
    for game in games {
        let events = stored::history(&run, &game.game_id).await?.events;
        let start = events.iter().find(|event| event.status() == GameStatus::Running);
        let entries = take(&game.game_id, &[either[usize::from(start.is_none())]])?;
        for (entry, event) in
            entries.iter().zip([events.first(), start, events.last()].iter().flatten())
        {
            ensure!(
                WithItsChange,
                time(entry.time) >= time(event.time),
                "{entry:?} is older than {event:?}"
            );
        }
        ends_as(&entries, Summary::Ladders(game))?;
    }
    ensure!(WithItsChange, by_game.is_empty(), "entries of no stored game: {by_game:?}");
    Ok(())
}
