//! A server as a child process, and what Linux counts about it.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, kill_process, setrlimit};
use tempfile::TempDir;

pub const SNAKEPIT: &str = env!("CARGO_BIN_EXE_snakepit");
/// `/proc` counts CPU time in hundredths of a second.
const TICK: Duration = Duration::from_millis(10);

pub struct Process {
    child: Child,
    pub address: SocketAddr,
}

/// On the disk that holds the build, since the system's temporary folder may be memory.
pub fn data_folder() -> TempDir {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).expect("a data folder")
}

pub fn pin_self() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum }).expect("more open files");
    let pid = std::process::id().to_string();
    let pinned = Command::new("taskset").args(["-apc", "1", &pid]).stdout(Stdio::null()).status();
    assert!(
        pinned.is_ok_and(|status| status.success()),
        "benchmarks need Linux, taskset and two cores"
    );
}

impl Process {
    #[allow(dead_code, reason = "the benchmark of turns names its program")]
    pub fn snakepit(store: &str, data: &Path) -> Self {
        Self::snakepit_with(store, data, &[])
    }

    pub fn snakepit_with(store: &str, data: &Path, more_flags: &[&str]) -> Self {
        Self::serve(SNAKEPIT.as_ref(), store, data, more_flags)
    }

    pub fn serve(program: &Path, store: &str, data: &Path, more_flags: &[&str]) -> Self {
        let more_flags = Vec::from_iter(more_flags.iter().map(OsStr::new));
        let flags = ["--listen", "127.0.0.1:0", "--log-level", "warn", "--store", store, "--data"]
            .map(OsStr::new);
        Self::start(program, &[&flags[..], &[data.as_os_str()], &more_flags].concat())
    }

    /// Runs `program` on the first core, until it says where it listens.
    pub fn start(program: &Path, arguments: &[&OsStr]) -> Self {
        let mut command = Command::new("taskset");
        let mut child = command
            .args(["-c", "0"])
            .arg(program)
            .args(arguments)
            .stdout(Stdio::piped())
            .spawn()
            .expect("a server");
        let mut line = String::new();
        BufReader::new(child.stdout.take().expect("its output"))
            .read_line(&mut line)
            .expect("its first line");
        let address = line.trim().rsplit('/').next().and_then(|it| it.parse().ok());
        let address = address.expect("its address");
        Self { child, address }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[allow(dead_code, reason = "only the cluster's benchmark stops a server while it measures")]
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).expect("a signal");
    }

    /// A line of `/proc/PID/status`, such as `VmRSS`, in kibibytes.
    pub fn memory(&self, name: &str) -> f64 {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", self.pid())).expect("its status");
        let line = status.lines().find_map(|line| line.strip_prefix(name)).expect("that line");
        line.trim_matches(|c: char| !c.is_ascii_digit()).parse().expect("a number")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// A process and its children.
pub fn family(parent: u32) -> Vec<u32> {
    let children = std::fs::read_to_string(format!("/proc/{parent}/task/{parent}/children"))
        .unwrap_or_default();
    children.split_whitespace().flat_map(str::parse).chain([parent]).collect()
}

/// The bytes that a process has had written to disks, which is in whole pages.
pub fn written(pid: u32) -> u64 {
    let counts = std::fs::read_to_string(format!("/proc/{pid}/io")).unwrap_or_default();
    counts.lines().find_map(|line| line.strip_prefix("write_bytes: ")?.parse().ok()).unwrap_or(0)
}

/// User and system time of all the threads of a process. None if it has ended.
pub fn cpu(pid: u32) -> Duration {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    TICK * fields.skip(11).take(2).flat_map(str::parse::<u32>).sum()
}
