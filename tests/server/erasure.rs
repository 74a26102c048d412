//! After `DeleteGame` and a clean stop of the binary, a player's name is nowhere in the folder.

use std::fs;
use std::path::Path;

use futures_util::future::join_all;
use rustix::process::Signal;

use crate::formats::a_copy;
use crate::support::*;
use crate::with;

const NAME: &str = "Ottoline Forgotten";

fn holds(folder: &Path, text: &str) -> bool {
    let mut files =
        fs::read_dir(folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

/// Stops the server, after which `text` must be gone and the database sound.
async fn stop_and_search(server: Process, folder: &Path, text: &str) {
    let (status, log) = server.end(Signal::TERM).await;
    let is_untidy = ["may remain", "without waiting"].iter().any(|warning| log.contains(warning));
    assert!(status.success() && !is_untidy, "{log}");
    assert!(!holds(folder, text), "{text} is still there");
    let database = rusqlite::Connection::open(folder.join("snakepit.db")).unwrap();
    assert_eq!(
        database.query_row("PRAGMA integrity_check", [], |row| row.get(0)),
        Ok("ok".to_owned())
    );
}

fn person(name: &str) -> NewPlayer {
    with!(NewPlayer { name: name.into(), user_id: name.into() })
}

#[tokio::test]
async fn a_game_of_format_1_leaves_no_trace() {
    let data = a_copy("1");
    // Format 1 moved records out of `recent`, and left their bytes in free pages and in used ones.
    let moved = "PRAGMA secure_delete = OFF;
                 INSERT INTO recent SELECT 1, 1, 0, body FROM records, games, games AS more
                 WHERE game = 1 AND records.number = 1;
                 DELETE FROM recent WHERE game = 1;
                 INSERT INTO checkpoints VALUES (1, 1, CAST('......Zoë <b>' AS BLOB));
                 DELETE FROM checkpoints WHERE game = 1";
    let database = rusqlite::Connection::open(data.path().join("snakepit.db")).unwrap();
    database.execute_batch(moved).unwrap();
    drop(database);
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let oldest = client.list().await.pop().unwrap().game_id;
    let name = client.get(&oldest).await.players.remove(0).name;
    assert!(name == "Zoë <b>" && holds(data.path(), &name));
    client.delete(&oldest).await.unwrap();
    stop_and_search(server, data.path(), &name).await;
}

#[tokio::test]
async fn a_long_game_leaves_no_trace_even_through_a_crash_or_in_a_backup_that_has_been_served() {
    let [data, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    // With this many players its summary, entries and checkpoint each take several pages.
    let players = vec![NewPlayer { name: NAME.into(), ..bot() }; 200];
    let rules = Some(with!(Rules { bot_delay: millis(0) }));
    let id =
        client.create(CreateGameRequest { players, rules, open_seats: 1, ..endless(&[]) }).await;
    client.join(&id, person(NAME)).await.unwrap();
    client.watch(&id, 0).await.take(1_010).await;
    client.delete(&id).await.unwrap();
    let copied = run(["backup".as_ref(), "--data".as_ref(), data.path(), copy.path()]).await;
    assert!(copied.status.success(), "{copied:?}");
    server.kill().await;
    for folder in [data.path(), copy.path()] {
        stop_and_search(Process::on(folder, &[]).await, folder, NAME).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_busy_store_keeps_no_trace_of_its_deleted_games_and_standings_and_all_of_the_rest() {
    let data = tempfile::tempdir().unwrap();
    let is_doomed = |number: usize| number.is_multiple_of(3);
    let name = |number| format!("{} {number}", if is_doomed(number) { NAME } else { "Kept" });
    let play = async |client: Client, number: usize| {
        // Of every size, so that rows move between pages as their neighbours grow.
        let labels = [("note".into(), name(number).repeat(1 + number % 11))].into();
        let (players, leaderboards) = (vec![person("Host")], vec!["all".into()]);
        let request =
            CreateGameRequest { players, labels, leaderboards, open_seats: 1, ..seeded(&[]) };
        let id = client.create(request).await;
        client.join(&id, person(&name(number))).await.unwrap();
        client.turn(&id, 2).await;
        client.leave(&id, 1).await.unwrap();
        id
    };
    // Half are filed by a stop, and half are still in the journal.
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let mut ids = join_all((0..150).map(|number| play(client.clone(), number))).await;
    server.end(Signal::TERM).await;
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    ids.extend(join_all((150..300).map(|number| play(client.clone(), number))).await);
    assert!(holds(data.path(), NAME));

    let erase = async |number: usize| {
        client.delete(&ids[number]).await.unwrap();
        let request = with!(DeleteEntriesRequest { user_id: name(number) });
        client.leaderboards().delete_entries(request).await.ok_reply();
    };
    let erasing = join_all((0..300).step_by(3).map(erase));
    let later = (300..360).filter(|&number| !is_doomed(number));
    tokio::join!(erasing, join_all(later.map(|number| play(client.clone(), number))));
    stop_and_search(server, data.path(), NAME).await;

    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    assert_eq!(client.list().await.len(), 240);
    for (number, id) in ids.iter().enumerate().filter(|&(number, _)| !is_doomed(number)) {
        assert_eq!(model::fold(&client.history(id).await).players[1].name, name(number));
    }
}
