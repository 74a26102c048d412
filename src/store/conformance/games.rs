//! Games and their records.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::samples::*;
use crate::store::*;

pub async fn a_created_game_is_found_by_its_id_and_kind(store: &Arc<dyn Store>) {
    store.probe().await.unwrap();
    let ours = store.create(game(1)).await.unwrap();
    assert_eq!(store.is_shared(), ours.is_shared());
    let found = store.find(id(1), KIND).await.unwrap().unwrap();
    assert_eq!(
        (found.key, found.known_number, found.checkpoint, found.owner),
        (ours.key, 1, None, None)
    );
    assert_eq!(store.find(id(1), OTHER_KIND).await, Ok(None));
    assert_eq!(store.find(id(2), KIND).await, Ok(None));
}

pub async fn an_id_is_taken_once(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    assert_eq!(
        store.create(NewGame { records: vec![b"other".into()], ..game(1) }).await.err(),
        Some(StoreError::Conflict)
    );
    assert_eq!(store.read(ours.key, 0, 10).await, Ok(vec![record(1)]));
}

pub async fn records_are_read_back_in_pages(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    store.create(game(2)).await.unwrap();
    for number in 2..=5 {
        store.append(append(&ours, number)).await.unwrap();
    }
    assert_eq!(store.read(ours.key, 0, 2).await, Ok(vec![record(1), record(2)]));
    assert_eq!(store.read(ours.key, 3, 10).await, Ok(vec![record(4), record(5)]));
    assert_eq!(store.read(ours.key, 5, 10).await, Ok(vec![]));
    assert_eq!(store.read(ours.key, u32::MAX, 10).await, Ok(vec![]));
}

pub async fn an_append_must_follow_the_last_record(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    store.append(append(&ours, 2)).await.unwrap();
    let absent = Claim { key: Key(ours.key.0 + 1), ..ours.clone() };
    for (claim, number) in [(&ours, 1), (&ours, 2), (&ours, 4), (&absent, 1), (&absent, 2)] {
        let refused = Append {
            header: Some(header(3)),
            due: Some(Some(1)),
            checkpoint: Some(b"no".into()),
            ..append(claim, number)
        };
        assert_eq!(
            store.append(refused).await,
            Err(StoreError::Conflict),
            "record {number} of {claim:?}"
        );
    }
    assert_eq!(store.read(ours.key, 0, 10).await, Ok(vec![record(1), record(2)]));
    assert_eq!(store.find(id(1), KIND).await.unwrap().unwrap().checkpoint, None);
    assert_eq!(store.due(scan(i64::MAX)).await, Ok(vec![]));
}

pub async fn a_game_goes_on_under_a_new_claim(store: &Arc<dyn Store>) {
    let first = store.create(game(1)).await.unwrap();
    store.append(append(&first, 2)).await.unwrap();
    let second = store.claim(first.key).await.unwrap();
    assert!(!second.has_expired());
    assert_eq!(store.append(append(&second, 2)).await, Err(StoreError::Conflict));
    store.append(append(&second, 3)).await.unwrap();
    assert_eq!(store.read(first.key, 0, 10).await, Ok((1..=3).map(record).collect()));
}

pub async fn one_of_many_racing_appends_wins(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    let mut racers = JoinSet::new();
    for racer in 0..16 {
        let (store, ours) = (Arc::clone(store), ours.clone());
        let record = Record { number: 2, body: vec![racer] };
        racers.spawn(async move {
            store
                .append(Append { records: vec![record.body.clone()], ..append(&ours, 2) })
                .await
                .map(|()| record)
        });
    }
    let winners: Vec<Record> = racers.join_all().await.into_iter().flatten().collect();
    assert_eq!(winners.len(), 1);
    assert_eq!(store.read(ours.key, 1, 10).await, Ok(winners));
}

pub async fn concurrent_games_all_keep_their_records(store: &Arc<dyn Store>) {
    let mut games = JoinSet::new();
    for n in 0..32 {
        let store = Arc::clone(store);
        games.spawn(async move {
            let ours = store.create(game(n)).await.unwrap();
            for number in 2..=10 {
                assert_eq!(
                    store.append(append(&ours, number + 1)).await,
                    Err(StoreError::Conflict)
                );
                store.append(append(&ours, number)).await.unwrap();
            }
            assert_eq!(store.read(ours.key, 0, 100).await, Ok((1..=10).map(record).collect()));
        });
    }
    games.join_all().await;
}

pub async fn the_newest_checkpoint_is_kept(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    store.append(Append { checkpoint: Some(b"old".into()), ..append(&ours, 2) }).await.unwrap();
    store.append(Append { checkpoint: Some(b"new".into()), ..append(&ours, 3) }).await.unwrap();
    store.append(Append { header: Some(header(2)), ..append(&ours, 4) }).await.unwrap();
    let found = store.find(id(1), KIND).await.unwrap().unwrap();
    assert_eq!(
        (found.known_number, found.checkpoint),
        (4, Some(Record { number: 3, body: b"new".into() }))
    );
}

pub async fn listing_is_newest_first_and_follows_the_header(store: &Arc<dyn Store>) {
    let mut made = Vec::new();
    for n in [30, 10, 40, 20] {
        made.push(store.create(game(n)).await.unwrap());
    }
    store.create(NewGame { kind: OTHER_KIND, ..game(50) }).await.unwrap();
    store.append(Append { header: Some(header(2)), ..append(&made[1], 2) }).await.unwrap();
    let list = async |status, before, limit| {
        store.list(Listing { status, after: before, limit, ..listing() }).await.unwrap()
    };
    for (status, before, limit, expected) in [
        (None, None, 10, vec![20, 40, 10, 30]),
        (None, None, 2, vec![20, 40]),
        (None, Some(made[2].key), 10, vec![10, 30]),
        (Some(1), None, 10, vec![20, 40, 30]),
        (Some(1), Some(made[2].key), 10, vec![30]),
        (Some(3), None, 10, vec![]),
    ] {
        let listed: Vec<u128> =
            list(status, before, limit).await.iter().map(|game| game.id.0.as_u128()).collect();
        assert_eq!(listed, expected, "status {status:?} before {before:?}");
    }
    let changed = list(Some(2), None, 10).await.remove(0);
    assert_eq!((changed.key, changed.status, changed.summary), (made[1].key, 2, header(2).summary));
}

pub async fn due_games_come_in_order_and_in_pages(store: &Arc<dyn Store>) {
    let mut made = Vec::new();
    for (n, due) in [(1, Some(300)), (2, Some(100)), (3, None), (4, Some(100)), (5, Some(301))] {
        made.push(store.create(NewGame { due, ..game(n) }).await.unwrap());
    }
    store.create(NewGame { kind: OTHER_KIND, due: Some(1), ..game(6) }).await.unwrap();
    let first = store.due(Scan { limit: 1, ..scan(300) }).await.unwrap();
    assert_eq!(ids(&first), [id(2)]);
    assert_eq!(
        ids(&store.due(Scan { after: Some(first[0]), ..scan(300) }).await.unwrap()),
        [id(4), id(1)]
    );
    store.append(Append { due: Some(None), ..append(&made[1], 2) }).await.unwrap();
    assert_eq!(ids(&store.due(scan(300)).await.unwrap()), [id(4), id(1)]);
}

pub async fn a_due_time_is_followed_wherever_it_moves(store: &Arc<dyn Store>) {
    let at = |seconds: i64| seconds * 1_000_000;
    let moves = [
        (1, Some(31)),
        (2, None),
        (3, Some(600)),
        (4, Some(20)),
        (5, Some(35)),
        (18, Some(48)),
        (19, None),
    ];
    for size in [1_u8, 2] {
        let ours = store.create(NewGame { due: Some(at(30)), ..game(size.into()) }).await.unwrap();
        for (first, (time, due)) in (2..).step_by(size.into()).zip(moves) {
            let (records, time, due) = (vec![vec![0]; size.into()], at(time), due.map(at));
            store
                .append(Append { records, time, due: Some(due), ..append(&ours, first) })
                .await
                .unwrap();
            assert_eq!(store.due(scan(due.map_or(i64::MAX, |due| due - 1))).await, Ok(vec![]));
            if let Some(due) = due {
                assert_eq!(ids(&store.due(scan(due)).await.unwrap()), [id(size.into())]);
                assert_eq!(store.delete_if_inactive(ours.key, due - 1).await, Ok(false));
            }
        }
    }
}

pub async fn only_an_inactive_game_is_deleted(store: &Arc<dyn Store>) {
    let busy = store.create(game(1)).await.unwrap();
    let inactive = store.create(NewGame { due: Some(5), ..game(2) }).await.unwrap();
    store
        .append(Append { checkpoint: Some(b"state".into()), ..append(&inactive, 2) })
        .await
        .unwrap();
    store.append(Append { time: 21, ..append(&busy, 2) }).await.unwrap();
    assert!(ids(&store.inactive(scan(20)).await.unwrap()).contains(&id(2)));
    assert_eq!(store.delete_if_inactive(busy.key, 20).await, Ok(false));
    assert_eq!(store.delete_if_inactive(inactive.key, 20).await, Ok(true));

    assert_eq!(store.inactive(scan(20)).await, Ok(vec![]));
    assert_eq!(ids(&store.inactive(scan(21)).await.unwrap()), [id(1)]);
    assert_eq!(store.find(id(2), KIND).await, Ok(None));
    assert_eq!(store.read(inactive.key, 0, 10).await, Ok(vec![]));
    assert_eq!(store.due(scan(i64::MAX)).await, Ok(vec![]));
    assert_eq!(store.append(append(&inactive, 3)).await, Err(StoreError::Conflict));
    assert!(store.create(game(2)).await.unwrap().key > inactive.key, "a key is never used twice");
}

pub async fn a_game_that_waits_on_a_deadline_is_not_inactive(store: &Arc<dyn Store>) {
    let mut made = Vec::new();
    for (n, due) in [(1, 1_000), (2, 100), (3, 101)] {
        made.push(store.create(NewGame { due: Some(due), ..game(n) }).await.unwrap());
    }
    assert_eq!(ids(&store.inactive(Scan { limit: 1, ..scan(100) }).await.unwrap()), [id(2)]);
    for (game, is_inactive) in made.iter().zip([false, true, false]) {
        assert_eq!(store.delete_if_inactive(game.key, 100).await, Ok(is_inactive));
    }
    assert_eq!(store.inactive(scan(100)).await, Ok(vec![]));
    assert_eq!(store.read(made[0].key, 0, 10).await, Ok(vec![record(1)]));

    // A deadline that has been cleared no longer keeps its game from deletion.
    store
        .append(Append { header: Some(header(2)), due: Some(None), ..append(&made[0], 2) })
        .await
        .unwrap();
    assert_eq!(ids(&store.inactive(scan(100)).await.unwrap()), [id(1)]);
    assert_eq!(store.delete_if_inactive(made[0].key, 100).await, Ok(true));
}

pub async fn a_write_may_hold_several_records(store: &Arc<dyn Store>) {
    let bodies = |numbers: [u32; 3]| numbers.map(|number| record(number).body).into();
    let ours = store.create(NewGame { records: bodies([1, 2, 3]), ..game(1) }).await.unwrap();
    assert_eq!(store.append(append(&ours, 2)).await, Err(StoreError::Conflict));
    let several =
        Append { records: bodies([4, 5, 6]), checkpoint: Some(b"six".into()), ..append(&ours, 4) };
    store.append(several).await.unwrap();
    assert_eq!(store.append(append(&ours, 5)).await, Err(StoreError::Conflict));
    store.append(append(&ours, 7)).await.unwrap();
    assert_eq!(store.read(ours.key, 0, 10).await, Ok((1..=7).map(record).collect()));
    assert_eq!(store.read(ours.key, 4, 1).await, Ok(vec![record(5)]));
    let checkpoint = store.find(id(1), KIND).await.unwrap().unwrap().checkpoint;
    assert_eq!(checkpoint, Some(Record { number: 6, body: b"six".into() }));
}

pub async fn the_header_and_the_due_time_change_apart(store: &Arc<dyn Store>) {
    let ours = store.create(NewGame { due: Some(50), ..game(1) }).await.unwrap();
    store.append(Append { header: Some(header(2)), ..append(&ours, 2) }).await.unwrap();
    assert_eq!(ids(&store.due(scan(50)).await.unwrap()), [id(1)]);
    store.append(Append { due: Some(Some(60)), ..append(&ours, 3) }).await.unwrap();
    assert_eq!(store.due(scan(59)).await, Ok(vec![]));
    assert_eq!(ids(&store.due(scan(60)).await.unwrap()), [id(1)]);
    assert_eq!(store.list(listing()).await.unwrap()[0].summary, header(2).summary);
}
