//! Draws the board as a winding track, at the largest size that fits the window.
//!
//! A board too wide for the window is wound into fewer columns, and one too tall scrolls.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::canvas::{self, Canvas};

use super::scene::LaddersScene;
use crate::cli::screen::draw::{draw_line, scroll_offset, to_u16};
use crate::cli::text::output::isolate;
use crate::v1;

const SQUARES: [Color; 2] = [Color::Indexed(235), Color::Indexed(237)];
const NUMBER: Color = Color::Indexed(247);
const SNAKE: Color = Color::Indexed(203);
const LADDER: Color = Color::Indexed(77);
const SNAKE_BODY: Color = Color::Indexed(131);
const LADDER_RAIL: Color = Color::Indexed(65);
const SEATS: [u8; 8] = [226, 51, 213, 208, 255, 141, 155, 75];
/// With more snakes and ladders than this, their lines would hide the board and are left out.
const MAX_DRAWN_JUMPS: usize = 30;

pub fn piece(seat: usize, player: &v1::Player) -> Span<'static> {
    let colour = SEATS.get(seat % SEATS.len()).map_or(Color::White, |&index| Color::Indexed(index));
    isolate(&player.piece).fg(Color::Indexed(16)).bg(colour).bold()
}

/// Where the cells go. Row 0 is the bottom one.
struct Geometry {
    area: Rect,
    columns: i32,
    rows: i32,
    cell_width: i32,
    cell_height: i32,
    visible_rows: i32,
    first_row: i32,
}

impl Geometry {
    fn fit(area: Rect, cells: i32) -> Self {
        let (width, height) = (i32::from(area.width), i32::from(area.height));
        // Room for a cell's number, an arrow and a gap.
        let narrowest = i32::from(to_u16(cells.to_string().len())) + 2;
        let columns = ((cells - 1).isqrt() + 1).min(width / narrowest.max(4)).max(1);
        let columns =
            if columns > 10 && columns * columns < cells { columns / 5 * 5 } else { columns };
        let rows = (cells + columns - 1) / columns;
        let cell_height = (height / rows).clamp(2, 5);
        let cell_width = (width / columns).min((cell_height * 3).max(narrowest + 2));
        let visible_rows = rows.min(height / cell_height);
        Self { area, columns, rows, cell_width, cell_height, visible_rows, first_row: 0 }
    }

    fn row_of(&self, cell: i32) -> i32 {
        (cell.max(1) - 1) / self.columns
    }

    /// The cell's top left corner, relative to the area's. It may lie outside the area.
    fn corner(&self, cell: i32) -> (i32, i32) {
        let (row, along) = (self.row_of(cell), (cell.max(1) - 1) % self.columns);
        let column = if row % 2 == 0 { along } else { self.columns - 1 - along };
        let from_top = self.first_row + self.visible_rows - 1 - row;
        (column * self.cell_width, from_top.saturating_mul(self.cell_height))
    }

    fn visible_cells(&self, cells: i32) -> impl Iterator<Item = (i32, Rect)> {
        let last = cells.min((self.first_row + self.visible_rows) * self.columns);
        (self.first_row * self.columns + 1..=last).map(|cell| {
            let (x, y) = self.corner(cell);
            let (width, height) = (to_u16(self.cell_width), to_u16(self.cell_height));
            (cell, Rect::new(self.area.x + to_u16(x), self.area.y + to_u16(y), width, height))
        })
    }
}

/// How much of the area's width the board takes.
pub fn width(area: Rect, scene: &LaddersScene) -> u16 {
    let geometry = Geometry::fit(area, cell_count(scene));
    to_u16(geometry.columns * geometry.cell_width)
}

fn cell_count(scene: &LaddersScene) -> i32 {
    scene.replica.cell_count().clamp(1, u16::MAX.into())
}

/// Returns whether some rows are out of sight.
pub fn draw(frame: &mut Frame, area: Rect, scene: &mut LaddersScene) -> bool {
    let cells = cell_count(scene);
    let mut geometry = Geometry::fit(area, cells);
    let followed =
        scroll_offset(geometry.row_of(focus(scene)), geometry.visible_rows, geometry.rows);
    geometry.first_row =
        followed.saturating_add(scene.scroll).clamp(0, geometry.rows - geometry.visible_rows);
    scene.scroll = geometry.first_row - followed;

    let Some(board) = &scene.replica.game.board else { return false };
    if geometry.cell_height >= 3 && board.snakes.len() + board.ladders.len() <= MAX_DRAWN_JUMPS {
        draw_jumps(frame, &geometry, board);
    }
    for (cell, rect) in geometry.visible_cells(cells) {
        let (x, y) = geometry.corner(cell);
        let dark =
            (x / geometry.cell_width + y / geometry.cell_height + geometry.first_row) % 2 == 0;
        let [even, odd] = SQUARES;
        frame.buffer_mut().set_style(rect, Style::new().bg(if dark { even } else { odd }));
        draw_cell(frame, rect, cell, board, scene);
    }
    geometry.visible_rows < geometry.rows
}

/// The cell to keep in sight: that of whoever at this keyboard has the dice or moved last.
fn focus(scene: &LaddersScene) -> i32 {
    let mover = scene.last_move.as_ref().map(|(roll, _)| roll.player_id);
    let moved_here = scene.seats().find(|seat| Some(seat.player_id) == mover);
    let next_here = scene.seat_with_dice().filter(|_| scene.moving_piece().is_none());
    let seat = next_here.or(moved_here).or(scene.seats().next());
    let player = seat.map(|seat| seat.player_id).or(mover).and_then(|id| scene.replica.player(id));
    let player = player.or(scene.finished().next());
    player.map_or(0, |player| scene.drawn_cell(player))
}

fn draw_cell(frame: &mut Frame, rect: Rect, cell: i32, board: &v1::Board, scene: &LaddersScene) {
    let game = &scene.replica.game;
    let sign = match (board.snakes.get(&cell), board.ladders.get(&cell)) {
        _ if cell == board.cell_count => "★".fg(Color::Indexed(220)),
        (Some(tail), _) => format!("▼{tail}").fg(SNAKE).bold(),
        (_, Some(top)) => format!("▲{top}").fg(LADDER).bold(),
        _ if game.cell_capacities.get(&cell) == Some(&0) => "✕".fg(NUMBER),
        _ => Span::default(),
    };
    let here = (game.players.iter().enumerate())
        .filter(|(_, player)| !player.left || player.position == board.cell_count)
        .filter(|(_, player)| scene.drawn_cell(player) == cell);
    let mut pieces: Vec<Span> = here.map(|(seat, player)| piece(seat, player)).collect();
    let fits = |pieces: &[Span], spare: usize| {
        pieces.iter().map(Span::width).sum::<usize>() + spare <= rect.width.into()
    };
    if pieces.len() == 1 && fits(&pieces, 2) {
        pieces.iter_mut().for_each(|piece| piece.content = format!(" {} ", piece.content).into());
    } else if pieces.len() > 1 && !fits(&pieces, 0) {
        while pieces.len() > 1 && !fits(&pieces, 1) {
            pieces.pop();
        }
        pieces.push("+".fg(Color::Indexed(255)));
    }

    let row = |down: u16| Rect { y: rect.y + down, height: 1, ..rect };
    frame.render_widget(cell.to_string().fg(NUMBER), row(0));
    if pieces.is_empty() || rect.height > 2 {
        frame.render_widget(Line::from(sign).centered(), row(rect.height / 2));
    }
    draw_line(frame, row(rect.height - 1), &Line::from(pieces).centered());
}

/// Ladders as two rails and snakes as a wave, in braille dots, from centre to centre.
fn draw_jumps(frame: &mut Frame, geometry: &Geometry, board: &v1::Board) {
    let (width, height) =
        (geometry.columns * geometry.cell_width, geometry.visible_rows * geometry.cell_height);
    // A character is twice as high as it is wide, so a row is 2 units.
    let centre = |cell: i32| {
        let (x, y) = geometry.corner(cell);
        let down = f64::from(y) * 2.0 + f64::from(geometry.cell_height);
        (f64::from(x) + f64::from(geometry.cell_width) / 2.0, -down)
    };
    let canvas = Canvas::default()
        .marker(Marker::Braille)
        .x_bounds([0.0, width.into()])
        .y_bounds([f64::from(height) * -2.0, 0.0])
        .paint(|context| {
            for (&from, &to) in board.ladders.iter().chain(&board.snakes) {
                let ((x, y), (end_x, end_y)) = (centre(from), centre(to));
                let span = (end_x - x).hypot(end_y - y).max(1.0);
                let (dx, dy) = ((end_x - x) / span, (end_y - y) / span);
                let dot = |along: f64, aside: f64| {
                    (x + dx * along - dy * aside, y + dy * along + dx * aside)
                };
                let way = (0..4_000).map(|i| f64::from(i) / 4.0).take_while(|&along| along <= span);
                let (coords, color): (Vec<_>, _) = if to < from {
                    (way.map(|along| dot(along, (along / 2.0).sin() * 1.2)).collect(), SNAKE_BODY)
                } else {
                    (
                        way.flat_map(|along| [dot(along, -0.6), dot(along, 0.6)]).collect(),
                        LADDER_RAIL,
                    )
                };
                context.draw(&canvas::Points { coords: &coords, color });
            }
        });
    frame.render_widget(
        canvas,
        Rect { width: to_u16(width), height: to_u16(height), ..geometry.area },
    );
}
