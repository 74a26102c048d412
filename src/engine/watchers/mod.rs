//! Following what happens: to one game, or through the feed to all of them.

mod cursors;
mod feed;

pub use self::cursors::{Cursor, Next, Watchers};
pub use self::feed::FeedReader;
