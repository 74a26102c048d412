//! What holds throughout random play. `tests/server/mixes.rs` holds every mix of rules to the contract.

use rand::prelude::*;

use super::*;

fn random_setup(rng: &mut StdRng) -> Setup {
    let cells = rng.random_range(2..40);
    let mut board = BoardSetup { cell_count: cells, ..BoardSetup::default() };
    for from in 1..cells {
        match rng.random_range(0..=4 * cells) {
            to if to < from => board.snakes.insert(from, to),
            to if from < to && to <= cells => board.ladders.insert(from, to),
            _ => None,
        };
    }
    let rules = RulesSetup {
        turn_order: *[TurnOrder::Buzzer, TurnOrder::Rotation].choose(rng).unwrap(),
        default_capacity: rng.random_range(0..3),
        when_full: *[WhenFull::Stay, WhenFull::Bump].choose(rng).unwrap(),
        movement: Movement {
            overshoot: *[Overshoot::Stay, Overshoot::Bounce, Overshoot::Win].choose(rng).unwrap(),
            chain_jumps: rng.random(),
            ..Movement::default()
        },
        roll_again_on_six: rng.random(),
        ..RulesSetup::default()
    };
    Setup {
        board,
        rules,
        player_ids: (1..=rng.random_range(1..6)).map(PlayerId).collect(),
        ..Setup::default()
    }
}

#[test]
fn random_play_keeps_every_invariant() {
    let mut finished = 0;
    for seed in 0..400 {
        let mut rng = StdRng::seed_from_u64(seed);
        let Ok(mut game) = build(random_setup(&mut rng)) else { continue };
        for _ in 0..600 {
            let player = PlayerId(rng.random_range(0..7));
            let rolling = rng.random();
            let command =
                if rolling { Command::Roll { player, if_sequence: None } } else { hold(player.0) };
            let before = game.clone();
            let Decision::Event(event) = game.decide(command, Time(0)).unwrap() else { continue };
            game.apply(&event).unwrap();

            assert_eq!(
                before.holder,
                rolling.then_some(player),
                "seed {seed}: only free dice are held, and only the holder rolls"
            );
            let crowded =
                |cell| game.players.iter().filter(|other| other.position == cell).count() - 1;
            for (now, then) in game.players.iter().zip(&before.players) {
                assert!(now.position <= game.board.last(), "seed {seed}");
                assert!(
                    !game.board.limits(now.position)
                        || game.capacity(now.position).has_room_beside(crowded(now.position)),
                    "seed {seed}"
                );
                let bumped = game.rules.when_full == WhenFull::Bump && now.position == Cell::START;
                assert!(
                    now.id == player || now.position == then.position || bumped,
                    "seed {seed}: a bystander moved"
                );
            }
            let winner = game
                .players
                .iter()
                .find(|other| other.position == game.board.last())
                .map(|winner| winner.id);
            assert_eq!(
                game.outcome.as_ref().map(|outcome| (outcome.reason, outcome.winner)),
                winner.map(|_| (EndReason::Finished, Some(player))),
                "seed {seed}"
            );
        }
        finished += u32::from(game.status == Status::Over);
    }
    assert!(finished > 200, "only {finished} games finished");
}
