//! Seating the parties of a match, and the players of a rematch.

use super::{Ladders, Output};
use crate::common::time::Time;
use crate::engine::{self, Moment, Outbox, tags};
use crate::games::ladders::codec::show;
use crate::games::ladders::error::Error;
use crate::games::ladders::rules::{self, NewPlayer, Player, PlayerId, Status};
use crate::games::ladders::seating::{self, Party, Seated};
use crate::store::Name;
use crate::v1;

impl Ladders {
    fn seat(&mut self, party: Party, now: Time, out: &mut Outbox<Self>) -> Result<Seated, Error> {
        let first = self.game.sequence.next().0;
        out.key = party.request.map(|(key, _)| key);
        out.effects.users.extend(party.admitted);
        let mut seats = Vec::new();
        for player in party.players {
            let is_taken = self.game.players.iter().any(|other| other.piece == player.piece);
            let player =
                if is_taken { NewPlayer { piece: String::new(), ..player } } else { player };
            self.play(rules::Command::ServerJoin(player), now, out)?;
            seats.extend(self.game.players.last().map(|player| self.seat_of(player)));
        }
        out.effects.aliases.extend(party.request.map(|(_, alias)| tags::answered(alias, first)));
        Ok(Seated { game: self.id, seats })
    }

    pub(super) fn seat_parties(
        &mut self,
        parties: Vec<Party>,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Output, Error> {
        // A user who is already seated fails the whole call here. The store's alias would refuse it
        // too, but the rules would first fail with part of a party seated.
        let is_seated = |user| self.game.seat_of(user).is_some();
        if self.game.status == Status::Waiting
            && parties.iter().flat_map(Party::users).any(is_seated)
        {
            return Err(engine::Error::LostRace.into());
        }
        let (now, up_since) = (moment.time, self.up_since(moment));
        let seat = |party: Party| {
            let fits = self.game.can_seat(party.players.len(), now, up_since);
            fits.then(|| self.seat(party, now, out)).transpose()
        };
        Ok(Output::Seated(parties.into_iter().map(seat).collect::<Result<_, _>>()?))
    }

    /// Seats a player in a rematch, or gives the seat that they have. `None` if the game was
    /// cancelled before its start.
    pub(super) fn seat_returning(
        &mut self,
        id: PlayerId,
        party: Party,
        now: Time,
        out: &mut Outbox<Self>,
    ) -> Result<Option<Seated>, Error> {
        match self.game.players.iter().find(|player| player.id == id) {
            _ if self.game.status == Status::Over && !self.game.has_started => Ok(None),
            Some(player) if !player.left => {
                Ok(Some(Seated { game: self.id, seats: vec![self.seat_of(player)] }))
            }
            Some(_) => Err(Error::PlayerNotInGame(id.0)),
            None if self.game.former_players.contains(&id) => Err(Error::PlayerNotInGame(id.0)),
            None if self.game.status == Status::Waiting => self.seat(party, now, out).map(Some),
            None => Err(Error::GameFull("the rematch has started without this player")),
        }
    }

    /// How many more players the game waits for.
    pub(super) fn open_seats(&self) -> usize {
        if self.game.status == Status::Waiting { self.game.open_seats.into() } else { 0 }
    }

    /// The tags that a lobby of a pool has with `more` open seats, and not with `fewer`.
    pub(super) fn open_seats_tags(&self, fewer: usize, more: usize) -> impl Iterator<Item = Name> {
        (fewer + 1..=more)
            .filter_map(|players| seating::open_seats_tag(self.pool?, players, &self.game.rules))
    }

    fn seat_of(&self, player: &Player) -> v1::Seat {
        seating::seat(show::player(player), self.token_key.as_ref())
    }
}
