//! `snakepit verify`: checks a finished game's luck against the commitment made at its start.

use std::path::{Path, PathBuf};

use super::failure::{Failure, Result, required};
use super::follow::{self, AnyGame, SnakeUpdate, StreamItem};
use super::output::{plural, print};
use super::remote::{Remote, ServerFlags};
use super::{json, text_file};
use crate::common::draws::Seed;
use crate::games::ladders::rules::Die;
use crate::v1::{self, game_event::Kind};

/// Room for a game's million events, in UTF-16.
const MAX_HISTORY_BYTES: usize = 1024 * text_file::MIB;

#[derive(clap::Args)]
#[command(after_help = "Without --server, it connects to http://127.0.0.1:50051. \
    The exit status is 0 only if every check passes.")]
pub struct Args {
    /// The game's id
    #[arg(required_unless_present = "history")]
    id: Option<String>,
    /// Check a game of Snakes and Ladders that `watch --json` saved, without a server
    #[arg(long, env = "SNAKEPIT_HISTORY", value_name = "FILE", conflicts_with = "id")]
    history: Option<PathBuf>,
    /// The commitment that you noted before the game, in case the server has changed it since
    #[arg(long, env = "SNAKEPIT_COMMITMENT", value_name = "HEX")]
    commitment: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    let noted = args.commitment.as_deref();
    if let Some(path) = &args.history {
        return History::read(path)?.check(noted);
    }
    let remote = args.server.connect().await?;
    match follow::find(&remote, args.id.as_deref().unwrap_or_default().trim()).await? {
        AnyGame::Ladders(game) if game.status() == v1::GameStatus::Over => {
            History::fetch(&remote, &game).await?.check(noted)
        }
        AnyGame::Snake(game) if game.status() == v1::SnakeStatus::Over => {
            check_snake(&remote, &game, noted).await
        }
        _ => Err(Failure::new("the game is not over, so its seed is still secret")),
    }
}

fn mismatch(what: impl std::fmt::Display) -> Failure {
    Failure::new(format_args!("mismatch: {what}"))
}

/// What a game of Snakes and Ladders says of its dice.
#[derive(Default)]
struct History {
    randomness: Option<v1::Randomness>,
    events: u32,
    /// Each roll's event, and what the die showed.
    rolls: Vec<(u32, i32)>,
    seed: Option<String>,
}

impl History {
    fn read(path: &Path) -> Result<Self> {
        let bytes = text_file::read(path, MAX_HISTORY_BYTES)?;
        let text = match text_file::decode(&bytes) {
            (text, None) => text,
            (_, Some(problem)) => return Err(Failure::in_file(path, problem)),
        };
        let text = text.trim_start_matches('\u{feff}');
        let mut history = Self::default();
        for (number, line) in
            (1_u64..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty())
        {
            let event = json::read::<v1::GameEvent>(line).ok().filter(|event| event.sequence > 0);
            history.add(event.ok_or_else(|| {
                let problem = "is not an event of Snakes and Ladders from `watch --json`";
                Failure::in_file(path, format_args!("line {number} {problem}"))
            })?)?;
        }
        Ok(history)
    }

    async fn fetch(remote: &Remote, game: &v1::Game) -> Result<Self> {
        let mut history = Self::default();
        follow::ladders(remote, &game.game_id, 0, async |item| match item {
            StreamItem::Update(event) => history.add(event),
            StreamItem::Disconnected | StreamItem::Reconnected => Ok(()),
        })
        .await?;
        let commitment = |of: &Option<v1::Randomness>| of.as_ref().map(|r| r.commitment.clone());
        if commitment(&history.randomness) != commitment(&game.randomness)
            || u32::try_from(history.rolls.len()) != Ok(game.rolls)
        {
            return Err(mismatch("the game's commitment or number of rolls is not its history's"));
        }
        Ok(history)
    }

    fn add(&mut self, event: v1::GameEvent) -> Result {
        let (sequence, due) = (event.sequence, self.events.saturating_add(1));
        if self.seed.is_some() {
            return Err(mismatch(format_args!("event {sequence} comes after the game's end")));
        } else if sequence != due {
            return Err(mismatch(format_args!("event {sequence} stands where {due} should")));
        }
        match event.kind {
            Some(Kind::Created(game)) if sequence == 1 => self.randomness = game.randomness,
            Some(Kind::Moved(roll)) => self.rolls.push((sequence, roll.die)),
            _ => {}
        }
        self.events = sequence;
        self.seed = event.outcome.map(|outcome| outcome.seed);
        Ok(())
    }

    fn check(self, noted: Option<&str>) -> Result {
        let seed =
            self.seed.ok_or_else(|| Failure::new("the history stops before the game's end"))?;
        let randomness = self.randomness.ok_or_else(|| mismatch("event 1 has no commitment"))?;
        let randomness = v1::Randomness { seed, ..randomness };
        let seed = committed_seed(&randomness, noted)?;
        for (roll, &(sequence, shown)) in (1..).zip(&self.rolls) {
            let drawn = Die::rolled(&seed, roll).pips();
            if shown != i32::from(drawn) {
                return Err(mismatch(format_args!(
                    "roll {roll} (event {sequence}) shows {shown}, but the seed gives {drawn}"
                )));
            }
        }
        report(&randomness, &plural(self.rolls.len(), "roll"))
    }
}

/// The food follows from the seed, so a replay that ends as the game did had the same food.
async fn check_snake(remote: &Remote, game: &v1::SnakeGame, noted: Option<&str>) -> Result {
    let randomness = required(game.randomness.as_ref(), "commitment")?;
    committed_seed(randomness, noted)?;
    let mut replayed = v1::SnakeGame::default();
    follow::snake_replay(remote, &game.game_id, |update| {
        if let SnakeUpdate::Snapshot(snapshot) = update {
            replayed = snapshot;
        }
        Ok(())
    })
    .await?;
    if replayed.randomness.as_ref().is_none_or(|used| used.commitment != randomness.commitment) {
        return Err(mismatch("the replay has another seed than the game"));
    }
    let ending = |game: &v1::SnakeGame| (game.tick, game.score, game.end, game.body.clone());
    if ending(&replayed) != ending(game) {
        return Err(mismatch(format_args!(
            "the game ended otherwise than its replay, which scores {} in {}",
            replayed.score,
            plural(replayed.tick, "tick")
        )));
    }
    report(randomness, &format!("a score of {} in {}", game.score, plural(game.tick, "tick")))
}

fn committed_seed(randomness: &v1::Randomness, noted: Option<&str>) -> Result<Seed> {
    let seed = Seed::new(&randomness.seed, randomness.chosen_by_creator);
    let hash = seed.commitment();
    let mut commitments = noted.into_iter().chain([randomness.commitment.as_str()]);
    match commitments.find(|commitment| !commitment.trim().eq_ignore_ascii_case(&hash)) {
        Some(other) => {
            Err(mismatch(format_args!("the seed hashes to {hash}, not to the commitment {other}")))
        }
        None => Ok(seed),
    }
}

fn report(randomness: &v1::Randomness, checked: &str) -> Result {
    print(format_args!("Commitment  {}", randomness.commitment))?;
    print(format_args!("Seed        {}", randomness.seed))?;
    if randomness.chosen_by_creator {
        print("The game's creator chose the seed, and so could know every draw.")?;
    }
    print(format_args!("Verified: the seed matches the commitment and gives {checked}, as played."))
}
