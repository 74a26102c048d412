//! Figures that a full run must reach. A miss fails the run, once everything has been measured.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static MISSED: AtomicBool = AtomicBool::new(false);

pub fn target(what: &str, is_met: bool) {
    if !is_met && !super::is_brief() {
        eprintln!("missed: {what}");
        MISSED.store(true, Relaxed);
    }
}

pub fn conclude() {
    assert!(!MISSED.load(Relaxed), "a target was missed");
}
