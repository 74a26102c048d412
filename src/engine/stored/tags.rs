//! The names under which a store finds the games of a kind.

use crate::common::labels::Labels;
use crate::engine::{Game, IdempotencyKey};
use crate::store::{Alias, Name};

/// The tags of a game with these labels and users. An empty user id stands for nobody.
pub fn of<'a, G: Game>(labels: &Labels, users: impl IntoIterator<Item = &'a str>) -> Vec<Name> {
    let kind = [G::KIND.0];
    let labels = (labels.iter())
        .map(|(key, value)| Name::new("label", &[&kind, key.as_bytes(), value.as_bytes()]));
    let users = users.into_iter().filter(|user| !user.is_empty());
    labels.chain(users.map(|user| Name::new("user", &[&kind, user.as_bytes()]))).collect()
}

/// The alias of a request that names no game, such as one that creates a game.
pub fn request<G: Game>(key: &IdempotencyKey) -> Name {
    let purpose = if key.trusted == Some(false) { "guest's request" } else { "request" };
    Name::new(purpose, &[&[G::KIND.0], &key.id])
}

/// For a guest's request: its alias in a game that was stored before guests' ids were kept apart
/// from trusted callers'. It is the same as a trusted caller's alias for that id.
pub fn old_request<G: Game>(key: &IdempotencyKey) -> Option<Name> {
    (key.trusted == Some(false)).then(|| request::<G>(&IdempotencyKey { trusted: None, ..*key }))
}

/// Every name under which an earlier attempt with `key` may be stored: `alias`, and then any old one.
pub fn attempts<G: Game>(alias: Name, key: &IdempotencyKey) -> impl Iterator<Item = Name> + use<G> {
    [alias].into_iter().chain(old_request::<G>(key))
}

/// The alias that leads a request's retries to record `number`. It outlives the game, so that a
/// late retry does not create a deleted game again.
pub fn answered(name: Name, number: u32) -> Alias {
    Alias { name, number, outlives_deletion: true }
}

/// A leaderboard's name in the store.
pub fn board<G: Game>(leaderboard: &str) -> String {
    format!("{}:{leaderboard}", G::NAME)
}
