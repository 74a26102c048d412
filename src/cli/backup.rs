//! `snakepit backup`.

use std::io::Write;
use std::path::PathBuf;

use super::Failure;
use crate::store;

#[derive(clap::Args)]
pub struct Flags {
    /// The folder of the store to copy
    #[arg(long, env = "SNAKEPIT_DATA", value_name = "DIR", default_value = "snakepit-data")]
    data: PathBuf,
    /// A new folder, which `snakepit --data DEST` then opens
    #[arg(value_name = "DEST")]
    destination: PathBuf,
}

pub fn run(flags: &Flags) -> Result<(), Failure> {
    let games = store::back_up(&flags.data, &flags.destination)?;
    let plural = if games == 1 { "" } else { "s" };
    writeln!(std::io::stdout(), "copied {games} game{plural} to {:?}", flags.destination).ok();
    Ok(())
}
