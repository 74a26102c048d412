//! SQLite keeps the newest records in a journal, and compacts them into chunks.

use std::sync::Arc;

use prometheus_client::metrics::histogram::Histogram;
use rand::prelude::*;
use rusqlite::Connection;
use snakepit::internals::common::ids::GameId;
use snakepit::internals::store::conformance::{rewrite, rewritten};
use snakepit::internals::store::*;
use tempfile::{TempDir, tempdir};
use tokio::task::JoinSet;

/// Large, so that a few thousand bring on a compaction.
const RECORD_BYTES: usize = 4_000;

fn open(folder: &TempDir) -> Arc<SqliteStore> {
    SqliteStore::open(folder.path(), Histogram::new([])).unwrap().into()
}

/// The store as a crash at this instant would leave it.
fn crash_image(folder: &TempDir) -> TempDir {
    let image = tempdir().unwrap();
    back_up(folder.path(), image.path()).unwrap();
    image
}

fn record(number: u32) -> Record {
    Record { number, body: vec![number as u8; RECORD_BYTES] }
}

async fn create(store: &dyn Store, n: u128) -> Claim {
    let id = GameId(uuid::Uuid::from_u128(n));
    let (header, effects) = (Header { status: 1, summary: vec![] }, Effects::default());
    let records = vec![record(1).body];
    let game = NewGame { id, kind: Kind(1), time: 1, header, due: None, records, effects };
    store.create(game).await.unwrap()
}

fn next(claim: &Claim, number: u32) -> Append {
    Append {
        claim: claim.clone(),
        first: number,
        records: vec![record(number).body],
        time: 1,
        header: None,
        due: None,
        checkpoint: None,
        effects: Effects::default(),
        is_urgent: false,
    }
}

fn database(folder: &TempDir) -> Connection {
    Connection::open(folder.path().join("snakepit.db")).unwrap()
}

fn number(folder: &TempDir, query: &str) -> u32 {
    database(folder).query_row(query, [], |row| row.get(0)).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn reads_and_appends_see_one_history_while_records_are_compacted() {
    let folder = tempdir().unwrap();
    let (store, mut games) = (open(&folder), JoinSet::new());
    for n in 0..300 {
        let store = store.clone();
        games.spawn(async move {
            let claim = create(&*store, n).await;
            for number in 2..=12 {
                store.append(next(&claim, number)).await.unwrap();
                assert_eq!(store.append(next(&claim, number)).await, Err(StoreError::Conflict));
                let read = store.read(claim.key, 0, 20).await;
                assert!(read == Ok((1..=number).map(record).collect()));
            }
        });
    }
    games.join_all().await;
    assert!(number(&folder, "SELECT count(*) FROM chunks") >= 300, "nothing was compacted");
    store.close().await;
    assert_eq!(number(&folder, "SELECT sum(last - first + 1) FROM chunks"), 3_300);
    assert_eq!(number(&folder, "SELECT count(*) FROM journal"), 0);
}

#[tokio::test(flavor = "multi_thread")]
async fn whoever_finds_an_alias_can_read_its_record_before_the_write_is_answered() {
    let folder = tempdir().unwrap();
    let store = open(&folder);
    let claim = create(&*store, 1).await;
    // The log fills now and then, and a commit that empties it returns long after it is visible.
    for number in 2..20_u32 {
        let name = Name::new("alias", &[&number.to_le_bytes()]);
        let aliases = vec![Alias { name, number, outlives_deletion: false }];
        let (records, effects) =
            (vec![vec![1; 1 << 20]], Effects { aliases, ..Effects::default() });
        let reading = async {
            while store.resolve(&[name]).await.unwrap() == [None] {}
            store.read(claim.key, number - 1, 1).await.unwrap().len()
        };
        let writing = store.append(Append { records, effects, ..next(&claim, number) });
        assert_eq!(tokio::join!(writing, reading), (Ok(()), 1));
    }
}

#[tokio::test]
async fn a_crash_at_any_step_of_a_compaction_leaves_what_the_store_in_memory_has() {
    let (mut folder, mut rng) = (tempdir().unwrap(), StdRng::seed_from_u64(14));
    let (mut store, model) = (open(&folder), MemoryStore::default());
    let mut games = Vec::new();
    for n in 0..24 {
        create(&model, n).await;
        games.push((create(&*store, n).await, 2));
    }
    let (mut crashes_midway, mut compactions, mut was_compacting) = (0, 0, false);
    for time in 2..400 {
        let (claim, first) = games.choose_mut(&mut rng).unwrap();
        let count = rng.random_range(1..30);
        let records = (*first..*first + count).map(|number| record(number).body).collect();
        let due =
            rng.random_bool(0.5).then(|| rng.random_bool(0.8).then(|| rng.random_range(0..99)));
        let append = Append { records, time, due, ..next(claim, *first) };
        *first += count;
        assert_eq!(store.append(append.clone()).await, model.append(append).await);
        if time % 7 == 0 {
            let last = *first - 1;
            let rewrite = rewrite(claim, last, &[last / 2, last]);
            assert_eq!(store.rewrite(rewrite.clone()).await, model.rewrite(rewrite).await);
        }
        if time % 40 == 0 {
            let (claim, entry) = (&games.choose(&mut rng).unwrap().0, Entry { time, body: vec![] });
            let deleted = store.delete(claim.clone(), entry.clone()).await;
            assert_eq!(deleted, model.delete(claim.clone(), entry).await);
        }
        // The journal is this long only from the start of a compaction until it is trimmed.
        let is_compacting =
            number(&folder, "SELECT coalesce(sum(length(body)), 0) FROM journal") > 8 << 20;
        compactions += u32::from(was_compacting && !is_compacting);
        if (is_compacting && crashes_midway < 4 * (compactions + 1) && time % 3 == 0)
            || (was_compacting && !is_compacting)
        {
            crashes_midway += u32::from(is_compacting);
            let image = crash_image(&folder);
            store.close().await;
            (store, folder) = (open(&image), image);
            for (Claim { key, .. }, _) in &games {
                assert!(store.read(*key, 0, 9_999).await == model.read(*key, 0, 9_999).await);
            }
        }
        was_compacting = is_compacting;
        let scan = Scan { kind: Kind(1), until: 50, after: None, limit: 8 };
        assert_eq!(store.due(scan).await, model.due(scan).await);
    }
    assert!(compactions >= 2 && crashes_midway >= 8, "{compactions}, {crashes_midway}");
}

#[tokio::test]
async fn a_rewrite_outlasts_a_crash_wherever_its_records_were() {
    let folder = tempdir().unwrap();
    let store = open(&folder);
    let claim = create(&*store, 1).await;
    let several = |first: u32| Append {
        records: (first..first + 10).map(|number| record(number).body).collect(),
        checkpoint: Some(b"old".into()),
        ..next(&claim, first)
    };
    store.append(several(2)).await.unwrap();
    store.close().await;
    let store = open(&folder);
    store.append(several(12)).await.unwrap();
    let places = "SELECT (SELECT max(number) FROM records), max(last), count(*) FROM chunks";
    assert_eq!(database(&folder).query_row(places, [], |row| row.try_into()), Ok((1, 11, 2)));

    // The append shares the rewrite's transaction, and the journal still has the old bytes.
    let changed = [1, 2, 6, 7, 11, 12, 21];
    tokio::try_join!(store.rewrite(rewrite(&claim, 21, &changed)), store.append(next(&claim, 22)))
        .unwrap();
    assert_eq!(number(&folder, "SELECT count(*) FROM journal"), 2);
    let kept = |n| if changed.contains(&n) { rewritten(n) } else { record(n) };
    let image = crash_image(&folder);
    for (store, folder) in [(store, &folder), (open(&image), &image)] {
        store.append(next(&claim, 23)).await.unwrap();
        assert!(store.read(claim.key, 0, 99).await == Ok((1..=23).map(kept).collect()));
        store.close().await;
        let store = open(folder);
        assert!(store.read(claim.key, 0, 99).await == Ok((1..=23).map(kept).collect()));
        let found = store.find(GameId(uuid::Uuid::from_u128(1)), Kind(1)).await;
        assert_eq!(found.unwrap().unwrap().checkpoint, Some(rewritten(21)));
    }
}

#[tokio::test]
async fn a_damaged_page_keeps_no_other_games_records_from_being_compacted() {
    let folder = tempdir().unwrap();
    let store = open(&folder);
    let (damaged, sound) = (create(&*store, 1).await, create(&*store, 2).await);
    store.close().await;
    // Each game has so many chunks that their ends are on different pages of the index.
    let chunks = "WITH RECURSIVE n(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM n WHERE n < 2000)
                  INSERT INTO chunks SELECT key, n, n, 1, x'1a00' FROM games, n ORDER BY key, n";
    database(&folder).execute(chunks, []).unwrap();

    // A record awaits compaction, and the page that it is bound for is ruined.
    let store = open(&folder);
    store.append(next(&damaged, 2_001)).await.unwrap();
    let folder = crash_image(&folder);
    let path = folder.path().join("snakepit.db");
    let mut file = std::fs::read(&path).unwrap();
    // The index's cell for game 1, record 2000 and row 1999.
    let cell = [4, 9, 2, 2, 0x07, 0xd0, 0x07, 0xcf];
    let pages = file.chunks_mut(4_096).filter(|page| page.windows(8).any(|bytes| bytes == cell));
    assert!(pages.map(|page| page.fill(0xff)).count() > 0);
    std::fs::write(&path, file).unwrap();

    let store = open(&folder);
    assert!(matches!(store.read(damaged.key, 0, 3_000).await, Err(StoreError::Damaged(_))));
    store.append(next(&sound, 2_001)).await.unwrap();
    store.close().await;
    assert_eq!(number(&folder, "SELECT max(last) FROM chunks WHERE game = 2"), 2_001);
    assert!(open(&folder).read(damaged.key, 2_000, 9).await == Ok(vec![record(2_001)]));
}

#[tokio::test]
async fn damage_to_the_journal_changes_only_its_own_record_or_else_refuses_the_store() {
    let folder = tempdir().unwrap();
    let store = open(&folder);
    let (first, second) = (create(&*store, 1).await, create(&*store, 2).await);
    let longer = Append { records: vec![record(2).body, record(3).body], ..next(&first, 2) };
    tokio::try_join!(store.append(longer), store.append(next(&second, 2))).unwrap();
    let damaged = |damage: &str| {
        let image = crash_image(&folder);
        assert!(database(&image).execute(&format!("UPDATE journal SET {damage}"), []).unwrap() > 0);
        (SqliteStore::open(image.path(), Histogram::new([])), image)
    };
    let flipped = Record { number: 3, body: vec![7; RECORD_BYTES] };
    for (damage, third) in [
        ("contents = substr(contents, 2)", record(3)),
        ("spare = x''", record(3)),
        ("body = unhex(replace(hex(body), '03', '07'))", flipped),
    ] {
        let (store, _image) = damaged(damage);
        let store = store.unwrap();
        assert!(store.read(first.key, 1, 9).await == Ok(vec![record(2), third]), "{damage}");
        assert!(store.read(second.key, 1, 9).await == Ok(vec![record(2)]), "{damage}");
    }
    // A history is never served short.
    let (store, _image) = damaged("body = x''");
    let emptied = Record { number: 2, body: Vec::new() };
    assert_eq!(store.unwrap().read(second.key, 1, 9).await, Ok(vec![emptied]));
    let refusal = damaged("contents = x'', spare = x'00'").0.err().unwrap().to_string();
    assert!(refusal.contains("damaged; restore a backup"), "{refusal}");
}
