//! `LeaderboardService`: reading and erasing what games have scored. Only a game's end adds to it.

use std::sync::Arc;

use crate::common::pages::{page_size, page_start};
use crate::common::protobuf::{enum_field, timestamp};
use crate::common::signer::Signer;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::engine::{Error, Shared};
use crate::games::Games;
use crate::store::{RankKey, Standing};
use crate::transport::{Principal, Service, service};
use crate::v1::*;

/// A user's rank is given only up to this, since finding it counts the entries above.
const MAX_RANK: u32 = 100_000;

service! {
    impl leaderboard_service_server::LeaderboardService for Handlers as LeaderboardServiceServer;

    get_leaderboard(GetLeaderboardRequest) -> GetLeaderboardResponse: Browse;
    delete_entries(DeleteEntriesRequest) -> DeleteEntriesResponse: Trusted;
}

pub fn service(shared: Arc<Shared>, games: Games) -> Service {
    Arc::new(Handlers { shared, games }).service()
}

struct Handlers {
    shared: Arc<Shared>,
    games: Games,
}

impl Handlers {
    async fn get_leaderboard(
        &self,
        caller: Principal,
        request: GetLeaderboardRequest,
    ) -> Result<GetLeaderboardResponse, Error> {
        let (shared, signer, mut violations) =
            (&self.shared, self.shared.signer(), Violations::default());
        let board = board(&self.games, request.kind, &request.name, &mut violations);
        let size = page_size(request.page_size, &mut violations);
        let start = page_start(
            &request.page_token,
            |token| start_in(signer, &board, token),
            &mut violations,
        );
        violations.check_user_id("user_id", &request.user_id);
        violations.or(())?;
        shared.check_running()?;

        let (passed, after) = start.map_or((0, None), |(rank, place)| (rank, Some(place)));
        let mut page = shared.read(shared.store.standings(&board, after, size + 1).await)?;
        let more = u32::try_from(page.len()) == Ok(size + 1) && page.pop().is_some();
        let next = page.last().filter(|_| more);
        let next = next.map(|last| token(signer, &board, passed + i64::from(size), &last.rank_key));
        let own =
            match Some(request.user_id).filter(|user| !user.is_empty()).or(caller.sender().user) {
                Some(user) => shared.read(shared.store.standing(&board, &user, MAX_RANK).await)?,
                None => None,
            };
        Ok(GetLeaderboardResponse {
            entries: (passed + 1..)
                .zip(page)
                .map(|(rank, standing)| entry(rank, standing))
                .collect(),
            next_page_token: next.unwrap_or_default(),
            user_entry: own.map(|(standing, rank)| entry(rank.unwrap_or(0).into(), standing)),
        })
    }

    async fn delete_entries(
        &self,
        request: DeleteEntriesRequest,
    ) -> Result<DeleteEntriesResponse, Error> {
        let DeleteEntriesRequest { user_id, kind, name } = request;
        let mut violations = Violations::default();
        violations.check_user_id("user_id", &user_id);
        let board = (kind != 0 || !name.is_empty())
            .then(|| board(&self.games, kind, &name, &mut violations));
        let user = Some(user_id).filter(|user| !user.is_empty());
        if board.is_none() && user.is_none() {
            violations
                .add("user_id", "missing; give a user, a leaderboard's kind and name, or both");
        }
        violations.or(())?;
        self.shared.check_running()?;
        let deleted = self.shared.store.delete_standings(board.as_deref(), user.as_deref()).await;
        self.shared.wrote(deleted).map(|()| DeleteEntriesResponse {})
    }
}

/// The store's name for a leaderboard.
fn board(
    Games { ladders, snake }: &Games,
    kind: i32,
    name: &str,
    violations: &mut Violations,
) -> String {
    if kind == 0 {
        violations.add(
            "kind",
            "missing; use LEADERBOARD_KIND_LADDERS_WINS or LEADERBOARD_KIND_SNAKE_SCORE",
        );
    }
    let board = match enum_field("kind", kind, violations) {
        LeaderboardKind::Unspecified => String::new(),
        LeaderboardKind::LaddersWins => ladders.leaderboard(name),
        LeaderboardKind::SnakeScore => snake.leaderboard(name),
    };
    violations.check_name("name", name);
    board
}

/// A page starts after a place, and counts its ranks on from the page before.
fn token(
    signer: Signer,
    board: &str,
    rank: i64,
    RankKey { points, time, member }: &RankKey,
) -> String {
    signer.sign(board.as_bytes(), &format!("{rank}.{points}.{time}.{}", hex::encode(member)))
}

fn start_in(signer: Signer, board: &str, token: &str) -> Option<(i64, RankKey)> {
    let mut parts = signer.verify(board.as_bytes(), token)?.split('.');
    let mut number = || parts.next()?.parse().ok();
    let (rank, points, time) = (number()?, number()?, number()?);
    let member = String::from_utf8(hex::decode(parts.next()?).ok()?).ok()?;
    Some((rank, RankKey { points, time, member }))
}

fn entry(rank: i64, Standing { rank_key, name, games, game }: Standing) -> LeaderboardEntry {
    LeaderboardEntry {
        rank,
        user_id: rank_key.member,
        name,
        score: rank_key.points,
        games,
        game_id: game.to_string(),
        time: Some(timestamp(Time(rank_key.time))),
    }
}
