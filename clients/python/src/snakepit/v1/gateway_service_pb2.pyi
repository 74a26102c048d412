from snakepit.v1 import arcade_service_pb2 as _arcade_service_pb2
from snakepit.v1 import common_pb2 as _common_pb2
from snakepit.v1 import game_service_pb2 as _game_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class MultiplexRequest(_message.Message):
    __slots__ = ("calls", "heartbeats")
    CALLS_FIELD_NUMBER: _ClassVar[int]
    HEARTBEATS_FIELD_NUMBER: _ClassVar[int]
    calls: _containers.RepeatedCompositeFieldContainer[Call]
    heartbeats: bool
    def __init__(self, calls: _Optional[_Iterable[_Union[Call, _Mapping]]] = ..., heartbeats: _Optional[bool] = ...) -> None: ...

class MultiplexResponse(_message.Message):
    __slots__ = ("answers",)
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    answers: _containers.RepeatedCompositeFieldContainer[Answer]
    def __init__(self, answers: _Optional[_Iterable[_Union[Answer, _Mapping]]] = ...) -> None: ...

class Call(_message.Message):
    __slots__ = ("tag", "token", "unwatch", "hold_dice", "roll_dice_and_move", "watch_game", "steer_snake", "tick_snake_game", "watch_snake_game", "create_game", "create_snake_game", "end_snake_game")
    TAG_FIELD_NUMBER: _ClassVar[int]
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    UNWATCH_FIELD_NUMBER: _ClassVar[int]
    HOLD_DICE_FIELD_NUMBER: _ClassVar[int]
    ROLL_DICE_AND_MOVE_FIELD_NUMBER: _ClassVar[int]
    WATCH_GAME_FIELD_NUMBER: _ClassVar[int]
    STEER_SNAKE_FIELD_NUMBER: _ClassVar[int]
    TICK_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    WATCH_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_GAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    END_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    tag: int
    token: str
    unwatch: int
    hold_dice: _game_service_pb2.HoldDiceRequest
    roll_dice_and_move: _game_service_pb2.RollDiceAndMoveRequest
    watch_game: _game_service_pb2.WatchGameRequest
    steer_snake: _arcade_service_pb2.SteerSnakeRequest
    tick_snake_game: _arcade_service_pb2.TickSnakeGameRequest
    watch_snake_game: _arcade_service_pb2.WatchSnakeGameRequest
    create_game: _game_service_pb2.CreateGameRequest
    create_snake_game: _arcade_service_pb2.CreateSnakeGameRequest
    end_snake_game: _arcade_service_pb2.EndSnakeGameRequest
    def __init__(self, tag: _Optional[int] = ..., token: _Optional[str] = ..., unwatch: _Optional[int] = ..., hold_dice: _Optional[_Union[_game_service_pb2.HoldDiceRequest, _Mapping]] = ..., roll_dice_and_move: _Optional[_Union[_game_service_pb2.RollDiceAndMoveRequest, _Mapping]] = ..., watch_game: _Optional[_Union[_game_service_pb2.WatchGameRequest, _Mapping]] = ..., steer_snake: _Optional[_Union[_arcade_service_pb2.SteerSnakeRequest, _Mapping]] = ..., tick_snake_game: _Optional[_Union[_arcade_service_pb2.TickSnakeGameRequest, _Mapping]] = ..., watch_snake_game: _Optional[_Union[_arcade_service_pb2.WatchSnakeGameRequest, _Mapping]] = ..., create_game: _Optional[_Union[_game_service_pb2.CreateGameRequest, _Mapping]] = ..., create_snake_game: _Optional[_Union[_arcade_service_pb2.CreateSnakeGameRequest, _Mapping]] = ..., end_snake_game: _Optional[_Union[_arcade_service_pb2.EndSnakeGameRequest, _Mapping]] = ...) -> None: ...

class Answer(_message.Message):
    __slots__ = ("tag", "error", "done", "hold_dice", "roll_dice_and_move", "watch_game", "steer_snake", "tick_snake_game", "watch_snake_game", "create_game", "create_snake_game", "end_snake_game")
    TAG_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    DONE_FIELD_NUMBER: _ClassVar[int]
    HOLD_DICE_FIELD_NUMBER: _ClassVar[int]
    ROLL_DICE_AND_MOVE_FIELD_NUMBER: _ClassVar[int]
    WATCH_GAME_FIELD_NUMBER: _ClassVar[int]
    STEER_SNAKE_FIELD_NUMBER: _ClassVar[int]
    TICK_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    WATCH_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_GAME_FIELD_NUMBER: _ClassVar[int]
    CREATE_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    END_SNAKE_GAME_FIELD_NUMBER: _ClassVar[int]
    tag: int
    error: CallError
    done: CallDone
    hold_dice: _game_service_pb2.HoldDiceResponse
    roll_dice_and_move: _game_service_pb2.RollDiceAndMoveResponse
    watch_game: _game_service_pb2.WatchGameResponse
    steer_snake: _arcade_service_pb2.SteerSnakeResponse
    tick_snake_game: _arcade_service_pb2.TickSnakeGameResponse
    watch_snake_game: _arcade_service_pb2.WatchSnakeGameResponse
    create_game: _game_service_pb2.CreateGameResponse
    create_snake_game: _arcade_service_pb2.CreateSnakeGameResponse
    end_snake_game: _arcade_service_pb2.EndSnakeGameResponse
    def __init__(self, tag: _Optional[int] = ..., error: _Optional[_Union[CallError, _Mapping]] = ..., done: _Optional[_Union[CallDone, _Mapping]] = ..., hold_dice: _Optional[_Union[_game_service_pb2.HoldDiceResponse, _Mapping]] = ..., roll_dice_and_move: _Optional[_Union[_game_service_pb2.RollDiceAndMoveResponse, _Mapping]] = ..., watch_game: _Optional[_Union[_game_service_pb2.WatchGameResponse, _Mapping]] = ..., steer_snake: _Optional[_Union[_arcade_service_pb2.SteerSnakeResponse, _Mapping]] = ..., tick_snake_game: _Optional[_Union[_arcade_service_pb2.TickSnakeGameResponse, _Mapping]] = ..., watch_snake_game: _Optional[_Union[_arcade_service_pb2.WatchSnakeGameResponse, _Mapping]] = ..., create_game: _Optional[_Union[_game_service_pb2.CreateGameResponse, _Mapping]] = ..., create_snake_game: _Optional[_Union[_arcade_service_pb2.CreateSnakeGameResponse, _Mapping]] = ..., end_snake_game: _Optional[_Union[_arcade_service_pb2.EndSnakeGameResponse, _Mapping]] = ...) -> None: ...

class CallDone(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class CallError(_message.Message):
    __slots__ = ("code", "reason", "message", "metadata")
    class MetadataEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    CODE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    METADATA_FIELD_NUMBER: _ClassVar[int]
    code: int
    reason: _common_pb2.ErrorReason
    message: str
    metadata: _containers.ScalarMap[str, str]
    def __init__(self, code: _Optional[int] = ..., reason: _Optional[_Union[_common_pb2.ErrorReason, str]] = ..., message: _Optional[str] = ..., metadata: _Optional[_Mapping[str, str]] = ...) -> None: ...
