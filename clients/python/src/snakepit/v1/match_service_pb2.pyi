from snakepit.v1 import game_pb2 as _game_pb2
from snakepit.v1 import game_service_pb2 as _game_service_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class QuickMatchRequest(_message.Message):
    __slots__ = ("pool", "game", "players", "request_id")
    POOL_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    pool: str
    game: _game_service_pb2.CreateGameRequest
    players: _containers.RepeatedCompositeFieldContainer[_game_service_pb2.NewPlayer]
    request_id: str
    def __init__(self, pool: _Optional[str] = ..., game: _Optional[_Union[_game_service_pb2.CreateGameRequest, _Mapping]] = ..., players: _Optional[_Iterable[_Union[_game_service_pb2.NewPlayer, _Mapping]]] = ..., request_id: _Optional[str] = ...) -> None: ...

class QuickMatchResponse(_message.Message):
    __slots__ = ("game_id", "seats")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    seats: _containers.RepeatedCompositeFieldContainer[Seat]
    def __init__(self, game_id: _Optional[str] = ..., seats: _Optional[_Iterable[_Union[Seat, _Mapping]]] = ...) -> None: ...

class Seat(_message.Message):
    __slots__ = ("player", "player_token")
    PLAYER_FIELD_NUMBER: _ClassVar[int]
    PLAYER_TOKEN_FIELD_NUMBER: _ClassVar[int]
    player: _game_pb2.Player
    player_token: str
    def __init__(self, player: _Optional[_Union[_game_pb2.Player, _Mapping]] = ..., player_token: _Optional[str] = ...) -> None: ...

class RematchRequest(_message.Message):
    __slots__ = ("game_id", "player_id", "request_id")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    player_id: int
    request_id: str
    def __init__(self, game_id: _Optional[str] = ..., player_id: _Optional[int] = ..., request_id: _Optional[str] = ...) -> None: ...

class RematchResponse(_message.Message):
    __slots__ = ("game_id", "seat")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    seat: Seat
    def __init__(self, game_id: _Optional[str] = ..., seat: _Optional[_Union[Seat, _Mapping]] = ...) -> None: ...
