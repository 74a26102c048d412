"""A player of one game of Snake, who heads for the food and knows what each step must bring."""

from collections import deque

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service

SIDE = 10
POINTS = 10
SETTINGS = arcade.SnakeSettings(rows=SIDE, columns=SIDE, manual_clock=True)
# Cells are numbered in reading order, and one more number stands for any wall.
WALL = SIDE * SIDE
RUNNING = arcade.SNAKE_STATUS_RUNNING
STEPS = {
    arcade.DIRECTION_UP: (-1, 0),
    arcade.DIRECTION_DOWN: (1, 0),
    arcade.DIRECTION_LEFT: (0, -1),
    arcade.DIRECTION_RIGHT: (0, 1),
}


def neighbour(cell: int, down: int, right: int) -> int:
    row, column = cell // SIDE + down, cell % SIDE + right
    return row * SIDE + column if 0 <= row < SIDE and 0 <= column < SIDE else WALL


# By a snake's direction and head: the three ways that it can go, and where each leads.
WAYS = {
    facing: [
        [
            (direction, neighbour(head, down, right))
            for direction, (down, right) in STEPS.items()
            if (-down, -right) != ahead
        ]
        for head in range(WALL)
    ]
    for facing, ahead in STEPS.items()
}
DISTANCES = [
    bytes(abs(a // SIDE - b // SIDE) + abs(a % SIDE - b % SIDE) for b in range(WALL))
    for a in range(WALL)
]


class Player:
    """Creates and starts its game. `step` is always its next request."""

    def __init__(self, client: snakepit.Client) -> None:
        create = service.CreateSnakeGameRequest(settings=SETTINGS, require_tokens=True, start=True)
        created = client.arcade.CreateSnakeGame(create)
        self._game_id, self.token = created.game_id, created.player_token
        self.arcade = client.with_token(self.token).arcade
        game = created.game

        # One message serves for every step, since changing a field is cheaper than a new one.
        self.step = service.TickSnakeGameRequest(game_id=self._game_id, count=1)
        head = SIDE // 2 * SIDE + SIDE // 2
        self._body = deque([head])
        self._free = bytearray(cell not in (head, WALL) for cell in range(WALL + 1))
        self._tick, self._direction = 0, arcade.DIRECTION_RIGHT
        self._find_food(game)
        self._choose()

    def follow(self, game: arcade.SnakeGame) -> bool:
        """Checks the answer to `step`, and says whether the game goes on."""
        target, body = self._target, self._body
        assert game.tick == self._tick, game
        assert game.game_id == self._game_id, game
        if not self._free[target]:
            end = arcade.SNAKE_END_HIT_WALL if target == WALL else arcade.SNAKE_END_HIT_SELF
            assert (game.status, game.end) == (arcade.SNAKE_STATUS_OVER, end), game
            assert [cell.row * SIDE + cell.column for cell in game.body] == list(body), game
            return False
        body.appendleft(target)
        self._free[target] = False
        if target == self._food:
            self._find_food(game)
        else:
            self._free[body.pop()] = True
        cells = game.body
        head, length = cells[0], len(body)
        assert (head.row, head.column) == divmod(target, SIDE), game
        assert (len(cells), game.score) == (length, POINTS * (length - 1)), game
        assert (game.status, game.direction) == (RUNNING, self._direction), game
        self._choose()
        return True

    def _find_food(self, game: arcade.SnakeGame) -> None:
        cell = game.food.cell
        self._food: int = cell.row * SIDE + cell.column
        assert self._free[self._food], game

    def _choose(self) -> None:
        """Takes the free cell nearest the food, and crashes if there is none."""
        ways = WAYS[self._direction][self._body[0]]
        distances, free = DISTANCES[self._food], self._free
        best, least = ways[0], 2 * SIDE
        for way in ways:
            cell = way[1]
            if free[cell] and distances[cell] < least:
                best, least = way, distances[cell]
        self._direction, self._target = best
        self._tick += 1
        self.step.direction = self._direction
