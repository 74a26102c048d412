//! `snakepit snake`: the arcade game on the screen, on the server's clock.

mod forecast;
mod scene;
mod view;

use std::time::Duration;

use clap::builder::BoolishValueParser;
use ratatui::Frame;

use self::scene::{Control, SnakeScene};
use crate::cli::failure::{Failure, Result, required};
use crate::cli::game::narrate;
use crate::cli::remote::follow;
use crate::cli::remote::{Remote, ServerFlags};
use crate::cli::screen::game_loop::{self, Action, Exit};
use crate::cli::screen::terminal::Screen;
use crate::cli::text::output::print;
use crate::v1::{self, FoodEffect};

/// How long quitting waits for the server to end the game.
const QUIT_TIMEOUT: Duration = Duration::from_secs(2);

/// The name, points, effect, weight and lifetime in ticks of each kind of `--special-food`.
const SPECIAL_FOOD: [(&str, i32, FoodEffect, i32, i32); 4] = [
    ("apple", 10, FoodEffect::Grow, 6, 0),
    ("gold", 50, FoodEffect::Grow, 2, 30),
    ("berry", 20, FoodEffect::KeepLength, 1, 40),
    ("poison", -20, FoodEffect::Shrink, 1, 25),
];

#[derive(Clone, Copy, clap::ValueEnum)]
enum Autopilot {
    /// Takes the shortest way to the food, and can trap itself
    ShortestPath,
    /// Fills the board; needs even rows and columns, at most 1,600 cells, and plain food
    FillBoard,
}

#[derive(clap::Args)]
#[command(after_help = "\
Steer with the arrow keys, WASD or HJKL. Space or P pauses, and Q quits.
Without --server, the game runs in memory and no file is written.")]
pub struct Args {
    /// The board's height, 2 to 100
    #[arg(long, env = "SNAKEPIT_ROWS", value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(i32).range(2..=100))]
    rows: i32,
    /// The board's width, 2 to 100
    #[arg(long, env = "SNAKEPIT_COLUMNS", value_name = "N", default_value_t = 20)]
    #[arg(value_parser = clap::value_parser!(i32).range(2..=100))]
    columns: i32,
    /// Leave by one edge and enter by the opposite one
    #[arg(long, env = "SNAKEPIT_WRAP", value_parser = BoolishValueParser::new())]
    wrap: bool,
    /// Add gold, berries and poison, which disappear after a while
    #[arg(long, env = "SNAKEPIT_SPECIAL_FOOD", value_parser = BoolishValueParser::new())]
    special_food: bool,
    /// Let the server steer
    #[arg(long, env = "SNAKEPIT_AUTOPILOT", value_name = "KIND", ignore_case = true)]
    autopilot: Option<Autopilot>,
    /// The time between ticks at the start, 10ms to 10s; each meal shortens it
    #[arg(long, env = "SNAKEPIT_TICK", value_name = "TIME", default_value = "200ms")]
    #[arg(value_parser = humantime::parse_duration)]
    tick: Duration,
    /// Any text; the same seed and moves give the same food
    #[arg(long, env = "SNAKEPIT_SEED")]
    seed: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
}

impl Args {
    fn new_game(&self) -> Result<v1::CreateSnakeGameRequest> {
        let food =
            SPECIAL_FOOD.map(|(name, points, effect, weight, lifetime_ticks)| v1::FoodKind {
                name: name.to_owned(),
                points: Some(points),
                effect: effect.into(),
                weight,
                lifetime_ticks,
            });
        let autopilot = match self.autopilot {
            None => v1::Autopilot::None,
            Some(Autopilot::ShortestPath) => v1::Autopilot::ShortestPath,
            Some(Autopilot::FillBoard) => v1::Autopilot::FillBoard,
        };
        let settings = v1::SnakeSettings {
            rows: self.rows,
            columns: self.columns,
            wrap: self.wrap,
            food_kinds: if self.special_food { food.into() } else { Vec::new() },
            tick_interval: Some(self.tick.try_into().map_err(Failure::new)?),
            autopilot: autopilot.into(),
            ..Default::default()
        };
        Ok(v1::CreateSnakeGameRequest {
            settings: Some(settings),
            seed: self.seed.clone().unwrap_or_default(),
            require_tokens: true,
            ..Default::default()
        })
    }
}

pub async fn run(args: Args) -> Result {
    Screen::check()?;
    args.server.connect_or_start(async |remote| play(&remote, &args).await).await
}

async fn play(remote: &Remote, args: &Args) -> Result {
    let mut scene = create(remote, args, None).await?;
    let mut screen = Screen::open()?;
    let outcome = loop {
        match show(&mut screen, &mut scene).await {
            Ok(Exit::Again) => {}
            other => break other.map(drop),
        }
        tokio::select! {
            next = create(remote, args, Some(&scene)) => scene = next?,
            outcome = screen.quit() => break outcome,
        }
    };
    drop(screen);
    let outside_ending = scene.outside_ending();

    // Nobody else has the token, so a game left running could never be finished.
    let request = v1::EndSnakeGameRequest { game_id: scene.game.game_id.clone() };
    let ending = scene.player.call(request);
    if let Ok(Ok(ended)) = tokio::time::timeout(QUIT_TIMEOUT, ending).await {
        scene.game = ended.game.unwrap_or(scene.game);
    }
    outcome?;
    print(match outside_ending {
        Some(ending) => narrate::snake_summary(ending, &scene.game),
        None => narrate::snake_state(&scene.game),
    })?;
    if scene.shared { print(format_args!("Game {}", scene.game.game_id)) } else { Ok(()) }
}

async fn create(remote: &Remote, args: &Args, previous: Option<&SnakeScene>) -> Result<SnakeScene> {
    let created = remote.call(args.new_game()?).await?;
    let best = previous.and_then(|scene| scene.best.max(Some(scene.game.score)));
    let player = remote.with_token(&created.player_token)?;
    let scene = SnakeScene::new(
        required(created.game, "game")?,
        player,
        best,
        args.server.names_a_server(),
    );
    if args.autopilot.is_some() {
        scene.action(Control::Start).send().await?;
    }
    Ok(scene)
}

async fn show(screen: &mut Screen, scene: &mut SnakeScene) -> Result<Exit> {
    let watcher = follow::snake(&scene.player, &scene.game.game_id);
    let draw = |frame: &mut Frame, scene: &mut SnakeScene| {
        scene.look_ahead();
        view::draw(frame, scene);
    };
    game_loop::run(screen, scene, draw, watcher).await
}
