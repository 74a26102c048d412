//! The API keys in force, which can change while the server runs.

use std::sync::{Arc, Mutex};

use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

use crate::common::lock::lock;

pub struct ApiKey {
    /// Comparing hashes takes the same time whatever the keys' lengths.
    pub hash: [u8; 32],
    pub withdrawn: CancellationToken,
}

#[derive(Clone, Default)]
pub struct ApiKeys(Arc<Mutex<Arc<[Arc<ApiKey>]>>>);

impl ApiKeys {
    /// Any key that is not among these is withdrawn.
    pub fn set<'a>(&self, keys: impl Iterator<Item = &'a str>) {
        let key = |text| {
            let hash = Sha256::digest(text).into();
            let new = || Arc::new(ApiKey { hash, withdrawn: CancellationToken::new() });
            self.find(text).unwrap_or_else(new)
        };
        let keys: Arc<[_]> = keys.map(key).collect();
        let before = std::mem::replace(&mut *lock(&self.0), Arc::clone(&keys));
        let gone = before.iter().filter(|old| keys.iter().all(|key| key.hash != old.hash));
        gone.for_each(|old| old.withdrawn.cancel());
    }

    pub(super) fn all(&self) -> Arc<[Arc<ApiKey>]> {
        Arc::clone(&lock(&self.0))
    }

    pub(super) fn find(&self, text: &str) -> Option<Arc<ApiKey>> {
        let hash: [u8; 32] = Sha256::digest(text).into();
        self.all().iter().find(|key| key.hash.ct_eq(&hash).into()).cloned()
    }
}
