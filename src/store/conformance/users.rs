//! Users' rows, and the writes that depend on them.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::samples::*;
use crate::store::UserChange::{BanUntil, VoidTokens};
use crate::store::*;

fn read(user: &str, version: i64) -> UserVersion {
    UserVersion { user: name(user), version }
}

pub async fn a_ban_and_void_tokens_are_kept_apart_and_versions_only_rise(store: &Arc<dyn Store>) {
    let row = |[version, banned_until, valid_from]: [i64; 3]| UserRow {
        version,
        banned_until,
        valid_from,
    };
    assert_eq!(store.users(&[]).await, Ok(vec![]));
    store.change_user(name("bob"), VoidTokens, -5).await.unwrap();
    for (change, time, expected) in [
        (BanUntil(i64::MAX), 10, [10, i64::MAX, 0]),
        (VoidTokens, 10, [11, i64::MAX, 11]),
        (BanUntil(99), 5, [12, 99, 11]),
        (VoidTokens, 20, [20, 99, 20]),
        (BanUntil(0), 30, [30, 0, 20]),
    ] {
        store.change_user(name("ann"), change, time).await.unwrap();
        let rows = store.users(&["ann", "nobody", "bob", "ann"].map(name)).await.unwrap();
        assert_eq!(rows, [expected, [0; 3], [1, 0, 1], expected].map(row), "after {change:?}");
    }
}

pub async fn racing_changes_of_a_user_each_make_a_version(store: &Arc<dyn Store>) {
    let mut changes = JoinSet::new();
    for change in [BanUntil(7), VoidTokens].repeat(10) {
        let store = Arc::clone(store);
        changes.spawn(async move { store.change_user(name("ann"), change, 101).await });
    }
    changes.join_all().await.into_iter().for_each(Result::unwrap);
    let row = store.users(&[name("ann")]).await.unwrap()[0];
    assert!(row.version == 120 && row.banned_until == 7 && row.valid_from >= 110, "{row:?}");
}

pub async fn a_write_is_refused_whole_once_one_of_its_users_has_changed(store: &Arc<dyn Store>) {
    let seating = |users: &[UserVersion]| Effects { users: users.into(), ..Effects::default() };
    let (bob, old, new) = (read("bob", 0), read("ann", 0), read("ann", 50));
    let ours = create(store, 1, seating(&[bob, old])).await.unwrap();
    store.change_user(name("ann"), BanUntil(0), 50).await.unwrap();
    for users in [vec![old], vec![bob, old], vec![new, old], vec![new, read("bob", 50)]] {
        for effects in [seating(&users), Effects { users, ..all_effects(5, alias("a", 1)) }] {
            assert_eq!(create(store, 2, effects.clone()).await.err(), Some(StoreError::LostRace));
            for (number, error) in [(2, StoreError::LostRace), (3, StoreError::Conflict)] {
                let refused = Append { effects: effects.clone(), ..append(&ours, number) };
                assert_eq!(store.append(refused).await, Err(error));
            }
        }
    }
    assert_eq!((listed(store, listing()).await, tagged(store).await), (vec![1], vec![]));
    assert_eq!((feed_times(store).await, members(store, "board").await), (vec![0], vec![]));
    store.append(Append { effects: seating(&[bob, new]), ..append(&ours, 2) }).await.unwrap();
    create(store, 2, Effects { users: vec![new], ..all_effects(5, alias("a", 1)) }).await.unwrap();
}

pub async fn a_write_that_races_with_a_change_of_its_user_shows_after_it_or_fails(
    store: &Arc<dyn Store>,
) {
    let mut writes = JoinSet::new();
    for n in 0..40 {
        let (store, users) = (Arc::clone(store), vec![read("ann", 0)]);
        let effects = Effects { tags: vec![name("tag")], users, ..Effects::default() };
        writes.spawn(async move { create(&store, n, effects).await.map(drop) });
    }
    writes.join_next().await.unwrap().unwrap().unwrap();
    store.change_user(name("ann"), VoidTokens, 1).await.unwrap();
    let shown = tagged(store).await;
    let errors = Vec::from_iter(writes.join_all().await.into_iter().filter_map(Result::err));
    assert_eq!(errors, vec![StoreError::LostRace; 40 - shown.len()]);
}
