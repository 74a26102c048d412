//! Plays a history of Snakes and Ladders again by the server's own rules.
//!
//! From each event it takes only what a person or the clock chose. The rules decide the rest, and
//! the event must equal the one that they make in every field. An error names the event.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::calls::{self, Result, new_player};
use super::{actors, automatic};
use crate::cli::game::releases::predates_rankings;
use crate::cli::game::replica::faces;
use crate::cli::text::json;
use crate::common::draws::Seed;
use crate::common::protobuf::time;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::games::ladders::codec::{Metadata, request, show};
use crate::games::ladders::rules::{
    Change, Event, Game, Player, PlayerId, Roll, SetupError, Status,
};
use crate::v1::{self, Actor, game_event::Kind};

pub struct Checker {
    pub game: Game,
    game_id: String,
    metadata: Metadata,
    /// The game has no rule that came with rankings, so a release without them may have ended it.
    may_predate_rankings: bool,
    /// The latest moment at which the history shows each player to have been there.
    last_seen: BTreeMap<PlayerId, Time>,
    /// How many events have no actor, which is how earlier releases stored them.
    pub unattributed: u32,
    /// Somebody called `EndGame`, which the rules allow at any moment.
    pub was_ended_early: bool,
}

impl Checker {
    /// `created` is the game in the `first` event.
    pub fn start(first: &v1::GameEvent, created: &v1::Game, seed: Seed) -> Result<Self> {
        let mut violations = Violations::default();
        let setup = request::setup(creation(created), &mut violations);
        let mut game = Game::new(setup, seed, time_of(first), violations).map_err(
            |(SetupError::Invalid(violations) | SetupError::Unwinnable(violations))| {
                disagrees(1, violations)
            },
        )?;
        game.join_policy = Metadata::from(created).join_policy(created.quick_match);
        game.players
            .iter_mut()
            .zip(&created.players)
            .for_each(|(it, recorded)| keep_text(it, recorded));
        actors::check_creation(&game, first.actor()).map_err(|why| disagrees(1, why))?;
        let checker = Self {
            game,
            game_id: created.game_id.clone(),
            metadata: created.into(),
            may_predate_rankings: created.rules.as_ref().is_none_or(predates_rankings),
            last_seen: BTreeMap::new(),
            unattributed: (first.actor() == Actor::Unspecified).into(),
            was_ended_early: false,
        };
        compare(1, first, &show::created(checker.snapshot(), first.actor()))?;
        Ok(checker)
    }

    pub fn snapshot(&self) -> v1::Game {
        show::game(&self.game, self.game_id.clone(), &self.metadata)
    }

    /// Checks the next event, and applies it.
    pub fn check(&mut self, recorded: &v1::GameEvent) -> Result {
        let (sequence, due) = (recorded.sequence, self.game.sequence.next().0);
        if self.game.status == Status::Over {
            return Err(format!("event {sequence} comes after the game's end"));
        } else if sequence != due {
            return Err(format!("event {sequence} stands where {due} should"));
        }
        let (now, actor) = (time_of(recorded), recorded.actor());
        // A release that stores actors shuts the earlier ones out of its store.
        if actor == Actor::Unspecified && self.unattributed < self.game.sequence.0 {
            return Err(disagrees(sequence, "actor is unset, though an earlier event has one"));
        }
        if let Some(Kind::Joined(joiner)) = &recorded.kind {
            self.free_forgotten_piece(&joiner.piece);
        }
        let is_late = self.game.end_deadline.is_some_and(|end| end <= now);
        let calls_time = matches!(recorded.kind, Some(Kind::TimeCalled(_)));
        if is_late && !calls_time {
            return Err(format!("event {sequence} comes after the time limit"));
        }
        self.was_ended_early = calls_time && !is_late;
        let mut event = self.decide(recorded, now).map_err(|why| disagrees(sequence, why))?;
        match (&mut event.change, &recorded.kind) {
            (Change::Joined(player), Some(Kind::Joined(recorded))) => keep_text(player, recorded),
            (Change::Moved(drawn), Some(Kind::Moved(roll)))
                if let Some(how) = wrong_die(roll, drawn.roll) =>
            {
                let number = self.game.rolls.saturating_add(1);
                return Err(format!("roll {number} (event {sequence}) {how}"));
            }
            (Change::DiceHeld(PlayerId(winner), _), Some(Kind::DiceHeld(held)))
                if held.player_id != *winner =>
            {
                return Err(format!(
                    "event {sequence} gives the dice to player {}, but the judge gives them to player {winner}",
                    held.player_id
                ));
            }
            _ => {}
        }
        if actor == Actor::Unspecified {
            self.unattributed = self.unattributed.saturating_add(1);
            // No release from before actors moved a lobby's deadline.
            event.lobby_deadline = None;
            if let (Some(decided), Some(outcome)) = (&mut event.outcome, &recorded.outcome)
                && outcome.ranking.is_empty()
                && self.may_predate_rankings
                && !calls_time
            {
                decided.ranking.clear();
            }
        }
        compare(sequence, recorded, &show::event(&event, &self.game, actor))?;
        self.note_sighting(&event, actor);
        self.game.apply(&event).map_err(|corrupt| disagrees(sequence, corrupt))
    }

    /// A user who has left may since have been forgotten, which frees their piece. No event says
    /// so, and a history that was recorded live still shows them with it.
    fn free_forgotten_piece(&mut self, piece: &str) {
        let gone = self.game.players.iter_mut().filter(|it| it.left && !it.user.is_empty());
        gone.filter(|player| player.piece == piece).for_each(|player| player.piece.clear());
    }

    /// The event that the rules give for what `recorded` says was done, and by whom.
    fn decide(&self, recorded: &v1::GameEvent, now: Time) -> Result<Event> {
        let kind = recorded.kind.as_ref().ok_or("it is of no kind that this version knows")?;
        let (game, actor) = (&self.game, recorded.actor());
        let is_automatic = match kind {
            Kind::Created(_) => return Err("the game is created a second time".to_owned()),
            Kind::TimedOut(_) | Kind::TurnRestarted(_) | Kind::PresenceChanged(_) => true,
            Kind::TimeCalled(_) => game.call_time(now).is_some(),
            _ => false,
        };
        let event = if is_automatic || actor == Actor::Server {
            automatic::decide(game, &self.last_seen, recorded, now)?
        } else {
            calls::decide(game, kind, now)?
        };
        if is_automatic {
            actors::check_automatic(game, actor)?;
        } else if actor != Actor::Server {
            actors::check_call(game, &self.metadata, &event.change, actor)?;
        }
        Ok(event)
    }

    /// Notes who is known to have been there when `event` was made.
    fn note_sighting(&mut self, event: &Event, actor: Actor) {
        let seen = match &event.change {
            Change::Joined(player) => player.id,
            _ if actor == Actor::Server => return,
            Change::Moved(roll) => roll.player,
            // A window's verdict comes some time after the winner's press.
            Change::DiceHeld(player, contenders) if contenders.is_empty() => *player,
            _ => return,
        };
        self.last_seen.insert(seen, event.time);
    }
}

/// How the dice of `recorded` differ from those that were `drawn`.
fn wrong_die(recorded: &v1::Move, drawn: Roll) -> Option<String> {
    let drawn = Vec::from_iter(drawn.dice().map(|die| i32::from(die.pips())));
    let shown = faces(recorded);
    if shown.len() != drawn.len() {
        let dice = |count| if count == 1 { "1 die".to_owned() } else { format!("{count} dice") };
        return Some(format!(
            "has {}, but the rules give {}",
            dice(shown.len()),
            dice(drawn.len())
        ));
    }
    let (number, (face, due)) = (1..).zip(shown.iter().zip(&drawn)).find(|(_, (a, b))| a != b)?;
    let which = if drawn.len() > 1 { format!(" on die {number}") } else { String::new() };
    Some(format!("shows {face}{which}, but the seed gives {due}"))
}

/// The request that makes `game`.
fn creation(game: &v1::Game) -> v1::CreateGameRequest {
    let v1::Board { cell_count, snakes, ladders, .. } = game.board.clone().unwrap_or_default();
    v1::CreateGameRequest {
        cell_count,
        snakes,
        ladders,
        rules: game.rules.clone(),
        players: game.players.iter().map(new_player).collect(),
        open_seats: game.open_seats,
        cell_capacities: game.cell_capacities.clone(),
        ..Default::default()
    }
}

/// Takes the name and the piece as recorded. An old game may have ones that today's rules replace.
fn keep_text(player: &mut Player, recorded: &v1::Player) {
    for (text, recorded) in
        [(&mut player.name, &recorded.name), (&mut player.piece, &recorded.piece)]
    {
        if !recorded.is_empty() {
            text.clone_from(recorded);
        }
    }
}

fn time_of(event: &v1::GameEvent) -> Time {
    time(event.time.unwrap_or_default())
}

fn compare(sequence: u32, recorded: &v1::GameEvent, decided: &v1::GameEvent) -> Result {
    json::difference(recorded, decided).map_or(Ok(()), |how| Err(disagrees(sequence, how)))
}

fn disagrees(sequence: u32, how: impl Display) -> String {
    format!("event {sequence} disagrees with the rules: {how}")
}
