//! A table's columns: which of them hold a jump, and which hold notes.

use super::words::{Kind, Words, is_separator, without_comment};

const FROM: [&str; 6] = ["from", "start", "head", "source", "src", "origin"];
const TO: [&str; 7] = ["to", "end", "tail", "destination", "dest", "dst", "target"];
const KIND: [&str; 2] = ["kind", "type"];
const NOTE: [&str; 4] = ["note", "comment", "name", "description"];
/// These add nothing to a column's name, as in "fromCell", "Ends at" or "Notes".
const ENDINGS: [&str; 7] = ["cell", "square", "position", "pos", "at", "id", "s"];

pub fn is_delimiter(c: char) -> bool {
    matches!(c, ',' | ';' | '|' | '\t')
}

/// At the delimiters outside quotes or, if there are none, at spaces.
fn split(line: &str) -> Vec<&str> {
    if !line.contains(is_delimiter) {
        return line.split_whitespace().collect();
    }
    let mut is_quoted = false;
    let ends_column = |c| {
        is_quoted ^= c == '"';
        !is_quoted && is_delimiter(c)
    };
    line.trim_end_matches(is_separator).split(ends_column).collect()
}

fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    From,
    To,
    Kind,
    Note,
    Other,
}

impl Column {
    fn named(name: &str) -> Self {
        let mut words = words_of(name)
            .filter(|word| Kind::named(word).is_none())
            .map(|word| {
                ENDINGS.iter().fold(word, |word, ending| word.strip_suffix(ending).unwrap_or(word))
            })
            .filter(|word| !word.is_empty());
        match (words.next(), words.next()) {
            (Some(word), None) if FROM.contains(&word) => Self::From,
            (Some(word), None) if TO.contains(&word) => Self::To,
            (Some(word), None) if KIND.contains(&word) => Self::Kind,
            (Some(word), None) if NOTE.contains(&word) => Self::Note,
            _ => Self::Other,
        }
    }
}

/// A line such as `to,from,kind`.
pub struct Header(Vec<Column>);

impl Header {
    /// Some programs write their header as a comment.
    pub fn parse(line: &str) -> Result<Option<Self>, String> {
        let line = without_comment(line.trim_start_matches(['#', '/', ' ']));
        let has_columns = line.contains(is_delimiter);
        let mut names = if has_columns { split(line) } else { words_of(line).collect() };
        names.retain(|name| has_columns || !ENDINGS.contains(name));
        let columns = Vec::from_iter(names.into_iter().map(Column::named));
        let count = |wanted| columns.iter().filter(|&&column| column == wanted).count();
        // "Welcome to the start" is a title.
        let is_prose = !has_columns && count(Column::Other) > 0;
        let is_header = count(Column::From) == 1 && count(Column::To) == 1 && !is_prose;
        match columns[..] {
            _ if !Words::of(line).cells().is_empty() => Ok(None),
            [Column::To, Column::Other] | [Column::Other, Column::From] if has_columns => {
                Err("may be a header with the end first; write it as to,from or from,to".to_owned())
            }
            _ => Ok(is_header.then_some(Self(columns))),
        }
    }

    pub fn is_reversed(&self) -> bool {
        self.0.iter().find(|it| matches!(it, Column::From | Column::To)) == Some(&Column::To)
    }

    /// The row without the columns that are no part of its jump. Two more cells may be a second
    /// jump, so they stay.
    pub fn without_notes(&self, row: &str) -> String {
        // Between spaces, the last column takes the rest of the row.
        let rest = self.0.last().filter(|_| !row.contains(is_delimiter));
        let (kept, dropped): (Vec<_>, Vec<_>) =
            split(row).into_iter().enumerate().partition(|&(index, value)| {
                !matches!(self.0.get(index).or(rest), Some(Column::Note | Column::Other))
                    || Kind::named(value.trim_matches(is_separator)).is_some()
            });
        if dropped.iter().filter(|(_, value)| Words::of(value).is_one_cell()).count() > 1 {
            return row.to_owned();
        }
        Vec::from_iter(kept.into_iter().map(|(_, value)| value)).join(",")
    }
}

/// The row without the columns of prose that follow its two cells.
pub fn without_trailing_notes(row: &str) -> String {
    if !row.contains(is_delimiter) {
        return row.to_owned();
    }
    let mut cells = 0;
    let mut columns = split(row);
    columns.retain(|column| {
        let words = Words::of(column);
        let is_note = cells == 2 && words.is_prose();
        cells += words.cells().len();
        !is_note
    });
    columns.join(",")
}
