//! From an unchecked request to a new game.

use std::collections::BTreeMap;
use std::time::Duration;

use super::analysis::furthest_reach;
use super::seats::InUse;
use super::{
    AfterLobbyTimeout, Board, BoardSetup, Cell, Faces, Game, JoinPolicy, MAX_SEATS, Movement,
    NewPlayer, Player, PlayerId, Presence, Rules, RulesSetup, Sequence, Status, TurnOrder,
};
use crate::common::draws::Seed;
use crate::common::time::Time;
use crate::common::violations::Violations;

const REMATCH_WITHIN: Duration = Duration::from_secs(30);

/// A game as a caller asked for it, unchecked.
#[derive(Debug, Clone, Default)]
pub struct Setup {
    pub board: BoardSetup,
    pub rules: RulesSetup,
    pub player_ids: Vec<PlayerId>,
    pub players: Vec<NewPlayer>,
    pub open_seats: i32,
    pub capacities: BTreeMap<i32, i32>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SetupError {
    Invalid(Violations),
    Unwinnable(Violations),
}

impl Game {
    /// `violations` are those that the caller has already found in the same request.
    pub fn new(
        setup: Setup,
        seed: Seed,
        now: Time,
        mut violations: Violations,
    ) -> Result<Self, SetupError> {
        let board = violations.merge(Board::new(&setup.board, setup.rules.movement));
        let seats = violations.merge(count_seats(&setup));
        let players =
            seats.and_then(|_| violations.merge(seat_players(&setup.player_ids, &setup.players)));
        let rules =
            violations.merge(Rules::new(&setup.rules, seats.map_or(1, |seats| seats.total)));
        if let Some(rules) = &rules {
            for (seat, player) in setup.players.iter().enumerate() {
                rules.check_player(player, &format!("players[{seat}]"), &mut violations);
            }
        }
        let capacities =
            board.as_ref().map(|board| board.check_capacities(&setup.capacities, &mut violations));
        let (Some(board), Some(seats), Some(players), Some(rules), Some(capacities), true) =
            (board, seats, players, rules, capacities, violations.is_empty())
        else {
            return Err(SetupError::Invalid(violations));
        };
        check_winnable(&board, &rules)?;

        let mut game = Self::open(board, rules, players, seats.open, seed, now);
        for (cell, capacity) in capacities {
            game.set_capacity(cell, Some(capacity));
        }
        Ok(game)
    }

    /// This game, in which nothing has happened yet, opened `now` on another board of its size.
    pub fn on_board(self, board: Board, now: Time) -> Self {
        let game = Self::open(board, self.rules, self.players, self.open_seats, self.seed, now);
        Self { capacities: self.capacities, ..game }
    }

    /// An empty lobby with this game's board and capacities.
    pub fn lobby_like(&self, rules: Rules, open_seats: u16, seed: Seed, now: Time) -> Self {
        let game = Self::open(self.board.clone(), rules, Vec::new(), open_seats, seed, now);
        Self { capacities: self.capacities.clone(), ..game }
    }

    /// The lobby of a rematch: the bots who stayed to the end, and a seat for each person who did
    /// and is not `gone`.
    pub fn successor(&self, gone: &[i32], seed: Seed, now: Time) -> Self {
        let rules = Rules {
            lobby_timeout: Some(REMATCH_WITHIN),
            after_lobby_timeout: AfterLobbyTimeout::Start,
            draw_first_turn: self.rules.turn_order == TurnOrder::Rotation,
            presence: self.rules.presence.map(|presence| Presence { check_in: false, ..presence }),
            late_join: false,
            ..self.rules
        };
        let (bots, people): (Vec<_>, Vec<_>) = self
            .active()
            .filter(|player| !gone.contains(&player.id.0))
            .partition(|player| player.bot);
        let bots = bots.into_iter().map(|bot| InUse::default().seat(bot.again()));
        let open_seats = people.len().try_into().unwrap_or(MAX_SEATS);
        Self { players: bots.collect(), ..self.lobby_like(rules, open_seats, seed, now) }
    }

    fn open(
        board: Board,
        rules: Rules,
        mut players: Vec<Player>,
        open_seats: u16,
        seed: Seed,
        now: Time,
    ) -> Self {
        players.iter_mut().for_each(|player| player.away = rules.has_check_in() && !player.bot);
        let is_running = open_seats == 0 && !players.iter().any(|player| player.away);
        let mut game = Self {
            board,
            rules,
            seed,
            status: if is_running { Status::Running } else { Status::Waiting },
            has_started: false,
            players,
            former_players: Vec::new(),
            join_policy: JoinPolicy::Anyone,
            open_seats,
            joins: 0,
            lobby_deadline: rules.lobby_timeout.filter(|_| !is_running).map(|wait| now + wait),
            capacities: BTreeMap::new(),
            holder: None,
            buzzed: false,
            turn_began: now,
            deadline: None,
            restarts: 0,
            buzzer_opens: (rules.buzzer.filter(|_| is_running && !rules.quiz))
                .map(|buzzer| now + buzzer.rest),
            last_mover: None,
            idle_since: now,
            sixes: None,
            first_seat: 0,
            rounds: 0,
            end_deadline: None,
            question: None,
            questions: 0,
            sequence: Sequence::FIRST,
            presence_changes: 0,
            rolls: 0,
            outcome: None,
            created: now,
            updated: now,
        };
        if is_running {
            game.holder = game.first_holder();
            game.deadline = game.deadline_for(game.holder, now);
            game.begin(game.holder, now);
        }
        game
    }
}

#[derive(Clone, Copy)]
struct Seats {
    total: u16,
    open: u16,
}

fn count_seats(setup: &Setup) -> Result<Seats, Violations> {
    let mut violations = Violations::default();
    if !setup.player_ids.is_empty() && !setup.players.is_empty() {
        violations.add("players", "player_ids is set too; give only one of them");
    }
    let open = violations.in_range("open_seats", setup.open_seats, 0..=MAX_SEATS).unwrap_or(0);
    let seated = setup.player_ids.len() + setup.players.len();
    let total = violations.or(seated + usize::from(open))?;
    let field = match (seated > MAX_SEATS.into() || open == 0, setup.players.is_empty()) {
        (false, _) => "open_seats",
        (true, true) => "player_ids",
        (true, false) => "players",
    };
    match u16::try_from(total) {
        Ok(0) => Err(Violations::one(
            field,
            "a game needs at least one seat; set player_ids, players or open_seats",
        )),
        Ok(total @ ..=MAX_SEATS) => Ok(Seats { total, open }),
        _ => Err(Violations::one(
            field,
            format_args!("{total} seats in all; use at most {MAX_SEATS}"),
        )),
    }
}

fn seat_players(ids: &[PlayerId], players: &[NewPlayer]) -> Result<Vec<Player>, Violations> {
    let mut violations = Violations::default();
    let mut in_use = InUse::default();
    for &id in ids {
        in_use.reserve_id(id, "player_ids", &mut violations);
    }
    for (seat, player) in players.iter().enumerate() {
        let field = format!("players[{seat}]");
        player.check(&field, &mut violations);
        in_use.reserve(player, &field, &mut violations);
    }
    violations.or(())?;
    let unnamed = ids.iter().map(|&id| NewPlayer { id: Some(id), ..NewPlayer::default() });
    Ok(unnamed.chain(players.iter().cloned()).map(|player| in_use.seat(player)).collect())
}

fn check_winnable(board: &Board, rules: &Rules) -> Result<(), SetupError> {
    let (furthest, last) = (furthest_reach(board, rules.movement), board.last());
    if furthest == last {
        return Ok(());
    }
    let entering_freely = Movement { enter_on: Faces::NONE, ..rules.movement };
    let (field, remedy) = match rules.movement.dice_to_roll(furthest, last) {
        _ if furthest == Cell::START && furthest_reach(board, entering_freely) > furthest => {
            ("rules.enter_on", "add a face that takes a piece onto the board".to_owned())
        }
        1 => ("snakes", format!("remove a snake from the six cells after {furthest}")),
        dice => ("snakes", format!("remove a snake that {dice} dice reach from {furthest}")),
    };
    Err(SetupError::Unwinnable(Violations::one(
        field,
        format_args!(
            "no sequence of rolls gets past cell {furthest} to the last cell, {last}; {remedy}"
        ),
    )))
}
