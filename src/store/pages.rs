//! Cutting a page from a list or from the feed.

use super::{FeedRow, Key, Listed, Listing, Name, Order};

/// A condition on a game, with an index of the keys that meet it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filter {
    Any,
    Status(i32),
    Tag(Name),
}

impl Listing {
    /// The first key that the page could have.
    pub(super) fn start(&self) -> Key {
        match (self.after, self.order) {
            (None, Order::NewestFirst) => Key(i64::MAX),
            (None, Order::OldestFirst) => Key(0),
            (Some(after), _) => self.past(after),
        }
    }

    fn past(&self, Key(key): Key) -> Key {
        Key(key.saturating_add(if self.order == Order::NewestFirst { -1 } else { 1 }))
    }

    /// `seek` gives the first key that passes a filter, from a key on and in the listing's order.
    /// This is a leapfrog join: each filter skips to the key that the one before found, so the cost
    /// follows the rarest filter.
    pub(super) fn page<E>(
        &self,
        seek: impl Fn(Filter, Key) -> Result<Option<Key>, E>,
        game: impl Fn(Key) -> Result<Option<Listed>, E>,
    ) -> Result<Vec<Listed>, E> {
        let tags = self.tags.iter().copied().map(Filter::Tag);
        let filters = tags.chain([self.status.map_or(Filter::Any, Filter::Status)]);
        let (mut page, mut bytes) = (Vec::new(), 0);
        let (mut candidate, mut passed) = (self.start(), 0);
        for filter in filters.cycle() {
            let is_full = page.len() >= count(self.limit) || bytes >= self.max_bytes;
            let Some(key) = (if is_full { None } else { seek(filter, candidate)? }) else { break };
            (candidate, passed) = (key, if key == candidate { passed + 1 } else { 1 });
            if passed > self.tags.len() {
                page.extend(game(key)?.inspect(|game| bytes += game.summary.len()));
                (candidate, passed) = (self.past(key), 0);
            }
        }
        Ok(page)
    }
}

/// Cuts `rows` at `max_bytes`, as `Store::feed` describes.
pub fn feed_page<E>(
    rows: impl Iterator<Item = Result<FeedRow, E>>,
    max_bytes: usize,
) -> Result<Vec<FeedRow>, E> {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for row in rows {
        let row = row?;
        bytes += row.body.as_ref().filter(|_| !page.is_empty()).map_or(0, Vec::len);
        page.push(row);
        if bytes >= max_bytes {
            break;
        }
    }
    Ok(page)
}

pub fn count(number: u32) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}
