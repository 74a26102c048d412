//! The binary itself, as a child process.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{ExitStatus, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::watch;

use super::Client;

pub struct Process {
    child: Child,
    log: watch::Receiver<String>,
    pub url: String,
}

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_snakepit"));
    command
        .env_clear()
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    command
}

/// Runs the binary to its end.
pub async fn run(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
    command().args(arguments).output().await.unwrap()
}

async fn whole(mut log: watch::Receiver<String>) -> String {
    while log.changed().await.is_ok() {}
    log.borrow().clone()
}

impl Process {
    /// A server on a free port, with its store in `data`.
    pub async fn on(data: &Path, flags: &[&str]) -> Self {
        Self::start(|command| {
            command.args(["--listen", "127.0.0.1:0", "--data"]).arg(data).args(flags)
        })
        .await
    }

    pub async fn start(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        Self::try_start(prepare).await.unwrap_or_else(|log| panic!("the server logged {log}"))
    }

    /// The error is all that it logged.
    pub async fn try_start(
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Self, String> {
        let mut child = prepare(&mut command()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let (logged, log) = watch::channel(String::new());
        tokio::spawn(async move {
            while let Some(line) = lines.next_line().await.unwrap() {
                logged.send_modify(|log| log.extend([&line, "\n"]));
            }
        });
        match BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap() {
            Some(line) => Ok(Self {
                url: line.strip_prefix("listening on ").expect(&line).into(),
                child,
                log,
            }),
            None => Err(whole(log).await),
        }
    }

    pub async fn until_logged(&self, text: &str) {
        super::eventually(text, || async { self.log.borrow().contains(text).then_some(()) }).await;
    }

    pub fn client(&self) -> Client {
        Client::to(&self.url)
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().unwrap().cast_signed()).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    /// Gives how it exited, and all that it logged.
    pub async fn end(mut self, signal: Signal) -> (ExitStatus, String) {
        self.signal(signal);
        (self.child.wait().await.unwrap(), whole(self.log).await)
    }

    pub async fn kill(self) {
        self.end(Signal::KILL).await;
    }
}
