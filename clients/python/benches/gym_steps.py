"""Steps a second of `snakepit.gym`: a random policy on 10 x 10, with its resets, in memory.

The server runs on core 0 and Python on core 1. The step that only resets an episode is not counted.
"""

from __future__ import annotations

import json
import os
from contextlib import closing

import gymnasium
import numpy as np
from rig import Meter, arguments, serve

import snakepit.gym


def play(url: str, count: int, meter: Meter) -> None:
    envs = gymnasium.make_vec("snakepit/Snake-v0", count, server=url, rows=10, columns=10)
    with closing(envs):
        assert isinstance(envs, snakepit.gym.SnakeVectorEnv)
        envs.reset(seed=0)
        envs.action_space.seed(0)
        resets = 0
        while not meter.report:
            _, _, terminated, truncated, _ = envs.step(envs.action_space.sample())
            endings = int(np.count_nonzero(terminated | truncated))
            meter.count(count - resets, endings)
            resets = endings


def main() -> None:
    asked = arguments(__doc__, games=256).parse_args()
    os.sched_setaffinity(0, {1})
    with serve(asked.binary, "memory") as (server, url):
        meter = Meter(server, asked.warm_up, asked.seconds)
        play(url, asked.games, meter)
    print(json.dumps({"games": asked.games, **meter.report}))


if __name__ == "__main__":
    main()
