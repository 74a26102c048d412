"""The dice check, on real games, on known vectors and on doctored histories."""

import copy
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
from games import solo_game
from google.protobuf.duration_pb2 import Duration
from harness import CLIENTS

import snakepit
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_pb2 as game
from snakepit.v1 import game_service_pb2 as service

History = list[game.GameEvent]

LINES = (CLIENTS / "testdata/dice.txt").read_text(encoding="utf-8").splitlines()
VECTORS = [line.split() for line in LINES if not line.startswith("#")]


def history_of(seed: str, commitment: str, dice: str) -> History:
    created = game.Game(randomness=common.Randomness(commitment=commitment))
    events = [game.GameEvent(created=created)]
    events += [game.GameEvent(moved=game.Move(die=int(die))) for die in dice]
    events[-1].moved.result = game.MOVE_RESULT_WON
    events[-1].outcome.CopyFrom(
        game.Outcome(reason=game.END_REASON_FINISHED, winner_id=0, seed=seed)
    )
    return renumbered(events)


def renumbered(events: History) -> History:
    for sequence, event in enumerate(events, start=1):
        event.sequence = sequence
    return events


def merged(events: History, index: int, change: game.GameEvent) -> History:
    events[index].MergeFrom(change)
    return events


DOCTORED: dict[str, tuple[Callable[[History], History], str]] = {
    "empty": (lambda h: [], "does not start with"),
    "head cut": (lambda h: h[1:], "does not start with"),
    "tail cut": (lambda h: h[:-1], "stops before the game's end"),
    "only the creation": (lambda h: h[:1], "stops before the game's end"),
    "tail cut and outcome moved": (
        lambda h: merged(h[:-1], -1, game.GameEvent(outcome=h[-1].outcome)),
        "lacks the winning roll",
    ),
    "gap": (lambda h: h[:2] + h[3:], "event 4 stands where event 3"),
    "gap renumbered": (lambda h: renumbered(h[:2] + h[3:]), "roll 2 shows 4, but the seed gives 1"),
    "repeat": (lambda h: h[:3] + h[2:], "event 3 stands where event 4"),
    "after the end": (lambda h: renumbered([*h, copy.deepcopy(h[-1])]), "goes on after"),
    "last die": (
        lambda h: merged(h, -1, game.GameEvent(moved=game.Move(die=6))),
        "roll 40 shows 6, but the seed gives 1",
    ),
    "other seed": (
        lambda h: merged(h, -1, game.GameEvent(outcome=game.Outcome(seed="other"))),
        "does not match the commitment",
    ),
}


@pytest.mark.parametrize("vector", VECTORS)
def test_known_dice_pass(vector: list[str]) -> None:
    assert snakepit.verify_dice(history_of(*vector)) == snakepit.DiceProof(40, vector[1], False)


@pytest.mark.parametrize("case", DOCTORED)
def test_a_doctored_history_fails(case: str) -> None:
    doctor, complaint = DOCTORED[case]
    with pytest.raises(snakepit.DiceError, match=complaint):
        snakepit.verify_dice(doctor(history_of(*VECTORS[0])))


def test_a_real_game_is_proven_once_it_is_over(client: snakepit.Client) -> None:
    seed, commitment, _ = VECTORS[1]
    roll = solo_game(client, seed)
    with pytest.raises(snakepit.DiceError, match="not over"):
        client.verify_game(roll.game_id)
    count = 0
    while client.games.RollDiceAndMove(roll).success:
        count += 1
    assert client.verify_game(roll.game_id) == snakepit.DiceProof(count, commitment, True)


def lottery_game(client: snakepit.Client, threads: ThreadPoolExecutor) -> History:
    """Ten draws among three players, whose seats are not in the order of their ids."""
    buzzer = game.Buzzer(judge=game.BUZZER_JUDGE_LOTTERY, window=Duration(seconds=2))
    request = service.CreateGameRequest(
        player_ids=[7, 3],
        open_seats=1,
        cell_count=100,
        seed="snakepit",
        rules=game.Rules(buzzer=buzzer),
    )
    game_id = client.games.CreateGame(request).game_id
    client.games.JoinGame(service.JoinGameRequest(game_id=game_id))
    presses = [service.HoldDiceRequest(game_id=game_id, player_id=each) for each in (7, 3, 1)]
    for _ in range(10):
        (winner,) = (
            it.holder_id for it in threads.map(client.games.HoldDice, presses) if it.success
        )
        client.games.RollDiceAndMove(
            service.RollDiceAndMoveRequest(game_id=game_id, player_id=winner)
        )
    client.games.CancelGame(service.CancelGameRequest(game_id=game_id))
    return list(client.watch(game_id))


def test_a_lotterys_draws_are_proven_and_a_forged_winner_is_caught(
    client: snakepit.Client, threads: ThreadPoolExecutor
) -> None:
    events = lottery_game(client, threads)
    assert snakepit.verify_dice(events).rolls == 10

    # Event 3 draws the first of three: printf buzz:3 | openssl dgst -sha256 -hmac snakepit
    for contenders, winner, mover, complaint in [
        ([7, 3, 1], 3, 3, "event 3 gives the dice to player 3, but the seed draws player 7"),
        ([3, 7, 1], 3, 3, "event 3 does not list its contenders in seat order"),
        ([3, 3, 1], 3, 3, "event 3 does not list its contenders in seat order"),
        ([], 3, 3, "event 3 does not list its contenders in seat order"),
        ([7, 3, 1], 7, 3, "event 4 is a roll by a player who did not win the draw"),
    ]:
        forged = copy.deepcopy(events)
        listed = [game.Contender(player_id=each) for each in contenders]
        forged[2].dice_held.CopyFrom(game.DiceHeld(player_id=winner, contenders=listed))
        forged[3].moved.player_id = mover
        with pytest.raises(snakepit.DiceError, match=complaint):
            snakepit.verify_dice(forged)
