//! `LeaderboardService`: reading and erasing what games have scored. Only a game's end adds to it.

use std::sync::Arc;

use crate::common::names::given_name;
use crate::common::pages::{page_size, page_start};
use crate::common::protobuf::{enum_field, timestamp};
use crate::common::signer::Signer;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::engine::{Error, Shared};
use crate::games::Games;
use crate::store::{RankKey, Standing, Standings, StandingsQuery};
use crate::transport::{Principal, Service, service};
use crate::v1::*;

/// A user's rank is given only up to this, since finding it counts the entries above.
const MAX_RANK: u32 = 100_000;
const LIST: &[u8] = b"list of leaderboards";

service! {
    impl leaderboard_service_server::LeaderboardService for Handlers as LeaderboardServiceServer;

    get_leaderboard(GetLeaderboardRequest) -> GetLeaderboardResponse: Browse;
    list_leaderboards(ListLeaderboardsRequest) -> ListLeaderboardsResponse: List;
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
        let member = Some(request.user_id).filter(|user| !user.is_empty());
        let member = member.or_else(|| caller.user().map(|user| user.id.clone()));
        let query = StandingsQuery {
            board: board.clone(),
            after,
            limit: size + 1,
            member,
            max_rank: MAX_RANK,
        };
        let Standings { mut page, first_rank, member } =
            shared.read(shared.store.standings(query).await)?;
        let passed = first_rank.map_or(passed.max(MAX_RANK.into()), |rank| i64::from(rank) - 1);
        let next = end_page(&mut page, size)
            .map(|last| token(signer, &board, passed + i64::from(size), &last.rank_key));
        Ok(GetLeaderboardResponse {
            entries: (passed + 1..)
                .zip(page)
                .map(|(rank, standing)| entry(rank, standing))
                .collect(),
            next_page_token: next.unwrap_or_default(),
            user_entry: member.map(|(standing, rank)| entry(rank.unwrap_or(0).into(), standing)),
        })
    }

    async fn list_leaderboards(
        &self,
        caller: Principal,
        request: ListLeaderboardsRequest,
    ) -> Result<ListLeaderboardsResponse, Error> {
        let (shared, signer, mut violations) =
            (&self.shared, self.shared.signer(), Violations::default());
        let size = page_size(request.page_size, &mut violations);
        let after =
            page_start(&request.page_token, |token| signer.verify(LIST, token), &mut violations);
        violations.or(())?;
        shared.check_running()?;

        let member = caller.user().map(|user| user.id.as_str());
        let mut page =
            shared.read(shared.store.boards(member, after.unwrap_or(""), size + 1).await)?;
        let next = end_page(&mut page, size).map(|last| signer.sign(LIST, last));
        let named = |board: &String| {
            prefixes(&self.games).into_iter().find_map(|(kind, prefix)| {
                Some(Leaderboard { kind: kind.into(), name: board.strip_prefix(&prefix)?.into() })
            })
        };
        Ok(ListLeaderboardsResponse {
            leaderboards: page.iter().filter_map(named).collect(),
            next_page_token: next.unwrap_or_default(),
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

/// What the store's names of each kind's leaderboards begin with. They sort as the kinds do.
fn prefixes(Games { ladders, snake }: &Games) -> [(LeaderboardKind, String); 2] {
    [
        (LeaderboardKind::LaddersWins, ladders.leaderboard("")),
        (LeaderboardKind::SnakeScore, snake.leaderboard("")),
    ]
}

/// The store's name for a leaderboard.
fn board(games: &Games, kind: i32, name: &str, violations: &mut Violations) -> String {
    if kind == 0 {
        violations.add(
            "kind",
            "missing; use LEADERBOARD_KIND_LADDERS_WINS or LEADERBOARD_KIND_SNAKE_SCORE",
        );
    }
    let kind: LeaderboardKind = enum_field("kind", kind, violations);
    let prefix = prefixes(games).into_iter().find(|(known, _)| *known == kind);
    prefix.unwrap_or_default().1 + &violations.name("name", name)
}

/// Cuts a page that was read with one item more than `size`. If more follow, it gives the last.
fn end_page<T>(page: &mut Vec<T>, size: u32) -> Option<&T> {
    let more = u32::try_from(page.len()) == Ok(size + 1) && page.pop().is_some();
    page.last().filter(|_| more)
}

/// A page starts after a place. Past `MAX_RANK`, it counts on from that place's `rank`.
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
        // Entries that format 2 stored may have a default name.
        name: given_name(&name).unwrap_or("").into(),
        score: rank_key.points,
        games,
        game_id: game.to_string(),
        time: Some(timestamp(Time(rank_key.time))),
    }
}
