//! Making sure that the synchronous standbys have what has been read.
//!
//! A commit whose wait for the standbys was cut short is visible all the same, so a retry would
//! find it and report a success that a failover can undo. A standby that confirms any later write
//! has that commit too.

use std::time::Instant;

use tokio::sync::Mutex;

use crate::store::StoreError;

/// When the last write began, and how it ended.
#[derive(Default)]
pub struct Confirmation(Mutex<Option<(Instant, Result<(), StoreError>)>>);

impl Confirmation {
    /// Gives the outcome of a write that began after this call: `write`, or another caller's. So
    /// all who call while one write is under way share the next.
    pub async fn share(
        &self,
        write: impl Future<Output = Result<(), StoreError>>,
    ) -> Result<(), StoreError> {
        let asked = Instant::now();
        let mut last = self.0.lock().await;
        match &*last {
            Some((began, outcome)) if *began > asked => outcome.clone(),
            _ => last.insert((Instant::now(), write.await)).1.clone(),
        }
    }
}
