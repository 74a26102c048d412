//! Leaderboards.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::samples::*;
use crate::store::Points::{Add, RaiseTo};
use crate::store::*;

fn scores(scores: impl Into<Vec<Score>>) -> Effects {
    Effects { scores: scores.into(), ..Effects::default() }
}

pub async fn scores_add_or_raise_and_the_earliest_ranks_first(store: &Arc<dyn Store>) {
    let results = [
        ("ann", Add(1)),
        ("bob", Add(0)),
        ("cy", RaiseTo(-5)),
        ("bob", Add(1)),
        ("ann", Add(0)),
        ("di", RaiseTo(7)),
        ("di", RaiseTo(7)),
        ("di", RaiseTo(3)),
        ("cy", RaiseTo(-4)),
    ];
    for (time, (member, points)) in (1_u8..).zip(results) {
        create(store, time.into(), scores([score("b", member, points, time.into())]))
            .await
            .unwrap();
    }
    let together = ["é", "a", "Z"].map(|member| score("b", member, Add(0), 10));
    create(store, 10, scores(together)).await.unwrap();
    create(store, 11, scores([score("other", "ann", Add(9), 11)])).await.unwrap();

    let standing = |(member, points, games, time, named): (&str, i64, i64, i64, i64)| Standing {
        rank_key: RankKey { points, time, member: member.into() },
        name: format!("{member} at {named}"),
        games,
        game: id(time.unsigned_abs().into()),
    };
    let expected = [
        ("di", 7, 3, 6, 8),
        ("ann", 1, 2, 1, 5),
        ("bob", 1, 2, 4, 4),
        ("Z", 0, 1, 10, 10),
        ("a", 0, 1, 10, 10),
        ("é", 0, 1, 10, 10),
        ("cy", -4, 2, 9, 9),
    ]
    .map(standing);
    assert_eq!(top(&**store, "b").await, expected);
    for (rank, one) in (1..).zip(&expected) {
        let later = Vec::from_iter(
            expected.iter().skip_while(|&other| other != one).skip(1).take(2).cloned(),
        );
        for max_rank in [1, 2, 5, 9] {
            let (after, member) = (Some(one.rank_key.clone()), Some(one.rank_key.member.clone()));
            let query = StandingsQuery { board: "b".into(), after, limit: 2, member, max_rank };
            let expected = Standings {
                page: later.clone(),
                first_rank: Some(rank + 1).filter(|&next| next <= max_rank && !later.is_empty()),
                member: Some((one.clone(), (rank <= max_rank).then_some(rank))),
            };
            assert_eq!(store.standings(query).await, Ok(expected));
        }
    }
    assert_eq!(place(&**store, "other", "bob", 5).await, None);
}

pub async fn racing_scores_all_count(store: &Arc<dyn Store>) {
    let mut games = JoinSet::new();
    for n in 0..32 {
        let (store, ours) = (Arc::clone(store), store.create(game(n)).await.unwrap());
        let mut three = ["ann", "bob", "cy"].map(|member| score("b", member, Add(1), 5));
        three.rotate_left(usize::try_from(n % 3).unwrap());
        games.spawn(async move {
            store.append(Append { effects: scores(three), ..append(&ours, 2) }).await
        });
    }
    games.join_all().await.into_iter().for_each(Result::unwrap);
    let standings = top(&**store, "b").await;
    assert_eq!(
        Vec::from_iter(standings.iter().map(|one| (one.rank_key.points, one.games))),
        [(32, 32); 3]
    );
}

pub async fn standings_are_deleted_by_board_or_member(store: &Arc<dyn Store>) {
    let boards = ["a", "b", "c"];
    let all =
        boards.map(|board| ["ann", "bob", "cy"].map(|member| score(board, member, Add(1), 5)));
    create(store, 1, scores(all.concat())).await.unwrap();
    for (board, member) in
        [(Some("a"), Some("ann")), (None, Some("bob")), (Some("c"), None), (Some("d"), None)]
    {
        store.delete_standings(board, member).await.unwrap();
    }
    for (board, left) in boards.into_iter().zip([&["cy"][..], &["ann", "cy"], &[]]) {
        assert_eq!(members(store, board).await, left);
    }
    create(store, 2, scores([score("a", "ann", Add(1), 6)])).await.unwrap();
    let (afresh, rank) = place(&**store, "a", "ann", 9).await.unwrap();
    assert_eq!((afresh.rank_key.points, afresh.games, rank), (1, 1, Some(2)));
}

pub async fn a_score_without_a_name_keeps_the_last_one(store: &Arc<dyn Store>) {
    let names = [("", ""), ("Ann", "Ann"), ("", "Ann"), ("Zoë", "Zoë"), ("", "Zoë")];
    for (n, (given, kept)) in (1..).zip(names) {
        let named = Score { name: given.into(), ..score("b", "ann", Add(1), 5) };
        create(store, n, scores([named])).await.unwrap();
        assert_eq!(top(&**store, "b").await[0].name, kept, "after score {n}");
    }
}

pub async fn every_rank_in_an_answer_is_as_of_one_instant(store: &Arc<dyn Store>) {
    let both = [score("b", "ann", Add(1), 1), score("b", "bob", Add(0), 1)];
    create(store, 1, scores(both)).await.unwrap();
    let after = Some(top(&**store, "b").await.remove(0).rank_key);
    let member = Some("bob".into());
    let query = StandingsQuery { board: "b".into(), after, limit: 1, member, max_rank: 999 };
    let overtaking = async {
        for n in 2..=100 {
            create(store, n, scores([score("b", &n.to_string(), Add(2), 2)])).await.unwrap();
        }
    };
    let reading = async {
        let mut last = None;
        while last != Some(101) {
            let Standings { page, first_rank, member } =
                store.standings(query.clone()).await.unwrap();
            assert_eq!(member, Some((page[0].clone(), first_rank)));
            last = first_rank;
            tokio::task::yield_now().await;
        }
    };
    tokio::join!(overtaking, reading);
}

pub async fn boards_come_in_order_and_in_pages_for_all_or_for_one_member(store: &Arc<dyn Store>) {
    assert_eq!(store.boards(None, "", 9).await, Ok(vec![]));
    let anns = ["é", "a", "a-1", "Z"].map(|board| score(board, "ann", Add(1), 5));
    let others = ["a", "b"].map(|board| ["an", "anne"].map(|one| score(board, one, Add(1), 5)));
    create(store, 1, scores([&anns[..], &others.concat()].concat())).await.unwrap();
    for (member, after, limit, expected) in [
        (None, "", 9, &["Z", "a", "a-1", "b", "é"][..]),
        (None, "Z", 2, &["a", "a-1"]),
        (None, "aa", 9, &["b", "é"]),
        (None, "é", 9, &[]),
        (Some("ann"), "", 9, &["Z", "a", "a-1", "é"]),
        (Some("ann"), "a", 1, &["a-1"]),
        (Some("an"), "a", 9, &["b"]),
        (Some("bob"), "", 9, &[]),
    ] {
        let boards = store.boards(member, after, limit).await.unwrap();
        assert_eq!(boards, expected, "of {member:?} after {after:?}");
    }
    store.delete_standings(None, Some("ann")).await.unwrap();
    assert_eq!(store.boards(None, "", 9).await.unwrap(), ["a", "b"]);
}
