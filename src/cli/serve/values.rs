//! Checks the values of the flags of `serve` and `backup`.

use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use humantime::DurationError;

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found =
        text.to_socket_addrs().ok().and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| "give a host and a port, such as 127.0.0.1:50051".into())
}

pub fn positive(text: &str) -> Result<usize, String> {
    text.parse().map(NonZeroUsize::get).map_err(|_| "give a whole number from 1".into())
}

/// Parses `--retain`. For a bare number humantime's error suggests seconds or milliseconds, which
/// would delete games almost at once.
pub fn retention(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text).map_err(|error| match text.trim().parse::<u32>() {
        Ok(number) => format!("give a unit, such as {number}d for days or {number}h for hours"),
        Err(_) if matches!(error, DurationError::NumberOverflow) => error.to_string(),
        Err(_) => "give a number and a unit, such as 30d, 12h or 2w".to_owned(),
    })
}

pub fn span(text: &str) -> Result<Duration, String> {
    humantime::parse_duration(text)
        .map_err(|_| "give a number and a unit, such as 10s or 2m".into())
}

/// A mistyped URL would otherwise become a folder's name, password and all.
pub fn folder(name: &str, path: PathBuf) -> Result<PathBuf, String> {
    if path.to_string_lossy().contains("://") {
        return Err(format!(
            "{name} is a URL, where a folder is needed; a cluster's URL starts with postgres://, and goes in --store or in a backup's DEST"
        ));
    }
    Ok(path)
}
