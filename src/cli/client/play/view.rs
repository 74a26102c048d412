//! The screen of `play`: the board, the players, the log, and what to press.

use std::time::SystemTime;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::board::{self, piece};
use super::session::Session;
use crate::cli::client::narrate;
use crate::cli::client::output::{escape, isolate, plural};
use crate::cli::client::screen::{draw_keys, draw_line, has_room, scroll_offset, to_u16};
use crate::v1::{self, GameStatus};

pub fn draw(frame: &mut Frame, session: &mut Session) {
    if !has_room(frame, 30, 8) {
        return;
    }
    let Rect { width, height, .. } = frame.area();
    let log_height = (height.saturating_sub(20) / 2).clamp(1, 6);
    let [middle, log, prompt, keys] =
        Layout::vertical([Fill(1), Length(log_height), Length(1), Length(1)]).areas(frame.area());

    let scrolls = if session.replica.game.status() == GameStatus::Waiting {
        let [invitation, players] =
            Layout::vertical([Length(4 + 80 / width), Fill(1)]).areas(middle);
        draw_invitation(frame, invitation, session);
        draw_players(frame, Rect { width: width.min(32), ..players }, session);
        false
    } else {
        let (board_area, players) = split(middle, session);
        draw_players(frame, players, session);
        board::draw(frame, board_area, session)
    };

    let newest = session.log.iter().rev().take(log_height.into()).enumerate().rev();
    for ((age, line), row) in newest.zip(log.rows()) {
        draw_line(frame, row, &if age == 0 { Line::raw(line) } else { Line::raw(line).dim() });
    }
    draw_line(frame, prompt, &prompt_text(session).into());

    let offered = [
        (scrolls, ("↑↓", "scroll")),
        (session.can_leave(), ("x", "leave the game")),
        (session.can_start(), ("s", "start now")),
        (true, ("q", "quit")),
    ];
    let offered: Vec<_> = offered.into_iter().filter_map(|(on, key)| on.then_some(key)).collect();
    draw_keys(frame, keys, &offered);
}

/// The board's area, and the players': beside it, or below it in a narrow window.
fn split(area: Rect, session: &Session) -> (Rect, Rect) {
    let [board, players] = if area.width >= 70 {
        let side = Length((area.width / 5).clamp(19, 32));
        let columns = |board| Layout::horizontal([board, side]).spacing(1).areas(area);
        let [widest, _] = columns(Fill(1));
        columns(Length(board::width(widest, session)))
    } else {
        let rows = to_u16(session.replica.game.players.len()).min(area.height / 5);
        Layout::vertical([Fill(1), Length(rows)]).areas(area)
    };
    (board, players)
}

fn draw_players(frame: &mut Frame, area: Rect, session: &Session) {
    let game = &session.replica.game;
    let line = |(seat, player): (usize, &v1::Player)| {
        let holds = game.holder_id == Some(player.player_id);
        let key =
            session.seats().find(|it| it.player_id == player.player_id && session.has_own_keys());
        let key = key.map_or(String::new(), |it| format!("[{}] ", it.key));
        let name = Span::raw(format!(" {key}{}", isolate(&player.name)));
        let name = if holds { name.bold() } else { name };
        let place =
            if player.left { " out".to_owned() } else { format!(" {}", session.shown_on(player)) };
        (Line::from(vec![if holds { "▶" } else { " " }.into(), piece(seat, player), name]), place)
    };
    let in_focus = game.holder_id.or(session.seats().next().map(|seat| seat.player_id));
    let focus = game.players.iter().position(|player| Some(player.player_id) == in_focus);
    let first = scroll_offset(
        to_u16(focus.unwrap_or(0)).into(),
        area.height.into(),
        to_u16(game.players.len()).into(),
    );
    let players = game.players.iter().enumerate().skip(to_u16(first).into());
    for ((who, place), row) in players.map(line).zip(area.rows()) {
        let [left, right] = Layout::horizontal([Fill(1), Length(to_u16(place.len()))]).areas(row);
        draw_line(frame, left, &who);
        frame.render_widget(place, right);
    }

    let below = to_u16(game.players.len() + 1);
    if let Some((roll, _)) =
        session.last_move.as_ref().filter(|_| area.height >= below.saturating_add(5))
    {
        let area = Rect { y: area.y + below, height: 5, ..area };
        frame.render_widget(Paragraph::new(die(roll.die)), area);
    }
}

fn die(pips: i32) -> String {
    let pip = |shown: bool| if shown { '●' } else { ' ' };
    let (two, four, six, odd) =
        (pip(pips >= 2), pip(pips >= 4), pip(pips == 6), pip(pips % 2 == 1));
    format!(
        " ╭───────╮\n │ {two}   {four} │\n │ {six} {odd} {six} │\n │ {four}   {two} │\n ╰───────╯"
    )
}

/// It has no border, and breaks its own line, so that the command can be copied.
fn draw_invitation(frame: &mut Frame, area: Rect, session: &Session) {
    let flags = escape(session.server_flags.as_deref().unwrap_or_default());
    let command = escape(format_args!("snakepit play --game {}", session.replica.game.game_id));
    let one_line = flags.is_empty() || command.len() + flags.len() <= area.width.into();
    let gap = if one_line { "" } else { " \\\n" };
    let invitation = Paragraph::new(format!("Others join with:\n{command}{gap}{flags}"));
    frame.render_widget(invitation.wrap(Wrap { trim: false }), area);
}

fn prompt_text(session: &Session) -> Span<'static> {
    let (replica, game) = (&session.replica, &session.replica.game);
    let deadline = game.turn_deadline.and_then(|deadline| SystemTime::try_from(deadline).ok());
    let clock = deadline.map_or(String::new(), |deadline| {
        let left = deadline.duration_since(SystemTime::now()).unwrap_or_default().as_secs();
        format!(" ({} left)", humantime::format_duration(std::time::Duration::from_secs(left)))
    });
    let yours = |text: String| format!(" {text} ").bold().reversed();
    if let Some(ending) = narrate::outcome(replica) {
        return yours(ending).green();
    }
    match (game.holder_id, session.seats().count()) {
        _ if session.disconnected => "Lost the server; trying again".red(),
        _ if session.asked_to_leave => yours("Leave for good? y/n".to_owned()),
        _ if game.status() == GameStatus::Waiting => {
            format!("Waiting for {}", plural(game.open_seats, "more player")).into()
        }
        (Some(id), _) if session.seat_with_dice().is_some() => {
            yours(format!("Space rolls for {}{clock}", replica.name(id)))
        }
        (Some(id), _) => format!("{} has the dice{clock}", replica.name(id)).into(),
        (None, 0) => "The dice are free".into(),
        (None, 1) => yours("Buzz! Press Space".to_owned()).yellow(),
        (None, _) => {
            let keys = session
                .seats()
                .map(|seat| format!("[{}] {}", seat.key, replica.name(seat.player_id)));
            yours(format!("Buzz! {}", Vec::from_iter(keys).join("  "))).yellow()
        }
    }
}
