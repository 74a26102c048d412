//! Taking a user's id, name and piece out of a game.

use std::collections::{BTreeMap, BTreeSet};

use super::Ladders;
use crate::common::names::default_name;
use crate::engine::Mentions;
use crate::games::ladders::rules::{PlayerId, default_piece};
use crate::v1::{self, game_event::Kind};

impl Ladders {
    /// Each seat of the user's gets the first default piece that nobody else has ever had in this
    /// game, so pieces are distinct at every event of its history.
    pub(super) fn anonymize(&mut self, user: &str, mentions: &mut Mentions<Self>) {
        let (theirs, others): (Vec<_>, Vec<_>) =
            players(mentions).partition(|player| player.user_id == user);
        let mut taken = BTreeSet::from_iter(others.iter().map(|player| player.piece.clone()));
        let mut pieces = BTreeMap::new();
        let mut defaults = |id: PlayerId| {
            let piece = pieces.entry(id).or_insert_with(|| default_piece(&mut taken));
            (String::new(), default_name(id.0), piece.clone())
        };
        for player in theirs {
            (player.user_id, player.name, player.piece) = defaults(PlayerId(player.player_id));
        }
        for player in self.game.players.iter_mut().filter(|player| player.user == user) {
            (player.user, player.name, player.piece) = defaults(player.id);
        }
    }
}

fn players(mentions: &mut Mentions<Ladders>) -> impl Iterator<Item = &mut v1::Player> {
    let Mentions { first_fact, facts, summaries } = mentions;
    let events = [first_fact].into_iter().chain(facts);
    let in_events = events.flat_map(|event| match &mut event.kind {
        Some(Kind::Created(game)) => &mut game.players[..],
        Some(Kind::Joined(player)) => std::slice::from_mut(player),
        _ => &mut [],
    });
    in_events.chain(summaries.iter_mut().flat_map(|summary| &mut summary.players))
}
