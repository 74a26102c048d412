//! The server's one source of chance: for ids, seeds, keys and the order of hash maps.

use std::hash::{BuildHasher, DefaultHasher, Hasher};
use std::sync::{Arc, Mutex};

use rand::distr::{Distribution, StandardUniform};
use rand::prelude::*;
use uuid::Uuid;

use crate::common::lock::lock;

/// By default it draws from the thread's cryptographically secure generator, and takes no lock.
#[derive(Debug, Clone, Default)]
pub struct Random {
    seeded: Option<Arc<Mutex<StdRng>>>,
}

impl Random {
    /// For a simulation: it and its clones give the same draws in every run.
    #[cfg(feature = "internals")]
    pub fn seeded(seed: u64) -> Self {
        Self { seeded: Some(Arc::new(Mutex::new(StdRng::seed_from_u64(seed)))) }
    }

    pub fn draw<T>(&self) -> T
    where
        StandardUniform: Distribution<T>,
    {
        self.seeded.as_ref().map_or_else(rand::random, |generator| lock(generator).random())
    }

    pub fn uuid(&self) -> Uuid {
        uuid::Builder::from_random_bytes(self.draw()).into_uuid()
    }

    pub(super) fn hasher(&self) -> KeyedHasher {
        let mut hasher = DefaultHasher::new();
        hasher.write_u128(self.draw());
        KeyedHasher(hasher)
    }
}

/// The standard library's hash with a secret prefix. As with its `RandomState`, no caller can choose
/// keys that collide, but a map's order follows from the generator.
#[derive(Clone)]
pub(super) struct KeyedHasher(DefaultHasher);

impl BuildHasher for KeyedHasher {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        self.0.clone()
    }
}
