//! Seating the players of a finished game in its successor.

use super::seating::{self, LOST_RACE, LaddersGames, MAX_TRIES, Succession};
use crate::common::budget::Account;
use crate::common::draws::Seed;
use crate::common::violations::Violations;
use crate::engine::{self, Authorizer, Secrets, Shared};
use crate::games::ladders::codec::{Draft, Metadata};
use crate::games::ladders::error::Error;
use crate::games::ladders::game::{Command, Ladders};
use crate::games::ladders::rules::{PlayerId, Status};
use crate::games::ladders::seating::{Party, Seated, successors};
use crate::store::Name;
use crate::transport::Call;

/// A player who asks for a rematch, and the game to create if they are the first.
#[derive(Clone)]
struct Returner {
    /// The tag of the old game's successors.
    tag: Name,
    player: PlayerId,
    party: Party,
    draft: Draft,
    /// Why they cannot return. Forgetting a user can bring this about, so a retry is answered first.
    refusal: Option<Error>,
}

pub async fn seat(
    games: &LaddersGames,
    call: Call,
    player_id: Option<i32>,
) -> Result<Seated, Error> {
    let first = look(games, &call, player_id).await?;
    for _ in 0..MAX_TRIES {
        if let Some(seated) = seating::recall(games, &first.party).await? {
            return Ok(seated);
        }
        let ids = first.party.users().chain(first.draft.secrets.host.as_deref());
        let users = games.shared.users(Vec::from_iter(ids)).await?;
        // A user who was forgotten before their row was read is gone from the old game by now. One
        // who is forgotten later has another row, which fails the write.
        let mut returner =
            if users.is_empty() { first.clone() } else { look(games, &call, player_id).await? };
        let Returner { party, draft, refusal, .. } = &mut returner;
        refusal.take().map_or(Ok(()), Err)?;
        party.admitted = users.admit(party.users())?;
        match users.admit(draft.secrets.host.as_deref()) {
            Ok(host) => party.admitted.extend(host),
            Err(_) => draft.secrets.dismiss_host(&games.shared.random),
        }
        match try_seat(games, &returner).await {
            Ok(Some(seated)) => return Ok(seated),
            Ok(None)
            | Err(Error::Engine(engine::Error::LostRace | engine::Error::GameNotFound)) => {}
            Err(error) => return Err(error),
        }
    }
    Err(LOST_RACE)
}

/// Checks the call against the old game.
async fn look(
    games: &LaddersGames,
    call: &Call,
    player_id: Option<i32>,
) -> Result<Returner, Error> {
    let looking = games.peek(call, |old, secrets| {
        let missing = || Violations::one("player_id", "missing; say which player returns").into();
        let id = engine::Error::merge(call.violations.clone(), player_id.ok_or_else(missing))?;
        if old.game.status != Status::Over || !old.game.has_started {
            return Err(Error::WrongStatus(
                "a game has a rematch only once it has started and is over",
            ));
        }
        let person = old.game.active_player(PlayerId(id)).filter(|player| !player.bot);
        let players = vec![person.ok_or(Error::PlayerNotInGame(id))?.again()];
        let stayers = old.game.active().filter(|it| !secrets.forgotten.contains(&it.id.0)).count();
        let refusal = if secrets.forgotten.contains(&id) {
            Some(Error::PlayerNotInGame(id))
        } else {
            let nobody = Error::WrongStatus("everybody else has left, so there is nobody to play");
            (old.game.players.len() > 1 && stayers == 1).then_some(nobody)
        };
        let request =
            call.key.map(|key| (key, Name::new("rematch", &[old.id.0.as_bytes(), &key.id])));
        let (_, actor) = call.authorizer.authorize(secrets, old)?;
        let draft = Draft { actor, ..successor(old, secrets, call.sender.account, &games.shared) };
        let party = Party::new(players, request);
        Ok(Returner { tag: successors(old.id), player: PlayerId(id), party, draft, refusal })
    });
    looking.await?
}

/// Seats the player in the newest successor. Creates one if there is none, or if the newest was
/// cancelled before its start.
async fn try_seat(
    games: &LaddersGames,
    &Returner { tag, player, ref party, ref draft, .. }: &Returner,
) -> Result<Option<Seated>, Error> {
    let (newest, returning) =
        (games.newest(tag).await?.map(|game| game.id), || Command::Return(player, party.clone()));
    if let Some(id) = newest
        && let Some(seated) = seating::join(games, id, draft, returning()).await?.pop().flatten()
    {
        return Ok(Some(seated));
    }
    let succession = Some(Succession { tag, newest });
    Ok(seating::create(games, draft.clone(), &[], succession, returning()).await?.pop().flatten())
}

fn successor(old: &Ladders, secrets: &Secrets, creator: Account, shared: &Shared) -> Draft {
    let seed = Seed::random(shared.random.draw());
    let game = old.game.successor(&secrets.forgotten, seed.clone(), shared.clock.now());
    let secrets = Secrets {
        host_key: secrets.key_of_host().copied(),
        host: secrets.host.clone(),
        members_only: secrets.members_only,
        pool: secrets.pool,
        ..Secrets::new(seed, secrets.token_key.is_some(), creator, &shared.random)
    };
    // Only a trusted caller's rematch keeps the labels and leaderboards. Otherwise players could
    // earn rewards and wins from games that no back end had asked for.
    let kept = if creator == Account::Trusted { old.metadata.clone() } else { Metadata::default() };
    let (previous_game_id, join_code) = (old.id.to_string(), String::new());
    Draft::new(game, Metadata { previous_game_id, join_code, ..kept }, secrets)
}
