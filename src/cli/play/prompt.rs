//! The line of `play` that says what to press, or what everybody is waiting for.

use std::time::{Duration, Instant, SystemTime};

use prost_types::Timestamp;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::round::Light;
use super::seating::Seat;
use super::session::Session;
use crate::cli::game::narrate;
use crate::cli::text::output::plural;

pub fn line(session: &Session) -> Line<'static> {
    let (replica, game) = (&session.replica, &session.replica.game);
    if let Some(ending) = narrate::outcome(replica) {
        return yours(ending).green().into();
    }
    let clock = time_left(game.turn_deadline.or(game.lobby_deadline));
    let text = match game.holder_id {
        _ if session.disconnected => "Lost the server; trying again".red(),
        _ if session.asked_to_leave => yours("Leave for good? y/n"),
        _ if session.is_waiting() => {
            format!("Waiting for {}{clock}", plural(game.open_seats, "more player")).into()
        }
        Some(id) if session.seat_with_dice().is_some() => {
            yours(format!("Space rolls for {}{clock}", replica.name(id)))
        }
        Some(id) => format!("{} has the dice{clock}", replica.name(id)).into(),
        None => return race(session),
    };
    text.into()
}

fn yours(text: impl AsRef<str>) -> Span<'static> {
    format!(" {} ", text.as_ref()).bold().reversed()
}

fn time_left(deadline: Option<Timestamp>) -> String {
    let deadline = deadline.and_then(|deadline| SystemTime::try_from(deadline).ok());
    deadline.map_or(String::new(), |deadline| {
        let left = deadline.duration_since(SystemTime::now()).unwrap_or_default().as_secs();
        format!(" ({} left)", humantime::format_duration(Duration::from_secs(left)))
    })
}

/// The buzzer, and after it whoever at this keyboard has to wait.
fn race(session: &Session) -> Line<'static> {
    let now = Instant::now();
    let light = |seat: &Seat| {
        session.round.as_ref().map_or(Light::Open, |it| it.light(seat.player_id, now))
    };
    let lit = |wanted| session.seats().filter(move |seat| light(seat) == wanted);
    let name = |seat: &Seat| session.replica.name(seat.player_id);
    let keys = |wanted| {
        let keys = lit(wanted).map(|seat| format!("[{}] {}", seat.key, name(seat)));
        session.has_own_keys().then(|| Vec::from_iter(keys).join("  "))
    };
    let buzzer = if session.seats().next().is_none() {
        Some("The dice are free".into())
    } else if lit(Light::Open).next().is_some() {
        Some(yours(format!("Buzz! {}", keys(Light::Open).unwrap_or("Press Space".into()))).yellow())
    } else if lit(Light::Resting).next().is_some() {
        Some(format!("Get ready… {} ", keys(Light::Resting).unwrap_or_default()).dim())
    } else {
        lit(Light::Pressed).next().map(|_| "Buzzed… ".into())
    };
    let waits = session.seats().filter_map(|seat| {
        let Light::Barred { left, false_start } = light(seat) else { return None };
        let wait = format!("{} waits {:.1} s", name(seat), left.as_secs_f32());
        Some(if false_start {
            yours(format!("False start! {wait}")).red()
        } else {
            format!(" {wait} ").into()
        })
    });
    buzzer.into_iter().chain(waits).collect()
}
