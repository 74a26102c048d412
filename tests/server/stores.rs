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
