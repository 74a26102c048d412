//! The move: what one roll does to one piece.

use crate::games::ladders::rules::{
    Capacity, Cell, Die, Game, Move, MoveResult, Player, PlayerId, WhenFull,
};

impl Game {
    /// Overshoot, then jumps, then capacity.
    pub fn resolve_move(&self, mover: &Player, die: Die) -> Move {
        let from = mover.position;
        let overshot = Move {
            player: mover.id,
            die,
            from,
            landed: from,
            jumps: Vec::new(),
            to: from,
            result: MoveResult::Overshot,
            bumped: Vec::new(),
        };
        let Some(path) = self.board.path(from, die, self.rules.movement) else {
            return overshot;
        };
        let (to, result, bumped) = match self.make_room(from, path.end) {
            None => (from, MoveResult::Blocked, Vec::new()),
            Some(bumped) if path.end == self.board.last() => (path.end, MoveResult::Won, bumped),
            Some(bumped) => (path.end, MoveResult::Moved, bumped),
        };
        Move { landed: path.landed, jumps: path.jumps, to, result, bumped, ..overshot }
    }

    /// Who must go for a piece to get from `from` to `cell`. `None` if it may not enter.
    fn make_room(&self, from: Cell, cell: Cell) -> Option<Vec<PlayerId>> {
        let occupants = || self.active().filter(|player| player.position == cell);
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
}
