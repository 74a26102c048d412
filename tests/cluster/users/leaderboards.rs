//! Leaderboards that are scored at one server and read at another.

use crate::postgres::Postgres;
use crate::rig::{Cluster, duel};
use crate::support::*;
use crate::with;

async fn win(at: &Client, users: [&str; 2], board: &str) {
    let id = at.create(CreateGameRequest { leaderboards: vec![board.into()], ..duel(users) }).await;
    at.turn(&id, 1).await;
}

#[tokio::test]
async fn leaderboards_are_listed_and_ranked_alike_when_each_page_comes_from_another_server() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    for (n, (loser, board)) in
        [("bob", "2026-W53"), ("cy", "all"), ("bob", "cup")].into_iter().enumerate()
    {
        win(&cluster.at(n), ["ann", loser], board).await;
    }
    let bob = cluster.at(0).user_token("bob").await;
    for (token, expected) in
        [(None, &["2026-w53", "all", "cup"][..]), (Some(&bob), &["2026-w53", "cup"])]
    {
        let mut page_token = String::new();
        for (n, name) in expected.iter().enumerate() {
            let client = token.map_or(cluster.at(n), |token| cluster.at(n).bearing(token));
            let request = ListLeaderboardsRequest { page_size: 1, page_token };
            let page = client.leaderboards().list_leaderboards(request).await.ok_reply();
            let kind = LeaderboardKind::LaddersWins.into();
            assert_eq!(page.leaderboards, [Leaderboard { kind, name: (*name).into() }]);
            page_token = page.next_page_token;
        }
        assert_eq!(page_token, "");
    }

    let first = with!(GetLeaderboardRequest {
        kind: LeaderboardKind::LaddersWins.into(),
        name: "2026-W53".into(),
        user_id: "bob".into(),
        page_size: 1,
    });
    let page = cluster.at(0).leaderboards().get_leaderboard(first.clone()).await.ok_reply();
    for _ in 0..2 {
        win(&cluster.at(1), ["di", "ann"], "2026-W53").await;
    }
    let second = GetLeaderboardRequest { page_token: page.next_page_token, ..first };
    let page = cluster.at(2).leaderboards().get_leaderboard(second).await.ok_reply();
    assert_eq!((page.entries[0].rank, page.entries.first()), (3, page.user_entry.as_ref()));
}
