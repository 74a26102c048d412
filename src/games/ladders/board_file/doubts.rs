//! Lines of a table that look sound alone, and doubtful among the others.

pub struct Line<'a> {
    pub number: i32,
    pub text: &'a str,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Jump(Mark),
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
pub enum Mark {
    /// "snake 30 7"
    Label,
    /// A title such as "Snakes" above it.
    Section,
    /// "30 -> 7", or a header above it.
    Direction,
    /// "30,7" or "30:7"
    Punctuation,
    Nothing,
}

/// A table's lines, without the blank ones.
pub struct Parts<'a> {
    /// From the first jump to the last.
    body: &'a [Line<'a>],
    below: &'a [Line<'a>],
    /// A count stands above the first jump.
    is_counted: bool,
}

impl Line<'_> {
    pub fn is_jump(&self) -> bool {
        matches!(self.role, Role::Jump(_))
    }

    fn is_unmarked_jump(&self) -> bool {
        matches!(self.role, Role::Jump(Mark::Punctuation | Mark::Nothing))
    }

    /// Whether it is a number that could count some of `lines` lines.
    fn counts(&self, lines: usize) -> bool {
        matches!(self.role, Role::Count(count) if usize::try_from(count).is_ok_and(|n| n <= lines))
    }

    fn is_number(&self) -> bool {
        matches!(self.role, Role::Count(_))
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
        let has = |mark| self.body.iter().any(|line| line.role == Role::Jump(mark));
        if has(Mark::Label) {
            return self.body.iter().find(|line| line.is_unmarked_jump());
        }
        let [first, rest @ ..] = self.body else { return None };
        let next = rest.first()?;
        let heads_list = !next.is_jump() && (has(Mark::Section) || has(Mark::Direction));
        let precedes_lists = heads_list || next.counts(rest.len());
        let stands_out = first.role == Role::Jump(Mark::Nothing)
            && rest.iter().filter(|line| line.is_jump()).count() > 1
            && rest.iter().all(|line| line.role != first.role);
        let is_apart = stands_out || (precedes_lists && !self.is_counted);
        (first.is_unmarked_jump() && is_apart).then_some(first)
    }

    /// A line with a number that nothing explains, among the jumps or below them.
    pub fn possible_half_jump(&self) -> Option<&Line<'a>> {
        let mut among = self.body.iter().zip(self.body.iter().skip(1)).enumerate();
        let among = among.find(|(index, (above, line))| {
            let is_expected = self.is_counted || above.role == Role::Title;
            let is_count = is_expected && line.counts(self.body.len() - index - 2);
            line.role == Role::Numbered || (line.is_number() && !is_count)
        });
        // A table that counts its jumps may end with other numbers, such as that of the dice.
        let below = self.below.iter().enumerate().find(|(index, line)| {
            line.is_number() && !self.is_counted && !line.counts(self.below.len() - index - 1)
        });
        among.map(|(_, (_, line))| line).or(below.map(|(_, line)| line))
    }
}
