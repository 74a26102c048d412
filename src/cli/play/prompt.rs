//! The line of `play` that says what to press, or what everybody is waiting for.

use std::time::{Duration, Instant, SystemTime};

use prost_types::Timestamp;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::race::BuzzerState;
use super::scene::LaddersScene;
use super::seating::Seat;
use crate::cli::game::narrate;
use crate::cli::text::output::plural;

pub fn line(scene: &LaddersScene) -> Line<'static> {
    let (replica, game) = (&scene.replica, &scene.replica.game);
    if let Some(ending) = narrate::outcome(replica) {
        return highlighted(ending).green().into();
    }
    let clock = time_left(game.turn_deadline.or(game.lobby_deadline));
    let text = match game.holder_id {
        _ if scene.disconnected => "Lost the server; trying again".red(),
        _ if scene.asked_to_leave => highlighted("Leave for good? y/n"),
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

fn time_left(deadline: Option<Timestamp>) -> String {
    let deadline = deadline.and_then(|deadline| SystemTime::try_from(deadline).ok());
    deadline.map_or(String::new(), |deadline| {
        let left = deadline.duration_since(SystemTime::now()).unwrap_or_default().as_secs();
        format!(" ({} left)", humantime::format_duration(Duration::from_secs(left)))
    })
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
