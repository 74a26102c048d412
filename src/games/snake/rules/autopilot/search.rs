//! The quick way to the food: a search, tick by tick, among the moves that close no ring.
//!
//! The shortest way is seldom the best, as it cuts the free cells into strips that later meals
//! must go round. So a move costs less the more snugly it lies against walls and the snake.

use super::lanes::{Exit, Lanes};
use crate::games::snake::rules::{Direction, Spot, World};

const MOVE_COST: i32 = 5;
/// Taken off a move's cost for each side of its cell that meets a wall or the snake. A part of the
/// snake counts for less the sooner it leaves: the head in full, the tail hardly at all.
const SIDE_REBATE: i32 = 2;
/// Replaces `SIDE_REBATE` for the side by which the snake could otherwise have come in.
const TWIN_REBATE: i32 = 6;
/// How many ticks longer than the quickest way a cheaper one may take.
const PATIENCE: u16 = 32;
/// Once a search has followed this many moves, it follows only `BEAM` ways at once, to end soon.
const EFFORT: usize = 12_000;
const BEAM: usize = 24;

/// `None` if no way was found that is as short as the circuit is sure to be.
pub(super) fn way_to(food: Spot, lanes: &Lanes, world: &World) -> Option<Vec<Direction>> {
    let mut search = Search::new(lanes, world);
    let mut deadline = u16::try_from(lanes.cells.len() - world.progress().body.len()).ok()?;
    let mut best: Option<Move> = None;
    while search.tick < deadline && !search.tips.is_empty() {
        let mut moves = search.cheapest_moves();
        if let Some(place) = moves.iter().position(|next| next.to == food) {
            let meal = moves.swap_remove(place);
            deadline = deadline.min(search.tick + PATIENCE);
            best = best.filter(|best| best.cost <= meal.cost).or(Some(meal));
        }
        moves.retain(|next| search.tick + lanes.distance(next.to, food) < deadline);
        search.narrow(&mut moves);
        search.advance(&moves);
    }
    best.map(|meal| search.way_ending_with(&meal))
}

/// The last move of a way.
#[derive(Clone, Copy)]
struct Move {
    to: Spot,
    direction: Direction,
    /// The cost of the whole way, times the snake's length so that it stays an integer.
    cost: i32,
    /// The index in the trail of the move before.
    previous: usize,
}

struct Search<'a> {
    lanes: &'a Lanes,
    length: i32,
    /// The number of moves in each way being followed.
    tick: u16,
    /// For each site, the last tick on which today's body still touches it.
    held_until: Vec<u16>,
    /// The head as it stands, and then every move followed so far.
    trail: Vec<Move>,
    /// For each cell, how many of those moves were onto it.
    visits: Vec<u16>,
    /// The indexes in the trail of the ways being followed.
    tips: std::ops::Range<usize>,
    /// For each of those ways, `words` words with a bit for each site that it has touched.
    footprints: Vec<u64>,
    words: usize,
}

impl<'a> Search<'a> {
    fn new(lanes: &'a Lanes, world: &World) -> Self {
        let sites = lanes.sites;
        let mut held_until = world.ticks_to_vacate();
        held_until.resize(sites, 0);
        for &spot in &world.progress().body {
            for site in lanes.touched_from(spot) {
                held_until[site] = held_until[site].max(held_until[spot.index()]);
            }
        }
        let head = world.head();
        let direction = world.progress().direction;
        let words = sites.div_ceil(64);
        Self {
            lanes,
            length: held_until[head.index()].into(),
            tick: 0,
            held_until,
            trail: vec![Move { to: head, direction, cost: 0, previous: 0 }],
            visits: vec![0; lanes.cells.len()],
            tips: 0..1,
            footprints: vec![0; words],
            words,
        }
    }

    /// The cheapest safe move onto each cell that the next tick can reach.
    fn cheapest_moves(&self) -> Vec<Move> {
        let mut moves: Vec<Move> = Vec::with_capacity(2 * self.tips.len());
        let mut places = vec![u16::MAX; self.lanes.cells.len()];
        for (tip, footprint) in self.tips.clone().zip(self.footprints.chunks(self.words)) {
            let Move { to: from, cost, .. } = self.trail[tip];
            let cell = self.lanes.at(from);
            let stay = |site| self.stay(footprint, site);
            let twin_stay = cell.twin.map(|twin| stay(twin.index()));
            // Where the twin has chosen, or there is no choice, the move adds no link or wall.
            let chooses = twin_stay == Some(0);
            for Exit { direction, to, hub } in cell.exits() {
                if stay(to.index()) > 0 || (chooses && stay(hub.into()) > 0) {
                    continue;
                }
                let wall = SIDE_REBATE * self.length;
                let side = |exit: Exit| SIDE_REBATE * stay(exit.to.index());
                let ahead = self.lanes.at(to);
                let rebate = twin_stay.map_or(wall, |stay| TWIN_REBATE * stay)
                    + side(ahead.within)
                    + ahead.across.map_or(wall, side);
                let cost = cost + MOVE_COST * self.length - rebate;
                let next = Move { to, direction, cost, previous: tip };
                match moves.get_mut(usize::from(places[to.index()])) {
                    Some(rival) if cost < rival.cost => *rival = next,
                    Some(_) => {}
                    None => {
                        places[to.index()] = u16::try_from(moves.len()).unwrap_or(u16::MAX);
                        moves.push(next);
                    }
                }
            }
        }
        moves
    }

    /// For how many more ticks the snake touches `site`. A way counts as never leaving what it has
    /// touched itself: what is safe for that longer snake is safe for the real one.
    fn stay(&self, footprint: &[u64], site: usize) -> i32 {
        let touched = footprint[site / 64] >> (site % 64) & 1 == 1;
        let by_body = self.held_until[site].saturating_sub(self.tick).into();
        std::hint::select_unpredictable(touched, self.length, by_body)
    }

    /// Keeps the moves onto the least visited cells, which include any that the tail has just opened.
    fn narrow(&self, moves: &mut Vec<Move>) {
        if self.trail.len() > EFFORT && moves.len() > BEAM {
            moves.select_nth_unstable_by_key(BEAM, |next| {
                (self.visits[next.to.index()], next.cost, next.to)
            });
            moves.truncate(BEAM);
        }
    }

    fn advance(&mut self, moves: &[Move]) {
        let mut footprints = Vec::with_capacity(moves.len() * self.words);
        for next in moves {
            self.visits[next.to.index()] += 1;
            let tip = next.previous - self.tips.start;
            let start = footprints.len();
            footprints.extend_from_slice(&self.footprints[tip * self.words..][..self.words]);
            for site in self.lanes.touched_from(next.to) {
                footprints[start + site / 64] |= 1 << (site % 64);
            }
        }
        self.footprints = footprints;
        self.trail.extend_from_slice(moves);
        self.tips = self.tips.end..self.trail.len();
        self.tick += 1;
    }

    fn way_ending_with(&self, last: &Move) -> Vec<Direction> {
        let back = std::iter::successors(Some(last), |step| {
            (step.previous > 0).then(|| &self.trail[step.previous])
        });
        let mut way: Vec<Direction> = back.map(|step| step.direction).collect();
        way.reverse();
        way
    }
}
