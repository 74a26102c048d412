//! A board as a table: one `from to` pair a line, among blank lines, counts, titles and names.
//!
//! A line that may have been meant as a jump is read or refused, and never skipped. A pair that
//! may have been meant as something else, such as a size, is refused too.

use super::columns::{Header, is_delimiter, without_trailing_notes};
use super::doubts::{Content, Line, Notation, Parts};
use super::values::quoted;
use super::words::{Kind, Words, is_separator, without_comment};
use crate::v1::CreateGameRequest;

/// Ten times the jumps that a board may have. Blank lines do not count.
const MAX_LINES: usize = 10_000;
/// Room for a long note beside every jump. A table costs far more to read than JSON of its size.
const MAX_KIB: usize = 256;
const NO_PAIR: &str = "is not one pair of cells; correct it, or put # before it";
const MAY_BE_SIZE: &str = "is written unlike the other jumps, and may be a size; write it as they are, or put # before it";

/// The jumps, and the numbers of the lines that were skipped.
pub fn read(text: &str) -> Result<(CreateGameRequest, Vec<i32>), String> {
    let text = text.replace("\r\n", "\n");
    let (mut table, mut lines, mut bytes) = (Table::default(), Vec::new(), 0);
    for (number, text) in (1..).zip(text.split(['\n', '\r'])) {
        if !text.chars().all(is_separator) {
            let text = text.trim_end_matches(' ');
            bytes += text.len();
            if lines.len() == MAX_LINES || bytes > MAX_KIB << 10 {
                return Err(format!("the table has more than {MAX_LINES} lines or {MAX_KIB} KiB"));
            }
            let content = table.add(text).map_err(|problem| at(number, text, &problem))?;
            lines.push(Line { number, text, content });
        }
    }
    let skipped = lines.iter().filter(|line| !line.is_jump()).map(|line| line.number).collect();
    lines.retain(|line| line.content != Content::Blank);
    let parts =
        Parts::of(&lines).ok_or("the file is not JSON, and no line of it is a pair of cells")?;
    let size = parts.possible_size().map(|line| (line, MAY_BE_SIZE));
    match size.or_else(|| parts.possible_half_jump().map(|line| (line, NO_PAIR))) {
        Some((line, problem)) => Err(at(line.number, line.text, problem)),
        None => Ok((table.request, skipped)),
    }
}

fn at(number: i32, text: &str, problem: &str) -> String {
    format!("line {number}, {}, {problem}", quoted(text.trim()))
}

#[derive(Default)]
struct Table {
    request: CreateGameRequest,
    header: Option<Header>,
    /// What a title such as "Snakes" says of the pairs below it.
    section: Option<Kind>,
    after_jump: bool,
    /// The line above was a title such as "Board size".
    after_size_title: bool,
}

impl Table {
    fn add(&mut self, line: &str) -> Result<Content, String> {
        let line = line.to_lowercase();
        let content = match Header::parse(&line)? {
            Some(header) => {
                self.header = Some(header);
                self.section = self.section.filter(|_| !self.after_jump);
                Content::Title
            }
            None => self.add_row(without_comment(&line))?,
        };
        if self.after_size_title && content.is_unmarked_jump() {
            return Err("may be the size that the line above announces; put # before one of them"
                .to_owned());
        } else if content != Content::Blank {
            self.after_jump = matches!(content, Content::Jump(_));
            self.after_size_title = content == Content::Title && Words::of(&line).announce_a_size();
        }
        Ok(content)
    }

    fn add_row(&mut self, row: &str) -> Result<Content, String> {
        let columns = self.header.as_ref().map(|header| header.without_notes(row));
        let jump = Words::of(&without_trailing_notes(columns.as_deref().unwrap_or(row)));
        let Some((first, second, label)) = jump.pair() else { return self.skip(row, &jump) };
        let is_reversed = self.header.as_ref().is_some_and(Header::is_reversed);
        if jump.is_backwards() || (is_reversed && jump.is_directed()) {
            return Err("leaves in doubt which cell is its start; write it as from,to".to_owned());
        }
        let (from, to) = if is_reversed { (second, first) } else { (first, second) };
        self.add_jump(from, to, label.or(self.section))?;
        Ok(Content::Jump(match (label, self.section) {
            (Some(_), _) => Notation::Label,
            (_, Some(_)) => Notation::Section,
            _ if self.header.is_some() || jump.is_directed() => Notation::Direction,
            _ if row.contains([',', ';', '|']) => Notation::Delimiter,
            _ if row.contains(':') => Notation::Colon,
            _ => Notation::Nothing,
        }))
    }

    /// `jump` is what is left of the row without its notes.
    fn skip(&mut self, row: &str, jump: &Words) -> Result<Content, String> {
        let words = Words::without_time(row);
        let has_columns = row.trim().contains(is_delimiter) || row.trim().ends_with(':');
        // As in "30," or "30,x".
        let lacks_partner = match self.header {
            Some(_) => !jump.cells().is_empty(),
            None => row
                .split(is_delimiter)
                .map(Words::of)
                .find(|it| !it.is_empty())
                .is_some_and(|it| it.is_one_cell()),
        };
        if words.resemble_a_jump() || (has_columns && lacks_partner) {
            return Err(NO_PAIR.to_owned());
        }
        let kind = words.only_name().and_then(Kind::named);
        let content = match words.cells()[..] {
            [count] if words.is_one_cell() => Content::Count(count),
            _ if words.is_empty() => Content::Blank,
            _ if kind.is_some() => Content::Title,
            _ if words.starts_with_digit() || words.numbers() > 1 => Content::Numbered,
            [_] if has_columns => Content::Numbered,
            _ => Content::Title,
        };
        // A count belongs to the title above it. After a jump, it starts another section.
        if content != Content::Blank && (self.after_jump || !words.is_one_cell()) {
            // "S" alone may be a player's name.
            self.section = kind.filter(|_| words.only_name().is_some_and(|name| name.len() > 1));
        }
        Ok(content)
    }

    fn add_jump(&mut self, from: i32, to: i32, label: Option<Kind>) -> Result<(), String> {
        let CreateGameRequest { snakes, ladders, .. } = &mut self.request;
        if snakes.contains_key(&from) || ladders.contains_key(&from) {
            return Err(format!("is the second jump from cell {from}; keep one"));
        }
        let jumps = match label {
            _ if to == from => {
                return Err("leads to itself; correct it, or put # before it".to_owned());
            }
            Some(Kind::Snake) if to > from => {
                return Err("is a snake that leads up; put its head first".to_owned());
            }
            Some(Kind::Ladder) if to < from => {
                return Err("is a ladder that leads down; put its foot first".to_owned());
            }
            _ if to < from => snakes,
            _ => ladders,
        };
        jumps.insert(from, to);
        Ok(())
    }
}
