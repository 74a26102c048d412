//! A store that fails, loses its answers or holds damaged data.

use std::path::Path;
use std::time::Duration;

use futures_util::future::join_all;
use prost::Message;
use rusqlite::Connection;
use rustix::process::Signal;
use tokio::time::sleep;

use crate::support::*;
use crate::with;

fn unavailable<T>(result: Result<T, Status>) {
    result.failed(Code::Unavailable, "STORE_UNAVAILABLE");
}

async fn until_health(client: &Client, serving: bool) {
    eventually("health changes", || async { (client.is_serving().await == serving).then_some(()) })
        .await;
}

#[derive(prost::Message)]
struct Chunk {
    #[prost(bytes = "vec", repeated, tag = "3")]
    records: Vec<Vec<u8>>,
}

/// Lets `damage` treat every record as a row of `records`, and then puts them back in chunks.
fn damage_records(data: &Path, damage: impl FnOnce(&Connection)) {
    fn rows(db: &Connection, query: &str) -> Vec<(i64, u32, Vec<u8>)> {
        let mut rows = db.prepare(query).unwrap();
        rows.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect()
    }
    let db = Connection::open(data.join("snakepit.db")).unwrap();
    db.execute_batch("BEGIN").unwrap();
    for (game, first, body) in rows(&db, "DELETE FROM chunks RETURNING game, first, body") {
        for (number, body) in (first..).zip(Chunk::decode(&*body).unwrap().records) {
            db.execute("INSERT INTO records VALUES (?1, ?2, 0, ?3)", (game, number, body)).unwrap();
        }
    }
    damage(&db);
    let later = rows(&db, "SELECT game, number, body FROM records WHERE number > 1 ORDER BY 1, 2");
    for run in later.chunk_by(|a, b| (a.0, a.1 + 1) == (b.0, b.1)) {
        let body = Chunk { records: run.iter().map(|row| row.2.clone()).collect() }.encode_to_vec();
        let row = (run[0].0, run[0].1, run[run.len() - 1].1, body);
        db.execute("INSERT INTO chunks VALUES (?1, ?2, ?3, 0, ?4)", row).unwrap();
    }
    db.execute_batch("DELETE FROM records WHERE number > 1; COMMIT").unwrap();
}

/// A limit on file size fails SQLite's writes in the kernel, as a full disk does.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_stops_changes_but_not_reads_and_recovers_without_a_restart() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let id = client.create(endless(&[1])).await;
    let mut watcher = client.watch(&id, 0).await;
    let unlimited = getrlimit(Resource::Fsize);
    let room = data.path().join("snakepit.db-wal").metadata().unwrap().len() + 30_000;
    prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: Some(room), ..unlimited })
        .unwrap();

    let mut answered = 1;
    while let Ok(event) = client.set_capacity(&id, 50, None).await {
        answered = event.sequence;
        assert!(answered < 10_000, "the disk never filled");
    }
    unavailable(client.try_hold(&id, 1, "hold").await);
    unavailable(client.games().create_game(seeded(&[1])).await);
    until_health(&client, false).await;
    assert_eq!((client.history(&id).await.len() as u32, client.list().await.len()), (answered, 1));

    prlimit(Some(server.pid()), Resource::Fsize, unlimited).unwrap();
    until_health(&client, true).await;
    assert_eq!(client.try_hold(&id, 1, "hold").await.unwrap().sequence, answered + 1);
    let watched = watcher.take(answered + 1).await;
    server.kill().await;
    assert_eq!(Process::on(data.path(), &[]).await.client().history(&id).await, watched);
}

#[tokio::test(start_paused = true)]
async fn while_the_store_fails_bots_back_off_and_no_turn_is_lost() {
    let server = Harness::paused().await;
    let hasty = Some(with!(Rules { bot_delay: millis(10) }));
    let bots = server
        .create(CreateGameRequest { players: vec![bot()], rules: hasty, ..endless(&[]) })
        .await;
    let timed = server
        .create(CreateGameRequest {
            rules: Some(Rules { turn_timeout: millis(58_000), ..rotation() }),
            ..endless(&[1, 2])
        })
        .await;
    let mut watcher = server.watch(&timed, 1).await;
    server.store.plan(|| Fault::Refuse);
    let writes = *server.store.writes_begun.borrow();
    sleep(Duration::from_mins(1)).await;
    assert!(*server.store.writes_begun.borrow() - writes < 70, "more than a probe a second");
    assert!(!server.is_serving().await);
    let stalled = server.get(&bots).await.sequence;

    server.store.plan(Fault::default);
    assert_eq!(watcher.next().await.kind, Some(Kind::TurnRestarted(TurnRestarted {})));
    assert!(server.is_serving().await);
    server.watch(&bots, stalled).await.take(10).await;
}

#[tokio::test(start_paused = true)]
async fn a_write_that_took_effect_but_failed_is_shown_once_and_its_retry_gets_its_answer() {
    let server = Harness::paused().await;
    let create = CreateGameRequest { request_id: "create".into(), ..seeded(&[1]) };
    server.store.once(Fault::LoseAnswer);
    unavailable(server.games().create_game(create.clone()).await);
    let id = server.create(create).await;
    assert_eq!(server.list().await.len(), 1);

    let faults = [
        (Fault::LoseAnswer, Code::Unavailable, "STORE_UNAVAILABLE"),
        (Fault::Panic, Code::Internal, "SERVER_FAULT"),
    ];
    for (roll, (fault, code, reason)) in (1..).zip(faults) {
        let mut watcher = server.watch(&id, server.hold(&id, 1).await.sequence).await;
        server.store.once(fault);
        server.try_roll(&id, 1, &format!("roll {roll}")).await.failed(code, reason);
        let shown = tokio::time::timeout(Duration::from_secs(10), watcher.next())
            .await
            .expect("with no further call");
        assert_eq!(
            server.try_roll(&id, 1, &format!("roll {roll}")).await.unwrap().r#move.map(Kind::Moved),
            shown.kind
        );
        assert_eq!(server.get(&id).await.rolls, roll);
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_that_fails_or_panics_fails_its_own_call_and_stops_no_clock() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let settings = with!(SnakeSettings { wrap: true, tick_interval: millis(20) });
    let mut watcher = server.watch_snake(&server.running_snake(settings).await).await;
    watcher.snapshot().await;
    for (fault, code, reason) in [
        (Fault::Refuse, Code::Unavailable, "STORE_UNAVAILABLE"),
        (Fault::Panic, Code::Internal, "SERVER_FAULT"),
    ] {
        server.evict();
        *server.store.next_find.lock().unwrap() = fault;
        server.try_get(&id).await.failed(code, reason);
        assert!(server.is_serving().await);
        for _ in 0..5 {
            tokio::time::timeout(Duration::from_millis(25), watcher.step()).await.expect("a tick");
        }
        server.get(&id).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_store_that_fails_is_found_out_though_nobody_writes() {
    let server = Harness::paused().await;
    server.store.cut_off.store(true, std::sync::atomic::Ordering::SeqCst);
    until_health(&server, false).await;
}

#[tokio::test]
async fn a_damaged_game_answers_data_loss_and_the_others_play_on() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let damage = [
        "UPDATE records SET body = unhex(replace(hex(body), '08011006', '08011005')) WHERE game = ?1 AND number = 3",
        "UPDATE records SET body = x'' WHERE game = ?1 AND number = 1",
        "UPDATE records SET body = (SELECT body FROM records WHERE game = ?1 + 1 AND number = 2) WHERE game = ?1 AND number = 2",
        "DELETE FROM records WHERE game = ?1 AND number = 2",
        "DELETE FROM records WHERE game = ?1 AND number = 4",
        "DELETE FROM records WHERE game = ?1",
    ];
    let to_chunks = ["body = x'ff'", "body = x''", "first = 3", "first = 3, last = last + 1"];
    let mut ids = Vec::new();
    for _ in damage.iter().chain(&to_chunks) {
        let id = client.create(seeded(&[1])).await;
        client.turn(&id, 1).await;
        client.cancel(&id).await.unwrap();
        ids.push(id);
    }
    let sound = client.create(seeded(&[1])).await;
    server.end(Signal::TERM).await;
    damage_records(data.path(), |database| {
        for (key, statement) in (1..).zip(damage) {
            assert!(database.execute(statement, [key]).unwrap() > 0);
        }
    });
    let database = Connection::open(data.path().join("snakepit.db")).unwrap();
    for (key, change) in (damage.len() + 1..).zip(to_chunks) {
        let statement = format!("UPDATE chunks SET {change} WHERE game = {key}");
        assert_eq!(database.execute(&statement, []), Ok(1));
    }
    database.execute("UPDATE games SET summary = x'ff' WHERE key = 1", []).unwrap();
    drop(database);

    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    for id in &ids {
        client.try_get(id).await.failed(Code::DataLoss, "GAME_CORRUPT");
        client.try_hold(id, 1, "").await.failed(Code::DataLoss, "GAME_CORRUPT");
    }
    client.turn(&sound, 1).await;
    assert!(client.is_serving().await);
    assert_eq!(client.list().await.len(), ids.len() + 1);
    assert!(server.end(Signal::TERM).await.1.contains(&ids[0]), "the log does not name the game");
}

#[tokio::test]
async fn a_damaged_checkpoint_costs_nothing_and_a_damaged_old_record_only_its_own_event() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let hasty = CreateGameRequest {
        players: vec![bot()],
        rules: Some(with!(Rules { bot_delay: millis(0) })),
        ..endless(&[])
    };
    let mut games = Vec::new();
    for id in [client.create(hasty.clone()).await, client.create(hasty).await] {
        client.watch(&id, 0).await.take(1_010).await;
        client.cancel(&id).await.unwrap();
        games.push(client.get(&id).await);
    }
    server.end(Signal::TERM).await;
    let damage = "UPDATE checkpoints SET body = x'00000000' WHERE game = 1; UPDATE records SET body = x'00' WHERE game = 2 AND number = 7";
    damage_records(data.path(), |database| database.execute_batch(damage).unwrap());

    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    for game in &games {
        assert_eq!(client.get(&game.game_id).await, *game);
    }
    let mut watcher = client.watch(&games[1].game_id, 0).await;
    watcher.take(6).await;
    watcher.try_next().await.failed(Code::DataLoss, "GAME_CORRUPT");
    assert_eq!(
        client.watch(&games[1].game_id, 7).await.until_the_end().await.len() as u32,
        games[1].sequence - 7
    );
}

#[tokio::test]
async fn damage_before_the_checkpoint_stops_no_call_and_lets_no_retry_roll_again() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let request = CreateGameRequest { rules: Some(rotation()), ..endless(&[1]) };
    let mut games = Vec::new();
    for _ in 0..3 {
        let id = client.create(request.clone()).await;
        client.try_roll(&id, 1, "early").await.unwrap();
        join_all((0..1_000).map(|_| client.roll(&id, 1))).await;
        games.push(id);
    }
    server.end(Signal::TERM).await;
    // The retry's own record; the one that has the hints; and that with a chunk of the others.
    let damage = "
        UPDATE records SET body = x'00' WHERE (game, number) IN (VALUES (1, 2), (2, 1000), (3, 1000));
        DELETE FROM records WHERE game = 3 AND number IN (500, 510)";
    damage_records(data.path(), |database| database.execute_batch(damage).unwrap());
    let database = Connection::open(data.path().join("snakepit.db")).unwrap();
    assert_eq!(database.execute("UPDATE chunks SET body = x'ff' WHERE first = 501", []), Ok(1));
    drop(database);

    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    client.try_roll(&games[0], 1, "early").await.failed(Code::DataLoss, "GAME_CORRUPT");
    for id in &games[1..] {
        assert_eq!(client.try_roll(id, 1, "early").await.unwrap().sequence, 2);
    }
    for id in &games {
        assert_eq!(client.try_roll(id, 1, "new").await.unwrap().sequence, 1_003);
    }
}
