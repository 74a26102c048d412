"""Teaches a small agent Snake by Q-learning, and compares it with both of the autopilots."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from contextlib import closing
from typing import Any

import gymnasium
import numpy as np

from snakepit.gym import BODY

SIDE = 10
# Up, down, left and right, as the actions are numbered.
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
# A state: which of the four moves crash, the heading, and on which side the food lies, each way.
STATES = (2, 2, 2, 2, 4, 3, 3)
LEARNING_RATE, DISCOUNT, CRASH = 0.05, 0.9, -20


def snakes(count: int, **settings: Any) -> closing[Any]:
    return closing(
        gymnasium.make_vec("snakepit/Snake-v0", count, rows=SIDE, columns=SIDE, **settings)
    )


def states(seen: dict[str, Any]) -> Any:
    blocked = np.pad(seen["board"] == BODY, ((0, 0), (1, 1), (1, 1)), constant_values=True)
    rows, columns = (seen["head"][:, None] + 1 + MOVES).T
    crashes = blocked[np.arange(len(blocked)), rows, columns]
    sides = np.sign(seen["food"] - seen["head"]).T + 1
    return np.ravel_multi_index((*crashes, seen["direction"], *sides), STATES)


def train(steps: int, count: int = 64) -> Any:
    """The value of each action in each state."""
    values, random = np.zeros((np.prod(STATES), len(MOVES))), np.random.default_rng(0)
    with snakes(count) as envs:
        state, restarts = states(envs.reset(seed=1_000_000)[0]), np.zeros(count, bool)
        for exploring in np.geomspace(1, 0.001, steps // count):
            explores = random.random(count) < exploring
            guesses = random.integers(len(MOVES), size=count)
            actions = np.where(explores, guesses, values[state].argmax(axis=1))
            seen, rewards, terminated, truncated, _ = envs.step(actions)
            after = states(seen)
            targets = rewards + np.where(terminated, CRASH, DISCOUNT * values[after].max(axis=1))
            # The step after an episode's end only resets it, and teaches nothing.
            taken = state[~restarts], actions[~restarts]
            values[taken] += LEARNING_RATE * (targets[~restarts] - values[taken])
            state, restarts = after, terminated | truncated
    return values


def report(name: str, policy: Callable[[Any], Any], episodes: int, **settings: Any) -> None:
    """Plays one episode for each seed from 0, so that short ones count no more than long ones."""
    scores, steps, wins = np.zeros((3, episodes))
    playing = np.ones(episodes, bool)
    with snakes(episodes, **settings) as envs:
        seen, _ = envs.reset(seed=0)
        while playing.any():
            seen, rewards, terminated, truncated, info = envs.step(policy(seen))
            scores += rewards * playing
            steps += playing
            wins += playing & (info.get("end") == "BOARD_FULL")
            playing &= ~(terminated | truncated)
    print(f"{name:24}{scores.mean():11.0f}{scores.max():6.0f}{steps.mean():12.0f}{wins.sum():6.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=200_000, help="of training (%(default)s)")
    parser.add_argument("--episodes", type=int, default=100, help="for each player (%(default)s)")
    asked = parser.parse_args()
    print(f"Training for {asked.steps} steps...", file=sys.stderr)
    values, random = train(asked.steps), np.random.default_rng(0)

    def guess(_: Any) -> Any:
        return random.integers(len(MOVES), size=asked.episodes)

    print(f"{'player':24} mean score  best  mean steps  wins")
    report("random", guess, asked.episodes)
    report("learner", lambda seen: values[states(seen)].argmax(axis=1), asked.episodes)
    for autopilot in ("AUTOPILOT_SHORTEST_PATH", "AUTOPILOT_FILL_BOARD"):
        report(autopilot, guess, asked.episodes, autopilot=autopilot)


if __name__ == "__main__":
    main()
