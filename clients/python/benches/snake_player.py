"""A player of one game of Snake, who heads for the food and knows what each step must bring."""

from collections import deque
from uuid import uuid4

from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service
from snakepit.v1 import gateway_service_pb2 as gateway
from snakepit.v1.arcade_service_pb2_grpc import ArcadeServiceStub

Cell = tuple[int, int]

PATIENCE = 60.0
SIDE = 10
POINTS = 10
SETTINGS = arcade.SnakeSettings(rows=SIDE, columns=SIDE, manual_clock=True)
BOARD = frozenset((row, column) for row in range(SIDE) for column in range(SIDE))
RUNNING = arcade.SNAKE_STATUS_RUNNING
STEPS = {
    arcade.DIRECTION_UP: (-1, 0),
    arcade.DIRECTION_DOWN: (1, 0),
    arcade.DIRECTION_LEFT: (0, -1),
    arcade.DIRECTION_RIGHT: (0, 1),
}
# By a snake's head and direction: the three ways that it can go, and where each leads.
WAYS = {
    ((row, column), facing): [
        (direction, (row + down, column + right))
        for direction, (down, right) in STEPS.items()
        if (-down, -right) != ahead
    ]
    for row, column in BOARD
    for facing, ahead in STEPS.items()
}


class Player:
    """Creates and starts its game. `step`, which is part of `call`, is always its next request."""

    def __init__(self, stub: ArcadeServiceStub, tag: int) -> None:
        self._id_prefix = uuid4().hex
        create = service.CreateSnakeGameRequest(
            settings=SETTINGS, require_tokens=True, request_id=f"{self._id_prefix}-new"
        )
        created = stub.CreateSnakeGame(create, timeout=PATIENCE)
        self._game_id = created.game_id
        self.metadata = (("authorization", f"Bearer {created.player_token}"),)
        start = service.StartSnakeGameRequest(game_id=self._game_id)
        game = stub.StartSnakeGame(start, metadata=self.metadata, timeout=PATIENCE).game

        # One message serves for every step, since changing two fields is cheaper than a new one.
        step = service.TickSnakeGameRequest(game_id=self._game_id, count=1)
        self.call = gateway.Call(tag=tag, token=created.player_token, tick_snake_game=step)
        self.step = self.call.tick_snake_game
        head = (SIDE // 2, SIDE // 2)
        self._body, self._free = deque([head]), set(BOARD - {head})
        self._tick, self._direction = 0, arcade.DIRECTION_RIGHT
        self._find_food(game)
        self._choose()

    def follow(self, game: arcade.SnakeGame) -> bool:
        """Checks the answer to `step`, and says whether the game goes on."""
        target, body = self._target, self._body
        assert game.tick == self._tick, game
        assert game.game_id == self._game_id, game
        if target not in self._free:
            end = arcade.SNAKE_END_HIT_SELF if target in BOARD else arcade.SNAKE_END_HIT_WALL
            assert (game.status, game.end) == (arcade.SNAKE_STATUS_OVER, end), game
            assert [(cell.row, cell.column) for cell in game.body] == list(body), game
            return False
        body.appendleft(target)
        self._free.remove(target)
        if target == self._food:
            self._find_food(game)
        else:
            self._free.add(body.pop())
        cells = game.body
        head, length = cells[0], len(body)
        seen = (game.status, game.direction, (head.row, head.column), len(cells), game.score)
        assert seen == (RUNNING, self._direction, target, length, POINTS * (length - 1)), game
        self._choose()
        return True

    def _find_food(self, game: arcade.SnakeGame) -> None:
        cell = game.food.cell
        self._food: Cell = (cell.row, cell.column)
        assert self._food in self._free, game

    def _choose(self) -> None:
        """Takes the free cell nearest the food, and crashes if there is none."""
        ways = WAYS[self._body[0], self._direction]
        (row, column), free = self._food, self._free
        best, least = ways[0], 2 * SIDE
        for way in ways:
            cell = way[1]
            if cell in free and (far := abs(cell[0] - row) + abs(cell[1] - column)) < least:
                best, least = way, far
        self._direction, self._target = best
        self._tick += 1
        self.step.direction = self._direction
        self.step.request_id = f"{self._id_prefix}-{self._tick}"
