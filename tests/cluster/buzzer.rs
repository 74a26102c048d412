//! A buzzer's window, which only the game's owner has in memory.

use futures_util::future::join_all;
use rustix::process::Signal;

use crate::postgres::Postgres;
use crate::rig::*;
use crate::support::*;
use crate::with;

/// The longest window, so that only the last player's press closes it.
fn judged(judge: BuzzerJudge, players: &[i32]) -> CreateGameRequest {
    let buzzer = Some(with!(Buzzer { judge: judge.into(), window: millis(2_000) }));
    CreateGameRequest { rules: Some(with!(Rules { buzzer })), ..endless(players) }
}

fn press(id: &str, player_id: i32, round: u32) -> HoldDiceRequest {
    let request_id = format!("{player_id} in {round}");
    with!(HoldDiceRequest { game_id: id.into(), player_id, request_id })
}

/// Everybody must have been told the one holder, who alone succeeded. Gives the contenders.
async fn check(client: &Client, id: &str, answers: &[(i32, HoldDiceResponse)]) -> Vec<Contender> {
    let held = client.history(id).await.pop().unwrap();
    for (player, answer) in answers {
        let told = (answer.holder_id, answer.success());
        assert_eq!(told, (held.holder_id, held.holder_id == Some(*player)), "{answers:?}");
    }
    let Some(Kind::DiceHeld(held)) = held.kind else { panic!("{held:?}") };
    held.contenders
}

#[tokio::test(flavor = "multi_thread")]
async fn presses_and_their_retries_at_every_server_share_one_window() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    for judge in [BuzzerJudge::Lottery, BuzzerJudge::FastestReaction] {
        let id = cluster.at(0).create(judged(judge, &[1, 2, 3])).await;
        for round in 0..5 {
            let presses = (0..9).map(|n| {
                let (client, player) = (cluster.at(n % 3), n as i32 / 3 + 1);
                let request = press(&id, player, round);
                async move { (player, client.games().hold_dice(request).await.ok_reply()) }
            });
            let answers = join_all(presses).await;
            let contenders = check(&cluster.at(1), &id, &answers).await;
            assert_eq!(Vec::from_iter(contenders.iter().map(|one| one.player_id)), [1, 2, 3]);
            let rolled = cluster.at(2).roll(&id, answers[0].1.holder_id.unwrap()).await;
            assert_eq!(rolled.sequence, 2 * round + 3);
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_window_whose_owner_ends_is_judged_once_when_its_players_retry() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    for (owner, signal) in [(0, Signal::TERM), (1, Signal::KILL)] {
        let id = cluster.at(owner).create(judged(BuzzerJudge::Lottery, &[1, 2, 3])).await;
        let (dial, elsewhere) = (cluster.dial(), cluster.at(2));
        let mut games = elsewhere.games();
        let ending = async {
            // This follows the press over the same two connections, so the window is open.
            elsewhere.get(&id).await;
            cluster.end(owner, signal).await;
        };
        let (first, ()) = tokio::join!(biased; games.hold_dice(press(&id, 1, 0)), ending);
        game_at(&elsewhere, &id).await;
        let retries = [1, 2, 3].map(|player| {
            let (dial, request) = (&dial, press(&id, player, 0));
            async move {
                let request = &request;
                let held =
                    insist(dial, |at| async move { at.games().hold_dice(request.clone()).await });
                (player, held.await.unwrap())
            }
        });
        let mut answers = join_all(retries).await;
        match first {
            Ok(answered) => answers.push((1, answered.into_inner())),
            Err(status) => assert_eq!(status.code(), Code::Unavailable, "{status}"),
        }
        let contenders = check(&elsewhere, &id, &answers).await;
        assert_eq!(contenders.len(), if answers.len() == 4 { 1 } else { 3 });
        assert_eq!(elsewhere.get(&id).await.sequence, 2);
    }
}
