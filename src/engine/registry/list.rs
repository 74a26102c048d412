//! Listing games from their headers, newest first. No game is loaded.

use super::Registry;
use crate::common::hmac::hmac;
use crate::common::violations::Violations;
use crate::engine::envelope::Location;
use crate::engine::{Error, Game};
use crate::store::{Key, Listing};

const DEFAULT_PAGE_SIZE: u32 = 50;
const MAX_PAGE_SIZE: u32 = 1_000;

pub struct PageRequest {
    pub size: i32,
    pub token: String,
    /// 0 for any.
    pub status: i32,
    /// Those found so far in the same request.
    pub violations: Violations,
}

impl<G: Game> Registry<G> {
    /// A page of games, each made by `item` from its id, status and summary, and the next page's
    /// token.
    pub async fn list<T>(
        &self,
        PageRequest { size, token, status, mut violations }: PageRequest,
        item: impl Fn(String, i32, G::Summary) -> T,
    ) -> Result<(Vec<T>, String), Error> {
        self.shared.check_running()?;
        let limit = match u32::try_from(size) {
            Ok(0) => DEFAULT_PAGE_SIZE,
            Ok(size) => size.min(MAX_PAGE_SIZE),
            Err(_) => {
                violations
                    .add("page_size", format_args!("{size} is negative; use 1 to {MAX_PAGE_SIZE}"));
                0
            }
        };
        let before = self.key_in(&token, status);
        if before.is_none() && !token.is_empty() {
            violations.add("page_token", "not a token of this list; use a next_page_token, with the status that it came with");
        }
        violations.or(())?;

        let listing = Listing {
            kind: G::KIND,
            status: Some(status).filter(|&status| status != 0),
            tags: Vec::new(),
            order: crate::store::Order::NewestFirst,
            after: before,
            max_bytes: usize::MAX,
            limit: limit + 1,
        };
        let mut games = self.shared.health.read(self.shared.store.list(listing).await)?;
        let more = u32::try_from(games.len()) == Ok(limit + 1) && games.pop().is_some();
        let next = games
            .last()
            .filter(|_| more)
            .map(|last| self.token(last.key, status))
            .unwrap_or_default();
        // A game whose summary is damaged is still listed, by its id and status.
        let items = games.into_iter().map(|game| {
            item(
                game.id.to_string(),
                game.status,
                Location::summary_of(game.id).unseal(&game.summary).unwrap_or_default(),
            )
        });
        Ok((items.collect(), next))
    }

    /// A page starts after a key, not at an offset, so new games never shift it.
    fn token(&self, key: Key, status: i32) -> String {
        let scope: [&[u8]; 4] =
            [b"page token", &[G::KIND.0], &status.to_be_bytes(), &key.0.to_be_bytes()];
        format!("{:x}-{}", key.0, hex::encode(&hmac(&self.shared.store.secret(), &scope)[..6]))
    }

    fn key_in(&self, token: &str, status: i32) -> Option<Key> {
        let key = Key(i64::from_str_radix(token.split_once('-')?.0, 16).ok()?);
        (self.token(key, status) == token).then_some(key)
    }
}
