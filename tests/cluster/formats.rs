//! Stores that released versions wrote, which this version must open whole on PostgreSQL.

use std::fs;

use snakepit::internals::store::{Kind, Scan, Store};

use crate::postgres::Postgres;
use crate::rig::server;
use crate::store::open;
use crate::support::run;
use crate::support::transcript::{self, fixture};

pub const FORMATS: [&str; 2] = ["1", "2"];

pub async fn restored(format: &str) -> Postgres {
    let database = Postgres::new().await;
    database.sql(&fs::read_to_string(fixture(&format!("postgres-{format}.sql"))).unwrap()).await;
    database
}

pub async fn moved_in(format: &str) -> Postgres {
    let database = Postgres::new().await;
    move_into(&database, format).await;
    database
}

pub async fn move_into(database: &Postgres, format: &str) {
    let data = tempfile::tempdir().unwrap();
    fs::copy(fixture(&format!("sqlite-{format}.db")), data.path().join("snakepit.db")).unwrap();
    let copied = run(["backup", "--data", data.path().to_str().unwrap(), &database.url()]).await;
    assert!(copied.status.success(), "{copied:?}");
}

#[tokio::test]
async fn a_database_in_every_released_format_opens_whole() {
    for format in FORMATS {
        let database = restored(format).await;
        transcript::check(&server(&database.url(), &[]).await.client(), format).await;
    }
}

#[tokio::test]
async fn a_folder_in_every_released_format_moves_in_whole() {
    for format in FORMATS {
        let database = moved_in(format).await;
        transcript::check(&server(&database.url(), &[]).await.client(), format).await;
    }
}

#[tokio::test]
async fn a_stored_deadline_is_still_due_after_an_upgrade_or_a_move() {
    for (database, source) in [(restored("1").await, "1"), (moved_in("2").await, "2")] {
        let stored =
            "SELECT string_agg(due::text, ' ' ORDER BY due) FROM snakepit.games WHERE kind = 1";
        let stored = restored(source).await.sql(stored).await;
        let scan = Scan { kind: Kind(1), until: i64::MAX, after: None, limit: 100 };
        let due = open(&database, "one").await.due(scan).await.unwrap();
        assert!(!due.is_empty());
        assert_eq!(Vec::from_iter(due.iter().map(|game| game.time.to_string())).join(" "), stored);
    }
}

#[tokio::test]
#[ignore = "it writes the fixture of a new format, from the one for SQLite"]
async fn write_a_fixture() {
    let format = transcript::new_format();
    let database = moved_in(&format).await;
    let flags = ["--schema=snakepit", "--no-owner", "--rows-per-insert=1000", &database.url()];
    let dump = database.run("pg_dump", &flags).await;
    // Plain statements, without comments or psql's own commands.
    let lines = dump.lines().filter(|line| !line.is_empty() && !line.starts_with(['-', '\\']));
    let path = fixture(&format!("postgres-{format}.sql"));
    fs::File::create_new(&path).expect("a released fixture is never replaced");
    fs::write(path, lines.flat_map(|line| [line, "\n"]).collect::<String>()).unwrap();
}
