//! `snakepit play`: Snakes and Ladders on the screen, against bots, at one keyboard or on a server.

mod board;
mod new_game;
mod podium;
mod prompt;
mod race;
mod scene;
mod seating;
mod view;

use std::time::Duration;

use futures_util::future::try_join_all;

use self::new_game::NewGameFlags;
use self::scene::LaddersScene;
use self::seating::{Host, Seating};
use crate::cli::failure::{Failure, Result};
use crate::cli::game::narrate;
use crate::cli::remote::follow;
use crate::cli::remote::{Remote, ServerFlags};
use crate::cli::screen::game_loop::{self, Action};
use crate::cli::screen::terminal::Screen;
use crate::cli::text::output::{eprint, print};

/// How long quitting waits for the server to take back a seat.
const TIME_TO_LEAVE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(after_help = "\
Without --server, a new game runs in memory, and --game and --quick connect to http://127.0.0.1:50051.

Examples:
  snakepit play                                         you and a bot, racing for the buzzer
  snakepit play --turns --name Ada --name Grace         two people at one keyboard
  snakepit play --random --cells 64                     a board that nobody has seen
  snakepit play --server localhost:50051 --open-seats 1 host a game
  snakepit play --game ID --name Alan                   join it
  snakepit play --server localhost:50051 --quick        find an opponent")]
pub struct Args {
    /// A player at this keyboard; repeat it for up to 8
    #[arg(long = "name", env = "SNAKEPIT_NAME", value_name = "NAME")]
    names: Vec<String>,
    /// Join this game on the server
    #[arg(long, env = "SNAKEPIT_GAME", value_name = "ID", conflicts_with = "NewGameFlags")]
    game: Option<String>,
    /// With --game: return as this player, with the player's --token if the game requires one
    #[arg(long, env = "SNAKEPIT_PLAYER", value_name = "ID", requires = "game")]
    #[arg(allow_negative_numbers = true)]
    player: Option<i32>,
    /// With --game: return as the host; without --player or --name, this takes no seat
    #[arg(long, env = "SNAKEPIT_HOST_TOKEN", value_name = "TOKEN", requires = "game")]
    #[arg(hide_env_values = true)]
    host_token: Option<String>,
    #[command(flatten)]
    new: NewGameFlags,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    if let Some(game_id) = &args.game {
        Screen::check()?;
        let remote = args.server.connect().await?;
        let host_token = args.host_token.filter(|token| !token.trim().is_empty());
        let host = host_token.map(|token| Host::returning(&remote, &token)).transpose()?;
        let seating =
            Seating::join(&remote, game_id.trim(), &args.names, args.player, host).await?;
        return play(&remote, seating, Some(args.server.as_arguments())).await;
    }
    let request = args.new.request(&args.names)?;
    if let Some(pool) = args.new.pool() {
        Screen::check()?;
        let remote = args.server.connect().await?;
        let seating = Seating::quick(&remote, pool, request).await?;
        return play(&remote, seating, Some(args.server.as_arguments())).await;
    }
    let shared = args.server.names_a_server().then(|| args.server.as_arguments());
    if request.open_seats > 0 && shared.is_none() {
        return Err(Failure::new(
            "nobody can join a game in memory; for open seats, run `snakepit serve` and give --server",
        ));
    }
    Screen::check()?;
    args.server
        .connect_or_start(async |remote| {
            play(&remote, Seating::create(&remote, request).await?, shared).await
        })
        .await
}

/// `server_flags` go into the commands that are printed for joining. A game in memory has none.
async fn play(remote: &Remote, seating: Seating, server_flags: Option<String>) -> Result {
    let viewer = seating.member().unwrap_or(remote).clone();
    let mut scene = LaddersScene::new(seating, server_flags);
    let outcome = show(&viewer, &mut scene).await;
    if scene.matched && scene.is_waiting() && give_up_seats(&scene).await {
        eprint("You are no longer waiting for a game.");
    } else if scene.replica.game.outcome.is_some() {
        narrate::ending(&scene.replica).into_iter().try_for_each(print)?;
    } else {
        prompt::places_of_onlookers(&scene).into_iter().try_for_each(print)?;
        scene.rejoin_commands().into_iter().for_each(eprint);
    }
    outcome
}

async fn show(viewer: &Remote, scene: &mut LaddersScene) -> Result {
    let game = &scene.replica.game;
    let watcher = follow::ladders(viewer, &game.game_id, game.sequence);
    game_loop::run(&mut Screen::open()?, scene, view::draw, watcher).await.map(drop)
}

/// Leaves a quick match's lobby, so that nobody meets an absent player. True if it worked.
async fn give_up_seats(scene: &LaddersScene) -> bool {
    let leaving = try_join_all(scene.leave().into_iter().map(Action::send));
    matches!(tokio::time::timeout(TIME_TO_LEAVE, leaving).await, Ok(Ok(_)))
}
