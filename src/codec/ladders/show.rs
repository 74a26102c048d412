//! Games and events as the contract shows them.

use crate::codec::stored;
use crate::codec::values::{count, duration, randomness, timestamp};
use crate::pb;
use crate::pb::game_event::Kind;
use crate::rules::draws::Seed;
use crate::rules::ladders::{
    Analysis, Board, Capacity, Cell, Change, EndReason, Event, Game, Move, MoveResult, Outcome,
    Overshoot, Player, Refusal, Rules, Status, TurnOrder, WhenFull,
};

pub fn game(game: &Game, game_id: String, require_tokens: bool) -> pb::Game {
    pb::Game {
        game_id,
        status: status(game.status).into(),
        board: Some(board(&game.board)),
        rules: Some(rules(&game.rules)),
        players: game.players.iter().map(player).collect(),
        open_seats: game.open_seats.into(),
        holder_id: game.holder.map(|holder| holder.0),
        turn_deadline: game.deadline.map(timestamp),
        cell_capacities: game
            .capacities
            .iter()
            .map(|(&at, capacity)| (cell(at), capacity.players()))
            .collect(),
        sequence: game.sequence.0,
        rolls: game.rolls,
        randomness: Some(randomness(&game.seed, game.status == Status::Over)),
        outcome: game.outcome.map(|ended| outcome(ended, &game.seed)),
        require_tokens,
        create_time: Some(timestamp(game.created)),
        update_time: Some(timestamp(game.updated)),
    }
}

/// Event 1, from the snapshot of a new game.
pub fn created(game: pb::Game) -> pb::GameEvent {
    pb::GameEvent {
        sequence: game.sequence,
        time: game.create_time,
        status: game.status,
        holder_id: game.holder_id,
        turn_deadline: game.turn_deadline,
        outcome: None,
        kind: Some(Kind::Created(Box::new(game))),
    }
}

pub fn event(event: &Event, seed: &Seed) -> pb::GameEvent {
    let kind = match &event.change {
        Change::DiceHeld(player) => Kind::DiceHeld(pb::DiceHeld { player_id: player.0 }),
        Change::Moved(made) => Kind::Moved(moved(made)),
        Change::Joined(joined) => Kind::Joined(player(joined)),
        Change::StartedEarly => Kind::StartedEarly(pb::StartedEarly {}),
        &Change::TimedOut { player, forfeited } => {
            Kind::TimedOut(pb::TurnTimedOut { player_id: player.0, forfeited })
        }
        Change::TurnRestarted => Kind::TurnRestarted(pb::TurnRestarted {}),
        Change::Left(player) => Kind::Left(pb::PlayerLeft { player_id: player.0 }),
        &Change::CapacityChanged { cell: at, capacity } => {
            Kind::CapacityChanged(pb::CapacityChanged {
                cell: cell(at),
                capacity: capacity.map(Capacity::players),
            })
        }
        Change::Cancelled => Kind::Cancelled(pb::GameCancelled {}),
    };
    pb::GameEvent {
        sequence: event.sequence.0,
        time: Some(timestamp(event.time)),
        status: status(event.status).into(),
        holder_id: event.holder.map(|holder| holder.0),
        turn_deadline: event.deadline.map(timestamp),
        outcome: event.outcome.map(|ended| outcome(ended, seed)),
        kind: Some(kind),
    }
}

/// Less the game's id and status, which the store keeps beside it.
pub fn summary(game: &Game) -> pb::GameSummary {
    pb::GameSummary {
        create_time: Some(timestamp(game.created)),
        cell_count: cell(game.board.last()),
        turn_order: turn_order(game.rules.turn_order).into(),
        player_count: count(game.players.len()),
        open_seats: game.open_seats.into(),
        outcome: game.outcome.map(|ended| outcome(ended, &game.seed)),
        end_time: game.outcome.map(|_| timestamp(game.updated)),
        ..pb::GameSummary::default()
    }
}

pub fn state(game: &Game, snapshot: pb::Game) -> stored::LaddersState {
    stored::LaddersState {
        game: Some(snapshot),
        timeouts: game.players.iter().map(|player| player.timeouts).collect(),
        former_player_ids: game.former_players.iter().map(|id| id.0).collect(),
        joins: game.joins,
        buzzed: game.buzzed,
        turn_began: game.turn_began.0,
    }
}

pub fn status(status: Status) -> pb::GameStatus {
    match status {
        Status::Waiting => pb::GameStatus::Waiting,
        Status::Running => pb::GameStatus::Running,
        Status::Over => pb::GameStatus::Over,
    }
}

pub fn refusal(refusal: Refusal) -> pb::Refusal {
    match refusal {
        Refusal::GameEnded => pb::Refusal::GameEnded,
        Refusal::PlayerNotInGame => pb::Refusal::PlayerNotInGame,
        Refusal::GameNotStarted => pb::Refusal::GameNotStarted,
        Refusal::DiceAlreadyHeld => pb::Refusal::DiceAlreadyHeld,
        Refusal::DiceNotHeld => pb::Refusal::DiceNotHeld,
        Refusal::NotTheHolder => pb::Refusal::NotTheHolder,
        Refusal::Stale => pb::Refusal::Stale,
    }
}

pub fn outcome(outcome: Outcome, seed: &Seed) -> pb::Outcome {
    let reason = match outcome.reason {
        EndReason::Finished => pb::EndReason::Finished,
        EndReason::LastPlayer => pb::EndReason::LastPlayer,
        EndReason::Abandoned => pb::EndReason::Abandoned,
        EndReason::Cancelled => pb::EndReason::Cancelled,
        EndReason::EventLimit => pb::EndReason::EventLimit,
    };
    pb::Outcome {
        reason: reason.into(),
        winner_id: outcome.winner.map(|winner| winner.0),
        seed: seed.reveal().into(),
    }
}

fn cell(cell: Cell) -> i32 {
    cell.0.into()
}

fn board(board: &Board) -> pb::Board {
    let jumps = |snakes: bool| {
        let chosen = board.jumps().iter().filter(|jump| jump.is_snake() == snakes);
        chosen.map(|jump| (cell(jump.from), cell(jump.to))).collect()
    };
    pb::Board {
        board_size: board.side().unwrap_or(0).into(),
        snakes: jumps(true),
        ladders: jumps(false),
        cell_count: cell(board.last()),
    }
}

fn turn_order(order: TurnOrder) -> pb::TurnOrder {
    match order {
        TurnOrder::Buzzer => pb::TurnOrder::Buzzer,
        TurnOrder::Rotation => pb::TurnOrder::Rotation,
    }
}

fn rules(rules: &Rules) -> pb::Rules {
    let when_full = match rules.when_full {
        WhenFull::Stay => pb::WhenFull::Stay,
        WhenFull::Bump => pb::WhenFull::Bump,
    };
    let overshoot = match rules.movement.overshoot {
        Overshoot::Stay => pb::Overshoot::Stay,
        Overshoot::Bounce => pb::Overshoot::Bounce,
        Overshoot::Win => pb::Overshoot::Win,
    };
    pb::Rules {
        turn_order: turn_order(rules.turn_order).into(),
        default_capacity: rules.default_capacity.players(),
        when_full: when_full.into(),
        overshoot: overshoot.into(),
        chain_jumps: rules.movement.chain_jumps,
        roll_again_on_six: rules.roll_again_on_six,
        turn_timeout: rules.turn_timeout.map(duration),
        bot_delay: Some(duration(rules.bot_delay)),
    }
}

fn player(player: &Player) -> pb::Player {
    pb::Player {
        player_id: player.id.0,
        name: player.name.clone(),
        piece: player.piece.clone(),
        bot: player.bot,
        position: cell(player.position),
        left: player.left,
    }
}

fn moved(moved: &Move) -> pb::Move {
    let result = match moved.result {
        MoveResult::Moved => pb::MoveResult::Moved,
        MoveResult::Overshot => pb::MoveResult::Overshot,
        MoveResult::Blocked => pb::MoveResult::Blocked,
        MoveResult::Won => pb::MoveResult::Won,
    };
    pb::Move {
        player_id: moved.player.0,
        die: moved.die.pips().into(),
        from_cell: cell(moved.from),
        landed_cell: cell(moved.landed),
        jumps: moved
            .jumps
            .iter()
            .map(|jump| pb::Jump { from_cell: cell(jump.from), to_cell: cell(jump.to) })
            .collect(),
        to_cell: cell(moved.to),
        result: result.into(),
        bumped_player_ids: moved.bumped.iter().map(|id| id.0).collect(),
    }
}

pub fn analysis(analysis: Analysis) -> pb::AnalyzeBoardResponse {
    pb::AnalyzeBoardResponse {
        finish_probability: Some(analysis.finish_probability),
        min_rolls: analysis.shortest_game.as_ref().map(|dice| count(dice.len())),
        shortest_game: analysis
            .shortest_game
            .iter()
            .flatten()
            .map(|die| die.pips().into())
            .collect(),
        expected_rolls: analysis.expected_rolls,
        finish_on_roll: analysis.finish_on_roll,
        most_likely_rolls: analysis.most_likely_rolls,
        median_rolls: analysis.median_rolls,
        p95_rolls: analysis.p95_rolls,
    }
}
