//! Listing games from their headers. No game is loaded.

use prost::Message;

use super::Registry;
use crate::common::hmac::hmac;
use crate::common::ids::GameId;
use crate::common::labels::Labels;
use crate::common::pages::{page_size, page_start};
use crate::common::violations::Violations;
use crate::engine::stored::envelope::Location;
use crate::engine::{Error, Game, Sender, tags};
use crate::store::{Key, Listed, Listing, Name, Order};

/// A page ends once it has this much, which with the largest summary is still under 1 MiB.
const PAGE_BYTES: usize = 800 << 10;

pub struct PageRequest {
    pub size: i32,
    pub token: String,
    /// The status to list, or 0 for any.
    pub status: i32,
    pub labels: Labels,
    pub user_id: String,
    /// The invalid fields already found in the same request.
    pub violations: Violations,
}

pub struct Summarized<G: Game> {
    pub key: Key,
    pub id: GameId,
    pub status: i32,
    /// Empty if the stored summary is damaged.
    pub summary: G::Summary,
}

impl<G: Game> Registry<G> {
    /// A page of games, newest first and each made by `item` from its id, status and summary, and
    /// the next page's token.
    pub async fn list<T: Message>(
        &self,
        sender: &Sender,
        PageRequest { size, token, status, labels, user_id, mut violations }: PageRequest,
        item: impl Fn(String, i32, G::Summary) -> T,
    ) -> Result<(Vec<T>, String), Error> {
        let user_id = sender.user_for(user_id)?;
        let mut remaining = page_size(size, &mut violations);
        violations.check_labels(&labels);
        violations.check_user_id("user_id", &user_id);
        let tags = tags::of::<G>(&labels, [user_id.as_str()]);
        let key_in = |token: &str| {
            let key = Key(i64::from_str_radix(token.split_once('-')?.0, 16).ok()?);
            (self.token(key, status, &tags) == token).then_some(key)
        };
        let mut after = page_start(&token, key_in, &mut violations);
        violations.or(())?;

        // What is stored may be far more than what is shown, so a page can take several reads.
        let (mut items, mut bytes) = (Vec::new(), 0);
        loop {
            let only = Some(status).filter(|&status| status != 0);
            let (games, more) =
                self.tagged(&tags, only, Order::NewestFirst, after, remaining + 1).await?;
            for game in games {
                if let Some(last) = after.filter(|_| remaining == 0 || bytes >= PAGE_BYTES) {
                    return Ok((items, self.token(last, status, &tags)));
                }
                let item = item(game.id.to_string(), game.status, game.summary);
                (remaining, bytes, after) =
                    (remaining - 1, bytes + item.encoded_len(), Some(game.key));
                items.push(item);
            }
            if !more {
                return Ok((items, String::new()));
            }
        }
    }

    /// Up to `limit` games that have all of `tags`, and whether there may be more.
    pub async fn tagged(
        &self,
        tags: &[Name],
        status: Option<i32>,
        order: Order,
        after: Option<Key>,
        limit: u32,
    ) -> Result<(Vec<Summarized<G>>, bool), Error> {
        self.shared.check_running()?;
        let (kind, tags, max_bytes) = (G::KIND, tags.into(), PAGE_BYTES);
        let listing = Listing { kind, status, tags, order, after, limit, max_bytes };
        let games = self.shared.read(self.shared.store.list(listing).await)?;
        let bytes: usize = games.iter().map(|game| game.summary.len()).sum();
        let more = u32::try_from(games.len()) == Ok(limit) || bytes >= max_bytes;
        let summarize = |Listed { key, id, status, summary }| {
            let summary = Location::summary_of(id).unseal(&summary).unwrap_or_default();
            Summarized { key, id, status, summary }
        };
        Ok((games.into_iter().map(summarize).collect(), more))
    }

    pub async fn newest(&self, tag: Name) -> Result<Option<Summarized<G>>, Error> {
        Ok(self.tagged(&[tag], None, Order::NewestFirst, None, 1).await?.0.pop())
    }

    /// The store's name for a leaderboard of this kind of game.
    pub fn leaderboard(&self, name: &str) -> String {
        tags::board::<G>(name)
    }

    /// A page starts after a key, not at an offset, so new games never shift it.
    fn token(&self, key: Key, status: i32, tags: &[Name]) -> String {
        let tags: Vec<u8> = tags.iter().flat_map(|tag| tag.0).collect();
        let scope: [&[u8]; 5] =
            [b"page token", &[G::KIND.0], &status.to_be_bytes(), &key.0.to_be_bytes(), &tags];
        format!("{:x}-{}", key.0, hex::encode(&hmac(&self.shared.store.secret(), &scope)[..6]))
    }
}
