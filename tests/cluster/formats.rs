//! Stores that released versions wrote, which this version must open whole on PostgreSQL.

use std::fs;

use snakepit::internals::store::{Kind, Scan, Store};

use crate::postgres::Postgres;
use crate::rig::server;
use crate::store::open;
use crate::support::run;
use crate::support::transcript::{self, FORMATS, a_copy, fixture};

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
    let data = a_copy(format);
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
async fn users_of_format_2_can_be_banned_and_are_in_no_table_once_forgotten() {
    for database in <[_; 2]>::from(tokio::join!(restored("2"), moved_in("2"))) {
        let (server, url) = (server(&database.url(), &[]).await, database.url());
        let before = database.run("pg_dump", &[&url]).await;
        let traces = transcript::remove_users_of_format_2(&server.client()).await;
        let after = database.run("pg_dump", &[&url]).await;
        for trace in traces.map(hex::encode) {
            assert!(before.contains(&trace) && !after.contains(&trace), "{trace}");
        }
        assert_eq!(database.sql("SELECT count(*) FROM snakepit.standings").await, "0");
    }
}

#[tokio::test]
async fn a_folder_from_any_format_moves_in_with_its_bans() {
    for format in FORMATS {
        let database = Postgres::new().await;
        transcript::ban_and_back_up(a_copy(format).path(), &database.url()).await;
        transcript::check_ban(&server(&database.url(), &[]).await.client()).await;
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
