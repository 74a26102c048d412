//! `snakepit delete`: deletes games of either kind.

use clap::builder::BoolishValueParser;
use serde_json::json;
use tonic::Code;

use super::table::Table;
use crate::cli::failure::Result;
use crate::cli::remote::ServerFlags;
use crate::cli::remote::follow;
use crate::cli::text::output::{escape, isolate, print};
use crate::v1;

#[derive(clap::Args)]
#[command(after_help = "Without --server, it connects to http://127.0.0.1:50051. \
    A game that is gone already is no error, so the command is safe to repeat. \
    To erase a person, use `snakepit user forget`, which keeps the games for the other players.")]
pub struct Args {
    /// The games' ids or join codes
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Print each result as a line of JSON
    #[arg(long, env = "SNAKEPIT_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    let remote = args.server.connect().await?;
    let mut table = Table::new(["RESULT   ", "ID"]);
    for named in &args.ids {
        let game_id = &match follow::resolve(&remote, named).await {
            Err(failure) if failure.has_code(Code::NotFound) => named.clone(),
            resolved => resolved?,
        };
        // DeleteGame succeeds for an id that names no game, so the look-up is what reveals a typo.
        // A game that cannot be read counts as found.
        let found = !matches!(follow::look_up(&remote, game_id).await, Ok(None));
        let request = v1::DeleteGameRequest { game_id: game_id.to_owned() };
        remote.call(request).await?;
        if args.json {
            print(escape(json!({"gameId": game_id, "deleted": found})))?;
        } else {
            table.push([if found { "deleted" } else { "not found" }.into(), isolate(game_id)])?;
            table.flush()?;
        }
    }
    Ok(())
}
