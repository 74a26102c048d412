//! `snakepit snake`, on a terminal.

use snakepit::v1::{self, Direction};

use crate::support::{Server, snakepit};
use crate::terminal::{LEFT, Terminal, UP};

#[tokio::test]
async fn a_held_key_is_one_turn_and_quitting_ends_the_game() {
    let server = Server::start("");
    let mut terminal = Terminal::run(server.command("snake --wrap --tick 10s"));
    terminal.sees("to start").press(&UP.repeat(9)).press(&LEFT.repeat(9)).sees("Space pause");
    terminal.press("p").sees("Paused; next").sees("←");

    let mut arcade = server.arcade().await;
    let listed = arcade.list_snake_games(v1::ListSnakeGamesRequest::default()).await.unwrap();
    let request = v1::GetSnakeGameRequest { game_id: listed.into_inner().games.remove(0).game_id };
    let game = arcade.get_snake_game(request).await.unwrap().into_inner().game.unwrap();
    let taken = (game.tick > 0).then(|| game.direction());
    let turns: Vec<_> = taken.into_iter().chain(game.queued()).collect();
    assert_eq!(turns, [Direction::Up, Direction::Left]);
    assert!(game.settings.unwrap().wrap);

    let farewell = terminal.press("q").exits_with(0);
    assert!(
        farewell.contains("The player gives up") && farewell.contains(&game.game_id),
        "{farewell}"
    );
}

#[test]
fn a_crash_offers_another_game() {
    let mut terminal = Terminal::run(snakepit("snake --tick 10ms --special-food --seed snakepit"));
    terminal.sees("to start").press(UP).sees("The snake hits the wall");
    terminal.press("\r").sees("Best").sees("to start");
}

#[test]
fn the_autopilot_fills_the_board() {
    let words = "snake --rows 4 --columns 4 --tick 10ms --autopilot fill-board";
    let farewell = Terminal::run(snakepit(words)).sees("fills the board").press("q").exits_with(0);
    assert!(farewell.contains("score 150, length 16"), "{farewell}");
    let refusal = Terminal::run(snakepit("snake --rows 5 --autopilot fill-board")).exits_with(1);
    assert!(refusal.contains("even"), "{refusal}");
}
