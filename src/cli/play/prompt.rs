//! The words under the board of `play`: what to press, whom everybody waits for, and for how long.

use std::time::{Instant, SystemTime};

use prost_types::Timestamp;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::race::BuzzerState;
use super::scene::{LaddersScene, Question};
use super::seating::Seat;
use crate::cli::game::narrate;
use crate::cli::game::standings::{self, ordinal};
use crate::cli::text::output::{isolate, plural};

pub fn line(scene: &LaddersScene) -> Line<'static> {
    let (replica, game) = (&scene.replica, &scene.replica.game);
    if let Some(ending) = narrate::outcome(replica) {
        return highlighted(ending).green().into();
    }
    let clock = time_left(game.turn_deadline.or(game.lobby_deadline));
    let clock = clock.map(|left| format!(" ({left})")).unwrap_or_default();
    let text = match game.holder_id {
        _ if scene.disconnected => "Lost the server; trying again".red(),
        _ if let Some(question) = scene.question => highlighted(match question {
            Question::Leave => "Leave for good? y/n",
            Question::End => "End the game as it stands? y/n",
        }),
        _ if let Some(places) = places_of_onlookers(scene) => {
            format!("{places}. Watch on, or quit").green()
        }
        _ if scene.is_waiting() => {
            format!("Waiting for {}{clock}", plural(game.open_seats, "more player")).into()
        }
        Some(id) if scene.seat_with_dice().is_some() => {
            highlighted(format!("Space rolls for {}{clock}", replica.name(id)))
        }
        Some(id) => format!("{} has the dice{clock}", replica.name(id)).into(),
        None => return buzzer_line(scene),
    };
    text.into()
}

fn highlighted(text: impl AsRef<str>) -> Span<'static> {
    format!(" {} ", text.as_ref()).bold().reversed()
}

/// "Ada finished 1st", once somebody at this keyboard has, and nobody here is still playing.
pub fn places_of_onlookers(scene: &LaddersScene) -> Option<String> {
    let places =
        scene.finished().map(|it| format!("{} finished {}", isolate(&it.name), ordinal(it.place)));
    let places = Vec::from_iter(places).join(", ");
    (!places.is_empty() && scene.seats().next().is_none()).then_some(places)
}

/// What is left of the game's rounds and of its time. Empty if it has no limit.
pub fn limits(scene: &LaddersScene) -> String {
    let time = time_left(scene.replica.game.end_deadline);
    Vec::from_iter(standings::round(&scene.replica).into_iter().chain(time)).join(", ")
}

fn time_left(deadline: Option<Timestamp>) -> Option<String> {
    let left = SystemTime::try_from(deadline?).ok()?.duration_since(SystemTime::now());
    Some(format!("{} left", standings::clock(left.unwrap_or_default())))
}

/// The buzzer's state, and then each player at this keyboard who has to wait.
fn buzzer_line(scene: &LaddersScene) -> Line<'static> {
    let now = Instant::now();
    let state = |seat: &Seat| {
        scene.race.as_ref().map_or(BuzzerState::Open, |it| it.state(seat.player_id, now))
    };
    let seats_in = |wanted| scene.seats().filter(move |seat| state(seat) == wanted);
    let name = |seat: &Seat| scene.replica.name(seat.player_id);
    let keys = |wanted| {
        let keys = seats_in(wanted).map(|seat| format!("[{}] {}", seat.key, name(seat)));
        scene.has_own_keys().then(|| Vec::from_iter(keys).join("  "))
    };
    let buzzer = if scene.seats().next().is_none() {
        Some("The dice are free".into())
    } else if seats_in(BuzzerState::Open).next().is_some() {
        let keys = keys(BuzzerState::Open).unwrap_or("Press Space".into());
        Some(highlighted(format!("Buzz! {keys}")).yellow())
    } else if seats_in(BuzzerState::Resting).next().is_some() {
        Some(format!("Get ready… {} ", keys(BuzzerState::Resting).unwrap_or_default()).dim())
    } else {
        seats_in(BuzzerState::Pressed).next().map(|_| "Buzzed… ".into())
    };
    let waits = scene.seats().filter_map(|seat| {
        let BuzzerState::Blocked { left, false_start } = state(seat) else { return None };
        let wait = format!("{} waits {:.1} s", name(seat), left.as_secs_f32());
        Some(if false_start {
            highlighted(format!("False start! {wait}")).red()
        } else {
            format!(" {wait} ").into()
        })
    });
    buzzer.into_iter().chain(waits).collect()
}
