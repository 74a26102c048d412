//! Short methods for what a back end calls: the feed, users, matches and leaderboards.

use std::collections::BTreeMap;

use snakepit::v1::*;
use tonic::{Response, Status, Streaming};

use super::{Answered, Client};
use crate::with;

pub fn labels(pairs: &[(&str, &str)]) -> BTreeMap<String, String> {
    pairs.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

pub fn user(id: &str) -> NewPlayer {
    with!(NewPlayer { user_id: id.into(), name: id.to_uppercase() })
}

pub struct FeedReader(pub Streaming<WatchFeedResponse>);

impl FeedReader {
    pub async fn response(&mut self) -> Result<WatchFeedResponse, Status> {
        Ok(self.0.message().await?.expect("the feed never ends with OK"))
    }

    /// The next entry, and its cursor.
    pub async fn next(&mut self) -> (FeedEntry, String) {
        loop {
            if let WatchFeedResponse { entry: Some(entry), cursor } = self.response().await.unwrap()
            {
                return (entry, cursor);
            }
        }
    }

    /// On the paused clock: the entries before the next heartbeat.
    pub async fn so_far(mut self) -> Vec<FeedEntry> {
        let mut entries = Vec::new();
        while let Some(entry) = self.response().await.unwrap().entry {
            entries.push(entry);
        }
        entries
    }
}

impl Client {
    /// The reader, past its first response, and that response's cursor.
    pub async fn open_feed(
        &self,
        request: WatchFeedRequest,
    ) -> Result<(FeedReader, String), Status> {
        let mut reader = FeedReader(self.feed().watch_feed(request).await?.into_inner());
        let first = reader.response().await?;
        assert_eq!(first.entry, None);
        Ok((reader, first.cursor))
    }

    pub async fn feed_after(&self, cursor: &str) -> Result<FeedReader, Status> {
        Ok(self.open_feed(with!(WatchFeedRequest { after_cursor: cursor.into() })).await?.0)
    }

    pub async fn delete(&self, id: &str) -> Result<(), Status> {
        self.games().delete_game(DeleteGameRequest { game_id: id.into() }).await.map(drop)
    }

    pub async fn user_token(&self, user_id: &str) -> String {
        let request = with!(CreateUserTokenRequest { user_id: user_id.into() });
        self.users().create_user_token(request).await.ok_reply().user_token
    }

    /// A client with a token that this one has got for the user.
    pub async fn signed_in(&self, user_id: &str) -> Client {
        self.bearing(&self.user_token(user_id).await)
    }

    pub async fn ban(&self, user_id: &str) -> Result<(), Status> {
        self.users().ban_user(with!(BanUserRequest { user_id: user_id.into() })).await.map(drop)
    }

    pub async fn unban(&self, user_id: &str) -> Result<(), Status> {
        self.users().unban_user(UnbanUserRequest { user_id: user_id.into() }).await.map(drop)
    }

    pub async fn forget(&self, user_id: &str) -> Result<(), Status> {
        self.users().forget_user(ForgetUserRequest { user_id: user_id.into() }).await.map(drop)
    }

    pub async fn seat(&self, id: &str, user_id: &str) -> Result<GetSeatResponse, Status> {
        let request = GetSeatRequest { game_id: id.into(), user_id: user_id.into() };
        self.users().get_seat(request).await.map(Response::into_inner)
    }

    pub async fn quick_match(
        &self,
        request: QuickMatchRequest,
    ) -> Result<QuickMatchResponse, Status> {
        self.matches().quick_match(request).await.map(Response::into_inner)
    }

    pub async fn rematch(
        &self,
        id: &str,
        player: i32,
        request_id: &str,
    ) -> Result<RematchResponse, Status> {
        let request = RematchRequest {
            game_id: id.into(),
            player_id: Some(player),
            request_id: request_id.into(),
        };
        self.matches().rematch(request).await.map(Response::into_inner)
    }

    /// Each entry of a leaderboard as "rank user score/games".
    pub async fn standings(&self, kind: LeaderboardKind, name: &str) -> Vec<String> {
        let request = with!(GetLeaderboardRequest { kind: kind.into(), name: name.into() });
        let entries = self.leaderboards().get_leaderboard(request).await.ok_reply().entries;
        let shown =
            |it: &LeaderboardEntry| format!("{} {} {}/{}", it.rank, it.user_id, it.score, it.games);
        entries.iter().map(shown).collect()
    }

    pub async fn listed(&self, request: ListGamesRequest) -> Result<Vec<String>, Status> {
        let games = self.games().list_games(request).await?.into_inner().games;
        Ok(games.into_iter().map(|game| game.game_id).collect())
    }
}
