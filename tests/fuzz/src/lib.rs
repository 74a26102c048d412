//! What the fuzzers feed their bytes to, and bytes to start from. None of it may panic.

mod samples;
mod stream;

use prost::Message;
use snakepit::internals::common::budget::Account;
use snakepit::internals::common::draws::Seed;
use snakepit::internals::common::ids::GameId;
use snakepit::internals::common::time::Time;
use snakepit::internals::common::violations::Violations;
use snakepit::internals::engine::envelope::{Checkpoint, Envelope, Location, stored};
use snakepit::internals::engine::{self, History, IdempotencyKey, Secrets};
use snakepit::internals::games::ladders::codec as ladders;
use snakepit::internals::games::ladders::rules::{self, Command, Decision, PlayerId};
use snakepit::internals::games::snake::codec as snake;
use snakepit::internals::transport::list_limits;
use snakepit::internals::{games, store};
use snakepit::v1;

pub use self::samples::{board_file_samples, record_samples, request_samples};
pub use self::stream::{multiplex, multiplex_samples};

fn seed() -> Seed {
    Seed::new("snakepit", true)
}

/// The first byte picks a request, and the rest is its message. Returns whether it was accepted.
pub fn request(data: &[u8]) -> bool {
    let Some((which, message)) = data.split_first() else { return false };
    let lists = [
        ladders::request::NEW_GAME_LISTS,
        ladders::request::ANALYSIS_LISTS,
        snake::request::NEW_GAME_LISTS,
        snake::request::REPLAY_LISTS,
    ];
    let which = which % 9;
    if lists
        .get(usize::from(which))
        .is_some_and(|lists| list_limits::check(message, lists).is_err())
    {
        return false;
    }
    match which {
        0 => Message::decode(message).is_ok_and(|asked| play_ladders(asked).is_some()),
        1 => Message::decode(message).is_ok_and(|asked| ladders::request::analysis(asked).is_ok()),
        2 => v1::CreateSnakeGameRequest::decode(message)
            .is_ok_and(|asked| play_snake(asked.settings.unwrap_or_default())),
        3 => Message::decode(message).is_ok_and(|asked| {
            snake::request::playback(asked).map(|steps| steps.take(200).count()).is_ok()
        }),
        4 => Message::decode(message).is_ok_and(|asked: v1::JoinGameRequest| {
            ladders::request::checked_player(asked.player.unwrap_or_default()).is_ok()
        }),
        6 => Message::decode(message).is_ok_and(|asked| ladders::request::ask(asked).is_ok()),
        7 => Message::decode(message).is_ok_and(|asked| ladders::request::judge(&asked).is_ok()),
        8 => v1::FindGameRequest::decode(message)
            .is_ok_and(|asked| games::ladders::join_code::parse(&asked.join_code).is_some()),
        _ => {
            let board =
                games::ladders::rules::Board::new(&Default::default(), Default::default()).unwrap();
            Message::decode(message)
                .is_ok_and(|asked| ladders::request::set_capacity(&asked, &board).is_ok())
        }
    }
}

/// A game that is accepted must also play, and load again from what is stored of it.
fn play_ladders(asked: v1::CreateGameRequest) -> Option<()> {
    let mut violations = Violations::default();
    violations.check_labels(&asked.labels);
    violations.leaderboards(asked.leaderboards.clone());
    let setup = ladders::request::setup(asked, &mut violations);
    let mut game = rules::Game::new(setup, seed(), Time(0), violations).ok()?;
    for turn in 0..20 {
        let Some(player) = game.players.get(turn % 2).map(|player| player.id) else { continue };
        take_a_turn(&mut game, player, turn % 3 > 0);
    }
    let state =
        ladders::show::state(&game, ladders::show::game(&game, String::new(), &Default::default()));
    assert_eq!(ladders::load::state(state, seed()).unwrap().0, game);
    Some(())
}

/// Tries all that a turn takes under any rules, and gives the events that it made.
fn take_a_turn(game: &mut rules::Game, player: PlayerId, right: bool) -> Vec<v1::GameEvent> {
    let (mut events, now) = (Vec::new(), game.updated);
    let mut record = |game: &mut rules::Game, event: Option<rules::Event>| {
        let Some(event) = event else { return };
        game.apply(&event).unwrap();
        let shown = ladders::show::event(&event, game, v1::Actor::Trusted);
        assert_eq!(ladders::load::event(shown.clone()), Ok(event));
        events.push(shown);
    };
    record(game, game.come_back(player, now));
    for command in [
        Command::Start,
        Command::Ask("2 + 2?".into()),
        Command::Hold { player, if_sequence: None },
        Command::Judge { player, right, question: None },
        Command::Roll { player, if_sequence: None },
    ] {
        if let Ok(Decision::Event(event)) = game.decide(command, now) {
            record(game, Some(event));
        }
    }
    record(game, game.go_away(player, now));
    events
}

fn play_snake(settings: v1::SnakeSettings) -> bool {
    use games::snake::rules::{Game, Status, World};
    let Ok(settings) = snake::request::new_settings(settings) else { return false };
    let mut game =
        Game::new(World::new(settings.into(), seed()), Status::Running, Default::default());
    (0..10).map_while(|_| game.tick(&mut Vec::new())).count();
    let state =
        snake::show::state(&game, snake::show::game(&game, String::new(), &Default::default()));
    assert_eq!(snake::load::state(state, seed()).unwrap().0.world, game.world);
    true
}

/// The first byte picks a game and a start, and the rest is facts, each after its length.
/// They are sealed here, since no fuzzer would get past the checksum. Returns whether they loaded.
pub fn records(data: &[u8]) -> bool {
    let Some((which, facts)) = data.split_first() else { return false };
    match which % 2 {
        0 => load::<games::ladders::game::Ladders>(facts, which % 4 >= 2).is_some(),
        _ => load::<games::snake::game::Snake>(facts, which % 4 >= 2).is_some(),
    }
}

fn load<G: engine::Game>(mut data: &[u8], from_checkpoint: bool) -> Option<()> {
    let id = GameId(Default::default());
    let place = |number| Location { game: id, number };
    let first = |body| store::Record { number: 1, body };
    Envelope::unseal(place(1), &first(data.into())).ok();
    stored::Envelope::decode(data)
        .map(|envelope| Envelope::unseal(place(1), &first(place(1).seal(&envelope))))
        .ok();
    stored::Checkpoint::decode(data)
        .map(|envelope| Checkpoint::unseal(place(1), &place(1).seal(&envelope)))
        .ok();

    let mut facts = std::iter::from_fn(|| {
        let length = prost::decode_length_delimiter(&mut data).ok()?;
        data.split_off(..length).map(<[u8]>::to_vec)
    });
    let secrets = Secrets::new(seed(), false, Account::Trusted, &Default::default());
    let mut history = if from_checkpoint {
        History::<G>::from_checkpoint(
            id,
            &first(Checkpoint { state: facts.next()?, secrets }.seal(place(1))),
        )
    } else {
        History::from_first(
            id,
            &first(
                Envelope { fact: facts.next()?, secrets: Some(secrets), ..Envelope::default() }
                    .seal(place(1)),
            ),
        )
    }
    .ok()?;
    for (number, fact) in (2..).zip(facts) {
        let key = IdempotencyKey::new("id", "call", &number, &mut Violations::default());
        history
            .replay(&store::Record {
                number,
                body: Envelope { fact, key, ..Envelope::default() }.seal(place(number)),
            })
            .ok()?;
    }
    history.game.loaded();
    std::hint::black_box((
        history.game.summary(Time(0)),
        history.game.scores(Time(0)),
        history.game.due(),
        history.game.state(),
        history.game.bytes(),
    ));
    Some(())
}

pub fn board_file(data: &[u8]) -> bool {
    snakepit::internals::read_board_file(data).is_ok()
}
