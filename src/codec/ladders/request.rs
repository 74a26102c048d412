//! From the contract's requests to what the rules take.

use crate::codec::values::{duration_field, enum_field};
use crate::rules::ladders::{
    Board, BoardSetup, Capacity, Cell, Command, Movement, NewPlayer, Overshoot, PlayerId,
    RulesSetup, Setup, TurnOrder, WhenFull,
};
use crate::rules::violations::Violations;
use crate::v1;

pub fn setup(request: v1::CreateGameRequest, violations: &mut Violations) -> Setup {
    let v1::CreateGameRequest { board_size, cell_count, snakes, ladders, .. } = request;
    Setup {
        board: BoardSetup { board_size, cell_count, snakes, ladders },
        rules: rules(&request.rules.unwrap_or_default(), violations),
        player_ids: request.player_ids.into_iter().map(PlayerId).collect(),
        players: request.players.into_iter().map(new_player).collect(),
        open_seats: request.open_seats,
        capacities: request.cell_capacities,
    }
}

pub fn join(request: v1::JoinGameRequest) -> Result<Command, Violations> {
    let mut violations = Violations::default();
    let player = new_player(request.player.unwrap_or_default());
    player.check("player", &mut violations);
    violations.or(Command::Join(player))
}

pub fn leave(request: &v1::LeaveGameRequest) -> Result<Command, Violations> {
    let player = request
        .player_id
        .ok_or_else(|| Violations::one("player_id", "missing; say which player leaves"))?;
    Ok(Command::Leave(PlayerId(player)))
}

pub fn set_capacity(
    request: &v1::SetCellCapacityRequest,
    board: &Board,
) -> Result<Command, Violations> {
    let mut violations = Violations::default();
    let cell = violations.merge(board.limited_cell("cell", request.cell)).unwrap_or(Cell::START);
    let capacity = request.capacity.and_then(|players| {
        violations.merge(Capacity::requested("capacity", request.cell, players))
    });
    violations.or(Command::SetCapacity { cell, capacity })
}

/// The board to analyse, how a piece moves on it, and where the piece stands.
pub fn analysis(request: v1::AnalyzeBoardRequest) -> Result<(Board, Movement, Cell), Violations> {
    let v1::AnalyzeBoardRequest { board_size, cell_count, snakes, ladders, rules, start_cell } =
        request;
    let mut violations = Violations::default();
    let movement = movement(&rules.unwrap_or_default(), &mut violations);
    let Some(board) = violations
        .merge(Board::new(&BoardSetup { board_size, cell_count, snakes, ladders }, movement))
    else {
        return Err(violations);
    };
    let start = violations
        .in_range("start_cell", start_cell, 0..=board.last().0 - 1)
        .map_or(Cell::START, Cell);
    violations.or((board, movement, start))
}

pub(super) fn rules(rules: &v1::Rules, violations: &mut Violations) -> RulesSetup {
    RulesSetup {
        turn_order: match enum_field("rules.turn_order", rules.turn_order, violations) {
            v1::TurnOrder::Unspecified | v1::TurnOrder::Buzzer => TurnOrder::Buzzer,
            v1::TurnOrder::Rotation => TurnOrder::Rotation,
        },
        default_capacity: rules.default_capacity,
        when_full: match enum_field("rules.when_full", rules.when_full, violations) {
            v1::WhenFull::Unspecified | v1::WhenFull::Stay => WhenFull::Stay,
            v1::WhenFull::Bump => WhenFull::Bump,
        },
        movement: movement(rules, violations),
        roll_again_on_six: rules.roll_again_on_six,
        turn_timeout: duration_field("rules.turn_timeout", rules.turn_timeout, violations),
        bot_delay: duration_field("rules.bot_delay", rules.bot_delay, violations),
    }
}

fn movement(rules: &v1::Rules, violations: &mut Violations) -> Movement {
    let overshoot = match enum_field("rules.overshoot", rules.overshoot, violations) {
        v1::Overshoot::Unspecified | v1::Overshoot::Stay => Overshoot::Stay,
        v1::Overshoot::Bounce => Overshoot::Bounce,
        v1::Overshoot::Win => Overshoot::Win,
    };
    Movement { overshoot, chain_jumps: rules.chain_jumps }
}

fn new_player(player: v1::NewPlayer) -> NewPlayer {
    NewPlayer {
        id: player.player_id.map(PlayerId),
        name: player.name,
        piece: player.piece,
        bot: player.bot,
    }
}
