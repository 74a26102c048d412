import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from snakepit.v1 import arcade_service_pb2 as _arcade_service_pb2
from snakepit.v1 import game_pb2 as _game_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FeedChange(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FEED_CHANGE_UNSPECIFIED: _ClassVar[FeedChange]
    FEED_CHANGE_CREATED: _ClassVar[FeedChange]
    FEED_CHANGE_STARTED: _ClassVar[FeedChange]
    FEED_CHANGE_ENDED: _ClassVar[FeedChange]
    FEED_CHANGE_DELETED: _ClassVar[FeedChange]
FEED_CHANGE_UNSPECIFIED: FeedChange
FEED_CHANGE_CREATED: FeedChange
FEED_CHANGE_STARTED: FeedChange
FEED_CHANGE_ENDED: FeedChange
FEED_CHANGE_DELETED: FeedChange

class WatchFeedRequest(_message.Message):
    __slots__ = ("after_cursor", "from_now", "changes", "labels")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    AFTER_CURSOR_FIELD_NUMBER: _ClassVar[int]
    FROM_NOW_FIELD_NUMBER: _ClassVar[int]
    CHANGES_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    after_cursor: str
    from_now: bool
    changes: _containers.RepeatedScalarFieldContainer[FeedChange]
    labels: _containers.ScalarMap[str, str]
    def __init__(self, after_cursor: _Optional[str] = ..., from_now: _Optional[bool] = ..., changes: _Optional[_Iterable[_Union[FeedChange, str]]] = ..., labels: _Optional[_Mapping[str, str]] = ...) -> None: ...

class WatchFeedResponse(_message.Message):
    __slots__ = ("cursor", "entry")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    ENTRY_FIELD_NUMBER: _ClassVar[int]
    cursor: str
    entry: FeedEntry
    def __init__(self, cursor: _Optional[str] = ..., entry: _Optional[_Union[FeedEntry, _Mapping]] = ...) -> None: ...

class FeedEntry(_message.Message):
    __slots__ = ("change", "game_id", "time", "ladders", "snake")
    CHANGE_FIELD_NUMBER: _ClassVar[int]
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    LADDERS_FIELD_NUMBER: _ClassVar[int]
    SNAKE_FIELD_NUMBER: _ClassVar[int]
    change: FeedChange
    game_id: str
    time: _timestamp_pb2.Timestamp
    ladders: _game_pb2.GameSummary
    snake: _arcade_service_pb2.SnakeGameSummary
    def __init__(self, change: _Optional[_Union[FeedChange, str]] = ..., game_id: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ladders: _Optional[_Union[_game_pb2.GameSummary, _Mapping]] = ..., snake: _Optional[_Union[_arcade_service_pb2.SnakeGameSummary, _Mapping]] = ...) -> None: ...
