//! `snakepit backup`.

use std::io::Write;
use std::path::PathBuf;

use tower::BoxError;

use super::values::folder;
use crate::cli::text::output::plural;
use crate::store;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of the store to copy
    #[arg(long, env = "SNAKEPIT_DATA", value_name = "DIR", default_value = "snakepit-data")]
    data: PathBuf,
    /// A new folder, which `snakepit --data DEST` then opens, or an empty cluster's postgres:// URL
    #[arg(value_name = "DEST", env = "SNAKEPIT_DEST", hide_env_values = true)]
    destination: PathBuf,
}

pub async fn run(Args { data, destination }: Args) -> Result<(), BoxError> {
    let data = folder("--data", data)?;
    let (games, target) = match destination.to_str().filter(|text| store::is_postgres_url(text)) {
        Some(url) => (store::import(&data, url).await?, "PostgreSQL".into()),
        None => {
            let destination = folder("DEST", destination)?;
            (store::back_up(&data, &destination)?, format!("{destination:?}"))
        }
    };
    writeln!(std::io::stdout(), "copied {} to {target}", plural(games, "game")).ok();
    Ok(())
}
