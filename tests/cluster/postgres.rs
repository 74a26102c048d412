//! A PostgreSQL of a test's own, in a temporary folder, on loopback, stopped when dropped.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tempfile::TempDir;
use tokio::net::TcpSocket;
use tokio::process::Command;
use tokio_postgres::{Client, NoTls, SimpleQueryMessage};

pub const PASSWORD: &str = "open-sesame";
/// PostgreSQL refuses to run as root.
pub const NOBODY: u32 = 65_534;

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
    /// Bound but not listening, which keeps the port for this database while it is down.
    _reserved: TcpSocket,
    process: Option<std::process::Child>,
}

/// `SNAKEPIT_POSTGRES_BIN`, or a folder on the path, or Debian's newest.
pub fn programs() -> PathBuf {
    let named = std::env::var_os("SNAKEPIT_POSTGRES_BIN").map(PathBuf::from);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian = (10..40).rev().map(|version| format!("/usr/lib/postgresql/{version}/bin").into());
    let mut folders = named.into_iter().chain(std::env::split_paths(&path)).chain(debian);
    folders
        .find(|folder| ["initdb", "pg_basebackup"].iter().all(|name| folder.join(name).is_file()))
        .expect("PostgreSQL's server is not installed; install it, or set SNAKEPIT_POSTGRES_BIN")
}

fn give_away(path: &Path) {
    if geteuid().is_root() {
        chown(path, Some(NOBODY), Some(NOBODY)).unwrap();
    }
}

/// The URL of a database that these ports may be serving.
pub fn url_of(ports: &[u16]) -> String {
    let hosts: Vec<String> = ports.iter().map(|port| format!("127.0.0.1:{port}")).collect();
    format!("postgres://snakepit:{PASSWORD}@{}/postgres", hosts.join(","))
}

impl Postgres {
    pub async fn new() -> Self {
        let mut database = Self::reserve();
        let password = database.file("password", PASSWORD);
        let flags =
            ["-U", "snakepit", "--auth=scram-sha-256", "--no-sync", "--locale=C", "--pwfile"];
        database.run("initdb", &[&flags[..], &[&password]].concat()).await;
        database.start().await;
        database
    }

    /// A streaming standby of this database.
    pub async fn standby(&self) -> Self {
        let mut standby = Self::reserve();
        standby
            .run("pg_basebackup", &["-D", "data", "-R", "-N", "-c", "fast", "-d", &self.url()])
            .await;
        standby.start().await;
        standby
    }

    fn reserve() -> Self {
        let (folder, socket) = (tempfile::tempdir().unwrap(), TcpSocket::new_v4().unwrap());
        give_away(folder.path());
        socket.set_reuseaddr(true).and(socket.bind(([127, 0, 0, 1], 0).into())).unwrap();
        Self { folder, port: socket.local_addr().unwrap().port(), _reserved: socket, process: None }
    }

    /// Writes a file that only the database's user may read, and gives its path.
    pub fn file(&self, name: &str, text: &str) -> String {
        let path = self.folder.path().join(name);
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        give_away(&path);
        path.to_str().unwrap().into()
    }

    pub fn socket_folder(&self) -> &str {
        self.folder.path().to_str().unwrap()
    }

    fn command(&self, program: &str) -> std::process::Command {
        let mut command = std::process::Command::new(programs().join(program));
        command.env_clear().env("PGDATA", "data").current_dir(&self.folder).stdin(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    /// Runs one of PostgreSQL's programs, and gives what it printed.
    pub async fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::from(self.command(program)).args(arguments).output().await.unwrap();
        assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Returns when it takes connections.
    pub async fn start(&mut self) {
        let log =
            fs::File::options().append(true).create(true).open(self.folder.path().join("log"));
        let mut command = self.command("postgres");
        command.args(["-h", "127.0.0.1", "-k", self.socket_folder(), "-p", &self.port.to_string()]);
        self.process = Some(command.stderr(log.unwrap()).spawn().unwrap());
        while tokio_postgres::connect(&self.url(), NoTls).await.is_err() {
            let ended = self.process.as_mut().unwrap().try_wait().unwrap();
            assert!(ended.is_none(), "PostgreSQL ended: {}", self.log());
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }

    /// All that it has logged, through every restart.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.process.as_ref().unwrap().id()
    }

    /// Every process exits at once, writing nothing, so the next start recovers from the log.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            kill_process(Pid::from_child(&process), Signal::QUIT).ok();
            process.wait().ok();
        }
    }

    pub fn url(&self) -> String {
        url_of(&[self.port])
    }

    /// A session that lasts until it is dropped, with any locks that it takes.
    pub async fn session(&self) -> Client {
        let (client, connection) = tokio_postgres::connect(&self.url(), NoTls).await.unwrap();
        tokio::spawn(connection);
        client
    }

    /// A session that holds these locks.
    pub async fn holding(&self, locks: &str) -> Client {
        let session = self.session().await;
        session.batch_execute(&format!("BEGIN; {locks}")).await.unwrap();
        session
    }

    /// Whoever inserts such a row into `table` then waits, uncommitted, while the session lasts.
    pub async fn stall_inserts(&self, table: &str, condition: &str) -> Client {
        let stall = format!(
            "DROP FUNCTION IF EXISTS stall CASCADE;
             CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql
             AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
             CREATE TRIGGER stall AFTER INSERT ON snakepit.{table}
             FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION stall()"
        );
        self.sql(&stall).await;
        self.holding("SELECT pg_advisory_xact_lock(1)").await
    }

    /// Returns when at least `count` statements are waiting for locks.
    pub async fn until_blocked(&self, count: u32) {
        let blocked = format!("SELECT count(*) >= {count} FROM pg_locks WHERE NOT granted");
        let waiting = async { while self.sql(&blocked).await != "t" {} };
        tokio::time::timeout(Duration::from_mins(1), waiting).await.expect("nothing was blocked");
    }

    /// The first column of the last row, or the empty text.
    pub async fn sql(&self, statement: &str) -> String {
        let messages = self.session().await.simple_query(statement).await.unwrap();
        let last = messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0),
            _ => None,
        });
        last.unwrap_or_default().into()
    }

    /// Changes settings for good, without a restart.
    pub async fn set(&self, settings: &[(&str, &str)]) {
        for (name, value) in settings {
            self.sql(&format!("ALTER SYSTEM SET {name} = '{value}'")).await;
        }
        self.sql("SELECT pg_reload_conf()").await;
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
