//! The event that the rules give for the call which a recorded event says was made.

use std::time::Duration;

use crate::common::time::Time;
use crate::games::ladders::codec::request;
use crate::games::ladders::rules::{
    Command, Contender, Decision, Event, Game, JoinPolicy, Judge, PlayerId, Refusal, Rejection,
};
use crate::v1::{self, game_event::Kind};

/// An error says how an event disagrees with the rules.
pub type Result<T = ()> = std::result::Result<T, String>;

pub fn decide(game: &Game, kind: &Kind, now: Time) -> Result<Event> {
    let command = match kind {
        Kind::DiceHeld(held) => match game.rules.buzzer {
            Some(buzzer) if buzzer.window.is_some() => return award(game, held, buzzer.judge, now),
            _ => Ok(hold(held.player_id)),
        },
        Kind::Moved(roll) => {
            Ok(Command::Roll { player: PlayerId(roll.player_id), if_sequence: None })
        }
        Kind::Joined(player) => request::checked_player(new_player(player)).map(Command::Join),
        Kind::QuestionAsked(asked) => {
            request::ask(v1::AskQuestionRequest { text: asked.text.clone(), ..Default::default() })
        }
        &Kind::AnswerJudged(v1::AnswerJudged { player_id, right }) => {
            Ok(Command::Judge { player: PlayerId(player_id), right, question: None })
        }
        Kind::StartedEarly(_) => Ok(Command::Start),
        Kind::Left(left) => Ok(Command::Leave(PlayerId(left.player_id))),
        Kind::TimeCalled(_) => Ok(Command::End),
        Kind::Cancelled(_) => Ok(Command::Cancel),
        &Kind::CapacityChanged(v1::CapacityChanged { cell, capacity }) => {
            let asked = v1::SetCellCapacityRequest { cell, capacity, ..Default::default() };
            request::set_capacity(&asked, &game.board)
        }
        Kind::Created(_)
        | Kind::TimedOut(_)
        | Kind::TurnRestarted(_)
        | Kind::PresenceChanged(_) => {
            return Err("no call makes such an event".to_owned());
        }
    };
    let command = match command.map_err(|violations| violations.to_string())? {
        Command::Join(player) if game.join_policy != JoinPolicy::Anyone => {
            Command::ServerJoin(player)
        }
        command => command,
    };
    event_for(game, command, now)
}

/// Takes the contenders and their reactions from the history. The rules pick the winner.
fn award(game: &Game, held: &v1::DiceHeld, judge: Judge, now: Time) -> Result<Event> {
    let opens = game.buzzer_opens.unwrap_or(now);
    let contender = |&v1::Contender { player_id, reaction }| {
        let reaction = reaction.and_then(|it| Duration::try_from(it).ok()).unwrap_or_default();
        let reaction = (judge == Judge::FastestReaction).then_some(reaction);
        let pressed = reaction.map_or(now, |reaction| opens + reaction);
        if pressed > now {
            return Err(format!("contender {player_id} reacts after the event"));
        } else if game.active_player(PlayerId(player_id)).is_some_and(|player| player.away) {
            return Err(format!("contender {player_id} is away"));
        }
        event_for(game, hold(player_id), pressed)
            .map_err(|why| format!("contender {player_id}: {why}"))?;
        Ok(Contender { player: PlayerId(player_id), reaction })
    };
    let mut arrivals = held.contenders.iter().map(contender).collect::<Result<Vec<_>>>()?;
    // Of equal reactions the first to arrive wins, and only the server saw which that was.
    arrivals.sort_by_key(|contender| contender.player != PlayerId(held.player_id));
    game.award(&arrivals, now).ok_or_else(|| "nobody contends for the dice".to_owned())
}

pub fn event_for(game: &Game, command: Command, now: Time) -> Result<Event> {
    match game.decide(command, now) {
        Ok(Decision::Event(event)) => Ok(event),
        Ok(Decision::Granted) => Err("the player has the dice already".to_owned()),
        Ok(Decision::Refused(refusal)) => Err(reason(refusal).to_owned()),
        Err(Rejection::Invalid(violations)) => Err(violations.to_string()),
        Err(Rejection::WrongStatus(why) | Rejection::GameFull(why)) => Err(why.to_owned()),
        Err(Rejection::AlreadySeated { .. }) => Err("the user has a seat already".to_owned()),
        Err(Rejection::PlayerNotInGame(_)) => Err(reason(Refusal::PlayerNotInGame).to_owned()),
    }
}

fn hold(player_id: i32) -> Command {
    Command::Hold { player: PlayerId(player_id), if_sequence: None }
}

pub fn new_player(player: &v1::Player) -> v1::NewPlayer {
    let v1::Player { player_id, name, piece, bot, user_id, .. } = player.clone();
    v1::NewPlayer { player_id: Some(player_id), name, piece, bot, user_id }
}

fn reason(refusal: Refusal) -> &'static str {
    match refusal {
        Refusal::GameEnded => "the game is over",
        Refusal::PlayerNotInGame => "the player is not in the game",
        Refusal::GameNotStarted => "the game has not started",
        Refusal::DiceAlreadyHeld => "somebody has the dice already",
        Refusal::DiceNotHeld => "nobody has the dice",
        Refusal::NotTheHolder => "another player has the dice",
        Refusal::TooEarly(_) => "the buzzer is not yet open for the player",
        Refusal::NoQuestion => "no question is open",
        Refusal::AlreadyAnswered => "the player has answered the question wrongly",
        Refusal::NotJudged => "the player has not been judged right",
        Refusal::Stale => "the game has moved on",
    }
}
