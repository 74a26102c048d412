//! Checkpoints from before rankings, which do not say who came to a cell first or who left last.

use std::path::Path;

use futures_util::future::join_all;
use prost::Message;
use rusqlite::Connection;
use rustix::process::Signal;
use snakepit::internals::common::ids::GameId;
use snakepit::internals::engine::envelope::{Checkpoint, Location};
use snakepit::internals::games::ladders::codec::stored::LaddersState;

use crate::support::*;
use crate::with;

/// Edits the checkpoint of each game of Snakes and Ladders, and says how many there are.
fn edit_checkpoints(data: &Path, edit: fn(&mut LaddersState)) -> usize {
    let database = Connection::open(data.join("snakepit.db")).unwrap();
    let query =
        "SELECT game, id, c.number, body FROM checkpoints c JOIN games ON key = game AND kind = 1";
    let mut rows = database.prepare(query).unwrap();
    let rows: Vec<(i64, [u8; 16], u32, Vec<u8>)> =
        rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    for (key, id, number, body) in &rows {
        let location = Location { game: GameId(uuid::Uuid::from_bytes(*id)), number: *number };
        let checkpoint = Checkpoint::unseal(location, body).unwrap();
        let mut state = LaddersState::decode(&*checkpoint.state).unwrap();
        edit(&mut state);
        let body = Checkpoint { state: state.encode_to_vec(), ..checkpoint }.seal(location);
        database.execute("UPDATE checkpoints SET body = ?1 WHERE game = ?2", (body, key)).unwrap();
    }
    rows.len()
}

/// A player's turn, or with a negative id their leaving.
async fn play(client: &Client, id: &str, steps: &[i32]) {
    for &player in steps {
        if player < 0 {
            client.leave(id, -player).await.unwrap();
        } else {
            client.turn(id, player).await;
        }
    }
}

#[tokio::test]
async fn such_a_game_ranks_its_ties_rightly_in_its_store_and_in_a_backup() {
    // The dice show 6, 1, 4, 1 and 4, so players 3 and 2 come to cell 6 in that order.
    let cases: [(&[i32], &[i32], _); 4] = [
        // before the checkpoint, after it, ranking
        (&[3, 2, 1, 2, 2], &[], [3, 2, 1, 4]),
        (&[3, 2, 1, 2], &[2], [3, 2, 1, 4]),
        (&[4, -1, -2], &[], [4, 3, 2, 1]),
        (&[4, -1], &[-2], [4, 3, 2, 1]),
    ];
    let [data, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let games = join_all(cases.map(async |(before, after, _)| {
        let rules = Some(with!(Rules { default_capacity: 4 }));
        let id = client
            .create(CreateGameRequest { cell_count: 100, rules, ..seeded(&[1, 2, 3, 4]) })
            .await;
        play(&client, &id, before).await;
        while client.set_capacity(&id, 50, None).await.unwrap().sequence < 1_000 {}
        play(&client, &id, after).await;
        client.get(&id).await
    }))
    .await;
    server.end(Signal::TERM).await;
    assert_eq!(edit_checkpoints(data.path(), |state| state.since.clear()), cases.len());
    let copied = run(["backup".as_ref(), "--data".as_ref(), data.path(), copy.path()]).await;
    assert!(copied.status.success(), "{copied:?}");

    for folder in [data.path(), copy.path()] {
        let (server, mut ended) = (Process::on(folder, &[]).await, Vec::new());
        let client = server.client();
        for (game, (.., ranking)) in games.iter().zip(cases) {
            assert_eq!(client.get(&game.game_id).await, *game);
            let outcome = client.end_game(&game.game_id, "").await.unwrap().outcome;
            assert_eq!(ending(outcome), Some((EndReason::Furthest, ranking.into())));
            ended.push(client.get(&game.game_id).await);
        }
        server.end(Signal::TERM).await;

        // Once it is over its ties no longer matter, so it is loaded from that checkpoint again.
        edit_checkpoints(folder, |state| state.game.as_mut().unwrap().members_only = true);
        let server = Process::on(folder, &[]).await;
        for game in ended {
            let marked = Game { members_only: true, ..game };
            assert_eq!(server.client().get(&marked.game_id).await, marked);
        }
    }
}
