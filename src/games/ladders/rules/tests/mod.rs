//! The rules of the board game, case by case and as seeded properties.

mod dice;
mod endings;
mod moves;
mod properties;
mod seats;
mod timers;
mod turns;

use std::time::Duration;

use super::*;
use crate::common::draws::Seed;
use crate::common::time::Time;
use crate::common::violations::Violations;

fn build(setup: Setup) -> Result<Game, SetupError> {
    Game::new(setup, Seed::new("snakepit", true), Time(0), Violations::default())
}

/// 20 cells. The ladder from 3 ends on the snake from 11, and 9 is closed.
fn small(rules: RulesSetup, positions: [u16; 3]) -> Game {
    let board = BoardSetup {
        cell_count: 20,
        snakes: [(11, 5), (17, 2), (8, 0)].into(),
        ladders: [(3, 11), (14, 20)].into(),
        board_size: 0,
    };
    let player_ids = [1, 2, 3].map(PlayerId).into();
    let mut game = build(Setup {
        board,
        rules,
        player_ids,
        capacities: [(9, 0), (10, 2)].into(),
        ..Setup::default()
    })
    .unwrap();
    for (player, position) in game.players.iter_mut().zip(positions) {
        player.position = Cell(position);
    }
    game
}

fn play(game: &mut Game, command: Command) -> Event {
    let Ok(Decision::Event(event)) = game.decide(command.clone(), game.updated) else {
        panic!("{command:?} made no event")
    };
    game.apply(&event).unwrap();
    event
}

fn hold(player: i32) -> Command {
    Command::Hold { player: PlayerId(player), if_sequence: None }
}

fn leave(player: i32) -> Command {
    Command::Leave(PlayerId(player))
}

fn in_turns() -> RulesSetup {
    RulesSetup { turn_order: TurnOrder::Rotation, ..RulesSetup::default() }
}

fn with_dice(dice: u8) -> RulesSetup {
    RulesSetup { movement: Movement { dice: Some(dice), ..Movement::default() }, ..in_turns() }
}

/// 100 cells, with players 1, 2 and so on at `positions`. There is a ladder from 3 to 11 and a snake
/// from 17 to 2, and 9 is closed.
fn large(rules: RulesSetup, positions: &[u16]) -> Game {
    let mut setup = Setup { rules, capacities: [(9, 0)].into(), ..Setup::default() };
    setup.board.cell_count = 100;
    (setup.board.ladders, setup.board.snakes) = ([(3, 11)].into(), [(17, 2)].into());
    setup.player_ids = (1..).map(PlayerId).take(positions.len()).collect();
    let mut game = build(setup).unwrap();
    for (player, &position) in game.players.iter_mut().zip(positions) {
        player.position = Cell(position);
    }
    game
}

fn faces(roll: Roll) -> Vec<u8> {
    roll.dice().map(Die::pips).collect()
}

/// The holder rolls exactly these dice: the game skips to the first roll of its seed that shows them.
fn roll(game: &mut Game, dice: &[u8]) -> Move {
    let shows = |k| faces(Roll::drawn(&game.seed, k, dice.len() as u8)) == dice;
    game.rolls = (0..u32::MAX).find(|rolls| shows(rolls + 1)).unwrap();
    let command = Command::Roll { player: game.holder.unwrap(), if_sequence: None };
    let Change::Moved(moved) = play(game, command).change else { panic!("a roll is a move") };
    assert_eq!(faces(moved.roll), dice);
    moved
}

/// One roll of one die for each of `faces`, by whoever has the dice.
fn roll_each(game: &mut Game, faces: &[u8]) {
    for &face in faces {
        roll(game, &[face]);
    }
}

/// Applies what a timer or a bot does next, on a server that has never been down.
fn wait(game: &mut Game) -> Event {
    let wakeup = Wakeup { now: game.due().unwrap(), up_since: Time(i64::MIN / 2), chance: 0 };
    let event = game.decide_due(wakeup).unwrap();
    game.apply(&event).unwrap();
    event
}

fn holder(game: &Game) -> Option<i32> {
    game.holder.map(|holder| holder.0)
}

/// The reason and the ranking, once the winner and the places are seen to agree with that.
fn ending(game: &Game) -> Option<(EndReason, Vec<i32>)> {
    let Outcome { reason, winner, ranking } = game.outcome.as_ref()?;
    assert_eq!(winner.as_ref(), ranking.first());
    for player in &game.players {
        let place = ranking.iter().position(|&id| id == player.id).map(|index| index as u16 + 1);
        assert_eq!(player.place, place);
    }
    Some((*reason, ranking.iter().map(|id| id.0).collect()))
}
