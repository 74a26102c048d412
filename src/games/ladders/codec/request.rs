//! From the contract's requests to what the rules take. Every request is parsed here.

use std::mem::take;

use super::{Draft, Metadata, house};
use crate::common::draws::Seed;
use crate::common::labels::{MAX_LABELS, MAX_LEADERBOARDS};
use crate::common::protobuf::{duration_field, enum_field};
use crate::common::text::unless_blank;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::contract::fields::{analyze_board_request, create_game_request, list_games_request};
use crate::engine::{Creation, Error, PageRequest, Random, Secrets, Sender};
use crate::games::ladders::join_code;
use crate::games::ladders::rules::{
    Analysis, Board, BoardSetup, Capacity, Cell, Command, Game, MAX_CELLS, MAX_JUMPS, MAX_QUESTION,
    MAX_SEATS, NewPlayer, PlayerId, Press, RandomBoard, RandomBoardSetup, Sequence, Setup,
    SetupError, analyze,
};
use crate::transport::ListLimit;
use crate::v1;

/// `enter_on` and `roll_again_on` are small sets, but a caller may repeat their members.
pub const MAX_LISTED_IN_RULES: usize = 64;
pub const ANALYSIS_LISTS: &[ListLimit] = &[
    ListLimit::new(analyze_board_request::SNAKES, MAX_JUMPS),
    ListLimit::new(analyze_board_request::LADDERS, MAX_JUMPS),
    ListLimit::new(analyze_board_request::RULES_ENTER_ON, MAX_LISTED_IN_RULES),
    ListLimit::new(analyze_board_request::RULES_ROLL_AGAIN_ON, MAX_LISTED_IN_RULES),
    ListLimit::new(analyze_board_request::CELL_CAPACITIES, MAX_CELLS as usize),
];
pub const NEW_GAME_LISTS: &[ListLimit] = &[
    ListLimit::new(create_game_request::SNAKES, MAX_JUMPS),
    ListLimit::new(create_game_request::LADDERS, MAX_JUMPS),
    ListLimit::new(create_game_request::RULES_ENTER_ON, MAX_LISTED_IN_RULES),
    ListLimit::new(create_game_request::RULES_ROLL_AGAIN_ON, MAX_LISTED_IN_RULES),
    ListLimit::new(create_game_request::PLAYER_IDS, MAX_SEATS as usize),
    ListLimit::new(create_game_request::PLAYERS, MAX_SEATS as usize),
    ListLimit::new(create_game_request::CELL_CAPACITIES, MAX_CELLS as usize),
    ListLimit::new(create_game_request::LABELS, MAX_LABELS),
    ListLimit::new(create_game_request::LEADERBOARDS, MAX_LEADERBOARDS),
];
pub const PAGE_LISTS: &[ListLimit] = &[ListLimit::new(list_games_request::LABELS, MAX_LABELS)];

/// Refuses the fields that `sender` may not set.
pub fn check_access(request: &v1::CreateGameRequest, sender: &Sender) -> Result<(), Error> {
    sender.check_labels(&request.labels, &request.leaderboards)?;
    request.players.iter().try_for_each(|player| sender.check_user(&player.user_id))
}

pub fn new_game(
    mut request: v1::CreateGameRequest,
    Creation { sender, mut violations, .. }: Creation,
    now: Time,
    random: &Random,
) -> Result<Draft, SetupError> {
    let seed = Seed::requested(&request.seed, random.draw(), &mut violations);
    let secrets = Secrets::hosted(
        seed.clone(),
        request.require_tokens,
        request.members_only,
        &sender,
        random,
    );
    request.players.iter_mut().for_each(|it| sender.apply_name(&it.user_id, &mut it.name));
    let (labels, leaderboards) = (take(&mut request.labels), take(&mut request.leaderboards));
    violations.check_labels(&labels);
    let leaderboards = violations.leaderboards(leaderboards);
    if request.with_join_code && request.members_only {
        let problem =
            "a code gives only the game's id, which admits nobody here; unset members_only";
        violations.add("with_join_code", problem);
    }
    let join_code = if request.with_join_code { join_code::draw(random) } else { String::new() };
    let asked = request.random_board;
    let mut setup = setup(request, &mut violations);
    let random_board = random_board(asked, &mut setup.board, &mut violations);
    let game =
        Game::new(setup, seed, now, violations).map_err(|error| match (error, random_board) {
            // No piece can enter the empty board, and no jump would change that.
            (SetupError::Unwinnable(_), Some(wanted)) => {
                SetupError::Invalid(wanted.not_found(None))
            }
            (error, _) => error,
        })?;
    let metadata = Metadata { labels, leaderboards, join_code, ..Metadata::default() };
    Ok(Draft { random_board, ..Draft::new(game, metadata, secrets) })
}

fn random_board(
    asked: Option<v1::RandomBoard>,
    board: &mut BoardSetup,
    violations: &mut Violations,
) -> Option<RandomBoard> {
    let v1::RandomBoard { snakes, ladders, expected_rolls } = asked?;
    RandomBoard::new(RandomBoardSetup { snakes, ladders, expected_rolls }, board, violations)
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

pub fn hold(request: &v1::HoldDiceRequest, arrived: Time) -> Result<Press, Violations> {
    let mut violations = Violations::default();
    let reaction = duration_field("reaction", request.reaction, &mut violations);
    let if_sequence = request.if_sequence.map(Sequence);
    violations.or(Press { player: PlayerId(request.player_id), if_sequence, reaction, arrived })
}

pub fn roll(request: &v1::RollDiceAndMoveRequest) -> Command {
    let if_sequence = request.if_sequence.map(Sequence);
    Command::Roll { player: PlayerId(request.player_id), if_sequence }
}

/// The player who joins. A person who sends a user token joins as its user.
pub fn joiner(request: v1::JoinGameRequest, sender: &Sender) -> Result<NewPlayer, Error> {
    let mut player = request.player.unwrap_or_default();
    sender.check_user(&player.user_id)?;
    if !player.bot {
        player.user_id = sender.user_for(player.user_id)?;
        sender.apply_name(&player.user_id, &mut player.name);
    }
    Ok(checked_player(player)?)
}

pub fn checked_player(player: v1::NewPlayer) -> Result<NewPlayer, Violations> {
    let (player, mut violations) = (new_player(player), Violations::default());
    player.check("player", &mut violations);
    violations.or(player)
}

pub fn leave(request: &v1::LeaveGameRequest) -> Result<Command, Violations> {
    let player = request
        .player_id
        .ok_or_else(|| Violations::one("player_id", "missing; say which player leaves"))?;
    Ok(Command::Leave(PlayerId(player)))
}

pub fn ask(request: v1::AskQuestionRequest) -> Result<Command, Violations> {
    let mut violations = Violations::default();
    violations.check_text("text", &request.text, MAX_QUESTION);
    violations.or(Command::Ask(request.text))
}

pub fn judge(request: &v1::JudgeAnswerRequest) -> Result<Command, Violations> {
    let mut violations = Violations::default();
    if request.player_id.is_none() {
        violations.add("player_id", "missing; say whose answer this is");
    }
    if request.right.is_none() {
        violations.add("right", "missing; say true or false");
    }
    let (player, right) = (PlayerId(request.player_id()), request.right());
    violations.or(Command::Judge { player, right, question: request.question })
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
    let v1::ListGamesRequest { page_size: size, page_token: token, labels, user_id, .. } = request;
    PageRequest { size, token, status, labels, user_id, violations }
}

/// The figures, and the board if it was drawn.
type Analysed = Result<(Analysis, Option<Board>), Violations>;

/// Checks the request, and gives the work that it asks for. A random board is drawn from that work's seed.
pub fn analysis(
    request: v1::AnalyzeBoardRequest,
) -> Result<impl FnOnce(Seed) -> Analysed, Violations> {
    let v1::AnalyzeBoardRequest {
        board_size,
        cell_count,
        snakes,
        ladders,
        rules,
        start_cell,
        cell_capacities,
        random_board: asked,
    } = request;
    let mut violations = Violations::default();
    let rules = rules.unwrap_or_default();
    let movement = house::movement(&rules, &mut violations);
    movement.check(rules.roll_again_on_six, &mut violations);
    let mut setup = BoardSetup { board_size, cell_count, snakes, ladders };
    let random_board = random_board(asked, &mut setup, &mut violations);
    let Some(board) = violations.merge(Board::new(&setup, movement)) else {
        return Err(violations);
    };
    let start = violations
        .in_range("start_cell", start_cell, 0..=board.last().0 - 1)
        .map_or(Cell::START, Cell);
    let closed = Capacity::closed_cells(board.check_capacities(&cell_capacities, &mut violations));
    violations.or(move |seed| {
        let drawn = random_board.map(|it| it.draw(&seed, movement, &closed)).transpose()?;
        Ok((analyze(drawn.as_ref().unwrap_or(&board), movement, start, &closed), drawn))
    })
}

pub fn new_player(player: v1::NewPlayer) -> NewPlayer {
    NewPlayer {
        id: player.player_id.map(PlayerId),
        name: unless_blank(player.name),
        piece: unless_blank(player.piece),
        bot: player.bot,
        user: player.user_id,
    }
}
