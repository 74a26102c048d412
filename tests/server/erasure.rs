//! After `DeleteGame` and a clean stop of the binary, a player's name is nowhere in the folder.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use rusqlite::Connection;
use rustix::process::Signal;

use crate::formats::a_copy;
use crate::support::*;
use crate::with;

const NAME: &str = "Ottoline Forgotten";

pub fn holds(folder: &Path, text: &str) -> bool {
    let mut files =
        fs::read_dir(folder).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
}

fn database(folder: &Path) -> Connection {
    Connection::open(folder.join("snakepit.db")).unwrap()
}

fn number(folder: &Path, query: &str) -> i64 {
    database(folder).query_row(query, [], |row| row.get(0)).unwrap()
}

fn size(folder: &Path, name: &str) -> u64 {
    folder.join(name).metadata().map_or(0, |file| file.len())
}

fn names(folder: &Path) -> BTreeSet<OsString> {
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().file_name()).collect()
}

/// Stops the server, after which `text` must be gone and the database sound.
pub async fn stop_and_search(server: Process, folder: &Path, text: &str) {
    let (status, log) = server.end(Signal::TERM).await;
    let is_untidy = ["may remain", "without waiting"].iter().any(|warning| log.contains(warning));
    assert!(status.success() && !is_untidy, "{log}");
    assert!(!holds(folder, text), "{text} is still there");
    assert_eq!(
        database(folder).query_row("PRAGMA integrity_check", [], |row| row.get(0)),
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
    database(data.path()).execute_batch(moved).unwrap();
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
    // Half are compacted by a stop, and half are still in the journal.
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

/// The games that an erasure must leave as they are, each with its history.
struct Kept(Vec<(String, Vec<GameEvent>)>);

/// More than SQLite's cache holds, so that a rewrite reaches the disk before it commits.
const BALLAST: &str = "CREATE TABLE ballast (body BLOB);
    WITH RECURSIVE n(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < 3000)
    INSERT INTO ballast SELECT zeroblob(3000) FROM n;";

impl Kept {
    /// Leaves a stopped store, on which `sql` has been run.
    async fn store(folder: &Path, sql: &str) -> Self {
        let server = Process::on(folder, &[]).await;
        let client = server.client();
        let play = async |_| {
            let id = client.create(seeded(&[1])).await;
            client.turn(&id, 1).await;
            let history = client.history(&id).await;
            (id, history)
        };
        let games = join_all((0..40).map(play)).await;
        server.end(Signal::TERM).await;
        database(folder).execute_batch(sql).unwrap();
        Self(games)
    }

    async fn check(&self, server: &Process) {
        let client = server.client();
        for (id, history) in &self.0 {
            assert_eq!(client.history(id).await, *history);
        }
    }

    /// The store must be whole, and its next stop must finish the erasure.
    async fn check_and_finish(&self, folder: &Path) {
        let server = Process::on(folder, &[]).await;
        assert_eq!(size(folder, "snakepit.partial"), 0);
        self.check(&server).await;
        stop_and_search(server, folder, NAME).await;
        assert_eq!(number(folder, "SELECT count(*) FROM meta WHERE name = 'erased'"), 0);
        assert_eq!(names(folder), ["snakepit.db", "snakepit.lock"].map(Into::into).into());
    }
}

/// A server that has just deleted its newest game.
async fn after_an_erasure(folder: &Path) -> Process {
    let server = Process::on(folder, &[]).await;
    let client = server.client();
    let id = client.create(CreateGameRequest { open_seats: 1, ..seeded(&[1]) }).await;
    client.join(&id, person(NAME)).await.unwrap();
    client.delete(&id).await.unwrap();
    server
}

#[tokio::test]
async fn a_database_that_its_operator_has_tuned_stays_sound_and_gives_no_key_out_twice() {
    for (page_size, auto_vacuum) in [(512, 1), (1_024, 2), (65_536, 0)] {
        let data = tempfile::tempdir().unwrap();
        let tuning = format!(
            "PRAGMA journal_mode = DELETE; PRAGMA page_size = {page_size};
             PRAGMA auto_vacuum = {auto_vacuum}; VACUUM; CREATE TABLE ballast (body BLOB);
             WITH RECURSIVE n(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n WHERE n < 2000)
             INSERT INTO ballast SELECT zeroblob(200) FROM n"
        );
        let (folder, kept) = (data.path(), Kept::store(data.path(), &tuning).await);
        for _ in 0..2 {
            stop_and_search(after_an_erasure(folder).await, folder, NAME).await;
        }
        let pragmas = ["page_size", "auto_vacuum", "user_version", "freelist_count"];
        let pragmas = pragmas.map(|name| number(folder, &format!("PRAGMA {name}")));
        assert_eq!(pragmas, [page_size, auto_vacuum, 3, 0]);
        assert_eq!(number(folder, "SELECT seq FROM sqlite_sequence"), 42);
        kept.check_and_finish(folder).await;
    }
}

#[tokio::test]
async fn a_store_in_every_released_format_is_whole_after_a_rewrite() {
    for format in ["1", "2"] {
        let data = a_copy(format);
        database(data.path()).execute("REPLACE INTO meta VALUES ('erased', x'')", []).unwrap();
        let (_, log) = Process::on(data.path(), &[]).await.end(Signal::TERM).await;
        assert!(log.contains("rewriting the store") && !log.contains("may remain"), "{log}");
        let server = Process::on(data.path(), &[]).await;
        transcript::check(&server.client(), format).await;
    }
}

#[tokio::test]
async fn a_stop_rewrites_nothing_unless_something_was_erased() {
    let data = tempfile::tempdir().unwrap();
    after_an_erasure(data.path()).await.end(Signal::TERM).await;
    let server = Process::on(data.path(), &[]).await;
    let nobody = with!(DeleteEntriesRequest { user_id: "nobody".into() });
    server.client().leaderboards().delete_entries(nobody).await.ok_reply();
    let (_, log) = server.end(Signal::TERM).await;
    assert!(!log.contains("rewriting"), "{log}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rewrite_writes_only_in_the_data_folder_whatever_its_name() {
    let root = tempfile::tempdir().unwrap();
    // Only some file systems take a name that is not UTF-8.
    let name: &[u8] = if cfg!(target_os = "linux") { b"it's?%20#\xff" } else { b"it's?%20#" };
    let folder = root.path().join(OsStr::from_bytes(name));
    let kept = Kept::store(&folder, BALLAST).await;
    let server = confined(&[&folder], after_an_erasure(&folder));
    stop_and_search(server, &folder, NAME).await;
    kept.check_and_finish(&folder).await;
}

#[tokio::test]
async fn a_kill_at_any_stage_of_a_rewrite_harms_no_game_and_the_next_stop_finishes_it() {
    for stage in ["copying", "logging", "overwriting"] {
        let data = tempfile::tempdir().unwrap();
        let folder = data.path();
        // With gaps between them, nearly all rows move, and the file ends up shorter.
        let gaps = format!("{BALLAST} DELETE FROM ballast WHERE rowid % 4 = 0");
        let kept = Kept::store(folder, &gaps).await;
        let (server, before) = (after_an_erasure(folder).await, size(folder, "snakepit.db"));
        let changed = || folder.join("snakepit.db").metadata().unwrap().modified().unwrap();
        let wait = |reached: &dyn Fn() -> bool| {
            let give_up = Instant::now() + Duration::from_mins(1);
            // A rewrite that is over has passed every stage, seen or not.
            while !reached() && size(folder, "snakepit.db") >= before {
                assert!(Instant::now() < give_up, "it never came to {stage}");
                std::thread::yield_now();
            }
        };
        server.signal(Signal::TERM);
        wait(&|| size(folder, "snakepit.partial") > 1 << 20);
        let at_first = changed();
        wait(&|| match stage {
            "logging" => size(folder, "snakepit.db-wal") > 1 << 20,
            "overwriting" => changed() != at_first,
            _ => true,
        });
        server.kill().await;
        kept.check_and_finish(folder).await;
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_rewrite_that_runs_out_of_room_blames_the_disk_and_harms_no_game() {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    let data = tempfile::tempdir().unwrap();
    let (folder, kept) = (data.path(), Kept::store(data.path(), BALLAST).await);
    let whole = size(folder, "snakepit.db");
    // No room to file the journal, none for the copy, and none for the log, which is a little longer.
    for room in [40_000, whole / 2, whole + 30_000] {
        let server = after_an_erasure(folder).await;
        let limit = Rlimit { current: Some(room), ..getrlimit(Resource::Fsize) };
        prlimit(Some(server.pid()), Resource::Fsize, limit).unwrap();
        let (status, log) = server.end(Signal::TERM).await;
        let warning = log.lines().find(|line| line.contains("may remain")).expect(&log);
        assert!(status.success() && warning.contains("disk I/O error"), "{room}: {log}");
        assert_eq!(size(folder, "snakepit.partial"), 0);
        kept.check_and_finish(folder).await;
    }
}

#[tokio::test]
async fn another_program_delays_an_erasure_only_while_it_reads() {
    let data = tempfile::tempdir().unwrap();
    let (folder, kept) = (data.path(), Kept::store(data.path(), "").await);
    let server = after_an_erasure(folder).await;
    let other = database(folder);
    let games = || other.query_row("SELECT count(*) FROM games", [], |row| row.get(0));
    assert_eq!((other.execute_batch("BEGIN"), games()), (Ok(()), Ok(40)));
    let (_, log) = server.end(Signal::TERM).await;
    assert!(log.contains("another program is reading the database"), "{log}");

    other.execute_batch("COMMIT").unwrap();
    let server = Process::on(folder, &[]).await;
    kept.check(&server).await;
    stop_and_search(server, folder, NAME).await;
    assert_eq!(games(), Ok(40));
}

#[tokio::test]
async fn a_store_that_is_slow_to_close_is_still_rewritten() {
    let data = tempfile::tempdir().unwrap();
    let server = after_an_erasure(data.path()).await;
    let other = database(data.path());
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    server.signal(Signal::TERM);
    server.until_logged("without waiting").await;
    drop(other);
    let (status, log) = server.end(Signal::TERM).await;
    assert!(status.success() && !log.contains("may remain"), "{log}");
    assert!(!holds(data.path(), NAME));
}

#[tokio::test]
async fn a_damaged_store_is_not_rewritten() {
    let data = tempfile::tempdir().unwrap();
    let (folder, mut kept) = (data.path(), Kept::store(data.path(), BALLAST).await);
    database(folder).execute("DELETE FROM ballast", []).unwrap();
    // One game's id no longer matches its copy in the index.
    let id = uuid::Uuid::parse_str(&kept.0.remove(0).0).unwrap();
    let mut file = fs::read(folder.join("snakepit.db")).unwrap();
    let at = file.windows(16).position(|bytes| bytes == id.as_bytes()).unwrap();
    file[at + 15] ^= 1;
    fs::write(folder.join("snakepit.db"), &file).unwrap();

    let (_, log) = after_an_erasure(folder).await.end(Signal::TERM).await;
    assert!(log.contains("may remain") && log.contains("the store is damaged"), "{log}");
    assert_eq!(size(folder, "snakepit.db"), file.len() as u64);
    kept.check(&Process::on(folder, &[]).await).await;
}
