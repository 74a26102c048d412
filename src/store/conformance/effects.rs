//! Tags, aliases and the feed.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::samples::*;
use crate::store::*;

fn aliases(aliases: &[Alias]) -> Effects {
    Effects { aliases: aliases.into(), ..Effects::default() }
}

pub async fn a_list_has_the_games_with_every_tag_in_either_order(store: &Arc<dyn Store>) {
    let divisors = |n: u128| (2..=7).filter(move |&by| n.is_multiple_of(by));
    let tags = |of: &[u128]| Vec::from_iter(of.iter().map(|by| name(&by.to_string())));
    let mut keys = Vec::new();
    for n in 1..=60 {
        let all = Effects { tags: tags(&Vec::from_iter(divisors(n))), ..Effects::default() };
        let first =
            Effects { tags: all.tags.iter().copied().take(1).collect(), ..Effects::default() };
        let ours = create(store, n, first).await.unwrap();
        let header = (n > 30).then(|| header(2));
        store.append(Append { header, effects: all.clone(), ..append(&ours, 2) }).await.unwrap();
        store.create(NewGame { kind: OTHER_KIND, effects: all, ..game(100 + n) }).await.unwrap();
        keys.push(ours.key);
    }
    for (wanted, status, order, after, limit, expected) in [
        (&[7][..], None, Order::NewestFirst, None, 3, vec![56, 49, 42]),
        (&[7], None, Order::OldestFirst, Some(14), 2, vec![21, 28]),
        (&[2, 3, 5], None, Order::NewestFirst, None, 9, vec![60, 30]),
        (&[4, 3, 4], Some(1), Order::NewestFirst, None, 9, vec![24, 12]),
        (&[3, 4], Some(2), Order::NewestFirst, Some(60), 9, vec![48, 36]),
        (&[3, 4], Some(2), Order::OldestFirst, None, 2, vec![36, 48]),
        (&[], Some(2), Order::OldestFirst, Some(57), 9, vec![58, 59, 60]),
        (&[], None, Order::OldestFirst, None, 2, vec![1, 2]),
        (&[5, 6, 7], None, Order::NewestFirst, None, 9, vec![]),
        (&[2, 8], None, Order::OldestFirst, None, 9, vec![]),
    ] {
        let after = after.map(|n: usize| keys[n - 1]);
        let listing = Listing { tags: tags(wanted), status, order, after, limit, ..listing() };
        assert_eq!(listed(store, listing.clone()).await, expected, "{wanted:?} in {listing:?}");
    }
}

pub async fn a_page_ends_at_its_bytes(store: &Arc<dyn Store>) {
    for n in 1..=4 {
        create(store, n, Effects { tags: vec![name("tag")], ..Effects::default() }).await.unwrap();
    }
    let each = header(1).summary.len();
    for (max_bytes, expected) in [(1, &[4][..]), (each, &[4]), (each + 1, &[4, 3])] {
        for tags in [vec![], vec![name("tag")]] {
            assert_eq!(listed(store, Listing { tags, max_bytes, ..listing() }).await, expected);
        }
    }
}

pub async fn a_released_tag_leads_to_the_other_games_alone(store: &Arc<dyn Store>) {
    let adding = Effects { tags: vec![name("tag")], ..Effects::default() };
    let releasing = Effects { released: vec![name("tag")], ..Effects::default() };
    let first = create(store, 1, adding.clone()).await.unwrap();
    create(store, 2, adding.clone()).await.unwrap();
    create(store, 3, Effects { released: vec![name("tag")], ..adding.clone() }).await.unwrap();
    store.append(Append { effects: releasing, ..append(&first, 2) }).await.unwrap();
    assert_eq!(tagged(store).await, [2]);
    store.append(Append { effects: adding, ..append(&first, 3) }).await.unwrap();
    assert_eq!(tagged(store).await, [2, 1]);
}

pub async fn an_alias_is_taken_once_until_it_is_released(store: &Arc<dyn Store>) {
    let first = create(store, 1, aliases(&[alias("a", 1)])).await.unwrap();
    store.append(Append { effects: aliases(&[alias("b", 2)]), ..append(&first, 2) }).await.unwrap();
    let record =
        |n, claim: &Claim, number| Some(Aliased::Record { id: id(n), key: claim.key, number });
    let names = ["b", "c", "a"].map(name);
    assert_eq!(
        store.resolve(&names).await,
        Ok(vec![record(1, &first, 2), None, record(1, &first, 1)])
    );
    for taken in [[alias("c", 1), alias("b", 1)], [alias("c", 1), alias("c", 1)]] {
        assert_eq!(create(store, 2, aliases(&taken)).await.err(), Some(StoreError::LostRace));
    }

    // An alias that is added and released in one write must still be free, and only its own game
    // can release it.
    let passing =
        |text| Effects { released: ["b", "c"].map(name).into(), ..aliases(&[alias(text, 1)]) };
    assert_eq!(create(store, 2, passing("b")).await.err(), Some(StoreError::LostRace));
    let second = create(store, 2, passing("c")).await.unwrap();
    assert_eq!(store.resolve(&names[..2]).await, Ok(vec![record(1, &first, 2), None]));
    store.append(Append { effects: passing("c"), ..append(&first, 3) }).await.unwrap();
    store
        .append(Append { effects: aliases(&[alias("b", 2)]), ..append(&second, 2) })
        .await
        .unwrap();
    assert_eq!(
        store.resolve(&names).await,
        Ok(vec![record(2, &second, 2), None, record(1, &first, 1)])
    );
}

pub async fn one_of_many_racers_gets_an_alias(store: &Arc<dyn Store>) {
    let mut racers = JoinSet::new();
    for n in 0..24 {
        let (store, ours) = (Arc::clone(store), store.create(game(n)).await.unwrap());
        let mut both = [alias("a", 1), alias("b", 1)];
        both.rotate_left(usize::from(n % 2 == 0));
        racers.spawn(async move {
            let wanted = match n % 3 {
                0 => create(&store, 100 + n, aliases(&both)).await.map(drop),
                1 => store.append(Append { effects: aliases(&both), ..append(&ours, 2) }).await,
                _ => return store.append(append(&ours, 2)).await.map(|()| false),
            };
            if wanted == Err(StoreError::LostRace) { Ok(false) } else { wanted.map(|()| true) }
        });
    }
    assert_eq!(racers.join_all().await.into_iter().filter(|won| won.clone().unwrap()).count(), 1);
}

pub async fn a_refused_write_has_no_effects(store: &Arc<dyn Store>) {
    let ours = create(store, 1, aliases(&[alias("taken", 1)])).await.unwrap();
    let [free, taken] = ["free", "taken"].map(|text| all_effects(5, alias(text, 1)));
    assert_eq!(create(store, 1, free.clone()).await.err(), Some(StoreError::Conflict));
    assert_eq!(create(store, 2, taken.clone()).await.err(), Some(StoreError::LostRace));
    for (effects, number, error) in
        [(free, 3, StoreError::Conflict), (taken, 2, StoreError::LostRace)]
    {
        assert_eq!(store.append(Append { effects, ..append(&ours, number) }).await, Err(error));
    }
    assert_eq!(store.read(ours.key, 0, 10).await, Ok(vec![record(1)]));
    assert_eq!((listed(store, listing()).await, tagged(store).await), (vec![1], vec![]));
    assert_eq!(store.resolve(&[name("free")]).await, Ok(vec![None]));
    assert_eq!((feed_times(store).await, members(store, "board").await), (vec![0], vec![]));
    store.append(append(&ours, 2)).await.unwrap();
}

pub async fn the_feed_keeps_its_order_and_comes_in_pages(store: &Arc<dyn Store>) {
    assert_eq!(whole_feed(store).await, [FeedRow { mark: Mark::default(), body: None }]);
    let ours = create(store, 1, entries(&[30, 10])).await.unwrap();
    create(store, 2, entries(&[20])).await.unwrap();
    store.append(Append { effects: entries(&[50, 40]), ..append(&ours, 2) }).await.unwrap();
    assert_eq!(feed_times(store).await, [0, 30, 10, 20, 50, 40]);
    let (rows, each) = (whole_feed(store).await, entry(10).body.len());
    let from = rows[2].mark.position;
    for (limit, max_bytes, expected) in
        [(2, usize::MAX, 2..4), (9, 1, 2..4), (9, each + 1, 2..5), (9, 99, 2..6)]
    {
        assert_eq!(store.feed(from, limit, max_bytes).await.unwrap(), rows[expected]);
    }
    assert_eq!(store.feed(rows[5].mark.position + 1, 9, 99).await, Ok(vec![]));
}

pub async fn entries_expire_from_the_start(store: &Arc<dyn Store>) {
    let ours = create(store, 1, entries(&[10, 20, 40, 30, 50])).await.unwrap();
    let last = whole_feed(store).await[5].mark;
    for (until, expected) in
        [(9, &[0, 10, 20, 40, 30, 50][..]), (35, &[-20, 40, 30, 50]), (50, &[-50])]
    {
        store.expire(until).await.unwrap();
        assert_eq!(feed_times(store).await, expected);
    }
    store.append(Append { effects: entries(&[60]), ..append(&ours, 2) }).await.unwrap();
    assert_eq!((whole_feed(store).await[0].mark, feed_times(store).await), (last, vec![-50, 60]));
}

pub async fn deleting_leaves_marks_and_tombstones(store: &Arc<dyn Store>) {
    let lasting = Alias { outlives_deletion: true, ..alias("lasting", 1) };
    let ours = create(store, 1, all_effects(10, lasting)).await.unwrap();
    create(store, 2, all_effects(20, alias("other", 1))).await.unwrap();
    let (due, checkpoint) = (Some(Some(5)), Some(b"state".into()));
    let effects = all_effects(30, alias("brief", 2));
    store.append(Append { due, checkpoint, effects, ..append(&ours, 2) }).await.unwrap();
    // In a shared store, the second of its entries has no position yet.
    store.delete(ours.clone(), entry(40)).await.unwrap();
    assert_eq!(store.delete(ours.clone(), entry(50)).await, Err(StoreError::Conflict));

    let times = feed_times(store).await;
    assert!(times == [0, -10, 20, -30, 40] || store.is_shared(), "{times:?}");
    assert_eq!(Vec::from_iter(times.into_iter().filter(|&time| time > 0)), [20, 40]);
    assert_eq!(store.find(id(1), KIND).await, Ok(None));
    assert_eq!(store.read(ours.key, 0, 10).await, Ok(vec![]));
    assert_eq!(store.due(scan(i64::MAX)).await, Ok(vec![]));
    assert_eq!(store.append(append(&ours, 3)).await, Err(StoreError::Conflict));
    assert_eq!((listed(store, listing()).await, tagged(store).await), (vec![2], vec![2]));
    assert_eq!(top(&**store, "board").await[0].games, 3);

    let names = ["lasting", "brief"].map(name);
    store.expire(39).await.unwrap();
    assert_eq!(store.resolve(&names).await, Ok(vec![Some(Aliased::Deleted), None]));
    assert_eq!(create(store, 3, aliases(&[lasting])).await.err(), Some(StoreError::LostRace));
    store.expire(40).await.unwrap();
    let next =
        create(store, 3, Effects { aliases: vec![lasting], ..entries(&[60]) }).await.unwrap();
    let mark = whole_feed(store).await[1].mark;
    store.delete(next, entry(70)).await.unwrap();
    assert_eq!(whole_feed(store).await[1], FeedRow { mark, body: None });
}

pub async fn an_inactive_game_takes_its_aliases_and_leaves_its_entries(store: &Arc<dyn Store>) {
    let lasting = Alias { outlives_deletion: true, ..alias("lasting", 1) };
    let ours = create(store, 1, all_effects(10, lasting)).await.unwrap();
    assert_eq!(store.delete_if_inactive(ours.key, 10).await, Ok(true));
    assert_eq!(store.resolve(&[lasting.name]).await, Ok(vec![None]));
    assert_eq!((feed_times(store).await, tagged(store).await), (vec![0, 10], vec![]));
    assert_eq!(members(store, "board").await, ["ann"]);
}
