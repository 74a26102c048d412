//! The house rules of Snakes and Ladders as the contract words them: what each roll does, who has the
//! dice next, when the game ends, and how its players rank.

use super::ladders::{end_deadline, seated};
use super::{Checked, draw, ensure};
use crate::support::*;
use crate::with;

/// Holds the events of a game that is over, and the game after each, against its rules.
pub fn check(events: &[GameEvent], states: &[Game]) -> Checked {
    let mut referee = Referee {
        rules: states[0].rules.clone().unwrap(),
        board: states[0].board.clone().unwrap(),
        seed: states.last().unwrap().outcome.clone().unwrap().seed,
        ..Referee::default()
    };
    let deadline = end_deadline(&states[0], &events[0]);
    ensure!(FairTimers, states[0].end_deadline == deadline, "a wrong time limit: {:?}", events[0]);
    let nothing = Game::default();
    for ((event, before), after) in
        events.iter().zip([&nothing].into_iter().chain(states)).zip(states)
    {
        referee.follow(event, before, after)?;
    }
    Ok(())
}

#[derive(Default)]
struct Referee {
    rules: Rules,
    board: Board,
    seed: String,
    first_seat: usize,
    rounds: u32,
    /// Where the holder stood before each of their sixes in a row.
    sixes: Vec<i32>,
    /// Players in the order in which they finished, came to their cells, and left.
    finishers: Vec<i32>,
    arrivals: Vec<i32>,
    leavers: Vec<i32>,
}

enum Next {
    Holder(Option<i32>),
    /// This player's turn is over.
    Pass(i32),
    End(EndReason),
}

impl Referee {
    fn follow(&mut self, event: &GameEvent, before: &Game, after: &Game) -> Checked {
        let next = match event.kind.as_ref().unwrap() {
            Kind::Cancelled(_) => Next::End(EndReason::Cancelled),
            _ if event.status() == GameStatus::Waiting => Next::Holder(None),
            _ if before.status() != GameStatus::Running => self.start(after),
            Kind::TimeCalled(_) => Next::End(EndReason::Furthest),
            Kind::DiceHeld(held) => Next::Holder(Some(held.player_id)),
            Kind::Moved(moved) => {
                let lawful = self.lawful_move(moved, before);
                ensure!(ByTheRules, *moved == lawful, "a wrong move: {moved:?} for {lawful:?}");
                self.after_move(moved, after)
            }
            Kind::TimedOut(late) if !late.forfeited => Next::Pass(late.player_id),
            Kind::TimedOut(TurnTimedOut { player_id, .. })
            | Kind::Left(PlayerLeft { player_id }) => self.without(*player_id, before),
            _ => Next::Holder(before.holder_id),
        };
        let (holder, ending) = match next {
            Next::Holder(holder) => (holder, None),
            Next::End(reason) => (None, Some(self.ending(reason, after))),
            Next::Pass(player) => match self.pass(player, after) {
                _ if self.rounds > 0 && self.rounds == self.rules.round_limit as u32 => {
                    (None, Some(self.ending(EndReason::Furthest, after)))
                }
                holder => (holder, None),
            },
        };
        ensure!(ByTheRules, event.rounds == self.rounds, "{} rounds: {event:?}", self.rounds);
        let told = crate::support::ending(event.outcome.clone());
        let winner = ending.as_ref().and_then(|(_, ranking)| ranking.first().copied());
        let is_right =
            told == ending && event.outcome.as_ref().and_then(|it| it.winner_id) == winner;
        ensure!(ByTheRules, is_right, "the ending should be {ending:?}: {event:?}");
        ensure!(ByTheRules, event.holder_id == holder, "the dice go to {holder:?}: {event:?}");
        Ok(())
    }

    fn playing<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = &'a Player> {
        let has_finished = |player: &Player| self.finishers.contains(&player.player_id);
        let has_left = |player: &Player| self.leavers.contains(&player.player_id);
        game.players.iter().filter(move |player| !has_finished(player) && !has_left(player))
    }

    fn start(&mut self, game: &Game) -> Next {
        if self.rules.draw_first_turn {
            self.first_seat = draw(&self.seed, "first", game.players.len());
        }
        let in_turns = self.rules.turn_order() == TurnOrder::Rotation;
        Next::Holder(in_turns.then(|| game.players[self.first_seat].player_id))
    }

    /// What the dice of `moved` do in `game`. That they are the seed's is checked with the history.
    fn lawful_move(&self, moved: &Move, game: &Game) -> Move {
        let Self { rules, board, sixes, .. } = self;
        let (player_id, last) = (moved.player_id, board.cell_count);
        let from_cell = seated(game, player_id).unwrap().position;
        let is_enough =
            |count: &i32| rules.overshoot() != Overshoot::Win && from_cell + 6 * count >= last;
        let count = (1..rules.dice).find(is_enough).unwrap_or(rules.dice);
        let mut listed = moved.dice.clone();
        listed.resize(if rules.dice > 1 { count as usize } else { 0 }, 0);
        let dice = faces(moved);
        let ends = |to_cell, result: MoveResult| {
            let (die, dice, result) = (moved.die, listed.clone(), result.into());
            with!(Move { player_id, die, dice, from_cell, landed_cell: from_cell, to_cell, result })
        };
        match rules.third_six() {
            _ if sixes.len() < 2 || !is_six(&dice) => {}
            ThirdSix::Unspecified => {}
            ThirdSix::Stay => return ends(from_cell, MoveResult::ThirdSix),
            ThirdSix::Undo => return ends(sixes[0], MoveResult::ThirdSix),
            ThirdSix::ToStart => return ends(0, MoveResult::ThirdSix),
        }
        let enters =
            rules.enter_on.is_empty() || dice.iter().any(|die| rules.enter_on.contains(die));
        if from_cell == 0 && !enters {
            return ends(0, MoveResult::NotEntered);
        }
        let landed_cell = match (from_cell + dice.iter().sum::<i32>(), rules.overshoot()) {
            (cell, _) if cell <= last => cell,
            (_, Overshoot::Win) => last,
            (cell, Overshoot::Bounce) => (2 * last - cell).max(0),
            _ => return ends(from_cell, MoveResult::Overshot),
        };
        let (mut cell, mut jumps) = (landed_cell, Vec::new());
        while let Some(&to_cell) = board.snakes.get(&cell).or(board.ladders.get(&cell))
            && (rules.chain_jumps || jumps.is_empty())
        {
            jumps.push(Jump { from_cell: std::mem::replace(&mut cell, to_cell), to_cell });
        }
        let there = self.playing(game).filter(|other| other.position == cell);
        let bumped_player_ids = Vec::from_iter(there.map(|other| other.player_id));
        let capacity = game.cell_capacities.get(&cell).copied().unwrap_or(rules.default_capacity);
        let has_room =
            cell == 0 || cell == from_cell || bumped_player_ids.len() < capacity as usize;
        let end = match rules.when_full() {
            _ if cell == last && rules.places > 1 => ends(cell, MoveResult::Finished),
            _ if cell == last => ends(cell, MoveResult::Won),
            _ if has_room => ends(cell, MoveResult::Moved),
            WhenFull::Bump if capacity > 0 => {
                Move { bumped_player_ids, ..ends(cell, MoveResult::Moved) }
            }
            _ => ends(from_cell, MoveResult::Blocked),
        };
        Move { landed_cell, jumps, ..end }
    }

    fn after_move(&mut self, moved: &Move, after: &Game) -> Next {
        let (player, dice) = (moved.player_id, faces(moved));
        if moved.to_cell != moved.from_cell {
            self.arrivals.retain(|&other| other != player);
            self.arrivals.push(player);
        }
        if is_six(&dice) {
            self.sixes.push(moved.from_cell);
        } else {
            self.sixes.clear();
        }
        let applies = |bonus| match bonus {
            Bonus::Doubles => dice.len() > 1 && dice.iter().all(|&die| die == dice[0]),
            Bonus::Ladder => {
                moved.result() == MoveResult::Moved && moved.to_cell > moved.landed_cell
            }
            _ => !moved.bumped_player_ids.is_empty(),
        };
        let keeps = (self.rules.roll_again_on_six && is_six(&dice))
            || self.rules.roll_again_on().any(applies);
        match moved.result() {
            MoveResult::Won => Next::End(EndReason::Finished),
            MoveResult::Finished => {
                self.finishers.push(player);
                let is_over = self.finishers.len() == self.rules.places as usize
                    || self.playing(after).count() < 2;
                if is_over { Next::End(EndReason::Placed) } else { Next::Pass(player) }
            }
            MoveResult::ThirdSix => Next::Pass(player),
            _ if keeps => Next::Holder(Some(player)),
            _ => Next::Pass(player),
        }
    }

    fn without(&mut self, player: i32, game: &Game) -> Next {
        self.leavers.push(player);
        match self.playing(game).count() {
            0 => Next::End(EndReason::Abandoned),
            1 => Next::End(EndReason::LastPlayer),
            _ if game.holder_id == Some(player) => Next::Pass(player),
            _ => Next::Holder(game.holder_id),
        }
    }

    /// Ends the player's turn, and gives the next holder.
    fn pass(&mut self, player: i32, game: &Game) -> Option<i32> {
        self.sixes.clear();
        let mut seat = game.players.iter().position(|other| other.player_id == player).unwrap();
        while self.rules.turn_order() == TurnOrder::Rotation {
            seat = (seat + 1) % game.players.len();
            self.rounds += u32::from(seat == self.first_seat && self.rules.round_limit > 0);
            if self.playing(game).any(|other| *other == game.players[seat]) {
                return Some(game.players[seat].player_id);
            }
        }
        None
    }

    fn ending(&self, reason: EndReason, game: &Game) -> (EndReason, Vec<i32>) {
        let reason = match reason {
            _ if !self.finishers.is_empty() => EndReason::Placed,
            EndReason::Furthest if self.playing(game).any(|player| player.position > 0) => reason,
            EndReason::Finished | EndReason::LastPlayer => reason,
            EndReason::Furthest => return (EndReason::Cancelled, Vec::new()),
            _ => return (reason, Vec::new()),
        };
        let mut ranking = self.finishers.clone();
        let seats = Vec::from_iter(game.players.iter().map(|player| player.player_id));
        for cell in (0..=self.board.cell_count).rev() {
            let is_here = |&&id: &&i32| {
                self.playing(game).any(|it| (it.player_id, it.position) == (id, cell))
            };
            ranking.extend(if cell == 0 { &seats } else { &self.arrivals }.iter().filter(is_here));
        }
        ranking.extend(self.leavers.iter().rev().filter(|id| !self.finishers.contains(id)));
        (reason, ranking)
    }
}

fn faces(moved: &Move) -> Vec<i32> {
    if moved.dice.is_empty() { vec![moved.die] } else { moved.dice.clone() }
}

fn is_six(dice: &[i32]) -> bool {
    dice.iter().all(|&die| die == 6)
}
