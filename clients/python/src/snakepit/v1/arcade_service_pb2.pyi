import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from snakepit.v1 import arcade_pb2 as _arcade_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class CreateSnakeGameRequest(_message.Message):
    __slots__ = ("settings", "seed", "require_tokens", "request_id", "labels", "leaderboards", "user_id", "player_name", "members_only", "start")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    LEADERBOARDS_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_NAME_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_ONLY_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    settings: _arcade_pb2.SnakeSettings
    seed: str
    require_tokens: bool
    request_id: str
    labels: _containers.ScalarMap[str, str]
    leaderboards: _containers.RepeatedScalarFieldContainer[str]
    user_id: str
    player_name: str
    members_only: bool
    start: bool
    def __init__(self, settings: _Optional[_Union[_arcade_pb2.SnakeSettings, _Mapping]] = ..., seed: _Optional[str] = ..., require_tokens: _Optional[bool] = ..., request_id: _Optional[str] = ..., labels: _Optional[_Mapping[str, str]] = ..., leaderboards: _Optional[_Iterable[str]] = ..., user_id: _Optional[str] = ..., player_name: _Optional[str] = ..., members_only: _Optional[bool] = ..., start: _Optional[bool] = ...) -> None: ...

class CreateSnakeGameResponse(_message.Message):
    __slots__ = ("game_id", "game", "player_token")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    game: _arcade_pb2.SnakeGame
    player_token: str
    def __init__(self, game_id: _Optional[str] = ..., game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ..., player_token: _Optional[str] = ...) -> None: ...

class StartSnakeGameRequest(_message.Message):
    __slots__ = ("game_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class StartSnakeGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _arcade_pb2.SnakeGame
    def __init__(self, game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ...) -> None: ...

class PauseSnakeGameRequest(_message.Message):
    __slots__ = ("game_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., request_id: _Optional[str] = ...) -> None: ...

class PauseSnakeGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _arcade_pb2.SnakeGame
    def __init__(self, game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ...) -> None: ...

class SteerSnakeRequest(_message.Message):
    __slots__ = ("game_id", "direction", "request_id", "tick")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    direction: _arcade_pb2.Direction
    request_id: str
    tick: int
    def __init__(self, game_id: _Optional[str] = ..., direction: _Optional[_Union[_arcade_pb2.Direction, str]] = ..., request_id: _Optional[str] = ..., tick: _Optional[int] = ...) -> None: ...

class SteerSnakeResponse(_message.Message):
    __slots__ = ("tick",)
    TICK_FIELD_NUMBER: _ClassVar[int]
    tick: int
    def __init__(self, tick: _Optional[int] = ...) -> None: ...

class TickSnakeGameRequest(_message.Message):
    __slots__ = ("game_id", "count", "direction", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    count: int
    direction: _arcade_pb2.Direction
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., count: _Optional[int] = ..., direction: _Optional[_Union[_arcade_pb2.Direction, str]] = ..., request_id: _Optional[str] = ...) -> None: ...

class TickSnakeGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _arcade_pb2.SnakeGame
    def __init__(self, game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ...) -> None: ...

class EndSnakeGameRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class EndSnakeGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _arcade_pb2.SnakeGame
    def __init__(self, game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ...) -> None: ...

class GetSnakeGameRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class GetSnakeGameResponse(_message.Message):
    __slots__ = ("game",)
    GAME_FIELD_NUMBER: _ClassVar[int]
    game: _arcade_pb2.SnakeGame
    def __init__(self, game: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ...) -> None: ...

class ListSnakeGamesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "status", "labels", "user_id")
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
    page_size: int
    page_token: str
    status: _arcade_pb2.SnakeStatus
    labels: _containers.ScalarMap[str, str]
    user_id: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., status: _Optional[_Union[_arcade_pb2.SnakeStatus, str]] = ..., labels: _Optional[_Mapping[str, str]] = ..., user_id: _Optional[str] = ...) -> None: ...

class ListSnakeGamesResponse(_message.Message):
    __slots__ = ("games", "next_page_token")
    GAMES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    games: _containers.RepeatedCompositeFieldContainer[SnakeGameSummary]
    next_page_token: str
    def __init__(self, games: _Optional[_Iterable[_Union[SnakeGameSummary, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class SnakeGameSummary(_message.Message):
    __slots__ = ("game_id", "status", "create_time", "score", "end", "end_time", "labels", "user_id", "player_name")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_NAME_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    status: _arcade_pb2.SnakeStatus
    create_time: _timestamp_pb2.Timestamp
    score: int
    end: _arcade_pb2.SnakeEnd
    end_time: _timestamp_pb2.Timestamp
    labels: _containers.ScalarMap[str, str]
    user_id: str
    player_name: str
    def __init__(self, game_id: _Optional[str] = ..., status: _Optional[_Union[_arcade_pb2.SnakeStatus, str]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., score: _Optional[int] = ..., end: _Optional[_Union[_arcade_pb2.SnakeEnd, str]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., labels: _Optional[_Mapping[str, str]] = ..., user_id: _Optional[str] = ..., player_name: _Optional[str] = ...) -> None: ...

class WatchSnakeGameRequest(_message.Message):
    __slots__ = ("game_id", "heartbeats")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    HEARTBEATS_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    heartbeats: bool
    def __init__(self, game_id: _Optional[str] = ..., heartbeats: _Optional[bool] = ...) -> None: ...

class WatchSnakeGameResponse(_message.Message):
    __slots__ = ("snapshot", "step")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    snapshot: _arcade_pb2.SnakeGame
    step: _arcade_pb2.SnakeStep
    def __init__(self, snapshot: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ..., step: _Optional[_Union[_arcade_pb2.SnakeStep, _Mapping]] = ...) -> None: ...

class GetSnakeReplayRequest(_message.Message):
    __slots__ = ("game_id",)
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    def __init__(self, game_id: _Optional[str] = ...) -> None: ...

class GetSnakeReplayResponse(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: _arcade_pb2.SnakeReplay
    def __init__(self, replay: _Optional[_Union[_arcade_pb2.SnakeReplay, _Mapping]] = ...) -> None: ...

class PlaySnakeReplayRequest(_message.Message):
    __slots__ = ("replay",)
    REPLAY_FIELD_NUMBER: _ClassVar[int]
    replay: _arcade_pb2.SnakeReplay
    def __init__(self, replay: _Optional[_Union[_arcade_pb2.SnakeReplay, _Mapping]] = ...) -> None: ...

class PlaySnakeReplayResponse(_message.Message):
    __slots__ = ("snapshot", "step")
    SNAPSHOT_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    snapshot: _arcade_pb2.SnakeGame
    step: _arcade_pb2.SnakeStep
    def __init__(self, snapshot: _Optional[_Union[_arcade_pb2.SnakeGame, _Mapping]] = ..., step: _Optional[_Union[_arcade_pb2.SnakeStep, _Mapping]] = ...) -> None: ...
