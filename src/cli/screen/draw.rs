//! The pieces that both games' screens are drawn with.

use ratatui::Frame;
use ratatui::buffer::CellWidth;
use ratatui::layout::{Alignment, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};

/// Whether the window is at least this large. If not, it draws a request to enlarge it.
pub fn has_room(frame: &mut Frame, width: u16, height: u16) -> bool {
    let area = frame.area();
    let fits = area.width >= width && area.height >= height;
    if !fits {
        let message = format!("Make the window at least {width}x{height}, or press q.");
        frame.render_widget(Paragraph::new(message).wrap(Wrap { trim: true }), area);
    }
    fits
}

/// Draws a line that has users' text in it, at the left or centred. Ratatui would drop a mark of
/// `isolate` that follows a wide character or lies past the edge, and so leave the isolate open.
pub fn draw_line(frame: &mut Frame, area: Rect, line: &Line) {
    let centred = line.alignment == Some(Alignment::Center);
    let spare = if centred { area.width.saturating_sub(to_u16(line.width())) } else { 0 };
    let mut x = area.x + spare / 2;
    let mut cells: Vec<(u16, String, Style)> = Vec::new();
    let mut leading = String::new();
    for grapheme in line.styled_graphemes(Style::new()) {
        let end = x.saturating_add(grapheme.symbol.cell_width());
        if end == x {
            cells
                .last_mut()
                .map_or(&mut leading, |(_, symbol, _)| symbol)
                .push_str(grapheme.symbol);
        } else if end <= area.right() && !area.is_empty() {
            cells.push((x, std::mem::take(&mut leading) + grapheme.symbol, grapheme.style));
        }
        x = end;
    }
    for (x, symbol, style) in cells {
        if let Some(cell) = frame.buffer_mut().cell_mut((x, area.y)) {
            cell.set_symbol(&symbol).set_style(style);
        }
    }
}

/// Draws each key and what it does. The first ones are left out if `area` is too narrow.
pub fn draw_keys(frame: &mut Frame, area: Rect, keys: &[(&str, &str)]) {
    let line = |skipped: usize| -> Line {
        let spans =
            keys.iter().skip(skipped).map(|&(key, does)| [key.bold(), format!(" {does}  ").dim()]);
        spans.flatten().collect()
    };
    let fitting =
        (0..keys.len()).map(line).find(|line| line.width() <= usize::from(area.width) + 2);
    frame.render_widget(fitting.unwrap_or_default(), area);
}

/// The first row to draw, when `visible` of `all` rows fit, so that `focus` is nearest the middle.
pub fn scroll_offset(focus: i32, visible: i32, all: i32) -> i32 {
    focus.saturating_sub(visible / 2).min(all - visible).max(0)
}

/// A length on the screen, or the largest one if `value` does not fit.
pub fn to_u16(value: impl TryInto<u16>) -> u16 {
    value.try_into().unwrap_or(u16::MAX)
}
