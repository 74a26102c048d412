//! One user after another is seated in several ways at once, while they are banned. Then they are
//! forgotten.

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use prost::Message;

use super::{Run, stored};
use crate::support::model::{Checked, ensure};
use crate::support::*;
use crate::with;

pub async fn cheats(run: Run) -> Checked {
    while run.goes_on() {
        let (user_id, labels) = (run.request_id(), stored::new_labels(&run));
        let cheat = with!(NewPlayer { user_id: user_id.clone(), name: user_id.clone() });
        let lobby = with!(CreateGameRequest { open_seats: 2, labels: labels.clone() });
        let game_id = stored::create(&run, lobby.clone()).await?.game_id;

        let (players, request_id) = (vec![cheat.clone()], run.request_id());
        let create = CreateGameRequest { players: players.clone(), request_id, ..lobby.clone() };
        let join = JoinGameRequest { game_id, player: Some(cheat), request_id: run.request_id() };
        let enter =
            with!(QuickMatchRequest { players, game: Some(lobby), request_id: run.request_id() });
        let ban = async {
            run.pause(0..2).await;
            let request = with!(BanUserRequest { user_id: user_id.clone() });
            run.call::<()>("UserService/BanUser", request).await
        };
        try_join_all([
            seat(&run, "GameService/CreateGame", create).boxed(),
            seat(&run, "GameService/JoinGame", join).boxed(),
            seat(&run, "MatchService/QuickMatch", enter).boxed(),
            ban.boxed(),
        ])
        .await?;
        for game in stored::games(&run, &labels).await? {
            let is_in = game.players.iter().any(|it| it.user_id == user_id && !it.left);
            ensure!(TrueAnswers, !is_in, "{user_id} is banned, and in {game:?}");
            // A quick match has ended with its only player's ban.
            if game.outcome.is_none() {
                stored::cancel(&run, &game.game_id).await?;
            }
        }

        let forget = ForgetUserRequest { user_id: user_id.clone() };
        run.call::<()>("UserService/ForgetUser", forget).await?;
        for game in stored::games(&run, &labels).await? {
            let told = format!("{game:?} {:?}", stored::history(&run, &game.game_id).await?.events);
            ensure!(TrueAnswers, !told.contains(&user_id), "{user_id} is forgotten, and in {told}");
        }
        run.advance(1);
    }
    Ok(())
}

async fn seat(run: &Run, method: &str, request: impl Message + Clone + 'static) -> Checked {
    run.pause(0..2).await;
    match run.try_call::<()>(method, request).await? {
        Ok(()) => run.cover("a seat before the ban"),
        Err(reason) => {
            ensure!(TrueAnswers, reason == "USER_BANNED", "{method} fails with {reason}");
        }
    }
    Ok(())
}
