//! `snakepit demo`: two classic games at once, played through the API as any client would.

use std::time::Duration;

use rand::seq::SliceRandom;

use super::failure::Result;
use super::game::narrate;
use super::game::press::Press;
use super::game::replica::Replica;
use super::remote::follow;
use super::remote::resume::StreamItem;
use super::remote::{Remote, ServerFlags};
use super::text::output::print;
use crate::v1::{self, TurnOrder};

/// The pause after each of the first `PACED_EVENTS`, which lets a reader keep up. Later events have
/// none, so that a long game ends soon too.
const PACE: Duration = Duration::from_millis(25);
const PACED_EVENTS: u32 = 140;

#[derive(clap::Args)]
#[command(after_help = "Without --server, the games run in memory and no file is written.")]
pub struct Args {
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    args.server
        .connect_or_start(async |remote| {
            tokio::try_join!(
                play(&remote, "Game 1", TurnOrder::Rotation, &["Ada", "Grace"]),
                play(&remote, "Game 2", TurnOrder::Buzzer, &["Alan", "Barbara", "Edsger"]),
            )?;
            Ok(())
        })
        .await
}

async fn play(remote: &Remote, label: &str, order: TurnOrder, names: &[&str]) -> Result {
    let player = |&name: &&str| v1::NewPlayer { name: name.to_owned(), ..Default::default() };
    let request = v1::CreateGameRequest {
        players: names.iter().map(player).collect(),
        rules: Some(v1::Rules { turn_order: order.into(), ..Default::default() }),
        ..Default::default()
    };
    let created = remote.call(request).await?;
    let seat = |id| remote.with_token(created.player_tokens.get(&id).map_or("", String::as_str));

    let mut replica = Replica::default();
    let mut events = follow::ladders(remote, &created.game_id, 0);
    while let Some(item) = events.next().await? {
        let StreamItem::Update(event) = item else { continue };
        for line in narrate::story(&mut replica, &event) {
            print(format_args!("{label}: {line}"))?;
        }
        if event.status() != v1::GameStatus::Running {
            continue;
        }
        if event.sequence < PACED_EVENTS {
            tokio::time::sleep(PACE).await;
        }
        let mut movers: Vec<i32> = match event.holder_id {
            Some(holder) => vec![holder],
            None => replica.game.players.iter().map(|player| player.player_id).collect(),
        };
        // With the dice free, everybody buzzes, and the server turns away all but the first.
        movers.shuffle(&mut rand::rng());
        for id in movers {
            Press::new(&replica, id).send(&seat(id)?).await?;
        }
    }
    Ok(())
}
