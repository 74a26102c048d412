//! One game of Snake after another, each with a player and a watcher. All that they were shown is
//! held against the game's replay.

use std::sync::{Arc, Mutex};

use watch_snake_game_response::Update;

use super::Run;
use super::run::{Answer, Next};
use crate::support::model::snake::{Position, play};
use crate::support::model::{Checked, ensure, violation};
use crate::support::*;
use crate::with;

pub async fn manual_clock(run: Run) -> Checked {
    games(run, with!(SnakeSettings { manual_clock: true })).await
}

pub async fn server_clock(run: Run) -> Checked {
    games(run, SnakeSettings::default()).await
}

pub async fn autopilot(run: Run) -> Checked {
    games(run, with!(SnakeSettings { autopilot: Autopilot::ShortestPath.into() })).await
}

async fn games(run: Run, settings: SnakeSettings) -> Checked {
    let food_kinds = vec![
        with!(FoodKind { name: "apple".into(), weight: 4 }),
        with!(FoodKind {
            name: "poison".into(),
            points: Some(-3),
            effect: FoodEffect::Shrink.into(),
            lifetime_ticks: 5
        }),
    ];
    let settings = SnakeSettings {
        rows: 4,
        columns: 5,
        wrap: true,
        food_kinds,
        tick_interval: millis(30),
        ..settings
    };
    while run.goes_on() {
        let (settings, request_id) = (Some(settings.clone()), run.request_id());
        let request = with!(CreateSnakeGameRequest { settings, request_id });
        let created: CreateSnakeGameResponse =
            run.call("ArcadeService/CreateSnakeGame", request).await?;
        let created = created.game.unwrap();
        let snake = Arc::new(Snake { run: run.clone(), created, log: Mutex::default() });
        tokio::try_join!(snake.play(), snake.watch())?;
        run.audit_later(async move { snake.audit().await });
    }
    Ok(())
}

struct Snake {
    run: Run,
    created: SnakeGame,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// What was shown, and had to be stored first.
    kept: Vec<Position>,
    /// The ticks and scores of the rest, which are plain ticks of the server's clock.
    scores: Vec<(u32, i32)>,
    endings: Vec<SnakeGame>,
    /// Each direction that was given, with the tick that is to take it.
    inputs: Vec<SnakeInput>,
    /// The last tick that was seen to have taken one of those.
    turned: u32,
    last_steer: Option<(SteerSnakeRequest, u32)>,
}

impl Snake {
    fn id(&self) -> String {
        self.created.game_id.clone()
    }

    fn settings(&self) -> &SnakeSettings {
        self.created.settings.as_ref().unwrap()
    }

    /// The game may never go back before this tick.
    fn kept_tick(&self) -> u32 {
        let log = self.log.lock().unwrap();
        log.kept.iter().map(|position| position.tick).fold(log.turned, u32::max)
    }

    fn note(&self, position: Position, is_plain_tick: bool) {
        let mut log = self.log.lock().unwrap();
        if is_plain_tick && !self.settings().manual_clock {
            log.scores.push((position.tick, position.score));
        } else {
            log.kept.push(position);
        }
    }

    /// `kept_tick` is from before the game was asked for.
    fn note_game(&self, game: &SnakeGame, kept_tick: u32) -> Checked {
        ensure!(Durable, game.tick >= kept_tick, "tick {kept_tick} was kept, and now: {game:?}");
        self.note(Position::of(game), game.status() == SnakeStatus::Running);
        if game.status() == SnakeStatus::Over {
            self.log.lock().unwrap().endings.push(game.clone());
        }
        Ok(())
    }

    /// Every input has been answered by now, so each is either taken for good or still queued.
    fn note_queue(&self, game: &SnakeGame) -> Checked {
        let mut log = self.log.lock().unwrap();
        let (taken, given): (Vec<SnakeInput>, _) =
            log.inputs.iter().partition(|input| input.tick <= game.tick);
        log.turned = taken.last().map_or(0, |input| input.tick);
        let queued = game.queued_ticks.iter().copied().zip(game.queued.clone());
        same_inputs(
            &given,
            &Vec::from_iter(queued.map(|(tick, direction)| with!(SnakeInput { tick, direction }))),
        )
    }

    /// Makes one of the calls whose response holds just the game, and so is the same on the wire.
    async fn call(
        &self,
        method: &str,
        request: impl prost::Message + Clone + 'static,
    ) -> Checked<Answer<SnakeGame>> {
        let (kept_tick, method) = (self.kept_tick(), format!("ArcadeService/{method}SnakeGame"));
        let answer: Answer<GetSnakeGameResponse> = self.run.try_call(&method, request).await?;
        let answer = answer.map(|answer| answer.game.unwrap());
        answer.iter().try_for_each(|game| self.note_game(game, kept_tick))?;
        Ok(answer)
    }

    async fn get(&self) -> Checked<SnakeGame> {
        let got = self.call("Get", with!(GetSnakeGameRequest { game_id: self.id() })).await?;
        got.map_err(|reason| violation!(TrueAnswers, "GetSnakeGame fails with {reason}"))
    }

    async fn play(&self) -> Checked {
        let (run, mut game) = (&self.run, self.created.clone());
        for _ in 0..run.random(10..60) {
            let answer = self.act(&game).await?;
            run.advance(1);
            run.pause(0..10).await;
            game = self.get().await?;
            match (answer, game.status()) {
                (Err(reason), SnakeStatus::Over) if reason == "WRONG_STATUS" => break,
                (Ok(_), SnakeStatus::Over) => break,
                (Ok(SnakeStatus::Running), SnakeStatus::Paused)
                    if !self.settings().manual_clock =>
                {
                    run.cover("Snake came back paused");
                }
                (Ok(left), now) => {
                    ensure!(Durable, left == now, "a game that was left {left:?} is {now:?}");
                }
                (Err(reason), _) => return Err(violation!(TrueAnswers, "{reason} in {game:?}")),
            }
            self.note_queue(&game)?;
            if !run.goes_on() {
                break;
            }
        }
        let ended = self.call("End", with!(EndSnakeGameRequest { game_id: self.id() })).await?;
        let is_over = ended.as_ref().is_ok_and(|game| game.status() == SnakeStatus::Over);
        ensure!(TrueAnswers, is_over, "EndSnakeGame gives {ended:?}");
        Ok(())
    }

    /// Makes a call that `game` allows, and gives the status that it leaves.
    async fn act(&self, game: &SnakeGame) -> Checked<Answer<SnakeStatus>> {
        let (run, game_id, request_id) = (&self.run, self.id(), self.run.request_id());
        let answer = if self.settings().autopilot() == Autopilot::None && run.one_in(3) {
            return Ok(self.steer(game.tick).await?.map(|()| game.status()));
        } else if game.status() != SnakeStatus::Running {
            self.call("Start", with!(StartSnakeGameRequest { game_id, request_id })).await?
        } else if run.one_in(8) {
            self.call("Pause", with!(PauseSnakeGameRequest { game_id, request_id })).await?
        } else if self.settings().manual_clock && run.one_in(10) {
            self.retry_late().await?
        } else if self.settings().manual_clock {
            self.tick(game).await?
        } else {
            Ok(game.clone())
        };
        Ok(answer.map(|game| game.status()))
    }

    /// Sends a pause again after a start, and that start again after another pause. Only on the
    /// manual clock is each first attempt sure to change the status, and so to be remembered.
    async fn retry_late(&self) -> Checked<Answer<SnakeGame>> {
        let ids = [(); 3].map(|()| self.run.request_id());
        let [running, paused] = [SnakeStatus::Running, SnakeStatus::Paused];
        let calls = [
            ("Pause", 0, paused),
            ("Start", 1, running),
            ("Pause", 0, running),
            ("Pause", 2, paused),
            ("Start", 1, paused),
        ];
        for (method, id, status) in calls {
            // The two requests are the same on the wire.
            let request =
                with!(StartSnakeGameRequest { game_id: self.id(), request_id: ids[id].clone() });
            let left = self.call(method, request).await?.map(|game| game.status());
            ensure!(Once, left == Ok(status), "{method} with id {id} leaves the game {left:?}");
        }
        self.run.cover("a late retry");
        self.get().await.map(Ok)
    }

    async fn steer(&self, now: u32) -> Checked<Answer<()>> {
        let (direction, request_id) = (self.run.random(1..5), self.run.request_id());
        let tick = if self.run.one_in(2) { 0 } else { now + self.run.random(0..5).cast_unsigned() };
        let request = with!(SteerSnakeRequest { game_id: self.id(), direction, request_id, tick });
        let answer = self.run.try_call("ArcadeService/SteerSnake", request.clone()).await?;
        Ok(answer.map(|SteerSnakeResponse { tick, .. }| {
            let mut log = self.log.lock().unwrap();
            log.inputs.push(with!(SnakeInput { tick, direction }));
            log.inputs.sort_by_key(|input| input.tick);
            log.last_steer = Some((request, tick));
        }))
    }

    async fn tick(&self, before: &SnakeGame) -> Checked<Answer<SnakeGame>> {
        let (count, direction) = (self.run.random(1..5), self.run.random(0..5));
        let (game_id, request_id) = (self.id(), self.run.request_id());
        let request = with!(TickSnakeGameRequest { game_id, count, direction, request_id });
        let answer = self.call("Tick", request).await?;
        let goal = before.tick + count as u32;
        let Ok(after) = &answer else {
            return Err(violation!(Once, "a tick of a running game gets {answer:?}"));
        };
        ensure!(Once, after.tick <= goal, "{count} ticks from {} reach {after:?}", before.tick);
        let is_done = after.tick == goal || after.status() == SnakeStatus::Over;
        ensure!(TrueAnswers, is_done, "{count} ticks from {} reach {after:?}", before.tick);
        if direction != 0 {
            let tick = before.queued_ticks.last().unwrap_or(&before.tick) + 1;
            self.log.lock().unwrap().inputs.push(with!(SnakeInput { tick, direction }));
        }
        Ok(answer)
    }

    async fn watch(&self) -> Checked {
        loop {
            let request = with!(WatchSnakeGameRequest { game_id: self.id() });
            let mut kept_tick = self.kept_tick();
            let mut stream = self.run.open("ArcadeService/WatchSnakeGame", request).await?;
            let (mut position, mut status) = (None, SnakeStatus::Unspecified);
            // Away for a while, it lets the game be evicted.
            while !self.run.one_in(30) {
                let update = match self.run.next(&mut stream).await? {
                    Next::Message(WatchSnakeGameResponse { update, .. }) => update,
                    Next::Broken => break,
                    Next::End => {
                        let is_over = status == SnakeStatus::Over;
                        ensure!(WholeStreams, is_over, "a stream ends with OK when {status:?}");
                        return Ok(());
                    }
                };
                match (update, &mut position) {
                    (Some(Update::Snapshot(game)), _) => {
                        self.note_game(&game, kept_tick)?;
                        (position, status) = (Some(Position::of(&game)), game.status());
                    }
                    (Some(Update::Step(step)), Some(position))
                        if status == SnakeStatus::Running && step.tick == position.tick + 1 =>
                    {
                        position.follow(&step);
                        self.note(position.clone(), step.ate.is_empty());
                        if !step.ate.is_empty() {
                            self.run.cover(format!("Snake ate {}", step.ate));
                            kept_tick = step.tick;
                        }
                    }
                    (update, _) => {
                        return Err(violation!(WholeStreams, "{update:?} follows {position:?}"));
                    }
                }
            }
            drop(stream);
            self.run.pause(0..20).await;
        }
    }

    async fn audit(&self) -> Checked {
        let game = self.get().await?;
        let log = std::mem::take(&mut *self.log.lock().unwrap());
        for ending in &log.endings {
            ensure!(Durable, *ending == game, "{ending:?} was shown, and {game:?} is stored");
        }
        let request = with!(GetSnakeReplayRequest { game_id: self.id() });
        let got: GetSnakeReplayResponse =
            self.run.call("ArcadeService/GetSnakeReplay", request).await?;
        let replay = got.replay.unwrap();
        let (positions, end) = play(&self.created, &replay)?;
        let played = (positions.last().unwrap(), end);
        let is_true = played == (&Position::of(&game), game.end());
        ensure!(TrueReplays, is_true, "{replay:?} plays to {played:?}, not {game:?}");
        self.run.cover(format!("{end:?}"));

        for shown in &log.kept {
            let stored = positions.get(shown.tick as usize);
            ensure!(
                Durable,
                Some(shown) == stored,
                "{shown:?} was shown, and {stored:?} is stored"
            );
        }
        for &(tick, score) in &log.scores {
            let is_kept = positions.iter().any(|kept| kept.tick <= tick && kept.score == score);
            ensure!(Durable, is_kept, "the score {score} of tick {tick} was taken back");
        }
        if let Some((request, tick)) = log.last_steer {
            let again = self.run.try_call("ArcadeService/SteerSnake", request).await?;
            let again = again.map(|again: SteerSnakeResponse| again.tick);
            ensure!(Once, again == Ok(tick), "a retry of the steer for {tick} gets {again:?}");
        }
        if self.settings().autopilot() == Autopilot::None {
            let given =
                Vec::from_iter(log.inputs.into_iter().filter(|input| input.tick <= game.tick));
            same_inputs(&given, &replay.inputs)?;
        }
        Ok(())
    }
}

fn same_inputs(given: &[SnakeInput], found: &[SnakeInput]) -> Checked {
    ensure!(Once, found.len() <= given.len(), "{given:?} were given, and the game has {found:?}");
    ensure!(TrueAnswers, found == given, "{given:?} were given, and the game has {found:?}");
    Ok(())
}
