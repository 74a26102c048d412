//! Settings that live in files, and follow them while the server runs.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::config::{Config, StartError, check_key};
use crate::common::text_file::TextFile;
use crate::common::{task, tls};
use crate::transport::{ApiKeys, Identity};

/// How often the files are read. Their contents are compared and not their times, which a rename or
/// a swapped link need not change.
const LOOK_EVERY: Duration = Duration::from_millis(500);

/// `None` without TLS.
pub fn identity(
    config: &Config,
    stopping: &CancellationToken,
) -> Result<Option<Arc<Identity>>, StartError> {
    let Some((chain, key)) = config.tls.clone() else { return Ok(None) };
    let identity = Arc::new(Identity::default());
    let served = Arc::clone(&identity);
    follow(vec![("--tls-cert", chain), ("--tls-key", key)], stopping, move |files| {
        tls::identity(&files[0], &files[1]).map(|key| served.set(key))
    })?;
    Ok(Some(identity))
}

pub fn api_keys(config: &Config, stopping: &CancellationToken) -> Result<ApiKeys, StartError> {
    let (keys, fixed) = (ApiKeys::default(), config.api_keys.clone());
    keys.set(fixed.iter().map(String::as_str));
    if let Some(path) = config.api_key_file.clone() {
        let keys = keys.clone();
        follow(vec![("--api-key-file", path)], stopping, move |files| {
            let listed = keys_in(&files[0])?;
            keys.set(fixed.iter().map(String::as_str).chain(listed));
            Ok(())
        })?;
    }
    Ok(keys)
}

fn keys_in(file: &TextFile) -> Result<Vec<&str>, String> {
    let lines = (1..).zip(file.text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let checked = |(number, key): (usize, _)| match check_key(key) {
        Ok(()) => Ok(key),
        Err(problem) => Err(file.fault(format_args!("the key on line {number} {problem}"))),
    };
    let keys: Vec<_> = lines.map(checked).collect::<Result<_, _>>()?;
    if keys.is_empty() {
        Err(file.fault("it holds no key; write one on each line"))
    } else {
        Ok(keys)
    }
}

/// Applies the files now, and again whenever they have changed and then stayed so for a moment,
/// which a file that is half written does not.
fn follow(
    files: Vec<(&'static str, PathBuf)>,
    stopping: &CancellationToken,
    apply: impl Fn(&[TextFile]) -> Result<(), String> + Send + 'static,
) -> Result<(), StartError> {
    // A pipe can be read only once.
    let are_plain_files = files.iter().all(|(_, path)| path.is_file());
    let read = move || -> Result<Vec<_>, _> {
        files.iter().map(|(flag, path)| TextFile::read(flag, path)).collect()
    };
    let mut applied = read();
    applied.clone().and_then(|files| apply(&files)).map_err(StartError::new)?;
    let following = async move {
        let mut last = applied.clone();
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let Ok(now) = task::blocking(read.clone()).await else { return };
            if std::mem::replace(&mut last, now.clone()) != now || now == applied {
                continue;
            }
            applied = now.clone();
            match now.and_then(|files| apply(&files).map(|()| files)) {
                Ok(files) => tracing::info!(file = files[0].name, "read again"),
                Err(cause) => tracing::error!(
                    cause,
                    "a file has changed, but what it held before stays in use"
                ),
            }
        }
    };
    if are_plain_files {
        task::spawn(stopping.clone().run_until_cancelled_owned(following));
    }
    Ok(())
}
