//! The words of one line of a table, and what they amount to.

use super::values::whole_number;

const ARROWS: [&str; 3] = ["->", "=>", "→"];
/// Words that may stand beside a pair, as in "from 30 to 7". Every arrow becomes "to".
const FILLERS: [&str; 3] = ["from", "to", "-"];
/// What programs write where a number is missing.
const PLACEHOLDERS: [&str; 8] = ["nan", "inf", "infinity", "na", "n/a", "#n/a", "null", "?"];
const SIZES: [&str; 4] = ["size", "dimensions", "rows", "width"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Snake,
    Ladder,
}

impl Kind {
    pub fn named(word: &str) -> Option<Self> {
        match word.trim_matches(['[', ']']) {
            "s" | "snake" | "snakes" | "chute" | "chutes" => Some(Self::Snake),
            "l" | "ladder" | "ladders" => Some(Self::Ladder),
            _ => None,
        }
    }
}

pub fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | ';' | '|' | ':' | '"' | '\'')
}

/// `line` is in lower case.
pub fn without_comment(line: &str) -> &str {
    let starts_comment =
        |word: &str| word.starts_with("//") || (word.starts_with('#') && !is_placeholder(word));
    let pieces = line.split_inclusive(is_separator);
    let before = pieces.take_while(|piece| !starts_comment(piece.trim_end_matches(is_separator)));
    line.split_at(before.map(str::len).sum()).0
}

/// A spreadsheet's errors, such as `#REF!`, count too.
fn is_placeholder(word: &str) -> bool {
    PLACEHOLDERS.contains(&word) || (word.starts_with('#') && word.ends_with(['!', '?']))
}

/// "000" is the rest of a number such as 1,000.
fn cell(word: &str) -> Option<i32> {
    whole_number(word).filter(|_| word != "000")
}

/// How many runs of digits `word` has. A size such as "10x10" has none that could be a cell.
fn numbers(word: &str) -> usize {
    let is_size = word.split_once(['x', '×']).is_some_and(|(a, b)| cell(a).and(cell(b)).is_some());
    word.split(|c: char| !c.is_numeric()).filter(|run| !run.is_empty() && !is_size).count()
}

fn is_singular_kind(word: &str) -> bool {
    Kind::named(word).is_some() && (word.len() == 1 || !word.ends_with('s'))
}

pub struct Words {
    /// In lower case, and without the fillers.
    words: Vec<String>,
    fillers: Vec<&'static str>,
}

impl Words {
    pub fn of(text: &str) -> Self {
        let text = ARROWS.iter().fold(text.to_owned(), |text, arrow| text.replace(arrow, " to "));
        let mut all = Self { words: Vec::new(), fillers: Vec::new() };
        for word in text.split(is_separator).filter(|word| !word.is_empty()) {
            match FILLERS.into_iter().find(|&filler| filler == word) {
                Some(filler) => all.fillers.push(filler),
                None => all.words.push(word.to_owned()),
            }
        }
        all
    }

    /// Beside a date, "12:30" is a time of day, and no pair.
    pub fn without_time(text: &str) -> Self {
        let is_dated = text.split(is_separator).any(|word| numbers(word) >= 3);
        Self::of(&text.replace(':', if is_dated { "" } else { ":" }))
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    pub fn cells(&self) -> Vec<i32> {
        self.words.iter().filter_map(|word| cell(word)).collect()
    }

    pub fn is_one_cell(&self) -> bool {
        matches!(&self.words[..], [word] if cell(word).is_some())
    }

    pub fn starts_with_digit(&self) -> bool {
        self.words.first().is_some_and(|word| word.starts_with(char::is_numeric))
    }

    pub fn numbers(&self) -> usize {
        self.words.iter().map(|word| numbers(word)).sum()
    }

    /// The words say which end is which, as "30 -> 7" does.
    pub fn is_directed(&self) -> bool {
        self.fillers.iter().any(|&filler| filler != "-")
    }

    /// As in "to 7 from 30".
    pub fn is_backwards(&self) -> bool {
        self.fillers.ends_with(&["from"])
    }

    /// As in "Board size" or "rows,columns", which leave their numbers to the next line.
    pub fn announce_a_size(&self) -> bool {
        self.numbers() == 0 && self.words.iter().any(|word| SIZES.contains(&word.as_str()))
    }

    /// The one word that is not a cell, if there is just one.
    pub fn only_name(&self) -> Option<&str> {
        let mut names = self.words.iter().filter(|word| cell(word).is_none());
        names.next().filter(|_| names.next().is_none()).map(String::as_str)
    }

    /// Two cells, and nothing else but their kind.
    pub fn pair(&self) -> Option<(i32, i32, Option<Kind>)> {
        let kind = self.only_name().and_then(Kind::named);
        match self.cells()[..] {
            [a, b] if self.words.len() == 2 || kind.is_some() => Some((a, b, kind)),
            _ => None,
        }
    }

    /// Text that can be left out with no doubt, unlike "2Z", "snake" or "ladder 3 22".
    pub fn is_prose(&self) -> bool {
        let is_text = |word: &String| word.starts_with(char::is_alphabetic) || numbers(word) == 0;
        let is_kind = self.words.len() == 1 && self.only_name().and_then(Kind::named).is_some();
        self.words.iter().any(is_text)
            && !is_kind
            && self.pair().is_none()
            && !self.resemble_a_jump()
    }

    /// Such as "30 7 5", "3O 7", "30-7", "NaN 7", "30 ->", "snake 30" or "snake at 30 ends on 7",
    /// and unlike "Player 2", "Snakes: 8", "10 x 10" or a date.
    pub fn resemble_a_jump(&self) -> bool {
        let all = Vec::from_iter(self.words.iter().map(String::as_str));
        let is_named = |kind| all.iter().any(|word| Kind::named(word) == Some(kind));
        let names_one_jump = all.iter().any(|word| is_singular_kind(word))
            && is_named(Kind::Snake) != is_named(Kind::Ladder);
        let words = match &all[..] {
            [label, rest @ ..] if Kind::named(label).is_some() => rest,
            words => words,
        };
        let has_letters = words.iter().any(|word| word.contains(char::is_alphabetic));
        let starts_with_digit = |word: &str| word.starts_with(char::is_numeric);
        match *words {
            [word] if cell(word).is_some() => names_one_jump || !self.fillers.is_empty(),
            [word] => {
                let letters = word.replace(|c: char| !c.is_alphabetic(), "").replace("to", "");
                numbers(word) == 2 && (letters.is_empty() || Kind::named(&letters).is_some())
            }
            // "1 snake" is a count.
            [a, b] if cell(a).is_some() && is_singular_kind(b) => a != "1",
            [a, b] if is_placeholder(a) || is_placeholder(b) => cell(a).or(cell(b)).is_some(),
            [a, b] if numbers(a) > 0 && numbers(b) > 0 => {
                !has_letters
                    || cell(a).or(cell(b)).is_some()
                    || (starts_with_digit(a) && starts_with_digit(b))
            }
            [.., a, "x" | "×", b] if cell(a).and(cell(b)).is_some() && self.numbers() == 2 => {
                false
            }
            _ if self.numbers() == 2 && (names_one_jump || self.is_directed()) => true,
            _ if has_letters => words.windows(2).any(|two| two.iter().all(|it| cell(it).is_some())),
            _ => words.iter().filter(|word| numbers(word) > 0).count() > 1,
        }
    }
}
