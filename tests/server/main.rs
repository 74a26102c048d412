//! Tests through a real server: in this process on port 0, or the binary itself.

mod stores;
