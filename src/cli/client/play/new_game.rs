//! The flags that set up a new game, and the request that they make.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;

use super::seating::{check_keys, people};
use crate::cli::client::board_file::BoardFile;
use crate::cli::client::failure::{Failure, Result};
use crate::cli::client::output::eprint;
use crate::cli::client::remote::request_id;
use crate::games::ladders::rules::MAX_CELLS;
use crate::v1;

#[derive(clap::Args)]
#[command(next_help_heading = "A new game")]
pub struct NewGame {
    /// A board file: a "from to" pair on each line, or JSON [default: the classic board]
    #[arg(long, env = "SNAKEPIT_BOARD", value_name = "FILE")]
    board: Option<PathBuf>,
    /// The number of cells on the board [default: as the file says, or 100]
    #[arg(long, env = "SNAKEPIT_CELLS", value_name = "N", requires = "board")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=MAX_CELLS.into()))]
    cells: Option<i32>,
    /// How many bots play [default: 1, if you would be alone]
    #[arg(long, env = "SNAKEPIT_BOTS", value_name = "N")]
    bots: Option<u8>,
    /// Take turns, instead of racing for the buzzer
    #[arg(long, env = "SNAKEPIT_TURNS", value_parser = BoolishValueParser::new())]
    turns: bool,
    /// How long a bot takes to buzz or roll, such as 300ms [default: 1s]
    #[arg(long, env = "SNAKEPIT_BOT_DELAY", value_name = "TIME", value_parser = humantime::parse_duration)]
    bot_delay: Option<Duration>,
    /// With --server: seats for others to join
    #[arg(long, env = "SNAKEPIT_OPEN_SEATS", value_name = "N")]
    open_seats: Option<u8>,
    /// Any text; the same seed gives the same dice
    #[arg(long, env = "SNAKEPIT_SEED")]
    seed: Option<String>,
}

impl NewGame {
    /// The board file's request, with the flags laid over it.
    pub fn request(&self, names: &[String]) -> Result<v1::CreateGameRequest> {
        let file = BoardFile::load(self.board.as_deref(), self.cells)?;
        file.size_hint().into_iter().for_each(eprint);
        let mut request = file.request;
        if request.players.is_empty() {
            let ids = request.player_ids.drain(..);
            request.players =
                ids.map(|id| v1::NewPlayer { player_id: Some(id), ..Default::default() }).collect();
        }
        if !names.is_empty() || request.players.is_empty() {
            request.players.retain(|player| player.bot);
            request.players.splice(..0, people(names));
        }
        request.open_seats = self.open_seats.map_or(request.open_seats, i32::from);
        let alone = request.players.len() == 1 && request.open_seats == 0;
        if let Some(bots) = self.bots.or(alone.then_some(1)) {
            request.players.retain(|player| !player.bot || self.bots.is_none());
            let bot =
                |n| v1::NewPlayer { name: format!("Bot {n}"), bot: true, ..Default::default() };
            request.players.extend((1..=bots).map(bot));
        }
        check_keys(request.players.iter().filter(|player| !player.bot).count())?;

        let rules = request.rules.get_or_insert_default();
        if self.turns {
            rules.set_turn_order(v1::TurnOrder::Rotation);
        }
        if let Some(delay) = self.bot_delay {
            rules.bot_delay = Some(delay.try_into().map_err(Failure::new)?);
        }
        request.seed = self.seed.clone().unwrap_or(request.seed);
        // With tokens, the id is safe to hand out: it lets others watch and join, and no more.
        Ok(v1::CreateGameRequest { require_tokens: true, request_id: request_id(), ..request })
    }
}
