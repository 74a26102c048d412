//! `BanUser` and `ForgetUser`, when a user's games are at several servers.

use futures_util::future::join_all;
use rustix::process::Signal;
use tonic::Response;

use super::store::until_a_change_waits;
use crate::postgres::Postgres;
use crate::rig::*;
use crate::support::*;
use crate::with;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Removal {
    Ban,
    Forget,
}

impl Removal {
    async fn of(self, user: &str, at: Client) -> Result<Response<()>, Status> {
        let removed = if self == Self::Ban { at.ban(user).await } else { at.forget(user).await };
        removed.map(Response::new)
    }

    #[track_caller]
    fn refused<T>(self, answer: Result<T, Status>) {
        match self {
            Self::Ban => answer.failed(Code::PermissionDenied, "USER_BANNED"),
            Self::Forget => answer.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED"),
        };
    }

    /// The user plays no game any more, and after `Forget` nothing names them.
    async fn check(self, user: &str, at: &Client) {
        let theirs = with!(ListGamesRequest { user_id: user.into() });
        for id in at.listed(theirs).await.unwrap() {
            let game = game_at(at, &id).await;
            let plays = game.players.iter().any(|player| player.user_id == user && !player.left);
            assert!(!plays || game.status() == GameStatus::Over, "{game:?}");
        }
        let theirs = with!(ListSnakeGamesRequest { user_id: user.into() });
        let snakes = at.arcade().list_snake_games(theirs).await.ok_reply().games;
        assert!(snakes.iter().all(|game| game.status() == SnakeStatus::Over), "{snakes:?}");
        if self == Self::Forget {
            let shown = all_that_is_shown(at).await;
            assert!(!shown.contains(user), "{user} is in {shown}");
        }
    }
}

/// In small letters, since `user` gives a player their id in capitals as a name.
async fn all_that_is_shown(at: &Client) -> String {
    let all = with!(ListGamesRequest { page_size: 1_000, with_players: true });
    let games = at.games().list_games(all).await.ok_reply().games;
    let snakes = at.list_snakes(SnakeStatus::Unspecified).await;
    let mut shown = format!("{games:?} {snakes:?} {:?}", whole_feed(at).await);
    for GameSummary { game_id, .. } in &games {
        let (game, history) = (game_at(at, game_id).await, at.history(game_id).await);
        assert_eq!(model::fold(&history), game);
        shown += &format!("{game:?} {history:?}");
    }
    for SnakeGameSummary { game_id, .. } in &snakes {
        shown += &format!("{:?} {:?}", at.snake(game_id).await, at.replay(game_id).await);
    }
    for kind in [LeaderboardKind::LaddersWins, LeaderboardKind::SnakeScore] {
        shown += &at.standings(kind, "wins").await.concat();
    }
    shown.to_lowercase()
}

/// Whether any table has the user's id or name.
async fn is_stored(database: &Postgres, user: &str) -> bool {
    let dump = database.run("pg_dump", &[&database.url()]).await;
    [user.into(), user.to_uppercase()].iter().any(|text| dump.contains(&hex::encode(text)))
}

/// A user's games at one server.
struct Games {
    /// They are player 1 and have won. A retry of `creation` is answered from it.
    won: String,
    creation: CreateGameRequest,
    /// They are player 1 of 3.
    running: String,
}

/// Each server also gets a lobby that the user hosts and has joined, and a game of Snake.
async fn spread(cluster: &Cluster, database: &Postgres, id: &str) -> Vec<Games> {
    let token = &cluster.at(0).user_token(id).await;
    let at_each = (0..3).map(async |n| {
        let at = cluster.at(n);
        let creation = CreateGameRequest { request_id: format!("{id} {n}"), ..duel([id, "bob"]) };
        let won = at.create(creation.clone()).await;
        at.turn(&won, 1).await;
        let players = [id, "bob", "cy"].map(user).into();
        let running = at.create(CreateGameRequest { players, ..endless(&[]) }).await;
        let lobby = at.bearing(token).create(with!(CreateGameRequest { open_seats: 3 })).await;
        at.join(&lobby, user(id)).await.unwrap();
        let snake = with!(CreateSnakeGameRequest {
            settings: Some(with!(SnakeSettings { manual_clock: true })),
            user_id: id.into(),
            player_name: id.to_uppercase(),
            leaderboards: vec!["wins".into()],
        });
        let snake = at.arcade().create_snake_game(snake).await.ok_reply().game_id;
        at.start_snake(&snake).await.unwrap();
        assert_eq!(cluster.owner(database, &running).await, Some(n));
        Games { won, creation, running }
    });
    join_all(at_each).await
}

#[tokio::test]
async fn a_ban_at_any_server_holds_at_all_of_them_until_another_lifts_it() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    for (n, cheat) in ["mal", "trudy", "mallory"].into_iter().enumerate() {
        let games = spread(&cluster, &database, cheat).await;
        let token = cluster.at(0).user_token(cheat).await;
        let lobby = cluster.at(0).create(with!(CreateGameRequest { open_seats: 3 })).await;
        let list = async |n| cluster.at(n).bearing(&token).listed(Default::default()).await;
        assert!(join_all((0..3).map(list)).await.iter().all(Result::is_ok));

        Removal::Ban.of(cheat, cluster.at(n)).await.unwrap();
        for (server, Games { won, running, .. }) in games.iter().enumerate() {
            let at = cluster.at(server);
            Removal::Ban.refused(list(server).await);
            Removal::Ban.refused(at.join(&lobby, user(cheat)).await);
            Removal::Ban.refused(at.games().create_game(duel(["bob", cheat])).await);
            Removal::Ban.refused(at.rematch(won, 1, "").await);
            Removal::Ban.check(cheat, &at).await;
            at.turn(running, 2).await;
        }
        assert_eq!(wins(&cluster.at(n), "wins").await[cheat], (3, 3));

        cluster.at((n + 1) % 3).unban(cheat).await.unwrap();
        assert!(join_all((0..3).map(list)).await.iter().all(Result::is_ok));
        cluster.at(n).join(&lobby, user(cheat)).await.unwrap();
    }
}

#[tokio::test]
async fn a_user_who_is_forgotten_at_any_server_is_nowhere_and_the_others_go_on() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    for (n, gone) in ["ottoline", "perpetua", "quintilian"].into_iter().enumerate() {
        let games = spread(&cluster, &database, gone).await;
        let token = cluster.at(0).user_token(gone).await;
        let (feed, elsewhere) = (whole_feed(&cluster.at(0)).await, |n| cluster.at((n + 1) % 3));
        let mut reader = elsewhere(n).feed_after(&feed[feed.len() - 1].cursor).await.unwrap();
        let mut watchers = Vec::new();
        for (server, Games { running, .. }) in games.iter().enumerate() {
            watchers.push(elsewhere(server).watch(running, 1).await);
        }
        assert!(all_that_is_shown(&elsewhere(n)).await.contains(gone));
        assert!(is_stored(&database, gone).await);

        Removal::Forget.of(gone, cluster.at(n)).await.unwrap();
        assert!(!is_stored(&database, gone).await);
        for (server, (games, mut watcher)) in games.into_iter().zip(watchers).enumerate() {
            let at = cluster.at(server);
            Removal::Forget.refused(at.bearing(&token).listed(Default::default()).await);
            let retried = elsewhere(server).games().create_game(games.creation).await.ok_reply();
            assert_eq!(retried.game_id, games.won);
            assert!(!format!("{retried:?}").to_lowercase().contains(gone), "{retried:?}");
            at.turn(&games.running, 2).await;
            assert_eq!(watcher.take(3).await, at.history(&games.running).await[1..]);
            let verified = run(["verify", "--server", &cluster.server(n).url, &games.won]).await;
            assert!(verified.status.success(), "{verified:?}");
        }
        Removal::Forget.check(gone, &elsewhere(n)).await;
        let played = 3 * (n as i64 + 1);
        assert_eq!(wins(&cluster.at(n), "wins").await, [("bob".into(), (0, played))].into());

        let last = cluster.at(n).create(seeded(&[1])).await;
        let later = whole_feed(&cluster.at(n)).await;
        assert!(feed.iter().zip(&later).all(|(then, now)| then.cursor == now.cursor));
        for response in &later[feed.len()..] {
            assert_eq!(reader.next().await.1, response.cursor);
        }
        assert_eq!(changes(&later).last().unwrap().1, last);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_repeat_finishes_a_removal_whose_server_was_killed_midway() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    // Server 0 is called, and the work stops at a game of server 1.
    for (removal, killed, id) in [
        (Removal::Ban, 1, "mallory"),
        (Removal::Forget, 1, "ottoline"),
        (Removal::Forget, 0, "quintilian"),
    ] {
        let games = spread(&cluster, &database, id).await;
        let stuck = if removal == Removal::Ban { &games[1].running } else { &games[1].won };
        let row = format!("SELECT FROM snakepit.games WHERE id = '{stuck}' FOR UPDATE");
        let row = database.holding(&row).await;
        let removing = removal.of(id, cluster.at(0));
        let killing = async {
            database.until_blocked(1).await;
            cluster.end(killed, Signal::KILL).await;
            // Or the write would be committed as soon as the row is free.
            database
                .sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted")
                .await;
        };
        let (removed, ()) = tokio::join!(removing, killing);
        assert!(is_passing(&removed.unwrap_err()));
        drop(row);
        cluster.replace(killed).await;
        let players = game_at(&cluster.at(2), stuck).await.players;
        assert!(players[0].user_id == id && !players[0].left, "{players:?}");
        assert!(game_at(&cluster.at(2), &games[0].running).await.players[0].left);

        insist(&cluster.dial(), |at| removal.of(id, at)).await.unwrap();
        removal.check(id, &cluster.at(2)).await;
        assert_eq!(is_stored(&database, id).await, removal == Removal::Ban);
        for Games { running, .. } in games {
            cluster.at(killed).turn(&running, 2).await;
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Race {
    /// The seats' writes have read the user's old row, and commit after its change.
    SeatsFirst,
    /// The seats were admitted by the old row, and their writes begin after its change.
    RowFirst,
    Free,
}

#[tokio::test(flavor = "multi_thread")]
async fn a_join_a_match_and_a_rematch_that_race_with_a_removal_leave_the_user_in_no_game() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let races = [Race::SeatsFirst, Race::RowFirst, Race::Free, Race::Free];
    let cases = races.into_iter().flat_map(|race| [(race, Removal::Ban), (race, Removal::Forget)]);
    for (n, (race, removal)) in cases.enumerate() {
        let (id, at) = (&format!("racer-{n}"), |k| cluster.at((n + k) % 3));
        let token = &at(0).user_token(id).await;
        let lobby = at(0).create(with!(CreateGameRequest { open_seats: 3 })).await;
        let won = at(0).create(duel([id, "bob"])).await;
        at(0).turn(&won, 1).await;
        let hold_up = match race {
            Race::SeatsFirst => Some(database.stall_inserts("records", "true").await),
            Race::RowFirst => Some(database.holding("LOCK snakepit.tags IN SHARE MODE").await),
            Race::Free => None,
        };
        let (joiner, matcher, returner) = (at(1).bearing(token), at(2).bearing(token), at(1));
        let removing = async {
            let Some(hold_up) = hold_up else { return removal.of(id, at(0)).await };
            database.until_blocked(3).await;
            let releasing = async {
                until_a_change_waits(&database).await;
                drop(hold_up);
            };
            tokio::join!(removal.of(id, at(0)), releasing).0
        };
        let (joined, matched, returned, removed) = tokio::join!(
            joiner.join(&lobby, NewPlayer::default()),
            matcher.quick_match(with!(QuickMatchRequest { pool: n.to_string() })),
            returner.rematch(&won, 1, ""),
            removing,
        );
        removed.unwrap();
        let mut answers = vec![joined.map(drop), matched.map(drop)];
        // A rematch has no user token to void, so it is refused only once the old game is rewritten.
        if removal == Removal::Ban || race == Race::SeatsFirst {
            answers.push(returned.map(drop));
        } else if returned.is_err() {
            returned.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
        }
        for answer in answers {
            match race {
                Race::SeatsFirst => answer.unwrap(),
                Race::Free if answer.is_ok() => {}
                _ => removal.refused(answer),
            }
        }
        removal.check(id, &at(2)).await;
    }
    assert!(!database.log().contains("deadlock"), "{}", database.log());
}
