//! A stream gives back the memory that a burst of calls took, since no limit counts it afterwards.

use std::collections::HashMap;
use std::hash::Hash;

/// Capacity for this many is not worth giving back.
pub const KEPT: usize = 32;

pub fn shrink<K: Eq + Hash, V>(map: &mut HashMap<K, V>) {
    if map.capacity() > 2 * KEPT + 8 * map.len() {
        map.shrink_to(KEPT + map.len());
    }
}
