//! A game's state, and what can be read from it.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Board, Capacity, Cell, Outcome, Player, PlayerId, Question, Rules, Sequence, Sixes, Status,
    TurnOrder, WhenAway,
};
use crate::common::draws::Seed;
use crate::common::names::given_name;
use crate::common::time::Time;

/// How a game's open seats are filled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JoinPolicy {
    Anyone,
    /// By the server, with strangers who ask for a match.
    Pool,
    /// By the players of the game before.
    Rematch,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Game {
    pub board: Board,
    pub rules: Rules,
    pub seed: Seed,
    pub status: Status,
    /// It is running, or once was.
    pub has_started: bool,
    /// In seat order.
    pub players: Vec<Player>,
    /// Those who left before the start. Their ids are never used again.
    pub former_players: Vec<PlayerId>,
    pub join_policy: JoinPolicy,
    pub open_seats: u16,
    pub joins: u32,
    /// With a lobby timeout, while the game is waiting.
    pub lobby_deadline: Option<Time>,
    /// Only those that differ from the default.
    pub capacities: BTreeMap<Cell, Capacity>,
    pub holder: Option<PlayerId>,
    /// The holder won the dice at the buzzer, and was not handed them.
    pub buzzed: bool,
    /// When the dice last changed hands, were rolled or came free. Bots count their delay from it.
    pub turn_began: Time,
    pub deadline: Option<Time>,
    /// How often this turn has been restarted.
    pub restarts: u8,
    /// With buzzer rules, while the dice are free.
    pub buzzer_opens: Option<Time>,
    pub last_mover: Option<PlayerId>,
    /// The game's start, or its last roll, question, verdict or restarted turn.
    pub idle_since: Time,
    /// The holder's, if there is a rule for the third.
    pub sixes: Option<Sixes>,
    /// The index in `players` of the seat that had the first turn.
    pub first_seat: usize,
    /// How many have ended. They are counted only with a round limit.
    pub rounds: u32,
    /// With a time limit, while the game is running.
    pub end_deadline: Option<Time>,
    /// In a quiz: the one that is open, and how many have been asked.
    pub question: Option<Question>,
    pub questions: u32,
    pub sequence: Sequence,
    /// How many of the newest events are changes of presence.
    pub presence_changes: u32,
    pub rolls: u32,
    pub outcome: Option<Outcome>,
    pub created: Time,
    pub updated: Time,
}

impl Game {
    /// The players who have not left, in seat order.
    pub fn active(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| !player.left)
    }

    pub fn active_player(&self, id: PlayerId) -> Option<&Player> {
        self.active().find(|player| player.id == id)
    }

    /// Whether this player has a seat, or once had.
    pub fn has_seated(&self, id: PlayerId) -> bool {
        self.players.iter().any(|player| player.id == id) || self.former_players.contains(&id)
    }

    /// Those who have neither left nor finished.
    pub fn playing(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_playing())
    }

    pub fn playing_player(&self, id: PlayerId) -> Option<&Player> {
        self.playing().find(|player| player.id == id)
    }

    /// Those who have a place, whether or not they have left since.
    pub fn finished(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.place.is_some())
    }

    /// Everybody who is listed and no bot, leavers too.
    pub fn people(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| !player.bot)
    }

    /// Those of them who still take turns, and so can be here or away.
    pub fn people_playing(&self) -> impl Iterator<Item = &Player> {
        self.playing().filter(|player| !player.bot)
    }

    /// Whether people still play, but all of them are away.
    pub fn is_deserted(&self) -> bool {
        self.rules.presence.is_some()
            && self.people_playing().all(|player| player.away)
            && self.people_playing().next().is_some()
    }

    /// What becomes of this player's turns, as things stand.
    pub fn treatment(&self, player: &Player) -> WhenAway {
        match self.rules.presence {
            Some(presence) if player.away && !self.is_deserted() => presence.when_away,
            _ => WhenAway::Wait,
        }
    }

    /// Whether this is a lobby in which people begin away, and only a watch brings them in.
    pub fn awaits_watches(&self) -> bool {
        self.status == Status::Waiting
            && self
                .rules
                .presence
                .is_some_and(|presence| presence.check_in || self.join_policy == JoinPolicy::Pool)
    }

    pub fn seat_of(&self, user: &str) -> Option<&Player> {
        self.active().find(|player| !user.is_empty() && player.user == user)
    }

    /// The winner, if the result is one for a leaderboard: won by playing, and against somebody.
    pub fn ranked_winner(&self) -> Option<&Player> {
        let winner = self.outcome.as_ref()?.winner?;
        let winner = self.players.iter().find(|player| player.id == winner)?;
        (winner.has_rolled && self.distinct_people().count() >= 2).then_some(winner)
    }

    /// As `people`, but a user who left and joined again comes once, in their first seat.
    pub fn distinct_people(&self) -> impl Iterator<Item = &Player> {
        let mut users = BTreeSet::new();
        self.people().filter(move |player| player.user.is_empty() || users.insert(&player.user))
    }

    /// The last name that a user has had in this game, or nothing if that is only a default.
    pub fn name_of(&self, user: &str) -> &str {
        let mut seats = self.players.iter().rev().filter(|player| player.user == user);
        seats.find_map(|player| given_name(&player.name)).unwrap_or("")
    }

    /// Whether bots can go on for ever with no person taking part. In turns they wait for every
    /// person, but at the buzzer only for one who holds the dice.
    pub fn needs_no_person(&self) -> bool {
        let is_awaited = |player: &Player| {
            self.rules.turn_order == TurnOrder::Rotation || self.holder == Some(player.id)
        };
        self.status == Status::Running
            && self.playing().any(|player| player.bot)
            && !self.playing().any(|player| !player.bot && is_awaited(player))
    }

    pub fn capacity(&self, cell: Cell) -> Capacity {
        self.capacities.get(&cell).copied().unwrap_or(self.rules.default_capacity)
    }
}
