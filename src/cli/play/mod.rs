//! `snakepit play`: Snakes and Ladders on the screen, against bots, at one keyboard or on a server.

mod board;
mod new_game;
mod prompt;
mod round;
mod seating;
mod session;
mod view;

use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;

use self::new_game::NewGame;
use self::seating::{Host, Seating};
use self::session::{Buzzed, LaddersCall, Session};
use crate::cli::failure::{Failure, Result};
use crate::cli::game::narrate;
use crate::cli::remote::follow;
use crate::cli::remote::resume::StreamItem;
use crate::cli::remote::{Remote, ServerFlags};
use crate::cli::screen::game_loop::{self, Call, Scene};
use crate::cli::screen::terminal::Screen;
use crate::cli::text::output::{eprint, print};
use crate::v1;

const FRAME: Duration = Duration::from_millis(40);
/// Often enough for a turn's countdown.
const IDLE_FRAME: Duration = Duration::from_millis(500);
/// How long quitting waits for the server to take back a seat.
const TIME_TO_LEAVE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(after_help = "\
Without --server, a new game runs in memory, and --game and --quick connect to http://127.0.0.1:50051.

Examples:
  snakepit play                                         you and a bot, racing for the buzzer
  snakepit play --turns --name Ada --name Grace         two people at one keyboard
  snakepit play --server localhost:50051 --open-seats 1 host a game
  snakepit play --game ID --name Alan                   join it
  snakepit play --server localhost:50051 --quick        find an opponent")]
pub struct Args {
    /// A player at this keyboard; repeat it for up to 8
    #[arg(long = "name", env = "SNAKEPIT_NAME", value_name = "NAME")]
    names: Vec<String>,
    /// Join this game on the server
    #[arg(long, env = "SNAKEPIT_GAME", value_name = "ID", conflicts_with = "NewGame")]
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
    new: NewGame,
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

/// `server_flags` lead to the server, if the game outlives this process.
async fn play(remote: &Remote, seating: Seating, server_flags: Option<String>) -> Result {
    let viewer = seating.member().unwrap_or(remote).clone();
    let mut session = Session::new(seating, server_flags);
    let outcome = show(&viewer, &mut session).await;
    if session.matched && session.is_waiting() && give_up_seats(&session).await {
        eprint("You are no longer waiting for a game.");
    } else if let Some(ending) = narrate::outcome(&session.replica) {
        print(ending)?;
    } else {
        session.rejoin_commands().into_iter().for_each(eprint);
    }
    outcome
}

async fn show(viewer: &Remote, session: &mut Session) -> Result {
    let game = &session.replica.game;
    let watcher = follow::ladders(viewer, &game.game_id, game.sequence);
    game_loop::run(&mut Screen::open()?, session, watcher).await.map(drop)
}

/// Whether it worked. Otherwise a stranger would be matched with somebody who has gone.
async fn give_up_seats(session: &Session) -> bool {
    let leaving = try_join_all(session.leave().into_iter().map(Call::send));
    matches!(tokio::time::timeout(TIME_TO_LEAVE, leaving).await, Ok(Ok(_)))
}

impl Scene for Session {
    type Update = v1::GameEvent;
    type Call = LaddersCall;

    fn draw(&mut self, frame: &mut Frame) {
        view::draw(frame, self);
    }

    fn receive(&mut self, item: StreamItem<v1::GameEvent>) {
        self.apply(item);
    }

    fn answered(&mut self, answer: Option<Buzzed>) {
        answer.into_iter().for_each(|it| self.buzzed(it));
    }

    fn press(&mut self, key: KeyCode) -> Option<Vec<LaddersCall>> {
        Some(self.calls_for(key))
    }

    fn redraw_after(&self) -> Duration {
        match self.round.as_ref().and_then(|round| round.next_opening(Instant::now())) {
            Some(opening) => opening.min(FRAME),
            None if self.moving_piece().is_some() => FRAME,
            None => IDLE_FRAME,
        }
    }
}
