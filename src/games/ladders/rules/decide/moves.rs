//! The move: what one roll does to one piece.

use crate::games::ladders::rules::{
    Capacity, Cell, Game, Move, MoveResult, Player, PlayerId, Roll, WhenFull,
};

impl Game {
    /// The third six, then entering, then overshoot and jumps, then capacity.
    pub fn resolve_move(&self, mover: &Player, roll: Roll) -> Move {
        let (player, from, movement) = (mover.id, mover.position, self.rules.movement);
        let without_a_path = |to, result| {
            let (jumps, bumped) = Default::default();
            Move { player, roll, from, landed: from, jumps, to, result, bumped }
        };
        if let Some(to) = movement.third_six_cell(from, self.sixes, roll) {
            return without_a_path(to, MoveResult::ThirdSix);
        }
        if !movement.may_leave(from, roll) {
            return without_a_path(from, MoveResult::NotEntered);
        }
        let Some(path) = self.board.path(from, roll.sum(), movement) else {
            return without_a_path(from, MoveResult::Overshot);
        };
        let (to, result, bumped) = match self.make_room(from, path.end) {
            None => (from, MoveResult::Blocked, Vec::new()),
            Some(bumped) => (path.end, self.result_of_reaching(path.end), bumped),
        };
        Move { player, roll, from, landed: path.landed, jumps: path.jumps, to, result, bumped }
    }

    /// Who must go for a piece to get from `from` to `cell`. `None` if it may not enter.
    fn make_room(&self, from: Cell, cell: Cell) -> Option<Vec<PlayerId>> {
        let occupants = || self.playing().filter(|player| player.position == cell);
        let capacity = self.capacity(cell);
        if cell == from || !self.board.limits(cell) || capacity.has_room_beside(occupants().count())
        {
            Some(Vec::new())
        } else if self.rules.when_full == WhenFull::Bump && capacity != Capacity::CLOSED {
            Some(occupants().map(|player| player.id).collect())
        } else {
            None
        }
    }

    fn result_of_reaching(&self, cell: Cell) -> MoveResult {
        match self.rules.places {
            _ if cell != self.board.last() => MoveResult::Moved,
            None | Some(1) => MoveResult::Won,
            Some(_) => MoveResult::Finished,
        }
    }
}
