//! A board as a table: one `from to` pair a line, among blank lines, counts, titles and names.
//!
//! A line that may have been meant as a jump is read or refused, and never skipped.

use super::values::{quoted, whole_number};
use crate::v1::CreateGameRequest;

/// Words that may stand beside a pair, as in "from 30 to 7".
const FILLERS: [&str; 6] = ["from", "to", "-", "->", "=>", "→"];
/// What programs write where a number is missing.
const PLACEHOLDERS: [&str; 8] = ["nan", "inf", "infinity", "na", "n/a", "#n/a", "null", "?"];

#[derive(Clone, Copy)]
enum Kind {
    Snake,
    Ladder,
}

/// The jumps, and the numbers of the lines that were skipped.
pub fn read(text: &str) -> Result<(CreateGameRequest, Vec<usize>), String> {
    let mut table = Table::default();
    let mut skipped = Vec::new();
    for (number, line) in (1..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let is_jump = table
            .add(&fields(line))
            .map_err(|problem| format!("line {number}, {}, {problem}", quoted(line.trim())))?;
        if !is_jump && !line.chars().all(is_separator) {
            skipped.push(number);
        }
    }
    if table.request.snakes.is_empty() && table.request.ladders.is_empty() {
        return Err("the file is not JSON, and no line of it is a pair of cells".to_owned());
    }
    Ok((table.request, skipped))
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ",;|\"'".contains(c)
}

/// In lower case, and without the line's comment.
fn fields(line: &str) -> Vec<String> {
    let starts_comment =
        |field: &str| field.starts_with("//") || (field.starts_with('#') && !is_placeholder(field));
    let fields = line.split(is_separator).map(|field| field.trim_end_matches(':').to_lowercase());
    let mut fields: Vec<_> = fields
        .filter(|field| !field.is_empty())
        .take_while(|field| !starts_comment(field))
        .collect();
    // One number after an empty column is half of a pair, and no count.
    if fields.len() == 1 && line.trim_start().starts_with([',', ';']) {
        fields.insert(0, "?".to_owned());
    }
    fields
}

/// A spreadsheet's errors, such as `#REF!`, count too.
fn is_placeholder(field: &str) -> bool {
    PLACEHOLDERS.contains(&field) || (field.starts_with('#') && field.ends_with(['!', '?']))
}

#[derive(Default)]
struct Table {
    request: CreateGameRequest,
    /// What a title such as "Snakes" says of the pairs below it.
    section: Option<Kind>,
    /// A header such as "to,from" put the end first.
    reversed: bool,
    after_jump: bool,
}

impl Table {
    /// Whether the line was a jump.
    fn add(&mut self, fields: &[String]) -> Result<bool, String> {
        let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
        match fields[..] {
            ["from", "to"] | ["start", "end"] => self.reversed = false,
            ["to", "from"] | ["end", "start"] => self.reversed = true,
            _ => {}
        }
        let fields: Vec<&str> = fields.into_iter().filter(|it| !FILLERS.contains(it)).collect();
        let cells: Vec<i32> = fields.iter().filter_map(|field| cell(field)).collect();
        let words: Vec<&str> = fields.iter().copied().filter(|it| cell(it).is_none()).collect();
        let label = if let [word] = words[..] { kind(word) } else { None };

        let is_jump = match cells[..] {
            [first, second] if words.is_empty() || label.is_some() => {
                let (from, to) = if self.reversed { (second, first) } else { (first, second) };
                self.add_jump(from, to, label.or(self.section))?;
                true
            }
            _ if resembles_a_jump(&fields) => {
                return Err("is not one pair of cells; correct it, or put # before it".to_owned());
            }
            _ => false,
        };
        // A count belongs to the title above it. After a jump, it starts another section.
        if !is_jump && (!words.is_empty() || (self.after_jump && !cells.is_empty())) {
            self.section = label.filter(|_| words.iter().all(|word| word.len() > 1));
        }
        if !fields.is_empty() {
            self.after_jump = is_jump;
        }
        Ok(is_jump)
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

/// "000" is the rest of a number such as 1,000.
fn cell(field: &str) -> Option<i32> {
    whole_number(field).filter(|_| field != "000")
}

fn kind(word: &str) -> Option<Kind> {
    match word.trim_matches(['[', ']']) {
        "s" | "snake" | "snakes" | "chute" | "chutes" => Some(Kind::Snake),
        "l" | "ladder" | "ladders" => Some(Kind::Ladder),
        _ => None,
    }
}

/// Such as "30 7 5", "3O 7", "30-7" or "NaN 7", and unlike "Player 2", "10 x 10" or a date.
fn resembles_a_jump(fields: &[&str]) -> bool {
    let numbers =
        |field: &str| field.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty()).count();
    let fields = match fields {
        [label, rest @ ..] if kind(label).is_some() => rest,
        _ => fields,
    };
    let has_letters = fields.iter().any(|field| field.contains(char::is_alphabetic));
    match fields {
        [only] => !has_letters && numbers(only) == 2 && cell(only).is_none(),
        [a, b] if is_placeholder(a) || is_placeholder(b) => cell(a).or(cell(b)).is_some(),
        [a, b] => {
            numbers(a) > 0 && numbers(b) > 0 && (!has_letters || cell(a).or(cell(b)).is_some())
        }
        _ if has_letters => fields.windows(2).any(|pair| pair.iter().all(|it| cell(it).is_some())),
        _ => fields.iter().filter(|field| numbers(field) > 0).count() > 1,
    }
}
