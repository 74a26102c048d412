//! The binary itself, as a child process.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{ExitStatus, Output, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;

use super::Client;

pub struct Process {
    child: Child,
    log: JoinHandle<String>,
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

impl Process {
    /// A server on a free port, with its store in `data`.
    pub async fn on(data: &Path, flags: &[&str]) -> Self {
        Self::start(|command| {
            command.args(["--listen", "127.0.0.1:0", "--data"]).arg(data).args(flags)
        })
        .await
    }

    pub async fn start(prepare: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut child = prepare(&mut command()).spawn().unwrap();
        let mut stderr = child.stderr.take().unwrap();
        let log = tokio::spawn(async move {
            let mut log = String::new();
            stderr.read_to_string(&mut log).await.unwrap();
            log
        });
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next_line().await.unwrap();
        match line.as_deref().and_then(|line| line.strip_prefix("listening on ")) {
            Some(url) => Self { url: url.into(), child, log },
            None => panic!("the server printed {line:?} and logged {}", log.await.unwrap()),
        }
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
        (self.child.wait().await.unwrap(), self.log.await.unwrap())
    }

    pub async fn kill(self) {
        self.end(Signal::KILL).await;
    }
}
