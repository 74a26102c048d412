//! Lines of a table that look sound alone, and doubtful among the others.

pub struct Line<'a> {
    pub number: i32,
    pub text: &'a str,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Jump(Notation),
    /// A number alone.
    Count(i32),
    /// Text such as "2 players", which belongs above or below the jumps.
    Numbered,
    Title,
    /// A comment, or the rule under a header.
    Blank,
}

/// What says that a pair of numbers is a jump.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    /// "snake 30 7"
    Label,
    /// A title such as "Snakes" above it.
    Section,
    /// "30 -> 7", or a header above it.
    Direction,
    /// "30,7"
    Delimiter,
    /// "30:7"
    Colon,
    Nothing,
}

/// A pair that is written in one of these could as well be a size, or a time of day.
const UNMARKED: [Notation; 3] = [Notation::Delimiter, Notation::Colon, Notation::Nothing];

/// A table's lines, without the blank ones.
pub struct Parts<'a> {
    /// From the first jump to the last.
    body: &'a [Line<'a>],
    below: &'a [Line<'a>],
    /// A count stands above the first jump.
    is_counted: bool,
}

impl Content {
    pub fn is_unmarked_jump(self) -> bool {
        matches!(self, Self::Jump(notation) if UNMARKED.contains(&notation))
    }
}

impl Line<'_> {
    pub fn is_jump(&self) -> bool {
        matches!(self.content, Content::Jump(_))
    }

    /// Whether it is a number that could count some of `lines` lines.
    fn counts(&self, lines: usize) -> bool {
        matches!(self.content, Content::Count(count) if usize::try_from(count).is_ok_and(|n| n <= lines))
    }

    fn is_number(&self) -> bool {
        matches!(self.content, Content::Count(_))
    }
}

impl<'a> Parts<'a> {
    /// `None` if no line is a jump.
    pub fn of(lines: &'a [Line]) -> Option<Self> {
        let (above, rest) = lines.split_at(lines.iter().position(Line::is_jump)?);
        let (body, below) = rest.split_at(rest.iter().rposition(Line::is_jump)? + 1);
        Some(Self { body, below, is_counted: above.iter().any(Line::is_number) })
    }

    /// A pair that lacks what marks the others as jumps.
    pub fn possible_size(&self) -> Option<&Line<'a>> {
        let has = |notation| self.body.iter().any(|line| line.content == Content::Jump(notation));
        if has(Notation::Label) {
            return self.body.iter().find(|line| line.content.is_unmarked_jump());
        }
        let [first, rest @ ..] = self.body else { return None };
        let next = rest.first()?;
        let heads_list = !next.is_jump() && (has(Notation::Section) || has(Notation::Direction));
        let precedes_lists = heads_list || next.counts(rest.len());
        if first.content.is_unmarked_jump() && precedes_lists && !self.is_counted {
            return Some(first);
        }
        let jumps = || self.body.iter().filter(|line| line.is_jump());
        let only_one_in = |notation| {
            let mut alike = jumps().filter(|line| line.content == Content::Jump(notation));
            alike.next().filter(|_| alike.next().is_none() && jumps().count() > 2)
        };
        UNMARKED.into_iter().filter_map(only_one_in).min_by_key(|line| line.number)
    }

    /// A line with a number that nothing explains, among the jumps or below them.
    pub fn possible_half_jump(&self) -> Option<&Line<'a>> {
        let mut among = self.body.iter().zip(self.body.iter().skip(1)).enumerate();
        let among = among.find(|(index, (above, line))| {
            let is_expected = self.is_counted || above.content == Content::Title;
            let is_count = is_expected && line.counts(self.body.len() - index - 2);
            line.content == Content::Numbered || (line.is_number() && !is_count)
        });
        // A table that counts its jumps may end with other numbers, such as that of the dice.
        let below = self.below.iter().enumerate().find(|(index, line)| {
            line.is_number() && !self.is_counted && !line.counts(self.below.len() - index - 1)
        });
        among.map(|(_, (_, line))| line).or(below.map(|(_, line)| line))
    }
}
