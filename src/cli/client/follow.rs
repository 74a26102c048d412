//! Finds a game of either kind, and follows it, or the feed, across lost connections and restarts.

use std::cell::{Cell, RefCell};
use std::pin::pin;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use tonic::Streaming;

use super::failure::{Failure, Result, required};
use super::output::eprint;
use super::remote::{Remote, is_transient};
use crate::v1::{self, watch_game_response, watch_snake_game_response};

/// Keeps a server that fails each stream at once from being asked in a tight loop.
const RESUME_AFTER: Duration = Duration::from_millis(200);
/// A stream that takes this long to open is being retried.
const DISCONNECTED_AFTER: Duration = Duration::from_secs(5);

pub type SnakeUpdate = watch_snake_game_response::Update;

pub enum AnyGame {
    Ladders(Box<v1::Game>),
    Snake(Box<v1::SnakeGame>),
}

pub async fn find(remote: &Remote, game_id: &str) -> Result<AnyGame> {
    let missing = || Failure::new(format_args!("the server has no game with the id {game_id}"));
    look_up(remote, game_id).await?.ok_or_else(missing)
}

pub async fn look_up(remote: &Remote, game_id: &str) -> Result<Option<AnyGame>> {
    let request = v1::GetGameRequest { game_id: game_id.to_owned() };
    match remote.ladders(request, async |c, r| c.get_game(r).await).await {
        Err(failure) if failure.is_not_found() => {}
        found => return Ok(Some(AnyGame::Ladders(required(found?.game, "game")?.into()))),
    }
    let request = v1::GetSnakeGameRequest { game_id: game_id.to_owned() };
    match remote.arcade(request, async |c, r| c.get_snake_game(r).await).await {
        Err(failure) if failure.is_not_found() => Ok(None),
        found => Ok(Some(AnyGame::Snake(required(found?.game, "game")?.into()))),
    }
}

pub enum StreamItem<T> {
    Update(T),
    /// The stream broke, and is being opened again.
    Disconnected,
    Reconnected,
}

impl<T> StreamItem<T> {
    /// The update. News of the connection goes to standard error, and so stays out of the output.
    pub fn or_report(self) -> Option<T> {
        match self {
            Self::Update(update) => return Some(update),
            Self::Disconnected => eprint("Lost the server; trying again"),
            Self::Reconnected => eprint("Connected again"),
        }
        None
    }
}

/// Hands over each event after number `after` exactly once, up to the game's last.
pub async fn ladders(
    remote: &Remote,
    game_id: &str,
    after: u32,
    handle: impl AsyncFnMut(StreamItem<v1::GameEvent>) -> Result,
) -> Result {
    let seen = Cell::new(after);
    let open = async || {
        let request = v1::WatchGameRequest {
            game_id: game_id.to_owned(),
            after_sequence: Some(seen.get()),
            ..Default::default()
        };
        remote.ladders(request, async |c, r| c.watch_game(r).await).await
    };
    let read = |response: v1::WatchGameResponse| {
        let watch_game_response::Update::Event(event) = response.update? else { return None };
        seen.set(event.sequence);
        let over = event.status() == v1::GameStatus::Over;
        Some((event, over))
    };
    reconnecting(open, read, handle).await
}

/// Hands over a snapshot and all that follows, up to the game's end. It resumes with a snapshot.
pub async fn snake(
    remote: &Remote,
    game_id: &str,
    handle: impl AsyncFnMut(StreamItem<SnakeUpdate>) -> Result,
) -> Result {
    let open = async || {
        let request =
            v1::WatchSnakeGameRequest { game_id: game_id.to_owned(), ..Default::default() };
        remote.arcade(request, async |c, r| c.watch_snake_game(r).await).await
    };
    let read = |response: v1::WatchSnakeGameResponse| {
        let update = response.update?;
        let over = matches!(&update, SnakeUpdate::Snapshot(game) if game.status() == v1::SnakeStatus::Over);
        Some((update, over))
    };
    reconnecting(open, read, handle).await
}

/// Hands over each response that has an entry exactly once, and asks of each if it `is_last`.
pub async fn feed(
    remote: &Remote,
    request: v1::WatchFeedRequest,
    is_last: impl Fn() -> bool,
    handle: impl AsyncFnMut(StreamItem<v1::WatchFeedResponse>) -> Result,
) -> Result {
    let request = RefCell::new(request);
    let open = async || {
        let request = request.borrow().clone();
        remote.feed(request, async |c, r| c.watch_feed(r).await).await
    };
    let read = |response: v1::WatchFeedResponse| {
        let mut request = request.borrow_mut();
        (request.after_cursor, request.from_now) = (response.cursor.clone(), false);
        response.entry.is_some().then(|| (response, is_last()))
    };
    reconnecting(open, read, handle).await
}

/// `read` gives a response's update and whether it is the last, or nothing to skip it.
async fn reconnecting<R, T>(
    open: impl AsyncFn() -> Result<Streaming<R>>,
    read: impl Fn(R) -> Option<(T, bool)>,
    mut handle: impl AsyncFnMut(StreamItem<T>) -> Result,
) -> Result {
    let mut disconnected = false;
    loop {
        let mut opening = pin!(open());
        let mut stream = match timeout(DISCONNECTED_AFTER, &mut opening).await {
            Ok(stream) => stream?,
            Err(_) => {
                if !std::mem::replace(&mut disconnected, true) {
                    handle(StreamItem::Disconnected).await?;
                }
                opening.await?
            }
        };
        if disconnected {
            handle(StreamItem::Reconnected).await?;
        }
        while let Some(response) = next(&mut stream).await? {
            if let Some((update, last)) = read(response) {
                handle(StreamItem::Update(update)).await?;
                if last {
                    return Ok(());
                }
            }
        }
        disconnected = true;
        handle(StreamItem::Disconnected).await?;
        sleep(RESUME_AFTER).await;
    }
}

/// `None` when the stream must be opened again.
async fn next<T>(stream: &mut Streaming<T>) -> Result<Option<T>> {
    match stream.message().await {
        Err(status) if is_transient(&status) => Ok(None),
        other => Ok(other?),
    }
}

/// Plays a finished game of Snake again. That happens in memory: it takes no key there, and owes
/// nothing to the server that gave the replay.
pub async fn snake_replay(
    remote: &Remote,
    game_id: &str,
    mut handle: impl FnMut(SnakeUpdate) -> Result,
) -> Result {
    use v1::play_snake_replay_response::Update;
    let request = v1::GetSnakeReplayRequest { game_id: game_id.to_owned() };
    let replay = remote.arcade(request, async |c, r| c.get_snake_replay(r).await).await?.replay;
    super::remote::in_memory(async |own| {
        let request = v1::PlaySnakeReplayRequest { replay };
        let mut stream = own.arcade(request, async |c, r| c.play_snake_replay(r).await).await?;
        while let Some(response) = stream.message().await? {
            match response.update {
                Some(Update::Snapshot(game)) => handle(SnakeUpdate::Snapshot(game))?,
                Some(Update::Step(step)) => handle(SnakeUpdate::Step(step))?,
                None => {}
            }
        }
        Ok(())
    })
    .await
}
