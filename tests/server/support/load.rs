//! Players and watchers that ride out any failure, and a check of all that they were told.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinSet;

use super::*;
use crate::with;

/// Gives a client of some server. It is asked again for each attempt.
pub type Dial = Arc<dyn Fn() -> Client + Send + Sync>;

/// An attempt at a server that has frozen is given up after this long.
const ATTEMPT: Duration = Duration::from_secs(2);

/// Sends a call until a server answers it.
pub async fn insist<T>(dial: &Dial, call: impl Fn(Client) -> Attempt<T>) -> T {
    eventually("a call is answered", || {
        let attempt = tokio::time::timeout(ATTEMPT, call(dial()));
        async { attempt.await.ok()?.inspect_err(check_passing).ok() }
    })
    .await
}

pub type Attempt<T> = std::pin::Pin<Box<dyn Future<Output = Result<T, Status>> + Send>>;

/// A failure must be one that the contract says to retry, or a broken connection.
fn check_passing(status: &Status) {
    assert!(
        status.code() == Code::Unavailable || std::error::Error::source(status).is_some(),
        "{status:?}"
    );
}

/// A hold or a roll, and what it was answered.
#[derive(Debug, Clone)]
struct Call {
    game: usize,
    player: i32,
    rolls: bool,
    request_id: String,
    /// The newest event of this game that anybody had been told of when the call was first sent.
    known: u32,
    answer: RollDiceAndMoveResponse,
}

pub struct Load {
    dial: Dial,
    pub games: Vec<String>,
    stop: Arc<AtomicBool>,
    /// For each game, the newest event that anybody has been told of.
    known: Arc<watch::Sender<Vec<u32>>>,
    calls: Arc<Mutex<Vec<Call>>>,
    players: JoinSet<()>,
    watchers: JoinSet<(usize, Vec<GameEvent>)>,
}

impl Load {
    /// Starts `count` games, each with three players racing for the dice and a watcher.
    pub async fn start(dial: Dial, count: usize, pause: Duration) -> Self {
        let mut load = Self {
            dial,
            games: Vec::new(),
            stop: Arc::default(),
            known: watch::Sender::new(vec![1; count]).into(),
            calls: Arc::default(),
            players: JoinSet::new(),
            watchers: JoinSet::new(),
        };
        for game in 0..count {
            // The six cells before the last are closed, so the game never ends by itself.
            let cell_capacities = (9_994..10_000).map(|cell| (cell, 0)).collect();
            let request = CreateGameRequest {
                board_size: 100,
                cell_capacities,
                request_id: format!("create {game}"),
                ..seeded(&[1, 2, 3])
            };
            let created = insist(&load.dial, |client| {
                let request = request.clone();
                Box::pin(async move { client.games().create_game(request).await })
            });
            load.games.push(created.await.into_inner().game_id);
            (1..=3).for_each(|player| load.play(game, player, pause));
            load.watch(game, pause);
        }
        load
    }

    fn play(&mut self, game: usize, player: i32, pause: Duration) {
        let (dial, id) = (self.dial.clone(), self.games[game].clone());
        let (stop, known, calls) = (self.stop.clone(), self.known.clone(), self.calls.clone());
        self.players.spawn(async move {
            let mut rolls = false;
            for n in (0..).take_while(|_| !stop.load(SeqCst)) {
                let request_id = format!("{player}-{n}");
                let mut call = Call {
                    game,
                    player,
                    rolls,
                    request_id,
                    known: known.borrow()[game],
                    answer: Default::default(),
                };
                call.answer = send(&dial, &id, &call).await;
                known.send_modify(|known| known[game] = known[game].max(call.answer.sequence));
                rolls = call.answer.holder_id == Some(player);
                calls.lock().unwrap().push(call);
                tokio::time::sleep(pause).await;
            }
        });
    }

    fn watch(&mut self, game: usize, pause: Duration) {
        let (dial, id, known) = (self.dial.clone(), self.games[game].clone(), self.known.clone());
        self.watchers.spawn(async move {
            let mut seen: Vec<GameEvent> = Vec::new();
            loop {
                let after = seen.last().map_or(0, |event| event.sequence);
                let opening = insist(&dial, |client| {
                    let id = id.clone();
                    Box::pin(async move { client.try_watch(&id, Some(after)).await })
                });
                let mut watcher = opening.await;
                while let Ok(Ok(next)) = tokio::time::timeout(ATTEMPT, watcher.try_next())
                    .await
                    .map(|next| next.inspect_err(check_passing))
                {
                    let Some(event) = next else { return (game, seen) };
                    known.send_modify(|known| known[game] = known[game].max(event.sequence));
                    let leaves = event.sequence % 16 == 0;
                    seen.push(event);
                    // Unwatched for a while, the game can be evicted, and the watcher falls behind.
                    if leaves {
                        drop(watcher);
                        tokio::time::sleep(20 * pause).await;
                        break;
                    }
                }
            }
        });
    }

    /// Waits until every game has had that many more events.
    pub async fn advance(&mut self, events: u32) {
        let from = self.known.borrow().clone();
        let mut known = self.known.subscribe();
        tokio::select! {
            _ = known.wait_for(|now| now.iter().zip(&from).all(|(now, from)| *now >= from + events)) => {}
            Some(ended) = self.players.join_next() => panic!("a player stopped: {ended:?}"),
            () = tokio::time::sleep(Duration::from_mins(2)) => panic!("the games stopped moving"),
        }
    }

    /// Ends the games, and checks every answer and every watcher against the stored histories.
    pub async fn check(self) {
        self.stop.store(true, SeqCst);
        self.players.join_all().await;
        for id in &self.games {
            let request = CancelGameRequest { game_id: id.clone(), request_id: "cancel".into() };
            insist(&self.dial, |client| {
                let request = request.clone();
                Box::pin(async move { client.games().cancel_game(request).await })
            })
            .await;
        }
        let calls = std::mem::take(&mut *self.calls.lock().unwrap());
        for (game, watched) in self.watchers.join_all().await {
            let (id, client) = (&self.games[game], (self.dial)());
            let history = client.watch(id, 0).await.until_the_end().await;
            assert!(watched == history, "a watcher saw another history than the stored one");
            assert_eq!(model::fold(&history), client.get(id).await);

            let calls: Vec<&Call> = calls.iter().filter(|call| call.game == game).collect();
            calls.iter().for_each(|call| check_answer(call, &history));
            let mut made: Vec<&Call> =
                calls.into_iter().filter(|call| call.answer.success()).collect();
            made.sort_by_key(|call| call.answer.sequence);
            let sequences: Vec<u32> = made.iter().map(|call| call.answer.sequence).collect();
            assert!(
                sequences == (2..history.len() as u32).collect::<Vec<_>>(),
                "an event belongs to no answered call, or to two"
            );
            for call in made.iter().rev().take(8) {
                assert_eq!(
                    send(&self.dial, id, call).await,
                    call.answer,
                    "a retry got another answer"
                );
            }
        }
    }
}

async fn send(dial: &Dial, id: &str, call: &Call) -> RollDiceAndMoveResponse {
    insist(dial, |client| {
        let (id, Call { player, rolls, request_id, .. }) = (id.to_owned(), call.clone());
        Box::pin(async move {
            if rolls {
                return client.try_roll(&id, player, &request_id).await;
            }
            let HoldDiceResponse { success, refusal, holder_id, sequence } =
                client.try_hold(&id, player, &request_id).await?;
            Ok(with!(RollDiceAndMoveResponse { success, refusal, holder_id, sequence }))
        })
    })
    .await
}

fn check_answer(call: &Call, history: &[GameEvent]) {
    let Call { answer, player, .. } = call;
    let event = history
        .get(answer.sequence as usize - 1)
        .unwrap_or_else(|| panic!("an answered event is lost: {call:?}"));
    assert!(
        answer.sequence >= call.known + u32::from(answer.success()),
        "an answer from the past: {call:?}"
    );
    assert_eq!(answer.holder_id, event.holder_id, "{call:?}");
    match (answer.success(), call.rolls) {
        (true, true) => assert_eq!(
            event.kind,
            answer.r#move.clone().filter(|moved| moved.player_id == *player).map(Kind::Moved),
            "{call:?}"
        ),
        (true, false) => assert_eq!(
            event.kind,
            Some(Kind::DiceHeld(DiceHeld { player_id: *player })),
            "{call:?}"
        ),
        (false, false) => {
            assert_eq!(answer.refusal(), Refusal::DiceAlreadyHeld, "{call:?}");
            assert!(
                event.holder_id.is_some_and(|holder| holder != *player),
                "a hold took effect and was refused: {call:?}"
            );
        }
        (false, true) => panic!("the holder's roll was refused: {call:?}"),
    }
}
