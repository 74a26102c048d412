//! What happens in either game, in words.

use std::time::Duration;

use super::replica::Replica;
use crate::cli::text::output::{isolate, plural};
use crate::common::protobuf::time;
use crate::v1::{self, EndReason, MoveResult, SnakeEnd, game_event::Kind};

/// Applies `event` to `replica`, and describes it. A game's last event adds a line for the outcome.
pub fn event(replica: &mut Replica, event: &v1::GameEvent) -> Vec<String> {
    // A player who leaves the lobby has a name only until the event is applied.
    let mut lines = Vec::from_iter(event.kind.as_ref().and_then(|kind| change(replica, kind)));
    let deadline = replica.game.lobby_deadline.map(time);
    if deadline.is_some_and(|deadline| Some(deadline) <= event.time.map(time))
        && matches!(event.kind, Some(Kind::StartedEarly(_) | Kind::Cancelled(_)))
    {
        lines.push("Nobody else came in time".to_owned());
    }
    let was_waiting = replica.game.status() == v1::GameStatus::Waiting;
    replica.apply(event);
    if was_waiting && event.status() == v1::GameStatus::Running {
        lines.push("The game starts".to_owned());
    }
    lines.extend(outcome(replica));
    lines
}

fn change(replica: &Replica, kind: &Kind) -> Option<String> {
    Some(match kind {
        Kind::Created(game) => introduction(&Replica { game: v1::Game::clone(game) }),
        Kind::DiceHeld(held) => buzz(replica, held),
        Kind::Moved(roll) => movement(replica, roll),
        Kind::Joined(player) => format!("{} joins", isolate(&player.name)),
        Kind::TimedOut(out) if out.forfeited => {
            format!("{} runs out of time again and forfeits", replica.name(out.player_id))
        }
        Kind::TimedOut(out) => format!("{} runs out of time", replica.name(out.player_id)),
        Kind::Left(left) => format!("{} leaves", replica.name(left.player_id)),
        Kind::CapacityChanged(v1::CapacityChanged { cell, capacity }) => match capacity {
            None => format!("Cell {cell} holds the usual number of players again"),
            Some(0) => format!("Cell {cell} is closed"),
            Some(room) => format!("Cell {cell} now holds {}", plural(room, "player")),
        },
        Kind::TurnRestarted(_) if replica.game.holder_id.is_none() => {
            "The game's clock starts again after an outage".to_owned()
        }
        Kind::TurnRestarted(_) => "The turn's clock starts again after an outage".to_owned(),
        Kind::StartedEarly(_) | Kind::Cancelled(_) | Kind::TimeCalled(_) => return None,
    })
}

fn introduction(replica: &Replica) -> String {
    let mut seats: Vec<String> = replica.game.players.iter().map(|p| isolate(&p.name)).collect();
    seats.extend(
        (replica.game.open_seats > 0).then(|| plural(replica.game.open_seats, "open seat")),
    );
    let order = if replica.has_buzzer() { "with a buzzer" } else { "in turns" };
    format!("A game of {}, {order}: {}", plural(replica.cell_count(), "cell"), seats.join(", "))
}

/// The winner comes first, and then the other contenders, the quickest first.
fn buzz(replica: &Replica, held: &v1::DiceHeld) -> String {
    let reaction = |it: &v1::Contender| it.reaction.and_then(|it| Duration::try_from(it).ok());
    let (mine, mut rivals): (Vec<&v1::Contender>, Vec<_>) =
        held.contenders.iter().partition(|it| it.player_id == held.player_id);
    rivals.sort_by_key(|it| reaction(it));
    let timed = |id, contender: Option<&v1::Contender>, verb: &str| {
        let time = contender.and_then(reaction).map(|time| format!(" in {} ms", time.as_millis()));
        format!("{}{verb}{}", replica.name(id), time.unwrap_or_default())
    };
    let rivals = Vec::from_iter(rivals.into_iter().map(|it| timed(it.player_id, Some(it), "")));
    let winner = |verb| timed(held.player_id, mine.first().copied(), verb);
    match replica.fair_buzzer().map(|buzzer| buzzer.judge()) {
        _ if rivals.is_empty() => winner(" buzzes first"),
        Some(v1::BuzzerJudge::Lottery) => {
            format!("{} against {}", winner(" wins the draw"), rivals.join(", "))
        }
        _ => format!("{}; {}", winner(" buzzes first"), rivals.join(", ")),
    }
}

fn movement(replica: &Replica, roll: &v1::Move) -> String {
    let v1::Move { die, from_cell: from, landed_cell: landed, .. } = roll;
    let mut line = format!("{} rolls {die}", replica.name(roll.player_id));
    if roll.result() == MoveResult::Overshot {
        return format!("{line}, too many, and stays on {from}");
    }
    let bounced =
        from.saturating_add(*die) > replica.cell_count() && *landed < replica.cell_count();
    line += &format!(": {from} {} {landed}", if bounced { "and back to" } else { "to" });
    for jump in &roll.jumps {
        let way = if jump.to_cell < jump.from_cell { "down a snake" } else { "up a ladder" };
        line += &format!(", {way} to {}", jump.to_cell);
    }
    if roll.result() == MoveResult::Blocked {
        line += &format!(", finds no room and stays on {from}");
    }
    for &bumped in &roll.bumped_player_ids {
        line += &format!(", bumps {} to the start", replica.name(bumped));
    }
    line
}

pub fn outcome(replica: &Replica) -> Option<String> {
    let outcome = replica.game.outcome.as_ref()?;
    Some(match (outcome.reason(), outcome.winner_id) {
        (EndReason::LastPlayer, Some(id)) => format!("{} wins by default", replica.name(id)),
        (_, Some(id)) => format!("{} wins", replica.name(id)),
        (EndReason::Abandoned, _) => "The game is abandoned".to_owned(),
        (EndReason::Cancelled, _) => "The game is cancelled".to_owned(),
        (EndReason::EventLimit, _) => "The game reaches the event limit, with no winner".to_owned(),
        _ => "The game is over".to_owned(),
    })
}

pub fn snake_end(game: &v1::SnakeGame) -> &'static str {
    match game.end() {
        SnakeEnd::HitWall => "The snake hits the wall",
        SnakeEnd::HitSelf => "The snake bites itself",
        SnakeEnd::HitObstacle => "The snake hits an obstacle",
        SnakeEnd::Poisoned => "The snake is poisoned",
        SnakeEnd::BoardFull => "The snake fills the board and wins",
        SnakeEnd::GaveUp => "The player gives up",
        SnakeEnd::Limit => "The game reaches its limit",
        SnakeEnd::Unspecified => "The game is over",
    }
}

pub fn snake_state(game: &v1::SnakeGame) -> String {
    let state = match game.status() {
        v1::SnakeStatus::Ready => "Ready",
        v1::SnakeStatus::Paused => "Paused",
        v1::SnakeStatus::Over => snake_end(game),
        v1::SnakeStatus::Running | v1::SnakeStatus::Unspecified => "Running",
    };
    format!("{state} at tick {}: score {}, length {}", game.tick, game.score, game.body.len())
}

pub fn snake_meal(step: &v1::SnakeStep) -> Option<String> {
    let v1::SnakeStep { ate, tick, score, length, .. } = step;
    let ate = isolate(ate);
    (!ate.is_empty()).then(|| format!("Eats {ate} at tick {tick}: score {score}, length {length}"))
}
