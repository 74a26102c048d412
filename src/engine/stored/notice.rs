//! What an entry of the feed holds.

use prost::Message;
use uuid::Uuid;

use super::envelope::{Location, decode, fixed, stored};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::engine::{Game, Stage};
use crate::store::{Entry, Kind};

const LOCATION: Location = Location { game: GameId(Uuid::nil()), number: 0 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Milestone {
    Reached(Stage),
    Deleted,
}

/// The milestones in the order of their stored numbers, from 1.
const MILESTONES: [Milestone; 4] = [
    Milestone::Reached(Stage::Created),
    Milestone::Reached(Stage::Started),
    Milestone::Reached(Stage::Ended),
    Milestone::Deleted,
];

/// An entry of the feed, decoded: a game has reached a stage, or has been deleted.
pub struct Notice {
    pub kind: Kind,
    pub id: GameId,
    pub milestone: Milestone,
    pub status: i32,
    summary: Vec<u8>,
}

impl Notice {
    pub(in crate::engine) fn reached<G: Game>(
        id: GameId,
        stage: Stage,
        game: &G,
        time: Time,
    ) -> Entry {
        let (status, summary) = (game.status(), game.summary(time).encode_to_vec());
        Self { kind: G::KIND, id, milestone: Milestone::Reached(stage), status, summary }.seal(time)
    }

    pub(in crate::engine) fn deleted(kind: Kind, id: GameId, time: Time) -> Entry {
        Self { kind, id, milestone: Milestone::Deleted, status: 0, summary: Vec::new() }.seal(time)
    }

    /// The body of this entry with another summary.
    pub(in crate::engine) fn seal_with(self, summary: &impl Message) -> Vec<u8> {
        Self { summary: summary.encode_to_vec(), ..self }.body()
    }

    fn seal(self, time: Time) -> Entry {
        Entry { time: time.0, body: self.body() }
    }

    fn body(self) -> Vec<u8> {
        let number = (1..).zip(MILESTONES).find(|(_, milestone)| *milestone == self.milestone);
        let notice = stored::Notice {
            kind: self.kind.0.into(),
            game_id: self.id.0.into_bytes().into(),
            milestone: number.map_or(0, |(number, _)| number),
            status: self.status,
            summary: self.summary,
        };
        LOCATION.seal(&notice)
    }

    pub fn unseal(body: &[u8]) -> Result<Self, Corrupt> {
        let stored::Notice { kind, game_id, milestone, status, summary } = LOCATION.unseal(body)?;
        let known = (1..).zip(MILESTONES).find(|(number, _)| *number == milestone);
        Ok(Self {
            kind: Kind(kind.try_into().map_err(|_| Corrupt::IMPOSSIBLE)?),
            id: GameId(Uuid::from_bytes(fixed(game_id)?)),
            milestone: known.ok_or(Corrupt::IMPOSSIBLE)?.1,
            status,
            summary,
        })
    }

    pub fn summary<G: Game>(&self) -> Result<G::Summary, Corrupt> {
        decode(&self.summary)
    }
}
