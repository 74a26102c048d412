//! Why a subcommand stopped early, and what the user then sees.

use std::fmt::Display;
use std::path::Path;

use tonic::{Code, Status};
use tower::BoxError;

pub type Result<T = (), E = Failure> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Message(String),
    #[error("{}", explain(.0))]
    Status(#[from] Status),
    /// An error of `serve` or `backup`, which may take several lines.
    #[error("{0}")]
    Server(#[from] BoxError),
    /// The reader of standard output has closed it, as `head` does. The command still succeeds.
    #[error("the pipe was closed")]
    ClosedPipe,
    #[error("stopped by signal {0}")]
    Signal(u8),
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self::Message(message.to_string())
    }

    pub fn in_file(path: &Path, problem: impl Display) -> Self {
        Self::new(format_args!("{}: {problem}", path.display()))
    }

    pub fn has_code(&self, code: Code) -> bool {
        matches!(self, Self::Status(status) if status.code() == code)
    }
}

fn explain(status: &Status) -> String {
    match status.message() {
        "" => format!("the server answered {:?}", status.code()),
        message => message.to_owned(),
    }
}

/// Unwraps a field that the contract says is always set.
pub fn required<T>(part: Option<T>, name: &str) -> Result<T> {
    part.ok_or_else(|| Failure::new(format_args!("the server's answer has no {name}")))
}
