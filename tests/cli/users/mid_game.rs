//! `play`, `watch` and `snake`, when a user is banned or forgotten in the middle of a game.

use snakepit::v1;

use super::{REMOVALS, remove_ada, token_of, user};
use crate::game::{Game, in_turns, seated};
use crate::history::told;
use crate::support::{Lines, Server};
use crate::terminal::Terminal;

#[tokio::test]
async fn the_others_play_and_watch_on_even_when_a_joiner_takes_the_same_piece() {
    for how in REMOVALS {
        let server = Server::start("");
        let rules = v1::Rules { late_join: true, ..in_turns() };
        let players = vec![user("Ada"), user("Alan")];
        let request = v1::CreateGameRequest { players, open_seats: 2, ..seated(&[], rules) };
        let mut game = Game::create(&server, request).await;
        game.start().await;
        let mut grace =
            Terminal::run(server.command(&format!("play --game {} --name Grace", game.id)));
        let mut watch = Lines::of(&mut server.command(&format!("watch {}", game.id)));
        grace.sees("Grace joins");
        watch.find(|line| told(line) == "Grace joins").unwrap();

        remove_ada(&server, how);
        let piece = if how == "forget" { user("Ada").piece } else { String::new() };
        game.seat(v1::NewPlayer { piece, ..user("Bob") }).await;
        game.roll(2).await;
        grace.sees("Bob joins").sees("Space rolls for Grace").press(" ").sees("Grace rolls 1");
        game.end().await;
        assert!(grace.sees("Alan is furthest").press("q").exits_with(0).contains("was removed"));
        let story = Vec::from_iter(watch.by_ref().map(|line| told(&line).to_owned()));
        assert_eq!(story[..2], ["Ada is removed", "Bob joins"]);
        assert!(watch.process.status().success());
    }
}

#[tokio::test]
async fn a_player_is_told_of_their_removal_and_of_why_they_get_no_other_game() {
    for (how, why) in [("ban", "the user \"ada\" is banned"), ("forget", "forgotten")] {
        for members_only in [false, true] {
            let server = Server::start("");
            server.write("board.json", format!(r#"{{"members_only": {members_only}}}"#));
            let quick = |flags: &str| {
                let words = format!("play --quick --turns --board board.json {flags}");
                Terminal::wide(server.command(&words))
            };
            let token = token_of(&server, "Ada").await;
            let mut ada = quick(&format!("--open-seats 2 --token {token}"));
            ada.sees("Ada is here");
            let token = token_of(&server, "Grace").await;
            let mut others = quick(&format!("--name Grace --name Alan --token {token}"));
            ada.sees("Space rolls for Ada");

            remove_ada(&server, how);
            others.sees("Ada is removed").sees("Space rolls for Grace").press(" ");
            ada.sees("Ada was removed. Watch on, or quit").sees("Grace rolls");
            let said = ada.press("n").exits_with(1);
            assert!(said.contains(why), "{said}");
        }
    }
}

#[tokio::test]
async fn a_search_does_not_start_again() {
    for how in REMOVALS {
        let server = Server::start("");
        let words = format!("play --quick --token {}", token_of(&server, "Ada").await);
        let mut ada = Terminal::run(server.command(&words));
        ada.sees("Ada is here");
        remove_ada(&server, how);
        ada.sees("Ada is removed").sees("The game is cancelled").press("q").exits_with(0);
    }
}

#[tokio::test]
async fn a_dismissed_host_is_told_so_and_the_seats_at_that_keyboard_play_on() {
    for how in REMOVALS {
        let server = Server::start("");
        let token = token_of(&server, "Ada").await;
        let words = format!("play --turns --name Bob --name Cy --token {token}");
        let mut terminal = Terminal::wide(server.command(&words));
        terminal.sees("e end now");
        remove_ada(&server, how);
        terminal.press("ey").sees("your user was banned or forgotten").press(" ").sees("Bob rolls");
        let farewell = terminal.press("q").exits_with(0);
        assert!(farewell.contains("keeps the seat") && !farewell.contains("host"), "{farewell}");
    }
}

#[tokio::test]
async fn a_snake_is_not_said_to_have_given_up() {
    for (how, key, code, farewell) in [
        ("ban", "\r", 1, "the user \"ada\" is banned"),
        ("forget", "q", 0, "The server ended the game at tick"),
    ] {
        let server = Server::start("");
        let words = format!("snake --wrap --token {}", token_of(&server, "Ada").await);
        let mut terminal = Terminal::run(server.command(&words));
        terminal.sees("to start").press(" ").sees("Space pause");
        remove_ada(&server, how);
        let said = terminal.sees("The server ended the game").press(key).exits_with(code);
        assert!(said.contains(farewell), "{said}");
    }
}
