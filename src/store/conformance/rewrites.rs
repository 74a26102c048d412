//! Replacing what a game has stored.

use std::sync::Arc;

use super::samples::*;
use crate::store::*;

/// Gives each entry of the game, and its header, the body "new", and gives up the tag "tag".
async fn erasure(store: &Arc<dyn Store>, key: Key) -> Option<Erasure> {
    let old = store.summaries(key).await.unwrap().entries;
    let entries = old.into_iter().map(|(position, _)| (position, b"new".into())).collect();
    Some(Erasure { summaries: Summaries { header: b"new".into(), entries }, tag: name("tag") })
}

async fn bodies(store: &Arc<dyn Store>) -> Vec<String> {
    let text = |row: FeedRow| String::from_utf8(row.body.unwrap_or_default()).unwrap();
    whole_feed(store).await.into_iter().map(text).collect()
}

pub async fn a_rewrite_replaces_its_records_alone_and_the_game_goes_on(store: &Arc<dyn Store>) {
    let first_two = || vec![record(1).body, record(2).body];
    let ours = store.create(NewGame { records: first_two(), ..game(1) }).await.unwrap();
    let other = store.create(NewGame { records: first_two(), ..game(2) }).await.unwrap();
    for number in 3..=5 {
        store.append(Append { due: Some(Some(70)), ..append(&ours, number) }).await.unwrap();
    }
    store.rewrite(rewrite(&ours, 5, &[1, 4])).await.unwrap();
    store.append(append(&ours, 6)).await.unwrap();
    store.rewrite(rewrite(&ours, 6, &[3, 6])).await.unwrap();
    store.append(append(&ours, 7)).await.unwrap();

    let kept = |n| if [1, 3, 4, 6].contains(&n) { rewritten(n) } else { record(n) };
    assert_eq!(store.read(ours.key, 0, 10).await, Ok((1..=7).map(kept).collect()));
    assert_eq!(store.read(ours.key, 3, 2).await, Ok(vec![rewritten(4), record(5)]));
    assert_eq!(store.read(other.key, 0, 10).await, Ok(vec![record(1), record(2)]));
    assert_eq!(store.summaries(ours.key).await.unwrap().header, header(1).summary);
    assert_eq!(store.due(scan(69)).await, Ok(vec![]));
    assert_eq!(ids(&store.due(scan(70)).await.unwrap()), [id(1)]);
}

pub async fn a_rewrite_replaces_a_checkpoint_and_adds_none(store: &Arc<dyn Store>) {
    for (n, checkpoint) in [(1, None), (2, Some(b"old".to_vec()))] {
        let expected = checkpoint.as_ref().map(|_| rewritten(3));
        let ours = store.create(game(n)).await.unwrap();
        store.append(Append { checkpoint, ..append(&ours, 2) }).await.unwrap();
        store.append(append(&ours, 3)).await.unwrap();
        store.rewrite(rewrite(&ours, 3, &[1])).await.unwrap();
        assert_eq!(store.find(id(n), KIND).await.unwrap().unwrap().checkpoint, expected);
    }
}

pub async fn a_rewrite_does_not_keep_a_game_from_being_inactive(store: &Arc<dyn Store>) {
    let ours = store.create(game(1)).await.unwrap();
    store.append(append(&ours, 2)).await.unwrap();
    store.rewrite(rewrite(&ours, 2, &[2])).await.unwrap();
    assert_eq!(store.delete_if_inactive(ours.key, 19).await, Ok(false));
    assert_eq!(store.delete_if_inactive(ours.key, 20).await, Ok(true));
}

pub async fn an_erasure_replaces_one_games_summaries_and_takes_its_tag(store: &Arc<dyn Store>) {
    let tags = vec![name("tag"), name("kept")];
    let ours = create(store, 1, Effects { tags, ..all_effects(10, alias("a", 1)) }).await.unwrap();
    create(store, 2, all_effects(20, alias("b", 1))).await.unwrap();
    // In a shared store, none of these entries has a position yet.
    store.append(Append { effects: entries(&[30, 40]), ..append(&ours, 2) }).await.unwrap();
    let (found, rows) = (store.summaries(ours.key).await, whole_feed(store).await);
    let own = [1, 3, 4].map(|n| (rows[n].mark.position, entry(rows[n].mark.time).body));
    assert_eq!(found, Ok(Summaries { header: header(1).summary, entries: own.into() }));

    let erasure = erasure(store, ours.key).await;
    store.rewrite(Rewrite { erasure, ..rewrite(&ours, 2, &[]) }).await.unwrap();
    assert_eq!(bodies(store).await, ["", "new", "at 20", "new", "new"]);
    let marks = |rows: Vec<FeedRow>| Vec::from_iter(rows.into_iter().map(|row| row.mark));
    assert_eq!(marks(whole_feed(store).await), marks(rows));
    let games = store.list(listing()).await.unwrap().into_iter();
    let headers = games.map(|Listed { status, summary, .. }| Header { status, summary });
    assert!(headers.eq([header(1), Header { status: 1, summary: b"new".into() }]));
    let kept = Listing { tags: vec![name("kept")], ..listing() };
    assert_eq!((tagged(store).await, listed(store, kept).await), (vec![2], vec![1]));
    assert!(store.resolve(&[name("a")]).await.unwrap()[0].is_some());
}

pub async fn an_erasure_brings_no_expired_entry_back(store: &Arc<dyn Store>) {
    let ours = create(store, 1, entries(&[10, 20, 30])).await.unwrap();
    let erasure = erasure(store, ours.key).await;
    store.expire(20).await.unwrap();
    store.rewrite(Rewrite { erasure, ..rewrite(&ours, 1, &[1]) }).await.unwrap();
    assert_eq!(bodies(store).await, ["", "new"]);
    assert_eq!(store.summaries(ours.key).await.unwrap().entries.len(), 1);
}

pub async fn a_rewrite_of_a_game_that_has_moved_on_or_gone_does_nothing(store: &Arc<dyn Store>) {
    let ours = create(store, 1, all_effects(10, alias("a", 1))).await.unwrap();
    store.append(Append { checkpoint: Some(record(2).body), ..append(&ours, 2) }).await.unwrap();
    let (before, erasure) = (store.summaries(ours.key).await, erasure(store, ours.key).await);
    let as_of = |last| Rewrite { erasure: erasure.clone(), ..rewrite(&ours, last, &[1]) };
    for last in [1, 3] {
        assert_eq!(store.rewrite(as_of(last)).await, Err(StoreError::Conflict));
    }
    assert_eq!(store.read(ours.key, 0, 10).await, Ok(vec![record(1), record(2)]));
    assert_eq!(store.find(id(1), KIND).await.unwrap().unwrap().checkpoint, Some(record(2)));
    assert_eq!((store.summaries(ours.key).await, tagged(store).await), (before, vec![1]));

    store.delete(ours.clone(), entry(20)).await.unwrap();
    assert_eq!(store.summaries(ours.key).await, Err(StoreError::Conflict));
    assert_eq!(store.rewrite(as_of(2)).await, Err(StoreError::Conflict));
    assert_eq!(bodies(store).await, ["", "", "at 20"]);
}
