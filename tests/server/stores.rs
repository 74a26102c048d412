//! The one conformance suite, against each store.

mod memory {
    snakepit::store_conformance!((snakepit::internals::store::MemoryStore::default(), ()));
}

mod sqlite {
    snakepit::store_conformance!({
        let folder = tempfile::tempdir().unwrap();
        let batch_size = prometheus_client::metrics::histogram::Histogram::new([]);
        (snakepit::internals::store::SqliteStore::open(folder.path(), batch_size).unwrap(), folder)
    });
}

/// SQLite keeps the newest records in a table of their own, and files them in bulk.
mod filing {
    use std::path::Path;

    use prometheus_client::metrics::histogram::Histogram;
    use rusqlite::Connection;
    use snakepit::internals::common::ids::GameId;
    use snakepit::internals::store::*;
    use tokio::task::JoinSet;

    fn open(folder: &Path) -> std::sync::Arc<SqliteStore> {
        SqliteStore::open(folder, Histogram::new([])).unwrap().into()
    }

    fn record(number: u32) -> Record {
        Record { number, body: vec![number as u8; 100] }
    }

    async fn create(store: &SqliteStore, n: u128) -> Claim {
        let id = GameId(uuid::Uuid::from_u128(n));
        let (header, effects) = (Header { status: 1, summary: vec![] }, Effects::default());
        let records = vec![record(1).body];
        let game = NewGame { id, kind: Kind(1), time: 1, header, due: None, records, effects };
        store.create(game).await.unwrap()
    }

    async fn append(store: &SqliteStore, claim: &Claim, number: u32) -> Result<(), StoreError> {
        let append = Append {
            claim: claim.clone(),
            first: number,
            records: vec![record(number).body],
            time: 1,
            header: None,
            due: None,
            checkpoint: None,
            effects: Effects::default(),
        };
        store.append(append).await
    }

    fn number(folder: &Path, query: &str) -> u32 {
        Connection::open(folder.join("snakepit.db"))
            .unwrap()
            .query_row(query, [], |row| row.get(0))
            .unwrap()
    }

    #[tokio::test(flavor = "multi_thread")]
    async fn reads_and_appends_see_one_history_while_records_are_filed() {
        let folder = tempfile::tempdir().unwrap();
        let (store, mut games) = (open(folder.path()), JoinSet::new());
        for n in 0..300 {
            let store = store.clone();
            games.spawn(async move {
                let claim = create(&store, n).await;
                for number in 2..=12 {
                    append(&store, &claim, number).await.unwrap();
                    assert_eq!(append(&store, &claim, number).await, Err(StoreError::Conflict));
                    assert_eq!(
                        store.read(claim.key, 0, 20).await,
                        Ok((1..=number).map(record).collect())
                    );
                }
            });
        }
        games.join_all().await;
        assert!(number(folder.path(), "SELECT count(*) FROM records") > 300, "nothing was filed");
        store.close().await;
        assert_eq!(number(folder.path(), "SELECT count(*) FROM records"), 3_600);
        assert_eq!(number(folder.path(), "SELECT count(*) FROM recent"), 0);
    }

    #[tokio::test]
    async fn a_damaged_page_keeps_no_other_games_records_from_being_filed() {
        let folder = tempfile::tempdir().unwrap();
        let store = open(folder.path());
        let (damaged, sound) = (create(&store, 1).await, create(&store, 2).await);
        for number in 2..=200 {
            append(&store, &damaged, number).await.unwrap();
            append(&store, &sound, number).await.unwrap();
        }
        store.close().await;

        // A record awaits filing, as after a crash, and the page that it is bound for is ruined.
        let (path, last) = (folder.path().join("snakepit.db"), [b"last".as_slice(); 25].concat());
        let database = Connection::open(&path).unwrap();
        database
            .execute("UPDATE records SET body = ?1 WHERE game = 1 AND number = 200", [&last])
            .unwrap();
        database.execute("INSERT INTO recent VALUES (1, 201, 1, x'00')", []).unwrap();
        drop(database);
        let mut file = std::fs::read(&path).unwrap();
        let page = file.windows(last.len()).position(|bytes| bytes == last).unwrap() / 4_096;
        file[page * 4_096..][..4_096].fill(0xff);
        std::fs::write(&path, file).unwrap();

        let store = open(folder.path());
        assert!(matches!(store.read(damaged.key, 0, 300).await, Err(StoreError::Damaged(_))));
        append(&store, &sound, 201).await.unwrap();
        store.close().await;
        assert_eq!(number(folder.path(), "SELECT max(number) FROM records WHERE game = 2"), 201);
        assert_eq!(number(folder.path(), "SELECT sum(game) FROM recent"), 1);
    }
}
