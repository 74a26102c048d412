"""An agent that plays Snake on the manual clock: one call a step, towards the food."""

import os

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service

Cell = tuple[int, int]

STEPS = {
    arcade.DIRECTION_UP: (-1, 0),
    arcade.DIRECTION_DOWN: (1, 0),
    arcade.DIRECTION_LEFT: (0, -1),
    arcade.DIRECTION_RIGHT: (0, 1),
}


def cell(place: arcade.GridCell) -> Cell:
    return place.row, place.column


def choose(game: arcade.SnakeGame) -> arcade.Direction:
    """The safe step that ends nearest the food; straight on if none is safe."""
    body = {cell(part) for part in game.body}
    row, column = cell(game.body[0])
    distances = {}
    for direction, (down, right) in STEPS.items():
        to_row, to_column = row + down, column + right
        on_board = 0 <= to_row < game.settings.rows and 0 <= to_column < game.settings.columns
        reverses = (-down, -right) == STEPS[game.direction]
        if on_board and not reverses and (to_row, to_column) not in body:
            food = game.food.cell
            distances[direction] = abs(food.row - to_row) + abs(food.column - to_column)
    return min(distances, key=distances.__getitem__, default=game.direction)


def draw(game: arcade.SnakeGame) -> None:
    marks = {cell(part): "o" for part in game.body}
    marks |= {cell(game.food.cell): "*", cell(game.body[0]): "@"}
    for row in range(game.settings.rows):
        print(" ".join(marks.get((row, column), ".") for column in range(game.settings.columns)))


def main() -> None:
    url = os.environ.get("SNAKEPIT_SERVER", "http://127.0.0.1:50051")
    with snakepit.Client(url, token=os.environ.get("SNAKEPIT_API_KEY", "")) as client:
        created = client.arcade.CreateSnakeGame(
            service.CreateSnakeGameRequest(
                settings=arcade.SnakeSettings(rows=10, columns=10, manual_clock=True),
                seed="agent",
                require_tokens=True,
            )
        )
        player = client.with_token(created.player_token).arcade
        game = player.StartSnakeGame(service.StartSnakeGameRequest(game_id=created.game_id)).game
        while game.status == arcade.SNAKE_STATUS_RUNNING:
            step = service.TickSnakeGameRequest(game_id=game.game_id, direction=choose(game))
            game = player.TickSnakeGame(step).game
        draw(game)
        print(f"Scored {game.score} in {game.tick} ticks: {arcade.SnakeEnd.Name(game.end)}")


if __name__ == "__main__":
    main()
