//! The screen of `snake`. A cell is two characters wide, or half a character high if the board is
//! too large for that. A board that is too large even then scrolls with the head.

use std::collections::HashMap;

use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Borders};

use super::scene::SnakeScene;
use crate::cli::game::narrate;
use crate::cli::screen::draw::{draw_keys, has_room, scroll_offset, to_u16};
use crate::cli::text::output::escape;
use crate::v1::{self, Direction, FoodEffect, SnakeStatus};

const BODY: Color = Color::Indexed(34);
const HEAD: Color = Color::Indexed(118);
const CRASHED: Color = Color::Indexed(208);

/// What is on a cell: its colour, and its two characters, which tell it apart without colour.
type Sprite = (Color, &'static str);
/// By row and column.
type Sprites = HashMap<(i32, i32), Sprite>;

pub fn draw(frame: &mut Frame, scene: &SnakeScene) {
    let Some(settings) = scene.game.settings.as_ref().filter(|_| has_room(frame, 24, 8)) else {
        return;
    };
    // The score goes on the upper wall if that is what lets the board fit.
    let tight = i32::from(frame.area().height) - 3 == settings.rows;
    let [_, middle, bottom] =
        Layout::vertical([Length((!tight).into()), Fill(1), Length(1)]).areas(frame.area());
    let board = draw_board(frame, middle, &scene.game, settings);
    frame.render_widget(
        score(scene, settings).centered(),
        Rect { y: board.y.saturating_sub(1), ..bottom },
    );

    let hint = |text: &str| format!(" {text} ").bold().reversed();
    let (banner, keys) = match scene.game.status() {
        _ if scene.disconnected => (hint("Lost the server; trying again").red(), vec![]),
        SnakeStatus::Ready if scene.is_steered() => {
            (hint("Press ↑ ↓ or → to start"), vec![("arrows", "steer"), ("Space", "start")])
        }
        SnakeStatus::Paused => (hint(&pause_words(&scene.game)), vec![("Space", "go on")]),
        SnakeStatus::Over => {
            let ending = scene.outside_ending().unwrap_or_else(|| narrate::snake_end(&scene.game));
            (hint(ending), vec![("Enter", "play again")])
        }
        _ if scene.is_steered() => (Span::default(), vec![("arrows", "steer"), ("Space", "pause")]),
        _ => (Span::default(), vec![("Space", "pause")]),
    };
    // The banner goes on the lower wall, where it hides nothing of the game.
    frame.render_widget(Line::from(banner).centered(), Rect { y: board.bottom() - 1, ..bottom });
    let id = escape(&scene.game.game_id);
    let game = scene.shared.then_some(("game", id.as_str()));
    let keys: Vec<_> = game.into_iter().chain(keys).chain([("q", "quit")]).collect();
    draw_keys(frame, bottom, &keys);
}

/// A queued turn decides which key is a reverse, so the player must know of it.
fn pause_words(game: &v1::SnakeGame) -> String {
    let ways = Vec::from_iter(game.queued().map(|direction| match direction {
        Direction::Up => "↑",
        Direction::Down => "↓",
        Direction::Left => "←",
        Direction::Right | Direction::Unspecified => "→",
    }));
    if ways.is_empty() { "Paused".to_owned() } else { format!("Paused; next {}", ways.join(" ")) }
}

fn score<'a>(scene: &SnakeScene, settings: &v1::SnakeSettings) -> Line<'a> {
    let game = &scene.game;
    let mut line = Line::from(format!("Score {}", game.score).bold());
    line.push_span(format!("  Length {}", game.body.len()));
    line.extend(scene.best.map(|best| Span::raw(format!("  Best {best}"))));
    if let Some((food, kind)) = food(game, settings).filter(|_| settings.food_kinds.len() > 1) {
        let label = format!("  {} {:+}", escape(&kind.name), kind.points());
        line.push_span(label.fg(food_sprite(kind).0));
        let left = food.expires_tick.checked_sub(game.tick).filter(|_| food.expires_tick > 0);
        line.extend(left.map(|ticks| Span::raw(format!(" for {ticks:<2}"))));
    }
    line
}

fn food<'a>(
    game: &'a v1::SnakeGame,
    settings: &'a v1::SnakeSettings,
) -> Option<(&'a v1::Food, &'a v1::FoodKind)> {
    let food = game.food.as_ref()?;
    Some((food, settings.food_kinds.iter().find(|kind| kind.name == food.kind)?))
}

fn food_sprite(kind: &v1::FoodKind) -> Sprite {
    match kind.effect() {
        FoodEffect::Shrink => (Color::Indexed(165), "><"),
        FoodEffect::KeepLength => (Color::Indexed(39), "oo"),
        _ if kind.lifetime_ticks > 0 => (Color::Indexed(220), "$$"),
        _ => (Color::Indexed(196), "()"),
    }
}

fn sprites(game: &v1::SnakeGame, settings: &v1::SnakeSettings) -> Sprites {
    let crashed = game.status() == SnakeStatus::Over && game.end() != v1::SnakeEnd::BoardFull;
    let face = match game.direction() {
        Direction::Up => "''",
        Direction::Down => "..",
        Direction::Left => ": ",
        Direction::Right | Direction::Unspecified => " :",
    };
    let food = food(game, settings).and_then(|(food, kind)| Some((food.cell?, food_sprite(kind))));
    let body = game.body.iter().map(|&cell| (cell, (BODY, "██")));
    let head =
        game.body.first().map(|&cell| (cell, if crashed { (CRASHED, "xx") } else { (HEAD, face) }));
    let all = food.into_iter().chain(body).chain(head);
    all.map(|(cell, sprite)| ((cell.row, cell.column), sprite)).collect()
}

/// Returns the area that the board takes, walls included.
fn draw_board(
    frame: &mut Frame,
    area: Rect,
    game: &v1::SnakeGame,
    settings: &v1::SnakeSettings,
) -> Rect {
    let (rows, columns) = (settings.rows.max(1), settings.columns.max(1));
    let (width, height) = (i32::from(area.width) - 2, i32::from(area.height) - 2);
    let roomy = columns <= width / 2 && rows <= height;
    let (visible_rows, visible_columns) =
        if roomy { (rows, columns) } else { (rows.min(height * 2), columns.min(width)) };
    let head = game.body.first().copied().unwrap_or_default();
    let top = scroll_offset(head.row, visible_rows, rows);
    let left = scroll_offset(head.column, visible_columns, columns);
    let size = if roomy { (columns * 2, rows) } else { (visible_columns, (visible_rows + 1) / 2) };
    let board = area.centered(Length(to_u16(size.0 + 2)), Length(to_u16(size.1 + 2)));

    // A side where the board goes on out of sight has no wall.
    let mut sides = Borders::NONE;
    sides.set(Borders::TOP, top == 0);
    sides.set(Borders::LEFT, left == 0);
    sides.set(Borders::BOTTOM, top + visible_rows == rows);
    sides.set(Borders::RIGHT, left + visible_columns == columns);
    let wall = if settings.wrap { BorderType::LightDoubleDashed } else { BorderType::Thick };
    frame.render_widget(Block::new().borders(sides).border_type(wall), board);

    let sprites = sprites(game, settings);
    for (y, row) in (board.y + 1..).zip(0..size.1) {
        for column in 0..visible_columns {
            let (x, span) = if roomy {
                (column * 2, large_cell(&sprites, row, column))
            } else {
                let lower_visible = row * 2 + 1 < visible_rows;
                (column, small_cells(&sprites, top + row * 2, left + column, lower_visible))
            };
            frame.buffer_mut().set_span(board.x + 1 + to_u16(x), y, &span, 2);
        }
    }
    if let Some(v1::GridCell { row, column }) = game.food.as_ref().and_then(|food| food.cell) {
        let (row, column) = (row.saturating_sub(top), column.saturating_sub(left));
        if !(0..visible_rows).contains(&row) || !(0..visible_columns).contains(&column) {
            // Food out of sight is marked on the edge that leads to it.
            let x = to_u16(column.clamp(-1, size.0) + 1);
            let y = to_u16(row.div_euclid(2).clamp(-1, size.1) + 1);
            frame.buffer_mut().set_string(board.x + x, board.y + y, "*", Style::new().red().bold());
        }
    }
    board
}

/// A chequered ground shows the grid, and the motion of a board that scrolls.
fn ground(row: i32, column: i32) -> Color {
    Color::Indexed(if (row + column) % 2 == 0 { 234 } else { 235 })
}

fn large_cell(sprites: &Sprites, row: i32, column: i32) -> Span<'static> {
    match sprites.get(&(row, column)) {
        None => "  ".bg(ground(row, column)),
        Some(&(BODY, text)) => text.fg(BODY).bg(BODY),
        Some(&(colour, text)) => text.fg(colour).bg(ground(row, column)).bold().reversed(),
    }
}

/// A cell and the one below it, in one character.
fn small_cells(sprites: &Sprites, row: i32, column: i32, lower_visible: bool) -> Span<'static> {
    let sprite = |row: i32| sprites.get(&(row, column)).map(|&(colour, _)| colour);
    let colour = |row: i32| sprite(row).unwrap_or(ground(row / 4, column / 4));
    let (upper, lower) = (colour(row), colour(row + 1));
    match (sprite(row), sprite(row + 1)) {
        _ if !lower_visible => "▀".fg(upper),
        (None, None) if upper == lower => " ".bg(lower),
        (None, Some(_)) => "▄".fg(lower).bg(upper),
        _ if upper == lower => "█".fg(upper).bg(lower),
        _ => "▀".fg(upper).bg(lower),
    }
}
