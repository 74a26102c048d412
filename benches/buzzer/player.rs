//! A scripted player, who knows only what their own stream has shown.

use std::f64::consts::TAU;
use std::time::Duration;

use rand::prelude::*;
use snakepit::v1::game_event::Kind;
use snakepit::v1::*;
use tokio::task::JoinSet;
use tokio::time::{interval, sleep};

use crate::common::client::{Answers, Connection};
use crate::common::table::next_event;

const DEVIATION_MS: f64 = 50.0;
const SPAM_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub enum Script {
    /// Presses about this many milliseconds after the buzzer opens, and says so.
    Honest(f64),
    /// Presses as late, and claims to have taken no time.
    Liar(f64),
    Spammer,
}

pub struct Player {
    pub connection: Connection,
    pub game_id: String,
    pub id: i32,
    pub script: Script,
    pub rest: Duration,
    pub rng: StdRng,
}

impl Player {
    /// Plays to the end. Gives who held the dice in each round, and the winner.
    pub async fn play(mut self, mut events: Answers) -> (Vec<i32>, i32) {
        let (mut calls, mut holders) = (JoinSet::new(), Vec::new());
        let hold = HoldDiceRequest {
            game_id: self.game_id.clone(),
            player_id: self.id,
            ..Default::default()
        };
        // A spammer's beat has nothing to do with the game's.
        let (mut beat, phase) = (interval(SPAM_EVERY), self.rng.random_range(0.0..1.0));
        beat.reset_after(SPAM_EVERY.mul_f64(phase));
        loop {
            while let Some(called) = calls.try_join_next() {
                called.expect("a call failed");
            }
            let connection = self.connection.clone();
            let event = tokio::select! {
                event = next_event(&mut events) => event.expect("an end"),
                _ = beat.tick(), if matches!(self.script, Script::Spammer) => {
                    calls.spawn(press(connection, hold.clone(), Duration::ZERO));
                    continue;
                }
            };
            if let Some(outcome) = event.outcome {
                calls.join_all().await;
                return (holders, outcome.winner_id.expect("a winner"));
            }
            if let Some(Kind::DiceHeld(held)) = event.kind {
                holders.push(held.player_id);
                if held.player_id == self.id {
                    calls.spawn(roll(connection, self.game_id.clone(), self.id));
                }
            } else if let Script::Honest(mean) | Script::Liar(mean) = self.script {
                let reaction = self.reaction(mean);
                let claim =
                    if matches!(self.script, Script::Liar(_)) { Duration::ZERO } else { reaction };
                let (if_sequence, claim) = (Some(event.sequence), claim.try_into().ok());
                let hold = HoldDiceRequest { if_sequence, reaction: claim, ..hold.clone() };
                calls.spawn(press(connection, hold, self.rest + reaction));
            }
        }
    }

    /// Normally distributed, by the Box-Muller transform.
    fn reaction(&mut self, mean_ms: f64) -> Duration {
        let [radius, angle]: [f64; 2] = self.rng.random();
        let normal = (-2.0 * (1.0 - radius).ln()).sqrt() * (TAU * angle).cos();
        Duration::from_secs_f64((mean_ms + DEVIATION_MS * normal).max(0.0) / 1e3)
    }
}

async fn press(connection: Connection, hold: HoldDiceRequest, after: Duration) {
    sleep(after).await;
    connection.call::<()>("GameService/HoldDice", &hold).await;
}

async fn roll(connection: Connection, game_id: String, player_id: i32) {
    let roll = RollDiceAndMoveRequest { game_id, player_id, ..Default::default() };
    let rolled: RollDiceAndMoveResponse =
        connection.call("GameService/RollDiceAndMove", &roll).await;
    assert!(rolled.success(), "{rolled:?}");
}
