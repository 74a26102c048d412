//! A ban or an erasure that fails or is killed midway, and what a clean stop leaves in the folder.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use futures_util::future::join_all;
use rustix::process::Signal;

use super::life::*;
use super::site::*;
use crate::erasure::{holds, stop_and_search};
use crate::support::*;

on_each_store!(
    a_repeat_finishes_a_ban_whichever_write_fails,
    a_repeat_finishes_an_erasure_whichever_write_fails,
);

/// Fails each write of `remove` in each way, and checks the site after a repeat.
async fn at_every_write(
    backing: Backing,
    remove: impl AsyncFn(&Site) -> Result<(), Status>,
    check: impl AsyncFn(&Site),
) {
    let faults = [(Fault::Refuse, false), (Fault::LoseAnswer, false), (Fault::Panic, true)];
    for (fault, crashes) in faults {
        for spared in 0.. {
            let mut site = Site::on(backing).await;
            live(&site).await;
            let hosted = host(&site).await;
            let store = Arc::clone(&site.harness.store);
            let mut faults = std::iter::repeat_n(Fault::None, spared).chain([fault.clone()]);
            let writes = *store.writes_begun.borrow();
            store.plan(move || faults.next().unwrap_or_default());
            if remove(&site).await.is_ok() {
                assert!(spared > 5 && *store.writes_begun.borrow() - writes <= spared);
                break;
            }
            if crashes {
                store.cut_off.store(true, SeqCst);
                site.crash().await;
            }
            remove(&site).await.unwrap();
            check(&site).await;
            void(site.bearing(&hosted.host_token).cancel(&hosted.game_id).await);
        }
    }
}

async fn a_repeat_finishes_a_ban_whichever_write_fails(backing: Backing) {
    let check = async |site: &Site| {
        assert_in_no_game(site, ID).await;
        banned(site.games().create_game(table([ottoline()], 1)).await, ID);
    };
    at_every_write(backing, async |site| site.ban(ID).await, check).await;
}

async fn a_repeat_finishes_an_erasure_whichever_write_fails(backing: Backing) {
    let check = async |site: &Site| assert_forgotten(site).await;
    at_every_write(backing, async |site| site.forget(ID).await, check).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_is_killed_as_it_forgets_finishes_and_leaves_sound_games_and_no_trace() {
    let data = tempfile::tempdir().unwrap();
    let mut server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let play = async |_| {
        let id = client
            .create(CreateGameRequest {
                leaderboards: vec!["all".into()],
                ..table([other("bo")], 1)
            })
            .await;
        client.join(&id, ottoline()).await.unwrap();
        client.turn(&id, 1).await;
        id
    };
    let ids = join_all((0..120).map(play)).await;
    assert!(holds(data.path(), NAME));

    while let client = server.client()
        && let left @ 1.. = games_of(&client, ID).await.len()
    {
        let forgetting = tokio::spawn(async move { client.forget(ID).await });
        let client = server.client();
        let has_begun = async || (games_of(&client, ID).await.len() < left).then_some(());
        eventually("a game has forgotten her", has_begun).await;
        server.kill().await;
        forgetting.abort();
        server = Process::on(data.path(), &[]).await;
    }
    let client = server.client();
    client.forget(ID).await.unwrap();
    assert_forgotten(&client).await;
    assert_eq!(client.standings(LeaderboardKind::LaddersWins, "all").await, ["1 bo 120/120"]);
    verify(&server, &ids[0]).await;
    stop_and_search(server, data.path(), NAME).await;
    assert!(!holds(data.path(), ID));
}

async fn verify(server: &Process, id: &str) {
    let verified = run(["verify", "--server", &server.url, id]).await;
    assert!(verified.status.success(), "{verified:?}");
}

#[tokio::test]
async fn after_a_clean_stop_a_user_is_nowhere_in_the_folder_and_their_games_can_be_verified() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    live(&server.client()).await;
    host(&server.client()).await;
    server.client().ban(ID).await.unwrap();
    let (_, log) = server.end(Signal::TERM).await;
    assert!(!log.contains("rewriting") && holds(data.path(), NAME), "{log}");

    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    client.forget(ID).await.unwrap();
    for GameSummary { game_id, .. } in client.list().await {
        // Only a finished game can be verified, and only its host can cancel one with tokens.
        if client.get(&game_id).await.outcome.is_some() || client.cancel(&game_id).await.is_ok() {
            verify(&server, &game_id).await;
        }
    }
    for SnakeGameSummary { game_id, .. } in client.list_snakes(SnakeStatus::Over).await {
        verify(&server, &game_id).await;
    }
    stop_and_search(server, data.path(), NAME).await;
    assert!(!holds(data.path(), ID) && !holds(data.path(), "🦄"));
}

#[tokio::test]
async fn a_stop_clears_what_is_left_of_a_forgotten_users_games_that_retain_had_deleted() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    won(&server.client(), [ottoline(), other("bo")], &[]).await;
    server.end(Signal::TERM).await;
    let server = Process::on(data.path(), &["--retain", "1s"]).await;
    let client = server.client();
    eventually("her game is deleted", async || client.list().await.is_empty().then_some(())).await;
    client.forget(ID).await.unwrap();
    let (_, log) = server.end(Signal::TERM).await;
    assert!(log.contains("rewriting") && !holds(data.path(), NAME), "{log}");
}
