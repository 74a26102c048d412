//! The states of a lone piece, and the moves between them.

use std::collections::BTreeMap;
use std::mem::replace;
use std::ops::{Index, IndexMut};

use crate::games::ladders::rules::{Board, Cell, Die, Movement, Roll, Sixes, ThirdSix};

/// Without a `third_six` rule, every state is `Fresh`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Fresh,
    OneSix,
    TwoSixes,
    /// The roll is known to be no six, and the piece has yet to move. The other stages share this
    /// one, so that a cell's twenty other sums are listed once. Reaching it takes no roll.
    NoSix,
}

/// Nearly every move leads to a greater state.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct State {
    /// Where the piece stands. After sixes that may be undone, where it stood before them.
    pub cell: Cell,
    pub stage: Stage,
}

impl State {
    pub fn fresh(cell: Cell) -> Self {
        Self { cell, stage: Stage::Fresh }
    }
}

/// All the states of a board.
#[derive(Debug, Clone, Copy)]
pub struct States {
    pub last: Cell,
    pub stages: &'static [Stage],
}

impl States {
    pub fn per_stage(self) -> usize {
        self.last.index() + 1
    }

    pub fn count(self) -> usize {
        self.stages.len() * self.per_stage()
    }

    /// The states of one stage have consecutive numbers.
    pub fn number(self, state: State) -> usize {
        state.stage as usize * self.per_stage() + state.cell.index()
    }

    /// Those before the last cell, in rising order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = State> {
        let on = move |cell| self.stages.iter().map(move |&stage| State { cell, stage });
        (0..self.last.0).map(Cell).flat_map(on)
    }

    pub fn each_with<T: Clone>(self, value: T) -> PerState<T> {
        PerState { states: self, values: vec![value; self.count()] }
    }
}

#[derive(Debug, Clone)]
pub struct PerState<T> {
    states: States,
    values: Vec<T>,
}

impl<T> PerState<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> PerState<U> {
        PerState { states: self.states, values: self.values.into_iter().map(convert).collect() }
    }
}

impl<T> Index<State> for PerState<T> {
    type Output = T;

    fn index(&self, state: State) -> &T {
        &self.values[self.states.number(state)]
    }
}

impl<T> IndexMut<State> for PerState<T> {
    fn index_mut(&mut self, state: State) -> &mut T {
        &mut self.values[self.states.number(state)]
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub to: State,
    /// Its chance, as a share of the `ways` of all the steps from the same state.
    pub ways: u16,
    /// The sum of the dice. A step to `NoSix` has none.
    pub pips: Option<u8>,
}

/// One roll of each kind that moves a piece differently, and in how many ways that kind can fall.
/// The sums rise, so the six is last.
type Kinds = Vec<(Roll, u16)>;

/// The rolls that a piece can make, on any board of one size.
pub struct Odds {
    movement: Movement,
    last: Cell,
    from_start: Kinds,
    /// By the number of dice, less 1.
    elsewhere: Vec<Kinds>,
}

impl Odds {
    pub fn new(movement: Movement, last: Cell) -> Self {
        let kinds = |from: Cell, dice: u8| {
            let mut kinds = BTreeMap::new();
            for roll in Roll::all(dice) {
                kinds.entry((roll.sum(), movement.may_leave(from, roll))).or_insert((roll, 0)).1 +=
                    1;
            }
            Vec::from_iter(kinds.into_values())
        };
        let most = movement.dice_to_roll(Cell::START, last);
        let elsewhere = (1..=most).map(|dice| kinds(last, dice)).collect();
        Self { movement, last, from_start: kinds(Cell::START, most), elsewhere }
    }

    fn on(&self, cell: Cell) -> &[(Roll, u16)] {
        if cell == Cell::START {
            return &self.from_start;
        }
        &self.elsewhere[usize::from(self.movement.dice_to_roll(cell, self.last)) - 1]
    }

    /// The six from `cell`, and the other rolls.
    fn six_and_others(&self, cell: Cell) -> (Roll, &[(Roll, u16)]) {
        self.on(cell).split_last().map_or((Die::SIX.into(), &[]), |(six, others)| (six.0, others))
    }
}

pub struct Moves<'a> {
    board: &'a Board,
    odds: &'a Odds,
    /// By the cell that a roll lands on: where its jumps end, unless that cell is closed.
    ends: Vec<Option<Cell>>,
}

impl<'a> Moves<'a> {
    pub fn new(board: &'a Board, odds: &'a Odds, closed: &[Cell]) -> Self {
        let mut open = Vec::from_iter((0..=board.last().0).map(|cell| Some(Cell(cell))));
        closed.iter().for_each(|cell| open[cell.index()] = None);
        let mut ends = open.clone();
        // A chain is followed only until it meets a known one, so each jump is taken once.
        let (mut is_known, mut chain) = (vec![false; open.len()], Vec::new());
        for first in board.jumps() {
            let jumps = board.jumps_from(first.from, odds.movement);
            chain.extend(jumps.take_while(|jump| !replace(&mut is_known[jump.from.index()], true)));
            while let Some(jump) = chain.pop() {
                let onward = if odds.movement.chain_jumps { &ends } else { &open };
                ends[jump.from.index()] = onward[jump.to.index()];
            }
        }
        Self { board, odds, ends }
    }

    pub fn states(&self) -> States {
        let stages: &[Stage] = match self.odds.movement.third_six {
            None => &[Stage::Fresh],
            Some(_) => &[Stage::Fresh, Stage::OneSix, Stage::TwoSixes, Stage::NoSix],
        };
        States { last: self.board.last(), stages }
    }

    /// Visits each step from `state`, which must lie before the last cell.
    pub fn each_step(&self, state: State, mut visit: impl FnMut(Step)) {
        let (from, sixes) = self.piece(state);
        let step = |&(roll, ways): &(Roll, u16)| {
            let pips = Some(roll.sum());
            Step { to: self.after(from, sixes, roll), ways, pips }
        };
        if self.odds.movement.third_six.is_none() {
            return self.odds.on(from).iter().map(step).for_each(visit);
        }
        let (six, others) = self.odds.six_and_others(from);
        if state.stage == Stage::NoSix {
            return others.iter().map(step).for_each(visit);
        }
        let ways = others.iter().map(|(_, ways)| ways).sum();
        visit(Step { to: State { cell: from, stage: Stage::NoSix }, ways, pips: None });
        visit(step(&(six, 1)));
    }

    /// Where the piece stands in `state`, and the sixes that it has just rolled.
    pub fn piece(&self, State { cell, stage }: State) -> (Cell, Option<Sixes>) {
        let count = match stage {
            Stage::Fresh | Stage::NoSix => return (cell, None),
            Stage::OneSix => 1,
            Stage::TwoSixes => 2,
        };
        let after_six = |cell, _| self.end(cell, self.odds.six_and_others(cell).0);
        let stands = if self.undoes_sixes() { (0..count).fold(cell, after_six) } else { cell };
        (stands, Some(Sixes { count, from: cell }))
    }

    fn undoes_sixes(&self) -> bool {
        self.odds.movement.third_six == Some(ThirdSix::Undo)
    }

    fn after(&self, from: Cell, sixes: Option<Sixes>, roll: Roll) -> State {
        let movement = self.odds.movement;
        let end =
            movement.third_six_cell(from, sixes, roll).unwrap_or_else(|| self.end(from, roll));
        match movement.sixes_after(from, sixes, roll).filter(|_| end != self.board.last()) {
            None => State::fresh(end),
            Some(Sixes { count, from }) => State {
                cell: if self.undoes_sixes() { from } else { end },
                stage: if count == 1 { Stage::OneSix } else { Stage::TwoSixes },
            },
        }
    }

    /// Where a roll that is no third six leaves the piece.
    fn end(&self, from: Cell, roll: Roll) -> Cell {
        let movement = self.odds.movement;
        let landed = self.board.landing(from, roll.sum(), movement);
        let landed = landed.filter(|_| movement.may_leave(from, roll));
        landed.and_then(|cell| self.ends[cell.index()]).unwrap_or(from)
    }
}
