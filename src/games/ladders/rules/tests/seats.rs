//! Joining, and what a newcomer is given.

use super::*;

#[test]
fn a_game_takes_a_thousand_joins() {
    let mut game = build(Setup { open_seats: 2, ..Setup::default() }).unwrap();
    for id in 1..=1_000 {
        play(&mut game, Command::Join(NewPlayer::default()));
        play(&mut game, Command::Leave(PlayerId(id)));
    }
    assert!(matches!(
        game.decide(Command::Join(NewPlayer::default()), Time(0)),
        Err(Rejection::GameFull(_))
    ));
}

#[test]
fn default_pieces_run_from_a_past_z() {
    let game =
        build(Setup { player_ids: (1..=256).map(PlayerId).collect(), ..Setup::default() }).unwrap();
    assert_eq!(
        [0, 25, 26, 27, 52, 255].map(|seat| game.players[seat].piece.as_str()),
        ["A", "Z", "AA", "AB", "BA", "IV"]
    );
}

#[test]
fn defaults_fill_the_gaps_between_what_others_asked_for() {
    let asking = |id, piece: &str| NewPlayer {
        id: Some(PlayerId(id)),
        piece: piece.into(),
        ..NewPlayer::default()
    };
    let mut players = vec![NewPlayer::default(); 3];
    players.insert(1, asking(3, "C"));
    players.push(asking(2, "A"));
    let game = build(Setup { players, ..Setup::default() }).unwrap();
    let seats = Vec::from_iter(game.players.iter().map(|it| (it.id.0, it.piece.as_str())));
    assert_eq!(seats, [(1, "B"), (3, "C"), (4, "D"), (5, "E"), (2, "A")]);
}
