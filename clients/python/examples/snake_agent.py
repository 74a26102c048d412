"""An agent that plays many games of Snake at once, on the manual clock and on one stream."""

import os

import snakepit
from snakepit.v1 import arcade_pb2 as arcade
from snakepit.v1 import arcade_service_pb2 as service

Cell = tuple[int, int]

GAMES = 64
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


def start(client: snakepit.Client, seed: str) -> tuple[arcade.SnakeGame, str]:
    """A running game, and the token that plays it."""
    settings = arcade.SnakeSettings(rows=10, columns=10, manual_clock=True)
    created = client.arcade.CreateSnakeGame(
        service.CreateSnakeGameRequest(settings=settings, seed=seed, require_tokens=True)
    )
    player = client.with_token(created.player_token).arcade
    game = player.StartSnakeGame(service.StartSnakeGameRequest(game_id=created.game_id)).game
    return game, created.player_token


def main() -> None:
    url = os.environ.get("SNAKEPIT_SERVER", "http://127.0.0.1:50051")
    key = os.environ.get("SNAKEPIT_API_KEY", "")
    with snakepit.Client(url, token=key) as client, client.gateway() as gateway:
        started = [start(client, f"agent {number}") for number in range(GAMES)]
        tokens = {game.game_id: token for game, token in started}
        running, over = [game for game, _ in started], []
        while running:
            steps = [
                service.TickSnakeGameRequest(game_id=game.game_id, direction=choose(game))
                for game in running
            ]
            answers = gateway.TickSnakeGame.many(steps, tokens=[tokens[s.game_id] for s in steps])
            games = [answer.game for answer in answers]
            running = [game for game in games if game.status == arcade.SNAKE_STATUS_RUNNING]
            over += [game for game in games if game.status != arcade.SNAKE_STATUS_RUNNING]

    best = max(over, key=lambda game: game.score)
    print(f"Played {len(over)} games in {sum(game.tick for game in over)} steps. The best:")
    draw(best)
    print(f"Scored {best.score} in {best.tick} ticks: {arcade.SnakeEnd.Name(best.end)}")


if __name__ == "__main__":
    main()
