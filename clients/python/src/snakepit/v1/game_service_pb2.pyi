import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from snakepit.v1 import game_pb2 as _game_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Refusal(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    REFUSAL_UNSPECIFIED: _ClassVar[Refusal]
    REFUSAL_GAME_NOT_FOUND: _ClassVar[Refusal]
    REFUSAL_GAME_ENDED: _ClassVar[Refusal]
    REFUSAL_PLAYER_NOT_IN_GAME: _ClassVar[Refusal]
    REFUSAL_GAME_NOT_STARTED: _ClassVar[Refusal]
    REFUSAL_DICE_ALREADY_HELD: _ClassVar[Refusal]
    REFUSAL_DICE_NOT_HELD: _ClassVar[Refusal]
    REFUSAL_NOT_THE_HOLDER: _ClassVar[Refusal]
    REFUSAL_STALE: _ClassVar[Refusal]
    REFUSAL_TOO_EARLY: _ClassVar[Refusal]
    REFUSAL_NO_QUESTION: _ClassVar[Refusal]
    REFUSAL_ALREADY_ANSWERED: _ClassVar[Refusal]
    REFUSAL_NOT_JUDGED: _ClassVar[Refusal]
REFUSAL_UNSPECIFIED: Refusal
REFUSAL_GAME_NOT_FOUND: Refusal
REFUSAL_GAME_ENDED: Refusal
REFUSAL_PLAYER_NOT_IN_GAME: Refusal
REFUSAL_GAME_NOT_STARTED: Refusal
REFUSAL_DICE_ALREADY_HELD: Refusal
REFUSAL_DICE_NOT_HELD: Refusal
REFUSAL_NOT_THE_HOLDER: Refusal
REFUSAL_STALE: Refusal
REFUSAL_TOO_EARLY: Refusal
REFUSAL_NO_QUESTION: Refusal
REFUSAL_ALREADY_ANSWERED: Refusal
REFUSAL_NOT_JUDGED: Refusal

class CreateGameRequest(_message.Message):
    __slots__ = ("board_size", "snakes", "ladders", "player_ids", "cell_count", "players", "open_seats", "rules", "cell_capacities", "seed", "require_tokens", "request_id", "labels", "leaderboards", "members_only", "random_board", "with_join_code")
    class SnakesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class LaddersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class CellCapacitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    BOARD_SIZE_FIELD_NUMBER: _ClassVar[int]
    SNAKES_FIELD_NUMBER: _ClassVar[int]
    LADDERS_FIELD_NUMBER: _ClassVar[int]
    PLAYER_IDS_FIELD_NUMBER: _ClassVar[int]
    CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    OPEN_SEATS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    CELL_CAPACITIES_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    LEADERBOARDS_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_ONLY_FIELD_NUMBER: _ClassVar[int]
    RANDOM_BOARD_FIELD_NUMBER: _ClassVar[int]
    WITH_JOIN_CODE_FIELD_NUMBER: _ClassVar[int]
    board_size: int
    snakes: _containers.ScalarMap[int, int]
    ladders: _containers.ScalarMap[int, int]
    player_ids: _containers.RepeatedScalarFieldContainer[int]
    cell_count: int
    players: _containers.RepeatedCompositeFieldContainer[NewPlayer]
    open_seats: int
    rules: _game_pb2.Rules
    cell_capacities: _containers.ScalarMap[int, int]
    seed: str
    require_tokens: bool
    request_id: str
    labels: _containers.ScalarMap[str, str]
    leaderboards: _containers.RepeatedScalarFieldContainer[str]
    members_only: bool
    random_board: RandomBoard
    with_join_code: bool
    def __init__(self, board_size: _Optional[int] = ..., snakes: _Optional[_Mapping[int, int]] = ..., ladders: _Optional[_Mapping[int, int]] = ..., player_ids: _Optional[_Iterable[int]] = ..., cell_count: _Optional[int] = ..., players: _Optional[_Iterable[_Union[NewPlayer, _Mapping]]] = ..., open_seats: _Optional[int] = ..., rules: _Optional[_Union[_game_pb2.Rules, _Mapping]] = ..., cell_capacities: _Optional[_Mapping[int, int]] = ..., seed: _Optional[str] = ..., require_tokens: _Optional[bool] = ..., request_id: _Optional[str] = ..., labels: _Optional[_Mapping[str, str]] = ..., leaderboards: _Optional[_Iterable[str]] = ..., members_only: _Optional[bool] = ..., random_board: _Optional[_Union[RandomBoard, _Mapping]] = ..., with_join_code: _Optional[bool] = ...) -> None: ...

class RandomBoard(_message.Message):
    __slots__ = ("snakes", "ladders", "expected_rolls")
    SNAKES_FIELD_NUMBER: _ClassVar[int]
    LADDERS_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_ROLLS_FIELD_NUMBER: _ClassVar[int]
    snakes: int
    ladders: int
    expected_rolls: int
    def __init__(self, snakes: _Optional[int] = ..., ladders: _Optional[int] = ..., expected_rolls: _Optional[int] = ...) -> None: ...

class NewPlayer(_message.Message):
    __slots__ = ("player_id", "name", "piece", "bot", "user_id")
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    name: str
    piece: str
    bot: bool
    user_id: str
    def __init__(self, player_id: _Optional[int] = ..., name: _Optional[str] = ..., piece: _Optional[str] = ..., bot: _Optional[bool] = ..., user_id: _Optional[str] = ...) -> None: ...

class CreateGameResponse(_message.Message):
    __slots__ = ("game_id", "game", "player_tokens", "host_token")
    class PlayerTokensEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: str
        def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TOKENS_FIELD_NUMBER: _ClassVar[int]
    HOST_TOKEN_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    game: _game_pb2.Game
    player_tokens: _containers.ScalarMap[int, str]
    host_token: str
    def __init__(self, game_id: _Optional[str] = ..., game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., player_tokens: _Optional[_Mapping[int, str]] = ..., host_token: _Optional[str] = ...) -> None: ...

class HoldDiceRequest(_message.Message):
    __slots__ = ("game_id", "player_id", "request_id", "if_sequence", "reaction")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IF_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    REACTION_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player_id: int
    request_id: str
    if_sequence: int
    reaction: _duration_pb2.Duration
    def __init__(self, game_id: _Optional[str] = ..., player_id: _Optional[int] = ..., request_id: _Optional[str] = ..., if_sequence: _Optional[int] = ..., reaction: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class HoldDiceResponse(_message.Message):
    __slots__ = ("success", "refusal", "holder_id", "sequence", "wait")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    HOLDER_ID_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    WAIT_FIELD_NUMBER: _ClassVar[int]
    success: bool
    refusal: Refusal
    holder_id: int
    sequence: int
    wait: _duration_pb2.Duration
    def __init__(self, success: _Optional[bool] = ..., refusal: _Optional[_Union[Refusal, str]] = ..., holder_id: _Optional[int] = ..., sequence: _Optional[int] = ..., wait: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class RollDiceAndMoveRequest(_message.Message):
    __slots__ = ("game_id", "player_id", "request_id", "if_sequence")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    IF_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player_id: int
    request_id: str
    if_sequence: int
    def __init__(self, game_id: _Optional[str] = ..., player_id: _Optional[int] = ..., request_id: _Optional[str] = ..., if_sequence: _Optional[int] = ...) -> None: ...

class RollDiceAndMoveResponse(_message.Message):
    __slots__ = ("success", "refusal", "holder_id", "sequence", "move", "outcome")
    SUCCESS_FIELD_NUMBER: _ClassVar[int]
    REFUSAL_FIELD_NUMBER: _ClassVar[int]
    HOLDER_ID_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    success: bool
    refusal: Refusal
    holder_id: int
    sequence: int
    move: _game_pb2.Move
    outcome: _game_pb2.Outcome
    def __init__(self, success: _Optional[bool] = ..., refusal: _Optional[_Union[Refusal, str]] = ..., holder_id: _Optional[int] = ..., sequence: _Optional[int] = ..., move: _Optional[_Union[_game_pb2.Move, _Mapping]] = ..., outcome: _Optional[_Union[_game_pb2.Outcome, _Mapping]] = ...) -> None: ...

class WatchGameRequest(_message.Message):
    __slots__ = ("game_id", "after_sequence", "heartbeats", "player_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    AFTER_SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    HEARTBEATS_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    after_sequence: int
    heartbeats: bool
    player_id: int
    def __init__(self, game_id: _Optional[str] = ..., after_sequence: _Optional[int] = ..., heartbeats: _Optional[bool] = ..., player_id: _Optional[int] = ...) -> None: ...

class WatchGameResponse(_message.Message):
    __slots__ = ("snapshot", "event")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    EVENT_FIELD_NUMBER: _ClassVar[int]
    snapshot: _game_pb2.Game
    event: _game_pb2.GameEvent
    def __init__(self, snapshot: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class GetGameRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class GetGameResponse(_message.Message):
    __slots__ = ("game", "rematch_game_id")
    GAME_FIELD_NUMBER: _ClassVar[int]
    REMATCH_GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game: _game_pb2.Game
    rematch_game_id: str
    def __init__(self, game: _Optional[_Union[_game_pb2.Game, _Mapping]] = ..., rematch_game_id: _Optional[str] = ...) -> None: ...

class ListGamesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "status", "labels", "user_id", "with_players")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    WITH_PLAYERS_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    status: _game_pb2.GameStatus
    labels: _containers.ScalarMap[str, str]
    user_id: str
    with_players: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., status: _Optional[_Union[_game_pb2.GameStatus, str]] = ..., labels: _Optional[_Mapping[str, str]] = ..., user_id: _Optional[str] = ..., with_players: _Optional[bool] = ...) -> None: ...

class ListGamesResponse(_message.Message):
    __slots__ = ("games", "next_page_token")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[_game_pb2.GameSummary]
    next_page_token: str
    def __init__(self, games: _Optional[_Iterable[_Union[_game_pb2.GameSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class JoinGameRequest(_message.Message):
    __slots__ = ("game_id", "player", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player: NewPlayer
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., player: _Optional[_Union[NewPlayer, _Mapping]] = ..., request_id: _Optional[str] = ...) -> None: ...

class JoinGameResponse(_message.Message):
    __slots__ = ("player", "player_token", "sequence")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    player: _game_pb2.Player
    player_token: str
    sequence: int
    def __init__(self, player: _Optional[_Union[_game_pb2.Player, _Mapping]] = ..., player_token: _Optional[str] = ..., sequence: _Optional[int] = ...) -> None: ...

class StartGameRequest(_message.Message):
    __slots__ = ("game_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class StartGameResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class LeaveGameRequest(_message.Message):
    __slots__ = ("game_id", "player_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player_id: int
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., player_id: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class LeaveGameResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class CancelGameRequest(_message.Message):
    __slots__ = ("game_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class CancelGameResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class EndGameRequest(_message.Message):
    __slots__ = ("game_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class EndGameResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class AskQuestionRequest(_message.Message):
    __slots__ = ("game_id", "text", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    text: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., text: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class AskQuestionResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class JudgeAnswerRequest(_message.Message):
    __slots__ = ("game_id", "player_id", "right", "request_id", "question")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    QUESTION_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player_id: int
    right: bool
    request_id: str
    question: int
    def __init__(self, game_id: _Optional[str] = ..., player_id: _Optional[int] = ..., right: _Optional[bool] = ..., request_id: _Optional[str] = ..., question: _Optional[int] = ...) -> None: ...

class JudgeAnswerResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class FindGameRequest(_message.Message):
    __slots__ = ("join_code",)
    JOIN_CODE_FIELD_NUMBER: _ClassVar[int]
    join_code: str
    def __init__(self, join_code: _Optional[str] = ...) -> None: ...

class FindGameResponse(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class SetCellCapacityRequest(_message.Message):
    __slots__ = ("game_id", "cell", "capacity", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    CELL_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    cell: int
    capacity: int
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., cell: _Optional[int] = ..., capacity: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class SetCellCapacityResponse(_message.Message):
    __slots__ = ("event",)
    EVENT_FIELD_NUMBER: _ClassVar[int]
    event: _game_pb2.GameEvent
    def __init__(self, event: _Optional[_Union[_game_pb2.GameEvent, _Mapping]] = ...) -> None: ...

class DeleteGameRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class DeleteGameResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class AnalyzeBoardRequest(_message.Message):
    __slots__ = ("board_size", "snakes", "ladders", "cell_count", "rules", "start_cell", "cell_capacities", "random_board")
    class SnakesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class LaddersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    class CellCapacitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    BOARD_SIZE_FIELD_NUMBER: _ClassVar[int]
    SNAKES_FIELD_NUMBER: _ClassVar[int]
    LADDERS_FIELD_NUMBER: _ClassVar[int]
    CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    START_CELL_FIELD_NUMBER: _ClassVar[int]
    CELL_CAPACITIES_FIELD_NUMBER: _ClassVar[int]
    RANDOM_BOARD_FIELD_NUMBER: _ClassVar[int]
    board_size: int
    snakes: _containers.ScalarMap[int, int]
    ladders: _containers.ScalarMap[int, int]
    cell_count: int
    rules: _game_pb2.Rules
    start_cell: int
    cell_capacities: _containers.ScalarMap[int, int]
    random_board: RandomBoard
    def __init__(self, board_size: _Optional[int] = ..., snakes: _Optional[_Mapping[int, int]] = ..., ladders: _Optional[_Mapping[int, int]] = ..., cell_count: _Optional[int] = ..., rules: _Optional[_Union[_game_pb2.Rules, _Mapping]] = ..., start_cell: _Optional[int] = ..., cell_capacities: _Optional[_Mapping[int, int]] = ..., random_board: _Optional[_Union[RandomBoard, _Mapping]] = ...) -> None: ...

class AnalyzeBoardResponse(_message.Message):
    __slots__ = ("finish_probability", "min_rolls", "shortest_game", "expected_rolls", "finish_on_roll", "most_likely_rolls", "median_rolls", "p95_rolls", "board")
    FINISH_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    MIN_ROLLS_FIELD_NUMBER: _ClassVar[int]
    SHORTEST_GAME_FIELD_NUMBER: _ClassVar[int]
    EXPECTED_ROLLS_FIELD_NUMBER: _ClassVar[int]
    FINISH_ON_ROLL_FIELD_NUMBER: _ClassVar[int]
    MOST_LIKELY_ROLLS_FIELD_NUMBER: _ClassVar[int]
    MEDIAN_ROLLS_FIELD_NUMBER: _ClassVar[int]
    P95_ROLLS_FIELD_NUMBER: _ClassVar[int]
    BOARD_FIELD_NUMBER: _ClassVar[int]
    finish_probability: float
    min_rolls: int
    shortest_game: _containers.RepeatedScalarFieldContainer[int]
    expected_rolls: float
    finish_on_roll: _containers.RepeatedScalarFieldContainer[float]
    most_likely_rolls: int
    median_rolls: int
    p95_rolls: int
    board: _game_pb2.Board
    def __init__(self, finish_probability: _Optional[float] = ..., min_rolls: _Optional[int] = ..., shortest_game: _Optional[_Iterable[int]] = ..., expected_rolls: _Optional[float] = ..., finish_on_roll: _Optional[_Iterable[float]] = ..., most_likely_rolls: _Optional[int] = ..., median_rolls: _Optional[int] = ..., p95_rolls: _Optional[int] = ..., board: _Optional[_Union[_game_pb2.Board, _Mapping]] = ...) -> None: ...

class ReadBoardFileRequest(_message.Message):
    __slots__ = ("file", "cell_count", "default_cell_count")
    FILE_FIELD_NUMBER: _ClassVar[int]
    CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    file: bytes
    cell_count: int
    default_cell_count: int
    def __init__(self, file: _Optional[bytes] = ..., cell_count: _Optional[int] = ..., default_cell_count: _Optional[int] = ...) -> None: ...

class ReadBoardFileResponse(_message.Message):
    __slots__ = ("game", "skipped_lines", "hint", "has_default_size")
    GAME_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_LINES_FIELD_NUMBER: _ClassVar[int]
    HINT_FIELD_NUMBER: _ClassVar[int]
    HAS_DEFAULT_SIZE_FIELD_NUMBER: _ClassVar[int]
    game: CreateGameRequest
    skipped_lines: _containers.RepeatedScalarFieldContainer[int]
    hint: str
    has_default_size: bool
    def __init__(self, game: _Optional[_Union[CreateGameRequest, _Mapping]] = ..., skipped_lines: _Optional[_Iterable[int]] = ..., hint: _Optional[str] = ..., has_default_size: _Optional[bool] = ...) -> None: ...
