import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from google.protobuf import timestamp_pb2 as _timestamp_pb2
from snakepit.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SnakeStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SNAKE_STATUS_UNSPECIFIED: _ClassVar[SnakeStatus]
    SNAKE_STATUS_READY: _ClassVar[SnakeStatus]
    SNAKE_STATUS_RUNNING: _ClassVar[SnakeStatus]
    SNAKE_STATUS_PAUSED: _ClassVar[SnakeStatus]
    SNAKE_STATUS_OVER: _ClassVar[SnakeStatus]

class SnakeEnd(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    SNAKE_END_UNSPECIFIED: _ClassVar[SnakeEnd]
    SNAKE_END_HIT_WALL: _ClassVar[SnakeEnd]
    SNAKE_END_HIT_SELF: _ClassVar[SnakeEnd]
    SNAKE_END_HIT_OBSTACLE: _ClassVar[SnakeEnd]
    SNAKE_END_POISONED: _ClassVar[SnakeEnd]
    SNAKE_END_BOARD_FULL: _ClassVar[SnakeEnd]
    SNAKE_END_GAVE_UP: _ClassVar[SnakeEnd]
    SNAKE_END_LIMIT: _ClassVar[SnakeEnd]

class Direction(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    DIRECTION_UNSPECIFIED: _ClassVar[Direction]
    DIRECTION_UP: _ClassVar[Direction]
    DIRECTION_DOWN: _ClassVar[Direction]
    DIRECTION_LEFT: _ClassVar[Direction]
    DIRECTION_RIGHT: _ClassVar[Direction]

class Autopilot(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    AUTOPILOT_UNSPECIFIED: _ClassVar[Autopilot]
    AUTOPILOT_NONE: _ClassVar[Autopilot]
    AUTOPILOT_SHORTEST_PATH: _ClassVar[Autopilot]
    AUTOPILOT_FILL_BOARD: _ClassVar[Autopilot]

class FoodEffect(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FOOD_EFFECT_UNSPECIFIED: _ClassVar[FoodEffect]
    FOOD_EFFECT_GROW: _ClassVar[FoodEffect]
    FOOD_EFFECT_KEEP_LENGTH: _ClassVar[FoodEffect]
    FOOD_EFFECT_SHRINK: _ClassVar[FoodEffect]
SNAKE_STATUS_UNSPECIFIED: SnakeStatus
SNAKE_STATUS_READY: SnakeStatus
SNAKE_STATUS_RUNNING: SnakeStatus
SNAKE_STATUS_PAUSED: SnakeStatus
SNAKE_STATUS_OVER: SnakeStatus
SNAKE_END_UNSPECIFIED: SnakeEnd
SNAKE_END_HIT_WALL: SnakeEnd
SNAKE_END_HIT_SELF: SnakeEnd
SNAKE_END_HIT_OBSTACLE: SnakeEnd
SNAKE_END_POISONED: SnakeEnd
SNAKE_END_BOARD_FULL: SnakeEnd
SNAKE_END_GAVE_UP: SnakeEnd
SNAKE_END_LIMIT: SnakeEnd
DIRECTION_UNSPECIFIED: Direction
DIRECTION_UP: Direction
DIRECTION_DOWN: Direction
DIRECTION_LEFT: Direction
DIRECTION_RIGHT: Direction
AUTOPILOT_UNSPECIFIED: Autopilot
AUTOPILOT_NONE: Autopilot
AUTOPILOT_SHORTEST_PATH: Autopilot
AUTOPILOT_FILL_BOARD: Autopilot
FOOD_EFFECT_UNSPECIFIED: FoodEffect
FOOD_EFFECT_GROW: FoodEffect
FOOD_EFFECT_KEEP_LENGTH: FoodEffect
FOOD_EFFECT_SHRINK: FoodEffect

class SnakeGame(_message.Message):
    __slots__ = ("game_id", "status", "settings", "tick", "body", "direction", "queued", "food", "score", "tick_interval", "end", "randomness", "require_tokens", "create_time", "labels", "leaderboards", "user_id", "player_name", "members_only", "queued_ticks", "rules_version")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    BODY_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    QUEUED_FIELD_NUMBER: _ClassVar[int]
    FOOD_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    TICK_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    RANDOMNESS_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    LEADERBOARDS_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_NAME_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_ONLY_FIELD_NUMBER: _ClassVar[int]
    QUEUED_TICKS_FIELD_NUMBER: _ClassVar[int]
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    status: SnakeStatus
    settings: SnakeSettings
    tick: int
    body: _containers.RepeatedCompositeFieldContainer[GridCell]
    direction: Direction
    queued: _containers.RepeatedScalarFieldContainer[Direction]
    food: Food
    score: int
    tick_interval: _duration_pb2.Duration
    end: SnakeEnd
    randomness: _common_pb2.Randomness
    require_tokens: bool
    create_time: _timestamp_pb2.Timestamp
    labels: _containers.ScalarMap[str, str]
    leaderboards: _containers.RepeatedScalarFieldContainer[str]
    user_id: str
    player_name: str
    members_only: bool
    queued_ticks: _containers.RepeatedScalarFieldContainer[int]
    rules_version: int
    def __init__(self, game_id: _Optional[str] = ..., status: _Optional[_Union[SnakeStatus, str]] = ..., settings: _Optional[_Union[SnakeSettings, _Mapping]] = ..., tick: _Optional[int] = ..., body: _Optional[_Iterable[_Union[GridCell, _Mapping]]] = ..., direction: _Optional[_Union[Direction, str]] = ..., queued: _Optional[_Iterable[_Union[Direction, str]]] = ..., food: _Optional[_Union[Food, _Mapping]] = ..., score: _Optional[int] = ..., tick_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., end: _Optional[_Union[SnakeEnd, str]] = ..., randomness: _Optional[_Union[_common_pb2.Randomness, _Mapping]] = ..., require_tokens: _Optional[bool] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., labels: _Optional[_Mapping[str, str]] = ..., leaderboards: _Optional[_Iterable[str]] = ..., user_id: _Optional[str] = ..., player_name: _Optional[str] = ..., members_only: _Optional[bool] = ..., queued_ticks: _Optional[_Iterable[int]] = ..., rules_version: _Optional[int] = ...) -> None: ...

class SnakeSettings(_message.Message):
    __slots__ = ("rows", "columns", "start", "wrap", "obstacles", "food_kinds", "manual_clock", "tick_interval", "min_tick_interval", "autopilot")
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    WRAP_FIELD_NUMBER: _ClassVar[int]
    OBSTACLES_FIELD_NUMBER: _ClassVar[int]
    FOOD_KINDS_FIELD_NUMBER: _ClassVar[int]
    MANUAL_CLOCK_FIELD_NUMBER: _ClassVar[int]
    TICK_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    MIN_TICK_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    AUTOPILOT_FIELD_NUMBER: _ClassVar[int]
    rows: int
    columns: int
    start: GridCell
    wrap: bool
    obstacles: _containers.RepeatedCompositeFieldContainer[GridCell]
    food_kinds: _containers.RepeatedCompositeFieldContainer[FoodKind]
    manual_clock: bool
    tick_interval: _duration_pb2.Duration
    min_tick_interval: _duration_pb2.Duration
    autopilot: Autopilot
    def __init__(self, rows: _Optional[int] = ..., columns: _Optional[int] = ..., start: _Optional[_Union[GridCell, _Mapping]] = ..., wrap: _Optional[bool] = ..., obstacles: _Optional[_Iterable[_Union[GridCell, _Mapping]]] = ..., food_kinds: _Optional[_Iterable[_Union[FoodKind, _Mapping]]] = ..., manual_clock: _Optional[bool] = ..., tick_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., min_tick_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., autopilot: _Optional[_Union[Autopilot, str]] = ...) -> None: ...

class GridCell(_message.Message):
    __slots__ = ("row", "column")
    ROW_FIELD_NUMBER: _ClassVar[int]
    COLUMN_FIELD_NUMBER: _ClassVar[int]
    row: int
    column: int
    def __init__(self, row: _Optional[int] = ..., column: _Optional[int] = ...) -> None: ...

class FoodKind(_message.Message):
    __slots__ = ("name", "points", "effect", "weight", "lifetime_ticks")
    NAME_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    EFFECT_FIELD_NUMBER: _ClassVar[int]
    WEIGHT_FIELD_NUMBER: _ClassVar[int]
    LIFETIME_TICKS_FIELD_NUMBER: _ClassVar[int]
    name: str
    points: int
    effect: FoodEffect
    weight: int
    lifetime_ticks: int
    def __init__(self, name: _Optional[str] = ..., points: _Optional[int] = ..., effect: _Optional[_Union[FoodEffect, str]] = ..., weight: _Optional[int] = ..., lifetime_ticks: _Optional[int] = ...) -> None: ...

class Food(_message.Message):
    __slots__ = ("cell", "kind", "expires_tick")
    CELL_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    EXPIRES_TICK_FIELD_NUMBER: _ClassVar[int]
    cell: GridCell
    kind: str
    expires_tick: int
    def __init__(self, cell: _Optional[_Union[GridCell, _Mapping]] = ..., kind: _Optional[str] = ..., expires_tick: _Optional[int] = ...) -> None: ...

class SnakeStep(_message.Message):
    __slots__ = ("tick", "head", "length", "direction", "score", "ate", "food", "tick_interval")
    TICK_FIELD_NUMBER: _ClassVar[int]
    HEAD_FIELD_NUMBER: _ClassVar[int]
    LENGTH_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    ATE_FIELD_NUMBER: _ClassVar[int]
    FOOD_FIELD_NUMBER: _ClassVar[int]
    TICK_INTERVAL_FIELD_NUMBER: _ClassVar[int]
    tick: int
    head: GridCell
    length: int
    direction: Direction
    score: int
    ate: str
    food: Food
    tick_interval: _duration_pb2.Duration
    def __init__(self, tick: _Optional[int] = ..., head: _Optional[_Union[GridCell, _Mapping]] = ..., length: _Optional[int] = ..., direction: _Optional[_Union[Direction, str]] = ..., score: _Optional[int] = ..., ate: _Optional[str] = ..., food: _Optional[_Union[Food, _Mapping]] = ..., tick_interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class SnakeReplay(_message.Message):
    __slots__ = ("settings", "seed", "inputs", "ticks", "rules_version")
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    INPUTS_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    RULES_VERSION_FIELD_NUMBER: _ClassVar[int]
    settings: SnakeSettings
    seed: str
    inputs: _containers.RepeatedCompositeFieldContainer[SnakeInput]
    ticks: int
    rules_version: int
    def __init__(self, settings: _Optional[_Union[SnakeSettings, _Mapping]] = ..., seed: _Optional[str] = ..., inputs: _Optional[_Iterable[_Union[SnakeInput, _Mapping]]] = ..., ticks: _Optional[int] = ..., rules_version: _Optional[int] = ...) -> None: ...

class SnakeInput(_message.Message):
    __slots__ = ("tick", "direction")
    TICK_FIELD_NUMBER: _ClassVar[int]
    DIRECTION_FIELD_NUMBER: _ClassVar[int]
    tick: int
    direction: Direction
    def __init__(self, tick: _Optional[int] = ..., direction: _Optional[_Union[Direction, str]] = ...) -> None: ...
