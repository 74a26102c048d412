//! Starting on PostgreSQL, and failing to.

use crate::postgres::{PASSWORD, Postgres};
use crate::rig::{Cluster, server};
use crate::support::*;

/// The program must fail with one line, which names `cause` and no password.
pub async fn refused(arguments: &[&str], cause: &str) {
    let output = run(arguments).await;
    let said = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), said.lines().count(), output.stdout.len()),
        (Some(1), 1, 0),
        "{said}"
    );
    assert!(said.contains(cause) && !said.contains(PASSWORD), "{said}");
}

async fn refused_store(url: &str, cause: &str) {
    refused(&["--listen", "127.0.0.1:0", "--store", url], cause).await;
}

#[tokio::test]
async fn servers_that_start_at_once_on_an_empty_database_share_one_store() {
    let database = Postgres::new().await;
    for _ in 0..3 {
        let cluster = Cluster::on(&database).await;
        let request = CreateGameRequest { request_id: "one".into(), ..seeded(&[1]) };
        assert_eq!(
            cluster.at(0).create(request.clone()).await,
            cluster.at(2).create(request).await
        );
        drop(cluster);
        assert_eq!(database.sql("SELECT count(*) FROM snakepit.meta").await, "1");
        database.sql("DROP SCHEMA snakepit CASCADE").await;
    }
}

#[tokio::test]
async fn a_role_that_owns_only_the_schema_is_enough() {
    let database = Postgres::new().await;
    database.sql(&format!("CREATE ROLE player LOGIN PASSWORD '{PASSWORD}'")).await;
    let url = database.url().replace("//snakepit:", "//player:");
    refused_store(&url, "permission denied").await;
    database.sql("CREATE SCHEMA snakepit AUTHORIZATION player").await;
    let server = server(&url, &[]).await;
    server.client().turn(&server.client().create(seeded(&[1])).await, 1).await;
}

#[tokio::test]
async fn a_database_that_cannot_be_used_is_one_clear_line() {
    let mut database = Postgres::new().await;
    let url = database.url();
    refused_store(
        &url.replace(PASSWORD, &format!("{PASSWORD}!")),
        "password authentication failed",
    )
    .await;
    refused_store(&format!("{url}-none"), "does not exist").await;
    refused_store(&format!("{url}?sslmode=require"), "does not support TLS").await;
    refused_store(&url.replace("postgres://", "postgress://"), "--store takes").await;
    refused(&["--data", &url], "where a folder is needed").await;

    for misplaced in
        [&[&url[..]][..], &["backup", "folder", &url], &["--retain", &url], &["serve", &url]]
    {
        let said = String::from_utf8(run(misplaced).await.stderr).unwrap();
        assert!(said.contains("postgres://…") && !said.contains(PASSWORD), "{said}");
    }

    server(&url, &[]).await.kill().await;
    database.sql("UPDATE snakepit.meta SET format = 99").await;
    refused_store(&url, "a newer version of Snakepit wrote it, in format 99").await;
    database.crash();
    refused_store(&url, &format!("cannot connect to PostgreSQL at 127.0.0.1:{}", database.port))
        .await;
}

#[tokio::test]
async fn a_server_advertises_only_a_url_that_others_could_reach() {
    let database = Postgres::new().await;
    let url = database.url();
    let flags = ["--store", &url, "--guests", "--listen"];
    refused(&[&flags[..], &["0.0.0.0:0"]].concat(), "give --advertise").await;
    for bad in [
        "http://0.0.0.0:1",
        "[::]:1",
        "ftp://a:1",
        "http://a:1/games",
        "http://a:0",
        "a:99999",
        "a b",
        "http://u:p@a:1",
    ] {
        refused(&[&flags[..], &["127.0.0.1:0", "--advertise", bad]].concat(), "give --advertise")
            .await;
    }
    refused(&["--store", "memory", "--advertise", "http://localhost:1"], "is for a cluster").await;
    let _server = server(&url, &["--advertise", "localhost:1"]).await;
    assert_eq!(database.sql("SELECT url FROM snakepit.servers").await, "http://localhost:1");
}
