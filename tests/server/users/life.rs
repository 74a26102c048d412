//! A user who has been in games in every way there is, and all that the server says of games.

use std::fmt::Debug;

use prost::Message;

use super::site::table;
use crate::support::*;
use crate::with;

pub const ID: &str = "user-4711";
pub const NAME: &str = "Ottoline";
const PIECE: &str = "🦄";

/// She is player 1 wherever she plays, and the only one whose piece could be a letter.
pub fn ottoline() -> NewPlayer {
    with!(NewPlayer { user_id: ID.into(), name: NAME.into(), piece: PIECE.into() })
}

pub fn other(id: &str) -> NewPlayer {
    NewPlayer { piece: id.into(), ..user(id) }
}

/// Answers, as text to compare and as the bytes that were sent.
#[derive(Default)]
pub struct Answers(Vec<(String, Vec<u8>)>);

impl Answers {
    pub fn note<M: Message + Debug + Clone>(&mut self, answer: M) -> M {
        self.0.push((format!("{answer:?}"), answer.encode_to_vec()));
        answer
    }

    /// The answers that hold her id, her name or her piece.
    pub fn mentions(&self) -> Vec<&str> {
        let traces = [ID, NAME, PIECE, &hex::encode(ID)].map(str::to_owned);
        let has_a_trace =
            |bytes| traces.iter().any(|trace| String::from_utf8_lossy(bytes).contains(trace));
        self.0.iter().filter(|(_, bytes)| has_a_trace(bytes)).map(|(text, _)| &**text).collect()
    }

    /// These answers must be the earlier ones, but for defaults in place of what was hers.
    #[track_caller]
    pub fn assert_anonymized(&self, earlier: &Self) {
        assert_eq!(self.mentions(), [""; 0]);
        assert!(!earlier.mentions().is_empty() && self.0.len() == earlier.0.len());
        let defaults = [
            (format!("player_name: \"{NAME}\""), "player_name: \"\""),
            (format!("{NAME} again"), "Player 4"),
            (format!("{PIECE}2"), "B"),
            (NAME.into(), "Player 1"),
            (PIECE.into(), "A"),
            (ID.into(), ""),
        ];
        for ((now, _), (then, _)) in self.0.iter().zip(&earlier.0) {
            let expected =
                defaults.iter().fold(then.clone(), |it, (old, new)| it.replace(old, new));
            assert_eq!(*now, expected);
        }
    }
}

/// Every call has a `request_id`, so living it again only retries them.
pub async fn live(backend: &Client) -> Answers {
    let (mut answers, mut games) = (Answers::default(), backend.games());
    let create = async |answers: &mut Answers, request_id: &str, request| {
        let request = CreateGameRequest { request_id: request_id.into(), ..request };
        answers.note(backend.games().create_game(request).await.ok_reply()).game_id
    };
    let join = async |answers: &mut Answers, id: &str, player: NewPlayer| {
        let (game_id, request_id) = (id.into(), player.name.clone());
        let request = JoinGameRequest { game_id, request_id, player: Some(player) };
        answers.note(backend.games().join_game(request).await.ok_reply());
    };
    let leave = |id: &str| LeaveGameRequest {
        game_id: id.into(),
        player_id: Some(1),
        request_id: "leave".into(),
    };
    let leaderboards = vec!["all".to_owned()];

    // A game that she has won, and its rematch.
    let (players, seed) = (vec![ottoline(), other("bo")], "snakepit".into());
    let ranked = with!(CreateGameRequest { players, seed, leaderboards: leaderboards.clone() });
    let won = create(&mut answers, "won", ranked).await;
    answers.note(backend.try_hold(&won, 1, "hold").await.unwrap());
    answers.note(backend.try_roll(&won, 1, "roll").await.unwrap());
    answers.note(backend.end_game(&won, "end").await.unwrap());
    for player in [1, 2] {
        answers.note(backend.rematch(&won, player, &format!("again {player}")).await.unwrap());
    }

    // A lobby that she has left.
    let left = create(&mut answers, "left", table([], 3)).await;
    join(&mut answers, &left, ottoline()).await;
    join(&mut answers, &left, other("bo")).await;
    answers.note(games.leave_game(leave(&left)).await.ok_reply());

    // A game that she has left, and joined again.
    let rules = Some(with!(Rules { late_join: true }));
    let late = CreateGameRequest { rules, ..table([ottoline(), other("bo"), other("cy")], 2) };
    let late = create(&mut answers, "late", late).await;
    let start = StartGameRequest { game_id: late.clone(), request_id: "start".into() };
    answers.note(games.start_game(start).await.ok_reply());
    answers.note(games.leave_game(leave(&late)).await.ok_reply());
    let (name, piece) = (format!("{NAME} again"), format!("{PIECE}2"));
    join(&mut answers, &late, NewPlayer { name, piece, ..ottoline() }).await;

    // A quick match that has started, and one in which she waits.
    for (n, player) in [ottoline(), other("bo"), ottoline()].into_iter().enumerate() {
        let request = with!(QuickMatchRequest { players: vec![player], request_id: n.to_string() });
        answers.note(backend.quick_match(request).await.unwrap());
    }

    // A game of Snake that is over, and one that is not.
    for request_id in ["over", "ready"] {
        let request = with!(CreateSnakeGameRequest {
            user_id: ID.into(),
            player_name: NAME.into(),
            leaderboards: leaderboards.clone(),
            request_id: request_id.into(),
        });
        let id = answers.note(backend.arcade().create_snake_game(request).await.ok_reply()).game_id;
        if request_id == "over" {
            answers.note(backend.end_snake(&id).await.unwrap());
        }
    }
    answers
}

/// A lobby that she hosts, and has no seat in.
pub async fn host(backend: &Client) -> CreateGameResponse {
    let hers = backend.signed_in(ID).await;
    hers.games().create_game(table([], 2)).await.ok_reply()
}

/// Every list, snapshot, history and replay, and the whole feed with its cursors.
pub async fn sweep_games(backend: &Client) -> Answers {
    let mut answers = Answers::default();
    let listing = with!(ListGamesRequest { page_size: 1_000, with_players: true });
    for game in answers.note(backend.games().list_games(listing).await.ok_reply()).games {
        let (id, request) = (&game.game_id, GetGameRequest { game_id: game.game_id.clone() });
        let snapshot = answers.note(backend.games().get_game(request).await.ok_reply()).game;
        answers.note(backend.try_attend(id, None).await.unwrap().1);
        let history = backend.history(id).await;
        assert_eq!(Some(model::fold(&history)), snapshot);
        history.into_iter().for_each(|event| drop(answers.note(event)));
    }
    for game in backend.list_snakes(SnakeStatus::Unspecified).await {
        let id = answers.note(game).game_id;
        answers.note(backend.snake(&id).await);
        answers.note(backend.watch_snake(&id).await.snapshot().await);
        answers.note(backend.replay(&id).await.unwrap_or_default());
    }
    let (_, end) = backend.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    let (mut feed, mut cursor) = backend.open_feed(WatchFeedRequest::default()).await.unwrap();
    while cursor != end {
        cursor = answers.note(feed.response().await.unwrap()).cursor;
    }
    answers
}

/// The same, and every leaderboard in pages of one entry.
pub async fn sweep(backend: &Client) -> Answers {
    let (mut answers, mut boards) = (sweep_games(backend).await, backend.leaderboards());
    let listed = boards.list_leaderboards(ListLeaderboardsRequest::default()).await.ok_reply();
    for Leaderboard { kind, name } in listed.leaderboards {
        let mut request =
            with!(GetLeaderboardRequest { kind, name, page_size: 1, user_id: ID.into() });
        loop {
            let page = answers.note(boards.get_leaderboard(request.clone()).await.ok_reply());
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                break;
            }
        }
    }
    answers
}

/// No answer may mention her, and no game may be listed as hers.
pub async fn assert_forgotten(backend: &Client) {
    assert_eq!(sweep(backend).await.mentions(), [""; 0]);
    assert_eq!(super::site::games_of(backend, ID).await, [""; 0]);
    super::site::assert_in_no_game(backend, ID).await;
}
