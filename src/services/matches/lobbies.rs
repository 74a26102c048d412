//! Seating a batch of applicants who want the same table, that is, the same pool and settings:
//! first in the lobbies that wait, then in new games.
//!
//! No server owns a pool. The store's aliases settle every race between servers: there is one for
//! each request, one for each waiting user, and one for the next lobby that is left with open
//! seats.

use std::mem::take;
use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::{Mutex, oneshot};

use super::request::Application;
use super::seating::{self, LOST_RACE, LaddersGames, MAX_TRIES, Succession};
use super::waiting::{HeldSeats, WaitingSeats};
use crate::common::budget::Account;
use crate::common::draws::Seed;
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::{self, Secrets, tags};
use crate::games::ladders::codec::Draft;
use crate::games::ladders::error::Error;
use crate::games::ladders::game::{Command, Ladders};
use crate::games::ladders::seating::{Seated, open_seats_tag, waiting};
use crate::store::{Aliased, Name, Order};
use crate::v1::GameStatus;

const PAGE: u32 = 32;

pub struct Applicant {
    pub application: Application,
    pub caller: oneshot::Sender<Result<Seated, Error>>,
    /// Held by a guest who is about to be seated in a lobby that will not be full.
    pub held_seats: Option<HeldSeats>,
}

impl Applicant {
    pub fn size(&self) -> usize {
        self.application.party.players.len()
    }

    /// The aliases of the party's users, and then those of its request. They must be read in this
    /// order. Otherwise a retry could miss its first attempt's request, see that attempt's users,
    /// and be refused as already seated.
    pub fn aliases(&self) -> impl Iterator<Item = Name> {
        let Application { party, pool, .. } = &self.application;
        party.users().map(|user| waiting(*pool, user)).chain(self.request_aliases())
    }

    fn request_aliases(&self) -> impl Iterator<Item = Name> {
        let names = |(key, alias)| tags::attempts::<Ladders>(alias, &key);
        self.application.party.request.into_iter().flat_map(names)
    }

    fn answer(self, answer: Result<Seated, Error>) {
        if let (Some(held_seats), Ok(seated)) = (self.held_seats, &answer) {
            held_seats.keep(seated, &self.application.draft.game);
        }
        self.caller.send(answer).ok();
    }
}

pub struct Batch {
    pub games: LaddersGames,
    pub waiting: Arc<WaitingSeats>,
    pub table: Name,
    /// The applicants who have no answer yet, oldest first.
    pub applicants: Vec<Applicant>,
}

impl Batch {
    pub async fn run(mut self) {
        let (mut failure, mut fruitless_passes) = (LOST_RACE, 0);
        while !self.applicants.is_empty() && fruitless_passes < MAX_TRIES {
            let before = self.applicants.len();
            match self.pass().await {
                Ok(()) | Err(Error::Engine(engine::Error::LostRace)) => {}
                // With `NotOwner`, each call goes on to the server that has the oldest lobby.
                Err(error) => (failure, fruitless_passes) = (error, MAX_TRIES),
            }
            fruitless_passes += usize::from(self.applicants.len() == before);
        }
        self.applicants.into_iter().for_each(|applicant| applicant.answer(Err(failure.clone())));
    }

    async fn pass(&mut self) -> Result<(), Error> {
        self.screen().await?;
        let tag = Name::new("left with room", &[&self.table.0]);
        let newest = self.games.newest(tag).await?.map(|game| game.id);
        self.fill_lobbies().await?;
        self.create_games(Succession { tag, newest }).await;
        Ok(())
    }

    /// Answers each retry with its seats. Refuses each caller whose user token no longer works, and
    /// each party with a user who is banned or already waits in the pool.
    async fn screen(&mut self) -> Result<(), Error> {
        let (shared, games) = (&self.games.shared, &self.games);
        let names: Vec<_> = self.applicants.iter().flat_map(Applicant::aliases).collect();
        let ids =
            Vec::from_iter(self.applicants.iter().flat_map(|it| it.application.party.users()));
        let (resolved, users) = tokio::join!(shared.store.resolve(&names), shared.users(ids));
        let (mut resolved, users) = (shared.read(resolved)?.into_iter(), users?);
        for mut applicant in take(&mut self.applicants) {
            let Application { party, token, .. } = &applicant.application;
            let lobbies: Vec<_> = party.users().zip(&mut resolved).collect();
            let known = applicant.request_aliases().filter_map(|_| resolved.next()?).count();
            let seated = lobbies.into_iter().find_map(|(user, lobby)| {
                let Aliased::Record { id: game, .. } = lobby? else { return None };
                Some(Error::AlreadySeated { user: user.into(), game })
            });
            let recalled = match users.check_token(token.as_deref()) {
                Err(refusal) => Err(refusal.into()),
                Ok(()) if known > 0 => seating::recall(games, party).await,
                Ok(()) => Ok(None),
            };
            match (recalled.transpose(), users.admit(party.users()), seated) {
                (Some(answer), ..) => applicant.answer(answer),
                (None, Err(banned), _) => applicant.answer(Err(banned.into())),
                (None, Ok(_), Some(seated)) => applicant.answer(Err(seated)),
                (None, Ok(admitted), None) => {
                    applicant.application.party.admitted = admitted;
                    self.applicants.push(applicant);
                }
            }
        }
        Ok(())
    }

    async fn fill_lobbies(&mut self) -> Result<(), Error> {
        let (status, mut after, mut more) = (Some(GameStatus::Waiting.into()), None, true);
        while more && let Some(smallest) = self.applicants.iter().min_by_key(|it| it.size()) {
            let Application { pool, draft, .. } = &smallest.application;
            let seats_tag = open_seats_tag(*pool, smallest.size(), &draft.game.rules);
            let tags = Vec::from_iter(seats_tag.into_iter().chain([self.table]));
            let lobbies;
            (lobbies, more) =
                self.games.tagged(&tags, status, Order::OldestFirst, after, PAGE).await?;
            for lobby in lobbies {
                after = Some(lobby.key);
                match self.fill(lobby.id, lobby.summary.open_seats.try_into().unwrap_or(0)).await {
                    Err(Error::Engine(engine::Error::GameNotFound | engine::Error::Corrupt(_))) => {
                    }
                    filled => filled?,
                }
            }
        }
        Ok(())
    }

    /// Seats the oldest applicants who fit in `lobby`. The game itself has the last word, since
    /// `open_seats` comes from a listing and may be out of date.
    async fn fill(&mut self, lobby: GameId, open_seats: usize) -> Result<(), Error> {
        let fitting = self.take_fitting(open_seats);
        let fitting =
            if fills(&fitting, open_seats) { fitting } else { self.reserve_seats(fitting).await };
        let Some(first) = fitting.first() else { return Ok(()) };
        let seated =
            seating::join(&self.games, lobby, &first.application.draft, seat(&fitting)).await;
        if let Err(limit @ Error::Engine(engine::Error::LimitReached(_))) = seated {
            self.refuse_first(fitting, limit);
            return Err(LOST_RACE);
        }
        self.settle(fitting, seated)
    }

    /// Creates a game for each group that fills one. Only one game with open seats is created, as
    /// the next in `succession`, since the next pass may seat the other applicants in it.
    async fn create_games(&mut self, succession: Succession) {
        let Some(seats) =
            self.applicants.first().map(|first| first.application.draft.game.open_seats)
        else {
            return;
        };
        let (mut succession, mut tables, mut later) = (Some(succession), Vec::new(), Vec::new());
        while !self.applicants.is_empty() {
            let group = self.take_fitting(seats.into());
            if fills(&group, seats.into()) {
                tables.push((group, None));
            } else if succession.is_none() {
                later.extend(group);
            } else if let group = self.reserve_seats(group).await
                && !group.is_empty()
            {
                tables.push((group, succession.take()));
            }
        }
        self.applicants = later;
        let drawing = Mutex::new(None);
        let creations = tables.into_iter().map(async |(group, succession)| {
            let seated = self.create(&group, succession, &drawing).await;
            (group, seated)
        });
        for (group, seated) in join_all(creations).await.into_iter().rev() {
            match seated {
                Ok(_) | Err(Error::Engine(engine::Error::LostRace)) => {
                    drop(self.settle(group, seated))
                }
                Err(limit @ Error::Engine(engine::Error::LimitReached(_))) => {
                    self.refuse_first(group, limit)
                }
                Err(error) => {
                    group.into_iter().for_each(|applicant| applicant.answer(Err(error.clone())))
                }
            }
        }
    }

    /// Boards are drawn one at a time, under `drawing`, or a large batch would alone pass the limit
    /// on computations. It keeps the refusal of a board that cannot be found, to spare more searches.
    async fn create(
        &self,
        group: &[Applicant],
        succession: Option<Succession>,
        drawing: &Mutex<Option<Violations>>,
    ) -> Result<Vec<Option<Seated>>, Error> {
        let Some(Application { pool, draft, .. }) = group.first().map(|first| &first.application)
        else {
            return Ok(Vec::new());
        };
        let (Draft { game, metadata, secrets, random_board, .. }, shared) =
            (draft, &self.games.shared);
        let seed = Seed::random(shared.random.draw());
        let game = game.lobby_like(game.rules, game.open_seats, seed.clone(), shared.clock.now());
        let fresh = Secrets::new(seed, true, secrets.creator, &shared.random);
        let (pool, table) = (Some(*pool), Some(self.table));
        let secrets = Secrets { pool, table, members_only: secrets.members_only, ..fresh };
        let draft =
            Draft { random_board: *random_board, ..Draft::new(game, metadata.clone(), secrets) };
        let mut not_found = drawing.lock().await;
        let drawn = match not_found.clone() {
            Some(why) => Err(engine::Error::Invalid(why)),
            None => draft.drawn(shared).await,
        };
        let draft = drawn.map_err(|error| match error {
            engine::Error::Invalid(why) => {
                engine::Error::Invalid(not_found.insert(why).clone().under("game"))
            }
            error => error,
        })?;
        drop(not_found);
        seating::create(&self.games, draft, &[self.table], succession, seat(group)).await
    }

    /// The oldest applicants who fit together in that many seats.
    fn take_fitting(&mut self, mut open_seats: usize) -> Vec<Applicant> {
        let fits = |applicant: &mut Applicant| {
            open_seats.checked_sub(applicant.size()).map(|left| open_seats = left).is_some()
        };
        self.applicants.extract_if(.., fits).collect()
    }

    /// Refuses the guests of `group` who wait with too many seats already, and gives the rest.
    async fn reserve_seats(&self, group: Vec<Applicant>) -> Vec<Applicant> {
        let mut allowed = Vec::new();
        for mut applicant in group {
            if let Account::Guest(guest) = applicant.application.draft.secrets.creator
                && applicant.held_seats.is_none()
            {
                match self.waiting.reserve(guest, applicant.size()).await {
                    Ok(held_seats) => applicant.held_seats = Some(held_seats),
                    Err(limit) => {
                        applicant.answer(Err(limit.into()));
                        continue;
                    }
                }
            }
            allowed.push(applicant);
        }
        allowed
    }

    /// A group's write counts against its first applicant's limits. So only that applicant is
    /// refused, and the others are put back.
    fn refuse_first(&mut self, group: Vec<Applicant>, limit: Error) {
        let mut group = group.into_iter();
        if let Some(first) = group.next() {
            first.answer(Err(limit));
        }
        self.applicants.splice(..0, group);
    }

    /// Answers those of `group` who were seated, and puts the rest back.
    fn settle(
        &mut self,
        group: Vec<Applicant>,
        seated: Result<Vec<Option<Seated>>, Error>,
    ) -> Result<(), Error> {
        let (failure, mut unseated) = (seated.as_ref().err().cloned(), Vec::new());
        let mut seats = seated.into_iter().flatten();
        for applicant in group {
            match seats.next().flatten() {
                Some(seated) => applicant.answer(Ok(seated)),
                None => unseated.push(applicant),
            }
        }
        self.applicants.splice(..0, unseated);
        failure.map_or(Ok(()), Err)
    }
}

fn fills(group: &[Applicant], open_seats: usize) -> bool {
    group.iter().map(Applicant::size).sum::<usize>() == open_seats
}

fn seat(group: &[Applicant]) -> Command {
    Command::Seat(group.iter().map(|applicant| applicant.application.party.clone()).collect())
}
