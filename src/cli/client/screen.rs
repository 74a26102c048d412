//! The terminal while a game has it: drawing, keys, and giving it back however the game ends.

use std::io::{self, IsTerminal};

use ratatui::buffer::CellWidth;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::layout::{Alignment, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Paragraph, Wrap};
use ratatui::{DefaultTerminal, Frame};
use tokio::sync::mpsc;

use super::failure::{Failure, Result};
use crate::common::task;

pub enum Input {
    /// A letter comes in lower case.
    Key(KeyCode),
    Quit,
    Redraw,
}

/// Dropping it restores the terminal. So does a panic, by ratatui's hook, before its message.
pub struct Screen {
    terminal: Option<DefaultTerminal>,
    inputs: mpsc::UnboundedReceiver<Result<Input>>,
}

fn broken(error: io::Error) -> Failure {
    Failure::new(format_args!("cannot use the terminal: {error}"))
}

impl Screen {
    /// To be asked before a game is created or a seat taken.
    pub fn check() -> Result {
        let usable = io::stdout().is_terminal();
        usable.then_some(()).ok_or_else(|| {
            Failure::new("playing needs a terminal; for plain lines, try `demo` or `watch`")
        })
    }

    pub fn open() -> Result<Self> {
        let (sender, inputs) = mpsc::unbounded_channel();
        #[cfg(unix)]
        forward_signals(&sender).map_err(broken)?;
        // Made first, so that a start that fails halfway is undone too.
        let mut screen = Self { terminal: None, inputs };
        screen.terminal = Some(ratatui::try_init().map_err(broken)?);
        std::thread::spawn(move || while sender.send(read_input()).is_ok() {});
        Ok(screen)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> Result {
        self.terminal.as_mut().map_or(Ok(()), |it| it.draw(render).map(drop).map_err(broken))
    }

    /// A signal to stop comes as a failure. Safe to cancel.
    pub async fn input(&mut self) -> Result<Input> {
        self.inputs.recv().await.unwrap_or(Ok(Input::Quit))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Restoring twice would move the cursor back over the panic's message.
        if !std::thread::panicking() {
            let _ = ratatui::try_restore();
        }
        if let Some(mut terminal) = self.terminal.take()
            && terminal.show_cursor().is_err()
        {
            // The terminal is gone. Dropping it would print that there, and so panic.
            std::mem::forget(terminal);
        }
    }
}

fn read_input() -> Result<Input> {
    Ok(match event::read().map_err(broken)? {
        Event::Key(key) if key.kind == KeyEventKind::Release => Input::Redraw,
        Event::Key(key) => match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) | (KeyCode::Char('q' | 'Q') | KeyCode::Esc, _) => {
                Input::Quit
            }
            (_, true) => Input::Redraw,
            (KeyCode::Char(letter), _) => Input::Key(KeyCode::Char(letter.to_ascii_lowercase())),
            (code, _) => Input::Key(code),
        },
        _ => Input::Redraw,
    })
}

#[cfg(unix)]
fn forward_signals(sender: &mpsc::UnboundedSender<Result<Input>>) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    // SIGHUP, SIGINT, SIGQUIT and SIGTERM have these numbers on every Unix.
    for number in [1_u8, 2, 3, 15] {
        let mut arrivals = signal(SignalKind::from_raw(number.into()))?;
        let sender = sender.clone();
        task::spawn(async move {
            arrivals.recv().await;
            let _ = sender.send(Err(Failure::Signal(number)));
        });
    }
    Ok(())
}

/// Whether the window is at least this large. If not, it says so there.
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

/// Each key and what it does, as many from the end as fit in `area`.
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

/// The first of `shown` rows out of `all` that puts `focus` as near the middle as it can be.
pub fn scroll_offset(focus: i32, shown: i32, all: i32) -> i32 {
    focus.saturating_sub(shown / 2).min(all - shown).max(0)
}

/// A length on the screen.
pub fn to_u16(value: impl TryInto<u16>) -> u16 {
    value.try_into().unwrap_or(u16::MAX)
}
