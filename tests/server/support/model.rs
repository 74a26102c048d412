//! What a client may conclude from a game's events, written from the contract alone.

use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use super::*;

pub fn die(seed: &str, roll: u32) -> i32 {
    let mac = Hmac::<Sha256>::new_from_slice(seed.as_bytes())
        .unwrap()
        .chain_update(roll.to_string())
        .finalize()
        .into_bytes();
    1 + (u64::from_be_bytes(mac[..8].try_into().unwrap()) % 6) as i32
}

/// The game after these events, which must be a whole and lawful history from event 1.
pub fn fold(events: &[GameEvent]) -> Game {
    let Some(Kind::Created(created)) = &events[0].kind else {
        panic!("event 1 is {:?}", events[0])
    };
    let mut game = (**created).clone();
    assert_eq!((events[0].sequence, game.sequence), (1, 1));
    for event in &events[1..] {
        follow(&mut game, event);
    }
    if let Some(outcome) = &game.outcome {
        assert_eq!(
            hex::encode(Sha256::digest(&outcome.seed)),
            game.randomness.as_ref().unwrap().commitment
        );
        let dice = events.iter().filter_map(|event| {
            if let Some(Kind::Moved(moved)) = &event.kind { Some(moved.die) } else { None }
        });
        for (roll, shown) in (1..).zip(dice) {
            assert_eq!(shown, die(&outcome.seed, roll), "roll {roll}");
        }
    }
    game
}

fn seat(game: &mut Game, id: i32) -> &mut Player {
    game.players.iter_mut().find(|player| player.player_id == id && !player.left).unwrap()
}

fn follow(game: &mut Game, event: &GameEvent) {
    assert_eq!(event.sequence, game.sequence + 1, "a gap or a repeat");
    assert_ne!(game.status(), GameStatus::Over, "an event after the end");
    between(game.update_time, event.time);
    match event.kind.clone().unwrap() {
        Kind::Created(_) => panic!("created twice"),
        Kind::DiceHeld(_) => {
            assert_eq!((game.status(), game.holder_id), (GameStatus::Running, None))
        }
        Kind::Moved(moved) => {
            assert_eq!(game.holder_id, Some(moved.player_id));
            assert_eq!(
                std::mem::replace(&mut seat(game, moved.player_id).position, moved.to_cell),
                moved.from_cell
            );
            for bumped in moved.bumped_player_ids {
                assert_eq!(std::mem::take(&mut seat(game, bumped).position), moved.to_cell);
            }
            game.rolls += 1;
        }
        Kind::Joined(player) => {
            game.players.push(player);
            game.open_seats -= 1;
        }
        Kind::StartedEarly(_) => game.open_seats = 0,
        Kind::TimedOut(late) => {
            between(game.turn_deadline, event.time);
            seat(game, late.player_id).left = late.forfeited;
        }
        Kind::Left(left) if game.status() == GameStatus::Waiting => {
            game.players.retain(|player| player.player_id != left.player_id);
            game.open_seats += 1;
        }
        Kind::Left(left) => seat(game, left.player_id).left = true,
        Kind::CapacityChanged(changed) => {
            game.cell_capacities.remove(&changed.cell);
            let differs = changed
                .capacity
                .filter(|&capacity| capacity != game.rules.unwrap().default_capacity);
            game.cell_capacities.extend(differs.map(|capacity| (changed.cell, capacity)));
        }
        Kind::Cancelled(_) | Kind::TurnRestarted(_) => {}
    }
    game.sequence = event.sequence;
    game.update_time = event.time;
    game.status = event.status;
    game.holder_id = event.holder_id;
    game.turn_deadline = event.turn_deadline;
    game.outcome = event.outcome.clone();
    game.randomness.as_mut().unwrap().seed = event.outcome.clone().unwrap_or_default().seed;
    assert_eq!(game.outcome.is_some(), game.status() == GameStatus::Over);
}
