//! Three people, and at times a bot, contest a fair buzzer under each judge. They jump the gun, and
//! claim any reaction.

use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use futures_util::future::try_join_all;

use super::answers::History;
use super::{Run, stored};
use crate::support::model::ladders::{playing, time};
use crate::support::model::{Checked, draw, ensure, violation};
use crate::support::*;
use crate::with;

const REST: Duration = Duration::from_millis(100);
const LOCKOUT: Duration = Duration::from_millis(150);
const MOVER_WAIT: Duration = Duration::from_millis(60);
const WINDOW: Duration = Duration::from_millis(80);
const BOT_DELAY: Duration = Duration::from_millis(120);
const STALL: Duration = Duration::from_millis(25);
const ROLLS: u32 = 4;
const JUDGES: [BuzzerJudge; 3] =
    [BuzzerJudge::FastestReaction, BuzzerJudge::Lottery, BuzzerJudge::FirstToArrive];

#[derive(Debug)]
struct Press {
    player: i32,
    /// The event that began its round.
    round: u32,
    /// When its player saw that event.
    seen: SystemTime,
    claim: Duration,
    sent: SystemTime,
    answered: SystemTime,
    answer: HoldDiceResponse,
}

pub async fn contests(run: Run) -> Checked {
    for judge in JUDGES.into_iter().cycle().skip(run.random(0..3) as usize) {
        if !run.goes_on() {
            break;
        }
        let buzzer = Buzzer {
            rest: REST.try_into().ok(),
            false_start_lockout: LOCKOUT.try_into().ok(),
            mover_wait: MOVER_WAIT.try_into().ok(),
            judge: judge.into(),
            window: WINDOW.try_into().ok().filter(|_| judge != BuzzerJudge::FirstToArrive),
        };
        let mut players = vec![NewPlayer::default(); 3];
        players.extend(run.one_in(3).then(bot));
        let rules =
            Some(with!(Rules { buzzer: Some(buzzer), bot_delay: BOT_DELAY.try_into().ok() }));
        let request = with!(CreateGameRequest { cell_count: 1_000, players, rules });
        let (id, presses) = (stored::create(&run, request).await?.game_id, Mutex::default());
        try_join_all([1, 2, 3].map(|player| person(&run, &id, player, &presses))).await?;
        stored::cancel(&run, &id).await?;
        run.audit_later(audit(run.clone(), id, judge, presses.into_inner().unwrap()));
    }
    Ok(())
}

async fn person(run: &Run, id: &str, player: i32, presses: &Mutex<Vec<Press>>) -> Checked {
    while let game = stored::game(run, id).await?.game.unwrap()
        && game.rolls < ROLLS
    {
        let (game_id, request_id) = (game.game_id, run.request_id());
        if game.holder_id == Some(player) {
            let roll = with!(RollDiceAndMoveRequest { game_id, player_id: player, request_id });
            run.call::<()>("GameService/RollDiceAndMove", roll).await?;
        } else if game.holder_id.is_some() {
            run.pause(1..4).await;
        } else {
            let seen = run.now();
            run.pause(3..26).await;
            let (claim, sent) = (Duration::from_millis(run.random(0..200) as u64), run.now());
            let (if_sequence, reaction) = (Some(game.sequence), claim.try_into().ok());
            let hold =
                HoldDiceRequest { game_id, player_id: player, request_id, if_sequence, reaction };
            let answer = run.call("GameService/HoldDice", hold).await?;
            let (round, answered) = (game.sequence, run.now());
            run.advance(1);
            presses.lock().unwrap().push(Press {
                player,
                round,
                seen,
                claim,
                sent,
                answered,
                answer,
            });
        }
    }
    Ok(())
}

async fn audit(run: Run, id: String, judge: BuzzerJudge, presses: Vec<Press>) -> Checked {
    let history = stored::history(&run, &id).await?;
    for press in &presses {
        let (event, _) = history.at(press.answer.sequence)?;
        let has_won = event.sequence == press.round + 1
            && matches!(&event.kind, Some(Kind::DiceHeld(held)) if held.player_id == press.player);
        let is_true =
            press.answer.holder_id == event.holder_id && (has_won || !press.answer.success());
        ensure!(TrueAnswers, is_true, "{press:?} does not fit {event:?}");
        run.cover(format!("{:?}", press.answer.refusal()));
    }
    for (first, next) in history.events.iter().zip(&history.events[1..]) {
        if first.holder_id.is_none() {
            let presses = presses.iter().filter(|press| press.round == first.sequence).collect();
            let opens = time(first.time).unwrap() + REST;
            ensure!(
                FairBuzzer,
                time(first.buzzer_open_time) == Some(opens),
                "a wrong rest: {first:?}"
            );
            Round { run: &run, history: &history, first, opens, presses }.check(judge, next)?;
        }
    }
    Ok(())
}

struct Round<'a> {
    run: &'a Run,
    history: &'a History,
    first: &'a GameEvent,
    opens: SystemTime,
    presses: Vec<&'a Press>,
}

impl Round<'_> {
    fn check(&self, judge: BuzzerJudge, next: &GameEvent) -> Checked {
        for press in self.presses.iter().filter(|press| press.answer.refusal() == Refusal::TooEarly)
        {
            let opens = self.opens + self.lag();
            let jumped = self.of(press.player).any(|press| press.sent < opens);
            let wait = if jumped { LOCKOUT } else { self.mover_wait(press.player) };
            ensure!(FairBuzzer, press.sent < opens + wait, "{press:?} was not too early");
        }
        let Some(Kind::DiceHeld(held)) = &next.kind else { return Ok(()) };
        let (closed, contenders) = (time(next.time).unwrap(), &held.contenders);
        let ids = Vec::from_iter(contenders.iter().map(|contender| contender.player_id));
        for &id in ids.iter().chain([&held.player_id]) {
            let allowed = self.opens + self.wait(id, closed);
            ensure!(FairBuzzer, closed >= allowed, "player {id} did not wait: {next:?}");
        }
        let wins = self.presses.iter().filter(|press| press.answer.success()).count();
        ensure!(
            Once,
            wins == usize::from(!self.is_bot(held.player_id)),
            "{wins} presses made {next:?}"
        );
        if judge == BuzzerJudge::FirstToArrive {
            ensure!(FairBuzzer, ids.is_empty(), "a window with no judge: {next:?}");
            return Ok(());
        }

        ensure!(FairBuzzer, ids.is_sorted_by(|a, b| a < b), "contenders out of order: {next:?}");
        ensure!(FairBuzzer, ids.contains(&held.player_id), "the winner did not contend: {next:?}");
        let game = self.history.states.last().unwrap();
        let pressed =
            ids.iter().map(|&id| self.first_press(id).map_or(self.opens, |press| press.sent));
        let is_full = ids.len() == game.players.len();
        let has_run_out =
            pressed.min().is_some_and(|first| closed >= first.max(self.opens) + WINDOW);
        ensure!(
            FairBuzzer,
            is_full || has_run_out,
            "a window closed early: {next:?} after {:?}",
            self.presses
        );
        self.run
            .cover(format!("{judge:?} among {}", if ids.len() > 1 { "several" } else { "one" }));
        if judge == BuzzerJudge::Lottery {
            let seed = &game.outcome.as_ref().unwrap().seed;
            let drawn = ids[draw(seed, format!("buzz:{}", next.sequence), ids.len())];
            ensure!(FairBuzzer, drawn == held.player_id, "the lot fell to {drawn}: {next:?}");
            return Ok(());
        }
        let counted =
            |one: &Contender| Duration::try_from(one.reaction.unwrap_or_default()).unwrap();
        let least = contenders.iter().map(counted).min();
        let won = contenders.iter().find(|one| one.player_id == held.player_id).map(counted);
        ensure!(FairBuzzer, won == least, "the quickest did not win: {next:?}");
        for one in contenders.iter().filter(|one| !self.is_bot(one.player_id)) {
            let press = self.first_press(one.player_id);
            let press = press.ok_or_else(|| violation!(FairBuzzer, "{one:?} never pressed"))?;
            let since = |time: SystemTime| time.duration_since(self.opens).unwrap_or_default();
            let (earliest, latest) = (since(press.sent).saturating_sub(self.lag()), since(closed));
            let least = press.claim.min(earliest).max(earliest.saturating_sub(WINDOW));
            let most = press.claim.max(latest.saturating_sub(WINDOW)).max(LOCKOUT).min(latest);
            let is_bounded =
                (least.max(self.mover_wait(one.player_id))..=most).contains(&counted(one));
            ensure!(FairBuzzer, is_bounded, "{press:?} counts as {one:?}");
        }
        Ok(())
    }

    /// How much later the round may have run, if a slow store held its first event back.
    fn lag(&self) -> Duration {
        let seen = self.presses.iter().map(|press| press.seen + REST).min();
        let lag = seen.and_then(|seen| seen.duration_since(self.opens).ok());
        lag.filter(|&lag| lag >= STALL).unwrap_or_default()
    }

    fn of(&self, player: i32) -> impl Iterator<Item = &Press> {
        self.presses.iter().copied().filter(move |press| press.player == player)
    }

    fn first_press(&self, player: i32) -> Option<&Press> {
        self.of(player).find(|press| press.answer.refusal() != Refusal::TooEarly)
    }

    fn is_bot(&self, player: i32) -> bool {
        playing(&self.history.states[0], player).is_some_and(|player| player.bot)
    }

    fn mover_wait(&self, player: i32) -> Duration {
        let moved =
            matches!(&self.first.kind, Some(Kind::Moved(moved)) if moved.player_id == player);
        if moved { MOVER_WAIT } else { Duration::ZERO }
    }

    /// How long after the buzzer opens the player must have waited, in a round that was won then.
    fn wait(&self, player: i32, closed: SystemTime) -> Duration {
        let began = self.opens - REST;
        let restarted =
            self.run.outages().iter().any(|down| down.start <= closed && began <= down.end);
        if self.is_bot(player) {
            BOT_DELAY
        } else if self.of(player).any(|press| press.answered < self.opens) && !restarted {
            self.run.cover("a contender who was locked out");
            LOCKOUT
        } else {
            self.mover_wait(player)
        }
    }
}
