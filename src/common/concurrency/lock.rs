//! The one way to take a standard mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, so that one panic does not spread. No holder leaves its data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
