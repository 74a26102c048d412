//! How leaderboards are listed and spelt, and the names and ranks that they give users.

use super::site::*;
use crate::support::LeaderboardKind::{LaddersWins, SnakeScore};
use crate::support::*;
use crate::with;

on_each_store!(
    a_trusted_caller_lists_every_leaderboard_and_a_user_their_own_in_pages_of_any_size,
    every_call_turns_the_capitals_of_leaderboards_and_pools_into_small_letters,
    a_default_is_no_name_and_a_game_without_a_name_keeps_the_known_one,
    a_later_page_ranks_its_users_as_their_own_entries_do,
);

fn page(kind: LeaderboardKind, name: &str) -> GetLeaderboardRequest {
    with!(GetLeaderboardRequest { kind: kind.into(), name: name.into() })
}

async fn play_snake(site: &Site, user_id: &str, name: &str, leaderboard: &str) -> SnakeGame {
    let request = with!(CreateSnakeGameRequest {
        user_id: user_id.into(),
        player_name: name.into(),
        leaderboards: vec![leaderboard.into()],
    });
    let id = site.arcade().create_snake_game(request).await.ok_reply().game_id;
    site.end_snake(&id).await.unwrap()
}

/// Each page's leaderboards, as "kind name".
async fn pages(client: &Client, page_size: i32) -> Vec<Vec<String>> {
    let (mut request, mut pages) = (with!(ListLeaderboardsRequest { page_size }), Vec::new());
    loop {
        let page = client.leaderboards().list_leaderboards(request.clone()).await.ok_reply();
        pages.push(page.leaderboards.iter().map(|it| format!("{} {}", it.kind, it.name)).collect());
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            return pages;
        }
    }
}

async fn a_trusted_caller_lists_every_leaderboard_and_a_user_their_own_in_pages_of_any_size(
    backing: Backing,
) {
    let site = Site::on(backing).await;
    assert_eq!(pages(&site, 0).await, [[""; 0]]);
    play_snake(&site, "ada", "", "all").await;
    won(&site, [user("bo"), user("ada")], &["week/2", "all"]).await;
    won(&site, [user("bo"), user("cy")], &["week-1", "all", "week"]).await;
    let every = ["1 all", "1 week", "1 week-1", "1 week/2", "2 all"];
    let (ada, adas) = (site.signed_in("ada").await, ["1 all", "1 week/2", "2 all"]);
    for size in 1..=6 {
        assert_eq!(pages(&site, size).await, Vec::from_iter(every.chunks(size as usize)));
        assert_eq!(pages(&ada, size).await, Vec::from_iter(adas.chunks(size as usize)));
    }
    assert_eq!(pages(&site.signed_in("dee").await, 0).await, [[""; 0]]);

    let entries = with!(DeleteEntriesRequest { user_id: "ada".into() });
    site.leaderboards().delete_entries(entries).await.ok_reply();
    assert_eq!(pages(&site, 0).await, [&every[..4]]);
    let bad = ListLeaderboardsRequest { page_size: -1, page_token: "ladders:all-00".into() };
    site.leaderboards().list_leaderboards(bad).await.invalid(&["page_size", "page_token"]);
}

async fn every_call_turns_the_capitals_of_leaderboards_and_pools_into_small_letters(
    backing: Backing,
) {
    let site = Site::on(backing).await;
    let id = won(&site, [user("ada"), user("bo")], &["2026-W53"]).await;
    assert_eq!(site.get(&id).await.leaderboards, ["2026-w53"]);
    assert_eq!(play_snake(&site, "ada", "", "2026-W53").await.leaderboards, ["2026-w53"]);
    for name in ["2026-W53", "2026-w53"] {
        assert_eq!(site.standings(LaddersWins, name).await, ["1 ada 1/1", "2 bo 0/1"]);
    }
    let entries = with!(DeleteEntriesRequest { kind: LaddersWins.into(), name: "2026-W53".into() });
    site.leaderboards().delete_entries(entries).await.ok_reply();
    assert_eq!(pages(&site, 0).await, [["2 2026-w53"]]);

    let enter = async |pool: &str, leaderboard: &str| {
        let game = Some(with!(CreateGameRequest { leaderboards: vec![leaderboard.into()] }));
        site.quick_match(with!(QuickMatchRequest { pool: pool.into(), game })).await
    };
    assert_eq!(
        enter("EU", "cup").await.unwrap().game_id,
        enter("eu", "Cup").await.unwrap().game_id
    );
    // Only ASCII has capitals here, though the Kelvin sign's small letter is a k.
    enter("\u{212a}", "É").await.invalid(&["pool", "game.leaderboards[0]"]);
    let twice =
        CreateGameRequest { leaderboards: vec!["cup".into(), "CUP".into()], ..seeded(&[1]) };
    site.games().create_game(twice).await.invalid(&["leaderboards[1]"]);
}

async fn a_default_is_no_name_and_a_game_without_a_name_keeps_the_known_one(backing: Backing) {
    let site = Site::on(backing).await;
    let called = |id, name: &str| NewPlayer { name: name.into(), ..user(id) };
    let names = async |kind| {
        let entries =
            site.leaderboards().get_leaderboard(page(kind, "all")).await.ok_reply().entries;
        Vec::from_iter(entries.into_iter().map(|entry| entry.name))
    };
    for (given, shown) in
        [("", ""), ("Ada", "Ada"), ("", "Ada"), ("Player 2", "Ada"), ("Player One", "Player One")]
    {
        won(&site, [called("ada", given), called("bo", "")], &["all"]).await;
        play_snake(&site, "ada", given, "all").await;
        assert_eq!(names(LaddersWins).await, [shown, ""], "after {given:?}");
        assert_eq!(names(SnakeScore).await, [shown], "after {given:?}");
    }
}

async fn a_later_page_ranks_its_users_as_their_own_entries_do(backing: Backing) {
    let site = Site::on(backing).await;
    let beat = async |winner| won(&site, [user(winner), NewPlayer::default()], &["all"]).await;
    for winner in ["ada", "bo"] {
        beat(winner).await;
    }
    let mut request =
        GetLeaderboardRequest { page_size: 1, user_id: "bo".into(), ..page(LaddersWins, "all") };
    let read = async |request| site.leaderboards().get_leaderboard(request).await.ok_reply();
    request.page_token = read(request.clone()).await.next_page_token;
    let bos_rank = async || {
        let second = read(request.clone()).await;
        assert_eq!(second.entries.first(), second.user_entry.as_ref());
        second.entries[0].rank
    };
    assert_eq!(bos_rank().await, 2);
    beat("cy").await;
    beat("cy").await;
    assert_eq!(bos_rank().await, 3);
    for forgotten in ["cy", "ada"] {
        site.forget(forgotten).await.unwrap();
    }
    assert_eq!(bos_rank().await, 1);
}
