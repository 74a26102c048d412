//! The data folder: files that another store left in it, and that nothing is written outside it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use futures_util::future::join_all;
use rusqlite::Connection;
use rustix::process::Signal;
use tempfile::TempDir;

use crate::formats::a_copy;
use crate::process::{assert_one_line, serve};
use crate::support::*;
use crate::upgrade::add_copies;

const DATABASE: &str = "snakepit.db";
const LOG: &str = "snakepit.db-wal";
const INDEX: &str = "snakepit.db-shm";

async fn backup(data: &Path, destination: &Path) -> Output {
    run([Path::new("backup"), "--data".as_ref(), data, destination]).await
}

fn files(folder: &Path) -> BTreeMap<OsString, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|file| (file.file_name(), fs::read(file.path()).unwrap())).collect()
}

fn move_files(names: &[&str], from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    names.iter().for_each(|name| fs::rename(from.join(name), to.join(name)).unwrap());
}

/// The newest event of the game, by a server on this folder.
async fn served(data: &Path, game: &str) -> u32 {
    let server = Process::on(data, &[]).await;
    let history = server.client().history(game).await;
    server.end(Signal::TERM).await;
    model::fold(&history).sequence
}

/// A store whose server was killed, and earlier copies of it.
struct Crashed {
    root: TempDir,
    /// Its game has 7 events, the last of them only in the log.
    live: PathBuf,
    /// A copy of the file from before the server's last start, at event 3.
    copied: PathBuf,
    /// A backup from since then, at event 5.
    backup: PathBuf,
    game: String,
}

async fn crashed() -> Crashed {
    let root = tempfile::tempdir().unwrap();
    // The odd name must survive being put in a URI.
    let [live, copied, monday] =
        ["live?%20#", "copied", "monday"].map(|name| root.path().join(name));
    let server = Process::on(&live, &[]).await;
    let game = server.client().create(endless(&[1])).await;
    server.client().turn(&game, 1).await;
    server.end(Signal::TERM).await;
    fs::create_dir(&copied).unwrap();
    fs::copy(live.join(DATABASE), copied.join(DATABASE)).unwrap();

    let server = Process::on(&live, &[]).await;
    server.client().turn(&game, 1).await;
    assert!(backup(&live, &monday).await.status.success());
    server.client().turn(&game, 1).await;
    server.kill().await;
    Crashed { root, live, copied, backup: monday, game }
}

#[tokio::test]
async fn neither_a_restore_nor_a_start_touches_the_log_of_a_database_that_was_moved_away() {
    let Crashed { root, live, backup: monday, game, .. } = crashed().await;
    let aside = root.path().join("aside");
    move_files(&[DATABASE], &live, &aside);
    let before = files(&live);
    assert_one_line(&backup(&monday, &live).await, "snakepit.db-wal and snakepit.db-shm");
    assert_one_line(&serve(&live, &[]).await, "snakepit.db-wal and snakepit.db-shm");
    assert!(files(&live) == before);
    fs::write(live.join(DATABASE), "").unwrap();
    assert_one_line(&serve(&live, &[]).await, LOG);
    fs::remove_file(live.join(DATABASE)).unwrap();

    move_files(&[LOG, INDEX], &live, &aside);
    assert!(backup(&monday, &live).await.status.success());
    assert_eq!((served(&live, &game).await, served(&aside, &game).await), (5, 7));
}

#[tokio::test]
async fn each_kind_of_leftover_is_named() {
    let Crashed { root, backup: monday, .. } = crashed().await;
    for name in [LOG, INDEX, "snakepit.db-journal"] {
        let folder = tempfile::tempdir_in(&root).unwrap();
        fs::write(folder.path().join(name), "left").unwrap();
        assert_one_line(&backup(&monday, folder.path()).await, name);
        assert_one_line(&serve(folder.path(), &[]).await, name);
    }
    fs::write(monday.join("snakepit.db-journal"), "left").unwrap();
    assert_one_line(&serve(&monday, &[]).await, "snakepit.db-journal");
}

#[tokio::test]
async fn a_database_that_is_copied_in_under_anothers_log_is_refused_and_left_untouched() {
    let Crashed { root, live, copied, backup: monday, game } = crashed().await;
    let own = fs::read(live.join(DATABASE)).unwrap();
    for other in [copied, monday] {
        fs::copy(other.join(DATABASE), live.join(DATABASE)).unwrap();
        let before = files(&live);
        assert_one_line(&serve(&live, &[]).await, LOG);
        assert_one_line(&backup(&live, &root.path().join("new")).await, LOG);
        assert!(files(&live) == before);
    }
    fs::write(live.join(DATABASE), own).unwrap();
    assert_eq!(served(&live, &game).await, 7);
}

#[tokio::test]
async fn a_database_and_its_log_open_wherever_they_are_moved_together() {
    let Crashed { root: _root, live, backup: monday, game, .. } = crashed().await;
    assert_eq!(served(&monday, &game).await, 5);
    move_files(&[DATABASE, LOG], &live, &monday);
    assert_eq!(served(&monday, &game).await, 7);
}

#[tokio::test]
async fn what_an_interrupted_backup_or_first_start_leaves_is_no_obstacle() {
    let Crashed { root, live, backup: monday, game, .. } = crashed().await;
    let [again, first] = ["again", "first"].map(|name| root.path().join(name));
    fs::create_dir(&again).unwrap();
    for (name, partial) in [(DATABASE, "snakepit.partial"), (LOG, "snakepit.partial-wal")] {
        fs::copy(live.join(name), again.join(partial)).unwrap();
    }
    assert!(backup(&monday, &again).await.status.success());
    assert_eq!(Vec::from_iter(files(&again).into_keys()), [DATABASE, "snakepit.lock"]);
    assert_eq!(served(&again, &game).await, 5);

    fs::create_dir(&first).unwrap();
    fs::write(first.join(DATABASE), "").unwrap();
    fs::write(first.join("snakepit.db-journal"), [0; 512]).unwrap();
    Process::on(&first, &[]).await.client().create(seeded(&[1])).await;
}

/// A folder of format 1 with many records in `recent`. Migrating them changes more pages in one
/// statement than SQLite will track in memory, unless it is told to make no temporary file.
fn a_large_old_store() -> TempDir {
    let data = a_copy("1");
    add_copies(data.path(), 300);
    let to_recent = "INSERT INTO recent SELECT * FROM records WHERE number > 1 ORDER BY number;
                     DELETE FROM records WHERE number > 1";
    Connection::open(data.path().join(DATABASE)).unwrap().execute_batch(to_recent).unwrap();
    data
}

/// Upgrades a store, plays and stops. `start` is given the data folder and a folder for `TMPDIR`.
async fn check_a_busy_server(start: impl AsyncFnOnce(&Path, &Path) -> Process) {
    let (data, temporary) = (a_large_old_store(), tempfile::tempdir().unwrap());
    let changed = || temporary.path().metadata().unwrap().modified().unwrap();
    let before = changed();
    let server = start(data.path(), temporary.path()).await;
    let client = server.client();
    let play = async |_| {
        let id = client.create(endless(&[1])).await;
        client.turn(&id, 1).await;
    };
    join_all((0..600).map(play)).await;
    let (status, log) = server.end(Signal::TERM).await;
    assert!(status.success() && !log.contains("failing"), "{log}");
    assert_eq!(changed(), before, "a temporary file was made");
}

async fn start_with_tmpdir(data: &Path, temporary: &Path) -> Process {
    Process::start(|command| {
        command.env("TMPDIR", temporary).args(["--listen", "127.0.0.1:0", "--data"]).arg(data)
    })
    .await
}

/// On Linux SQLite's own temporary files have no name, so only the confined test sees those.
#[tokio::test(flavor = "multi_thread")]
async fn a_busy_server_makes_no_named_temporary_file() {
    check_a_busy_server(start_with_tmpdir).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Landlock; `make check-confined` runs it"]
async fn a_busy_server_works_when_confined_to_its_folder() {
    check_a_busy_server(async |data, temporary| {
        confined(&[data], start_with_tmpdir(data, temporary))
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Landlock; `make check-confined` runs it"]
async fn a_backup_works_when_confined_to_its_destination() {
    let Crashed { root, live, backup: monday, game, .. } = crashed().await;
    let check = async |source: &Path, events| {
        let destination = tempfile::tempdir_in(&root).unwrap();
        let output = confined(&[destination.path()], backup(source, destination.path()));
        assert!(output.status.success(), "{output:?}");
        assert_eq!(served(destination.path(), &game).await, events);
    };
    // The restriction reaches the binary: a backup to any other folder is refused.
    let refused = confined(&[], backup(&monday, &root.path().join("elsewhere")));
    assert_one_line(&refused, "Permission denied");
    check(&monday, 5).await;
    check(&live, 7).await;
    let server = Process::on(&live, &[]).await;
    server.client().turn(&game, 1).await;
    check(&live, 9).await;
}
