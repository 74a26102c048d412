//! The flags of `snakepit serve`, as people get them wrong.

use crate::support::{Outcome, snakepit};

#[test]
fn a_retention_without_a_unit_is_pointed_to_days() {
    for retain in ["30", "1d30", "30x"] {
        let said = snakepit(&format!("serve --store memory --retain {retain}")).is_misused();
        assert!(said.contains("30d") && !said.contains("ms") && !said.contains("sec"), "{said}");
    }
}

#[test]
fn a_bad_key_is_refused_by_its_fault_and_is_not_shown() {
    for (key, fault) in [
        ("secret\n", "ends with a newline"),
        ("secret\r\n", "ends with a newline"),
        ("secret\nsecret", r"has the character '\n'"),
        ("secret\u{a0}", r"has the character '\u{a0}'"),
    ] {
        let said = snakepit("serve --store memory --listen 127.0.0.1:0")
            .env("SNAKEPIT_API_KEY", key)
            .fails();
        assert!(said.contains(fault) && !said.contains("secret"), "{said}");
    }
}
