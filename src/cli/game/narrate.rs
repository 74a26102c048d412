//! What happens in either game, in words.

use std::time::Duration;

use prost_types::Timestamp;

use super::replica::{Departure, Replica, faces, label, sum};
use super::standings::{self, clock, ordinal};
use crate::cli::text::output::{isolate, plural};
use crate::common::protobuf::time;
use crate::v1::{self, Actor, Bonus, EndReason, MoveResult, SnakeEnd, WhenAway, game_event::Kind};

/// Applies `event` to `replica`, and tells what happened and how the game then stands.
pub fn story(replica: &mut Replica, event: &v1::GameEvent) -> Vec<String> {
    let before = progress(replica);
    let mut lines = self::event(replica, event);
    lines.extend(progress(replica).into_iter().filter(|line| !before.contains(line)));
    lines.extend(ending(replica));
    lines
}

/// A capacity counts where a move ends, and so stops nobody from taking a jump.
fn jump_caveat(replica: &Replica, cell: i32) -> &'static str {
    match &replica.game.board {
        Some(board) if board.ladders.contains_key(&cell) => ", but its ladder still works",
        Some(board) if board.snakes.contains_key(&cell) => ", but its snake still bites",
        _ => "",
    }
}

/// Applies `event` to `replica`, and tells only what happened.
pub fn event(replica: &mut Replica, event: &v1::GameEvent) -> Vec<String> {
    // A player who leaves the lobby has a name only until the event is applied.
    let mut lines = Vec::from_iter(change(replica, event));
    if has_passed(replica.game.lobby_deadline, event)
        && matches!(event.kind, Some(Kind::StartedEarly(_) | Kind::Cancelled(_)))
    {
        lines.push("Nobody else came in time".to_owned());
    }
    if let Some(Kind::StartedEarly(started)) = &event.kind {
        let forfeit = |&id| format!("{} has not checked in, and forfeits", replica.name(id));
        lines.extend(started.absent_player_ids.iter().map(forfeit));
    }
    let (was_waiting, rounds) = (replica.is_waiting(), replica.game.rounds);
    let was_unanswered = replica.game.question.is_some() && !replica.may_roll();
    replica.apply(event);
    if let Some(Kind::PresenceChanged(v1::PresenceChanged { player_id, away: true })) = event.kind {
        lines.push(absence(replica, player_id));
    }
    if was_unanswered && event.question_closed && replica.is_running() {
        lines.push("Nobody is left to answer the question".to_owned());
    }
    if matches!(event.kind, Some(Kind::Created(_))) {
        lines.extend(opening(replica));
    } else if was_waiting && replica.is_running() {
        lines.push("The game starts".to_owned());
        lines.extend(first_turn(replica));
    } else if event.outcome.is_some() && event.rounds > rounds {
        lines.push("The last round is over".to_owned());
    }
    lines
}

/// Of a player who has just gone away.
fn absence(replica: &Replica, id: i32) -> String {
    let effect = match replica.treatment(id) {
        WhenAway::StandIn => ", so the server plays for them",
        WhenAway::Skip => ", and is skipped",
        _ if replica.is_running() && replica.is_deserted() => ", and nobody is here now",
        _ => "",
    };
    format!("{} is away{effect}", replica.name(id))
}

fn has_passed(deadline: Option<Timestamp>, event: &v1::GameEvent) -> bool {
    deadline.is_some_and(|deadline| Some(time(deadline)) <= event.time.map(time))
}

/// The round and the minutes left, as of the newest event.
fn progress(replica: &Replica) -> Vec<String> {
    let minutes = replica.game.end_deadline.zip(replica.game.update_time).map(|(end, now)| {
        let minutes = time(end).since(time(now)).as_secs().div_ceil(60).max(1);
        format!("At most {} left", clock(Duration::from_secs(minutes.saturating_mul(60))))
    });
    standings::round(replica).into_iter().chain(minutes).collect()
}

/// What somebody who comes to a game should know first.
pub fn opening(replica: &Replica) -> Vec<String> {
    let first_turn = first_turn(replica).filter(|_| replica.game.sequence == 1);
    house_rules(replica).into_iter().chain(first_turn).collect()
}

fn house_rules(replica: &Replica) -> Option<String> {
    let rules = replica.rules();
    let third_six = match rules.third_six() {
        v1::ThirdSix::Unspecified => None,
        v1::ThirdSix::Stay => Some("a third six is lost"),
        v1::ThirdSix::Undo => Some("a third six undoes all three"),
        v1::ThirdSix::ToStart => Some("a third six goes to the start"),
    };
    let listed = [
        (rules.dice > 1).then(|| format!("{} dice", rules.dice)),
        (!rules.enter_on.is_empty()).then(|| format!("{} to enter", entering_faces(rules))),
        third_six.map(str::to_owned),
        (rules.places > 1).then(|| plural(rules.places, "place")),
        (rules.round_limit > 0).then(|| plural(rules.round_limit, "round")),
        replica.time_limit().map(|limit| format!("{} to play", clock(limit))),
    ];
    let listed = Vec::from_iter(listed.into_iter().flatten());
    (!listed.is_empty()).then(|| format!("Rules: {}", listed.join(", ")))
}

fn entering_faces(rules: &v1::Rules) -> String {
    format!("a {}", Vec::from_iter(rules.enter_on.iter().map(i32::to_string)).join(" or "))
}

/// Of a game that has just started.
fn first_turn(replica: &Replica) -> Option<String> {
    let first = replica.game.holder_id.filter(|_| replica.rules().draw_first_turn)?;
    Some(format!("{} is drawn to go first", replica.name(first)))
}

fn change(replica: &Replica, event: &v1::GameEvent) -> Option<String> {
    Some(match event.kind.as_ref()? {
        Kind::QuestionAsked(asked) => question(asked),
        Kind::AnswerJudged(it) if it.right => format!("{} is right", replica.name(it.player_id)),
        Kind::AnswerJudged(it) => format!("{} is wrong", replica.name(it.player_id)),
        Kind::PresenceChanged(it) if it.away => return None,
        Kind::PresenceChanged(it) if replica.is_waiting() => {
            format!("{} is here", replica.name(it.player_id))
        }
        Kind::PresenceChanged(it) => format!("{} is back", replica.name(it.player_id)),
        Kind::Created(game) => introduction(&Replica::new(v1::Game::clone(game))),
        Kind::DiceHeld(held) => buzz(replica, held),
        Kind::Moved(roll) => match bonus(replica.rules(), roll) {
            Some(why) if event.holder_id == Some(roll.player_id) => {
                format!("{}; rolls again for {why}", movement(replica, roll, event.actor()))
            }
            _ => movement(replica, roll, event.actor()),
        },
        Kind::Joined(player) => format!("{} joins", label(player)),
        Kind::TimedOut(out) if out.forfeited => {
            format!("{} runs out of time again and forfeits", replica.name(out.player_id))
        }
        Kind::TimedOut(out) => format!("{} runs out of time", replica.name(out.player_id)),
        Kind::Left(left) => {
            let how = match Departure::by(event.actor(), &replica.game) {
                Departure::Left => "leaves",
                Departure::Removed => "is removed",
                Departure::Forfeited if replica.is_waiting() => "has gone, and loses the seat",
                Departure::Forfeited => "has been away too long, and forfeits",
            };
            format!("{} {how}", replica.name(left.player_id))
        }
        Kind::CapacityChanged(v1::CapacityChanged { cell, capacity }) => {
            let caveat = jump_caveat(replica, *cell);
            match capacity {
                None => format!("Cell {cell} holds the usual number of players again"),
                Some(0) => format!("Cell {cell} is closed{caveat}"),
                Some(room) => format!("Cell {cell} now holds {}{caveat}", plural(room, "player")),
            }
        }
        Kind::TurnRestarted(_) if replica.game.holder_id.is_none() => {
            "The game's clock starts again after an outage".to_owned()
        }
        Kind::TurnRestarted(_) => "The turn's clock starts again after an outage".to_owned(),
        Kind::TimeCalled(_) if has_passed(replica.game.end_deadline, event) => {
            "Time is up".to_owned()
        }
        Kind::TimeCalled(_) => "The host ends the game".to_owned(),
        // The outcome of a game in which somebody has finished does not say what ended it.
        Kind::Cancelled(_) if replica.next_place() > 1 => "The game is stopped".to_owned(),
        Kind::StartedEarly(_) | Kind::Cancelled(_) => return None,
    })
}

pub fn question(asked: &v1::Question) -> String {
    match asked.text.as_str() {
        "" => format!("Question {} is asked aloud", asked.number),
        text => format!("Question {}: {}", asked.number, isolate(text)),
    }
}

/// How a player who is out came to be so.
pub fn departure(replica: &Replica, id: i32) -> &'static str {
    match replica.departures.get(&id) {
        Some(Departure::Left) => "left",
        Some(Departure::Removed) => "was removed",
        Some(Departure::Forfeited) => "forfeited",
        None => "is out",
    }
}

fn introduction(replica: &Replica) -> String {
    let mut seats: Vec<String> = replica.game.players.iter().map(label).collect();
    seats.extend(
        (replica.game.open_seats > 0).then(|| plural(replica.game.open_seats, "open seat")),
    );
    let order = if replica.has_buzzer() { "with a buzzer" } else { "in turns" };
    let kind = if replica.rules().quiz { "quiz" } else { "game" };
    format!("A {kind} of {}, {order}: {}", plural(replica.cell_count(), "cell"), seats.join(", "))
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

fn movement(replica: &Replica, roll: &v1::Move, actor: Actor) -> String {
    let v1::Move { from_cell: from, to_cell: to, .. } = roll;
    let dice = Vec::from_iter(faces(roll).iter().map(i32::to_string)).join("+");
    let effect = match roll.result() {
        MoveResult::Overshot => format!(", too many, and stays on {from}"),
        MoveResult::NotEntered => {
            format!(", but needs {} to enter", entering_faces(replica.rules()))
        }
        MoveResult::ThirdSix if to == from => format!(", a third six, and stays on {from}"),
        MoveResult::ThirdSix => format!(", a third six, and goes back from {from} to {to}"),
        _ => path(replica, roll),
    };
    let name = replica.name(roll.player_id);
    if actor == Actor::Server && replica.player(roll.player_id).is_some_and(|it| !it.bot) {
        return format!("The server rolls {dice} for {name}{effect}");
    }
    format!("{name} rolls {dice}{effect}")
}

fn path(replica: &Replica, roll: &v1::Move) -> String {
    let v1::Move { from_cell: from, landed_cell: landed, .. } = roll;
    let bounced =
        from.saturating_add(sum(roll)) > replica.cell_count() && *landed < replica.cell_count();
    let mut line = format!(": {from} {} {landed}", if bounced { "and back to" } else { "to" });
    for jump in &roll.jumps {
        let way = if jump.to_cell < jump.from_cell { "down a snake" } else { "up a ladder" };
        line += &format!(", {way} to {}", jump.to_cell);
    }
    match roll.result() {
        MoveResult::Blocked => line += &format!(", finds no room and stays on {from}"),
        MoveResult::Finished => {
            line += &format!(", and finishes {}", ordinal(replica.next_place()))
        }
        _ => {}
    }
    for &bumped in &roll.bumped_player_ids {
        line += &format!(", bumps {} to the start", replica.name(bumped));
    }
    line
}

/// Why the mover keeps the dice. A lone player may keep them with no bonus.
fn bonus(rules: &v1::Rules, roll: &v1::Move) -> Option<&'static str> {
    let (faces, has) = (faces(roll), |bonus| rules.roll_again_on().any(|it| it == bonus));
    let all_show = |face| faces.iter().all(|&it| it == face);
    let climbed = roll.result() == MoveResult::Moved && roll.to_cell > roll.landed_cell;
    match roll.result() {
        MoveResult::ThirdSix => None,
        _ if rules.roll_again_on_six && all_show(6) => Some("the six"),
        _ if has(Bonus::Doubles) && faces.len() > 1 && all_show(roll.die) => Some("doubles"),
        _ if has(Bonus::Ladder) && climbed => Some("the ladder"),
        _ if has(Bonus::Bump) && !roll.bumped_player_ids.is_empty() => Some("the bump"),
        _ => None,
    }
}

/// The ranking and then the outcome, once the game is over.
pub fn ending(replica: &Replica) -> Vec<String> {
    let line = |player: &v1::Player| {
        let fate = match player.position {
            cell if cell == replica.cell_count() => "finished".to_owned(),
            _ if player.left => departure(replica, player.player_id).to_owned(),
            cell => format!("on cell {cell}"),
        };
        format!("{:>5}  {}, {fate}", ordinal(player.place), label(player))
    };
    let ranked = standings::worth_listing(&replica.game.players).unwrap_or_default();
    ranked.into_iter().map(line).chain(outcome(replica)).collect()
}

pub fn outcome(replica: &Replica) -> Option<String> {
    let outcome = replica.game.outcome.as_ref()?;
    Some(match (outcome.reason(), outcome.winner_id) {
        (EndReason::LastPlayer, Some(id)) if standings::is_walkover(&replica.game.players) => {
            format!("{} wins by walkover", replica.name(id))
        }
        (EndReason::LastPlayer, Some(id)) => format!("{} wins by default", replica.name(id)),
        (EndReason::Furthest, Some(id)) => format!("{} is furthest, and wins", replica.name(id)),
        (_, Some(id)) => format!("{} wins", replica.name(id)),
        (EndReason::Abandoned, _) => "The game is abandoned".to_owned(),
        (EndReason::Cancelled, _) => "The game is cancelled".to_owned(),
        (EndReason::MatchAgain, _) => "The lobby gives way to an older one".to_owned(),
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
    snake_summary(state, game)
}

pub fn snake_summary(state: &str, game: &v1::SnakeGame) -> String {
    format!("{state} at tick {}: score {}, length {}", game.tick, game.score, game.body.len())
}

pub fn snake_meal(step: &v1::SnakeStep) -> Option<String> {
    let v1::SnakeStep { ate, tick, score, length, .. } = step;
    let ate = isolate(ate);
    (!ate.is_empty()).then(|| format!("Eats {ate} at tick {tick}: score {score}, length {length}"))
}
