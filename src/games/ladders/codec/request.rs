//! From the contract's requests to what the rules take. Every request is parsed here.

use std::time::Duration;

use super::house;
use crate::common::budget::Account;
use crate::common::draws::Seed;
use crate::common::protobuf::enum_field;
use crate::common::text::unless_blank;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::engine::{Creation, PageRequest, Secrets};
use crate::games::ladders::rules::{
    Board, BoardSetup, Capacity, Cell, Command, Game, MAX_CELLS, MAX_JUMPS, MAX_SEATS, Movement,
    NewPlayer, PlayerId, Sequence, Setup, SetupError,
};
use crate::transport::ListLimit;
use crate::v1;

const MIN_GUEST_BOT_DELAY: Duration = Duration::from_millis(100);

const SNAKES: ListLimit = ListLimit::new("snakes", &[2], MAX_JUMPS);
const LADDERS: ListLimit = ListLimit::new("ladders", &[3], MAX_JUMPS);
pub const ANALYSIS_LISTS: &[ListLimit] = &[SNAKES, LADDERS];
pub const NEW_GAME_LISTS: &[ListLimit] = &[
    SNAKES,
    LADDERS,
    ListLimit::new("player_ids", &[4], MAX_SEATS as usize).packed(),
    ListLimit::new("players", &[6], MAX_SEATS as usize),
    ListLimit::new("cell_capacities", &[9], MAX_CELLS as usize),
];

pub fn new_game(
    request: v1::CreateGameRequest,
    Creation { creator, mut violations, .. }: Creation,
    now: Time,
) -> Result<(Game, Secrets), SetupError> {
    let seed = Seed::requested(&request.seed, rand::random(), &mut violations);
    let secrets = Secrets::new(seed.clone(), request.require_tokens, creator);
    let mut setup = setup(request, &mut violations);
    if creator != Account::Trusted {
        setup.rules.bot_delay = setup.rules.bot_delay.map(|delay| delay.max(MIN_GUEST_BOT_DELAY));
    }
    Ok((Game::new(setup, seed, now, violations)?, secrets))
}

pub fn setup(request: v1::CreateGameRequest, violations: &mut Violations) -> Setup {
    let v1::CreateGameRequest { board_size, cell_count, snakes, ladders, .. } = request;
    Setup {
        board: BoardSetup { board_size, cell_count, snakes, ladders },
        rules: house::parse(&request.rules.unwrap_or_default(), violations),
        player_ids: request.player_ids.into_iter().map(PlayerId).collect(),
        players: request.players.into_iter().map(new_player).collect(),
        open_seats: request.open_seats,
        capacities: request.cell_capacities,
    }
}

pub fn hold(request: &v1::HoldDiceRequest) -> Command {
    let if_sequence = request.if_sequence.map(Sequence);
    Command::Hold { player: PlayerId(request.player_id), if_sequence }
}

pub fn roll(request: &v1::RollDiceAndMoveRequest) -> Command {
    let if_sequence = request.if_sequence.map(Sequence);
    Command::Roll { player: PlayerId(request.player_id), if_sequence }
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

pub fn page(request: v1::ListGamesRequest) -> PageRequest {
    let mut violations = Violations::default();
    let status = enum_field::<v1::GameStatus>("status", request.status, &mut violations).into();
    PageRequest { size: request.page_size, token: request.page_token, status, violations }
}

/// The board to analyse, how a piece moves on it, and where the piece stands.
pub fn analysis(request: v1::AnalyzeBoardRequest) -> Result<(Board, Movement, Cell), Violations> {
    let v1::AnalyzeBoardRequest { board_size, cell_count, snakes, ladders, rules, start_cell } =
        request;
    let mut violations = Violations::default();
    let movement = house::movement(&rules.unwrap_or_default(), &mut violations);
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

fn new_player(player: v1::NewPlayer) -> NewPlayer {
    NewPlayer {
        id: player.player_id.map(PlayerId),
        name: unless_blank(player.name),
        piece: unless_blank(player.piece),
        bot: player.bot,
    }
}
