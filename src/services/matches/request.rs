//! From a `QuickMatchRequest` to a party, and the table that it wants.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use prost::Message;

use crate::common::budget::Account;
use crate::common::labels::{MAX_LABELS, MAX_LEADERBOARDS};
use crate::common::protobuf::duration;
use crate::common::violations::Violations;
use crate::contract::fields::quick_match_request;
use crate::engine::{self, Creation, Sender, Shared, User, tags};
use crate::games::ladders::codec::{Draft, request, show};
use crate::games::ladders::error::Error;
use crate::games::ladders::game::Ladders;
use crate::games::ladders::rules::{
    MAX_CELLS, MAX_JUMPS, MAX_SEATS, MAX_TIMEOUT, NewPlayer, RandomBoard, SetupError,
};
use crate::games::ladders::seating::Party;
use crate::store::Name;
use crate::transport::ListLimit;
use crate::v1;

const DEFAULT_SEATS: i32 = 2;
/// A quick match has timers by default, so that no player can stall the others.
const TURN_TIMEOUT: Duration = Duration::from_secs(30);
const IDLE_TIMEOUT: Duration = Duration::from_mins(10);
/// The default idle timeout lasts this many turns at least, so that a player who stalls forfeits
/// before the game is cancelled.
const IDLE_TURNS: u32 = 4;
const LOBBY_TIMEOUT: Duration = Duration::from_mins(2);

pub const LISTS: &[ListLimit] = &[
    ListLimit::new(quick_match_request::GAME_SNAKES, MAX_JUMPS),
    ListLimit::new(quick_match_request::GAME_LADDERS, MAX_JUMPS),
    ListLimit::new(quick_match_request::GAME_RULES_ENTER_ON, request::MAX_LISTED_IN_RULES),
    ListLimit::new(quick_match_request::GAME_RULES_ROLL_AGAIN_ON, request::MAX_LISTED_IN_RULES),
    ListLimit::new(quick_match_request::GAME_PLAYER_IDS, 0),
    ListLimit::new(quick_match_request::GAME_PLAYERS, 0),
    ListLimit::new(quick_match_request::GAME_CELL_CAPACITIES, MAX_CELLS as usize),
    ListLimit::new(quick_match_request::GAME_LABELS, MAX_LABELS),
    ListLimit::new(quick_match_request::GAME_LEADERBOARDS, MAX_LEADERBOARDS),
    ListLimit::new(quick_match_request::PLAYERS, MAX_SEATS as usize),
];

pub struct Application {
    pub party: Party,
    /// What the caller's user token says, if they sent one.
    pub token: Option<Arc<User>>,
    pub pool: Name,
    /// The tag of the games that have this pool and these settings.
    pub table: Name,
    /// An empty lobby with these settings, and the applicant as its creator. A random board is not
    /// drawn yet, since most applicants only join.
    pub draft: Draft,
}

pub fn application(
    v1::QuickMatchRequest { pool, game, players, .. }: v1::QuickMatchRequest,
    Creation { sender, key, mut violations }: Creation,
    shared: &Shared,
) -> Result<Application, Error> {
    let game = game.unwrap_or_default();
    sender.check_labels(&game.labels, &game.leaderboards)?;
    let pool = violations.name("pool", if pool.is_empty() { "default" } else { &pool });
    let players = party(players, &sender, &mut violations)?;
    let draft = match lobby(game, sender.account, shared) {
        Ok(draft) => Some(draft),
        Err(SetupError::Unwinnable(why)) if violations.is_empty() => {
            return Err(Error::Unwinnable(why.under("game")));
        }
        Err(SetupError::Invalid(why) | SetupError::Unwinnable(why)) => {
            violations.merge(Err(why.under("game")))
        }
    };
    if let Some(seats) = draft.as_ref().map(|draft| draft.game.open_seats)
        && players.len() > seats.into()
    {
        let problem =
            format_args!("{} do not fit in {seats} seats; raise game.open_seats", players.len());
        violations.add("players", problem);
    }
    let draft = violations.or_some(draft).map_err(engine::Error::Invalid)?;

    let pool = Name::new("pool", &[&[sender.is_trusted().into()], pool.as_bytes()]);
    let party = Party::new(players, key.map(|key| (key, tags::request::<Ladders>(&key))));
    Ok(Application { party, token: sender.user, pool, table: table(pool, &draft), draft })
}

/// The players of the party. With none given, it is one player with every default.
fn party(
    mut written: Vec<v1::NewPlayer>,
    sender: &Sender,
    violations: &mut Violations,
) -> Result<Vec<NewPlayer>, engine::Error> {
    written.iter().try_for_each(|player| sender.check_user(&player.user_id))?;
    if written.is_empty() {
        written.push(v1::NewPlayer::default());
    }
    if let Some((first, user)) = written.first_mut().zip(sender.user_id()) {
        first.user_id = user.into();
        sender.apply_name(user, &mut first.name);
    }
    let players: Vec<_> = written.into_iter().map(request::new_player).collect();
    let mut users = BTreeSet::new();
    for (i, player) in players.iter().enumerate() {
        let field = format!("players[{i}]");
        if player.id.is_some() {
            violations
                .add(format_args!("{field}.player_id"), "the server chooses it; leave it unset");
        }
        if player.bot {
            violations.add(
                format_args!("{field}.bot"),
                "a party has no bots; see rules.after_lobby_timeout",
            );
            continue;
        }
        player.check(&field, violations);
        if !player.user.is_empty() && !users.insert(&player.user) {
            violations.add(
                format_args!("{field}.user_id"),
                "another player is this user; give each user one seat",
            );
        }
    }
    Ok(players)
}

fn lobby(
    mut game: v1::CreateGameRequest,
    account: Account,
    shared: &Shared,
) -> Result<Draft, SetupError> {
    let mut violations = Violations::default();
    let rules = game.rules.get_or_insert_default();
    for (field, is_set) in [
        ("player_ids", !take(&mut game.player_ids).is_empty()),
        ("players", !take(&mut game.players).is_empty()),
        ("seed", !game.seed.is_empty()),
        ("request_id", !game.request_id.is_empty()),
        ("with_join_code", take(&mut game.with_join_code)),
        ("rules.quiz", take(&mut rules.quiz)),
        ("rules.late_join", take(&mut rules.late_join)),
        (
            "rules.presence.check_in",
            rules.presence.as_mut().is_some_and(|it| take(&mut it.check_in)),
        ),
    ] {
        if is_set {
            violations.add(field, "the game of a match has none; leave it unset");
        }
    }
    let turn = Duration::try_from(*rules.turn_timeout.get_or_insert(duration(TURN_TIMEOUT)));
    let turns = turn.unwrap_or_default().saturating_mul(IDLE_TURNS);
    rules.idle_timeout.get_or_insert(duration(turns.clamp(IDLE_TIMEOUT, MAX_TIMEOUT)));
    rules.lobby_timeout.get_or_insert(duration(LOBBY_TIMEOUT));
    if rules.after_lobby_timeout == 0 {
        rules.set_after_lobby_timeout(v1::AfterLobbyTimeout::Cancel);
    }
    let open_seats = if game.open_seats == 0 { DEFAULT_SEATS } else { game.open_seats };
    let game = v1::CreateGameRequest { open_seats, require_tokens: true, ..game };
    request::new_game(
        game,
        Creation { sender: Sender { account, user: None }, key: None, violations },
        shared.clock.now(),
        &shared.random,
    )
}

fn table(pool: Name, draft: &Draft) -> Name {
    let mut shown = show::game(&draft.game, String::new(), &draft.metadata);
    shown.leaderboards.sort();
    if let Some(rules) = &mut shown.rules {
        // For these, unset means 1.
        for count in [&mut rules.dice, &mut rules.places] {
            *count = if *count == 1 { 0 } else { *count };
        }
    }
    let settings = v1::Game {
        randomness: None,
        create_time: None,
        update_time: None,
        lobby_deadline: None,
        ..shown
    };
    let settings = settings.encode_to_vec();
    let Some(RandomBoard { snakes, ladders, expected_rolls, .. }) = draft.random_board else {
        return Name::new("table", &[&pool.0, &settings]);
    };
    let wanted = [snakes.into(), ladders.into(), expected_rolls.unwrap_or(0)].map(i32::to_le_bytes);
    Name::new("random table", &[&pool.0, &settings, wanted.as_flattened()])
}
