import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class LeaderboardKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LEADERBOARD_KIND_UNSPECIFIED: _ClassVar[LeaderboardKind]
    LEADERBOARD_KIND_LADDERS_WINS: _ClassVar[LeaderboardKind]
    LEADERBOARD_KIND_SNAKE_SCORE: _ClassVar[LeaderboardKind]
LEADERBOARD_KIND_UNSPECIFIED: LeaderboardKind
LEADERBOARD_KIND_LADDERS_WINS: LeaderboardKind
LEADERBOARD_KIND_SNAKE_SCORE: LeaderboardKind

class GetLeaderboardRequest(_message.Message):
    __slots__ = ("kind", "name", "page_size", "page_token", "user_id")
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    kind: LeaderboardKind
    name: str
    page_size: int
    page_token: str
    user_id: str
    def __init__(self, kind: _Optional[_Union[LeaderboardKind, str]] = ..., name: _Optional[str] = ..., page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., user_id: _Optional[str] = ...) -> None: ...

class GetLeaderboardResponse(_message.Message):
    __slots__ = ("entries", "next_page_token", "user_entry")
    ENTRIES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    USER_ENTRY_FIELD_NUMBER: _ClassVar[int]
    entries: _containers.RepeatedCompositeFieldContainer[LeaderboardEntry]
    next_page_token: str
    user_entry: LeaderboardEntry
    def __init__(self, entries: _Optional[_Iterable[_Union[LeaderboardEntry, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., user_entry: _Optional[_Union[LeaderboardEntry, _Mapping]] = ...) -> None: ...

class LeaderboardEntry(_message.Message):
    __slots__ = ("rank", "user_id", "name", "score", "games", "game_id", "time")
    RANK_FIELD_NUMBER: _ClassVar[int]
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    rank: int
    user_id: str
    name: str
    score: int
    games: int
    game_id: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, rank: _Optional[int] = ..., user_id: _Optional[str] = ..., name: _Optional[str] = ..., score: _Optional[int] = ..., games: _Optional[int] = ..., game_id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListLeaderboardsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListLeaderboardsResponse(_message.Message):
    __slots__ = ("leaderboards", "next_page_token")
    LEADERBOARDS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    leaderboards: _containers.RepeatedCompositeFieldContainer[Leaderboard]
    next_page_token: str
    def __init__(self, leaderboards: _Optional[_Iterable[_Union[Leaderboard, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class Leaderboard(_message.Message):
    __slots__ = ("kind", "name")
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    kind: LeaderboardKind
    name: str
    def __init__(self, kind: _Optional[_Union[LeaderboardKind, str]] = ..., name: _Optional[str] = ...) -> None: ...

class DeleteEntriesRequest(_message.Message):
    __slots__ = ("user_id", "kind", "name")
    USER_ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    user_id: str
    kind: LeaderboardKind
    name: str
    def __init__(self, user_id: _Optional[str] = ..., kind: _Optional[_Union[LeaderboardKind, str]] = ..., name: _Optional[str] = ...) -> None: ...

class DeleteEntriesResponse(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...
