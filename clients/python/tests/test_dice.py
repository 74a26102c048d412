"""The check of a game that the client fetches. The rest is in the shared cases."""

import pytest
from games import solo_game

import snakepit


def test_a_real_game_is_proven_once_it_is_over(client: snakepit.Client) -> None:
    commitment = "739fe7f8caee974d42600e77c058b1d077a8f5bb6e47b4eba2214c3e5d92db1e"
    roll = solo_game(client, "würfel-🎲")
    with pytest.raises(snakepit.DiceError, match="not over"):
        client.verify_game(roll.game_id)
    count = 0
    while client.games.RollDiceAndMove(roll).success:
        count += 1
    assert client.verify_game(roll.game_id) == snakepit.DiceProof(count, commitment, True)
