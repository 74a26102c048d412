//! The flags that several of these subcommands share.

use std::collections::BTreeMap;

use clap::builder::BoolishValueParser;

use crate::cli::failure::{Failure, Result};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum GameKind {
    Ladders,
    Snake,
}

#[derive(clap::Args)]
pub struct LabelFlags {
    /// Only games with this label; repeat it to ask for several at once
    #[arg(long = "label", env = "SNAKEPIT_LABEL", value_name = "KEY=VALUE", value_parser = label)]
    labels: Vec<(String, String)>,
}

fn label(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("give a key and a value, such as cup=spring")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl LabelFlags {
    pub fn filter(&self) -> Result<BTreeMap<String, String>> {
        let mut filter = BTreeMap::new();
        for (key, value) in &self.labels {
            if filter.insert(key.clone(), value.clone()).is_some_and(|other| other != *value) {
                return Err(Failure::new(format_args!(
                    "--label {key} is given twice, and a game has one value for each key"
                )));
            }
        }
        Ok(filter)
    }
}

/// How much of a list to print.
#[derive(clap::Args)]
pub struct LimitFlags {
    /// Print at most this many
    #[arg(long, env = "SNAKEPIT_LIMIT", value_name = "N", default_value_t = 50)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// Print them all, whatever --limit says
    #[arg(long, env = "SNAKEPIT_ALL", value_parser = BoolishValueParser::new())]
    all: bool,
}

impl LimitFlags {
    pub const THERE_IS_MORE: &str = "There are more: raise --limit, or give --all";

    pub fn rows(&self) -> u64 {
        if self.all { u64::MAX } else { self.limit }
    }

    /// One past the limit, so that a single call also tells whether there are more.
    pub fn page_size(&self) -> i32 {
        i32::try_from(self.rows().saturating_add(1)).unwrap_or(i32::MAX)
    }
}
