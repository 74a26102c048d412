//! The board as a graph: where each roll leads, and which states a game can visit and finish from.

use std::collections::VecDeque;
use std::ops::Range;

use super::moves::{Moves, PerState, Stage, State, States, Step};
use crate::games::ladders::rules::Cell;

pub struct Chain {
    pub states: States,
    pub start: State,
    pub finish: State,
    /// The steps from every state that a game can reach.
    steps: Vec<Step>,
    spans: PerState<Range<usize>>,
    /// The last step of a shortest way to each of those states but the start: from where, and its pips.
    arrivals: PerState<Option<(State, Option<u8>)>>,
    /// Whether some game visits the state and goes on to finish.
    viable: PerState<bool>,
}

impl Chain {
    /// `start` must lie before the last cell.
    pub fn new(moves: &Moves, start: Cell) -> Self {
        let states = moves.states();
        let (start, finish) = (State::fresh(start), State::fresh(states.last));
        let (mut steps, mut spans) = (Vec::new(), states.each_with(0..0));
        let mut arrivals = states.each_with(None);
        let mut sources = Sources { newest: states.each_with(None), links: Vec::new() };
        let mut open = VecDeque::from([start]);
        while let Some(from) = open.pop_front() {
            let first = steps.len();
            moves.each_step(from, |step @ Step { to, pips, .. }| {
                steps.push(step);
                sources.add(from, to);
                if to != start && arrivals[to].is_none() {
                    arrivals[to] = Some((from, pips));
                    match to.stage {
                        // No roll was spent on the way here, so it is as near as `from`.
                        Stage::NoSix => open.push_front(to),
                        _ => open.extend((to != finish).then_some(to)),
                    }
                }
            });
            spans[from] = first..steps.len();
        }

        let mut viable = states.each_with(false);
        viable[finish] = true;
        let mut open = vec![finish];
        while let Some(state) = open.pop() {
            let is_new = |&from: &State| !std::mem::replace(&mut viable[from], true);
            open.extend(sources.of(state).filter(is_new));
        }
        Self { states, start, finish, steps, spans, arrivals, viable }
    }

    pub fn steps(&self, from: State) -> &[Step] {
        &self.steps[self.spans[from].clone()]
    }

    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    /// The `ways` of all the steps from a state.
    pub fn ways(&self, from: State) -> u16 {
        self.steps(from).iter().map(|step| step.ways).sum()
    }

    pub fn is_viable(&self, state: State) -> bool {
        self.viable[state]
    }

    /// The states that a game which finishes can step from, in rising order.
    pub fn viable_states(&self) -> impl DoubleEndedIterator<Item = State> {
        self.states.iter().filter(|&state| self.is_viable(state))
    }

    /// Whether a game can finish from every state that it can reach.
    pub fn is_certain(&self) -> bool {
        self.steps.iter().all(|step| self.is_viable(step.to))
    }

    /// The sum of each roll.
    pub fn shortest_game(&self) -> Option<Vec<u8>> {
        let steps =
            std::iter::successors(self.arrivals[self.finish], |&(from, _)| self.arrivals[from]);
        let mut rolls: Vec<u8> = steps.filter_map(|(_, pips)| pips).collect();
        rolls.reverse();
        (!rolls.is_empty()).then_some(rolls)
    }
}

/// The states that lead to each state, as linked lists in one allocation.
struct Sources {
    newest: PerState<Option<usize>>,
    links: Vec<(State, Option<usize>)>,
}

impl Sources {
    fn add(&mut self, from: State, to: State) {
        self.links.push((from, self.newest[to].replace(self.links.len())));
    }

    fn of(&self, to: State) -> impl Iterator<Item = State> {
        let link = |index: Option<usize>| Some(self.links[index?]);
        std::iter::successors(link(self.newest[to]), move |&(_, next)| link(next)).map(|it| it.0)
    }
}
