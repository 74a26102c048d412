//! What a server asks of its operating system: signals, and room for open files.

use std::io;

#[derive(PartialEq, Eq)]
pub enum Stop {
    /// SIGTERM, as supervisors send it.
    #[cfg_attr(windows, allow(dead_code))]
    Terminate,
    /// Ctrl-C.
    Interrupt,
}

#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    pub fn new() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};

        // With a handler for SIGXFSZ, the file size limit fails a write and not the whole process.
        drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
        Ok(Self([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    pub async fn next(&mut self) -> Stop {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => Stop::Terminate,
            _ = interrupt.recv() => Stop::Interrupt,
        }
    }
}

#[cfg(windows)]
pub struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub fn new() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    pub async fn next(&mut self) -> Stop {
        self.0.recv().await;
        Stop::Interrupt
    }
}

/// Raises the limit on open files, which at the usual 1,024 is below `--max-connections`. It asks
/// for no more than it needs, since older macOS refuses "unlimited".
#[cfg(unix)]
pub fn allow_open_files(connections: usize) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    /// For connections that wait for room, those to other servers, and the store.
    const SPARE: u64 = 2_048;

    let wanted = u64::try_from(connections).unwrap_or(u64::MAX).saturating_add(SPARE);
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        let current = Some(wanted.min(maximum.unwrap_or(wanted)));
        setrlimit(Resource::Nofile, Rlimit { current, maximum }).ok();
    }
    if let Some(allowed) = getrlimit(Resource::Nofile).current.filter(|&it| it <= wanted - SPARE) {
        tracing::warn!(allowed, "the system allows fewer open files than --max-connections");
    }
}

#[cfg(windows)]
pub fn allow_open_files(_: usize) {}
