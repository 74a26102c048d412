from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class ErrorReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ERROR_REASON_UNSPECIFIED: _ClassVar[ErrorReason]
    ERROR_REASON_INVALID_FIELD: _ClassVar[ErrorReason]
    ERROR_REASON_BOARD_UNWINNABLE: _ClassVar[ErrorReason]
    ERROR_REASON_REQUEST_ID_REUSED: _ClassVar[ErrorReason]
    ERROR_REASON_GAME_NOT_FOUND: _ClassVar[ErrorReason]
    ERROR_REASON_PLAYER_NOT_IN_GAME: _ClassVar[ErrorReason]
    ERROR_REASON_WRONG_STATUS: _ClassVar[ErrorReason]
    ERROR_REASON_GAME_FULL: _ClassVar[ErrorReason]
    ERROR_REASON_CLOCK_NOT_MANUAL: _ClassVar[ErrorReason]
    ERROR_REASON_SEQUENCE_AHEAD: _ClassVar[ErrorReason]
    ERROR_REASON_CREDENTIALS_NEEDED: _ClassVar[ErrorReason]
    ERROR_REASON_NOT_ALLOWED: _ClassVar[ErrorReason]
    ERROR_REASON_LIMIT_REACHED: _ClassVar[ErrorReason]
    ERROR_REASON_STORE_UNAVAILABLE: _ClassVar[ErrorReason]
    ERROR_REASON_SHUTTING_DOWN: _ClassVar[ErrorReason]
    ERROR_REASON_GAME_CORRUPT: _ClassVar[ErrorReason]
    ERROR_REASON_OWNER_CHANGED: _ClassVar[ErrorReason]
    ERROR_REASON_CURSOR_EXPIRED: _ClassVar[ErrorReason]
    ERROR_REASON_SERVER_FAULT: _ClassVar[ErrorReason]
    ERROR_REASON_ALREADY_SEATED: _ClassVar[ErrorReason]
    ERROR_REASON_USER_BANNED: _ClassVar[ErrorReason]
ERROR_REASON_UNSPECIFIED: ErrorReason
ERROR_REASON_INVALID_FIELD: ErrorReason
ERROR_REASON_BOARD_UNWINNABLE: ErrorReason
ERROR_REASON_REQUEST_ID_REUSED: ErrorReason
ERROR_REASON_GAME_NOT_FOUND: ErrorReason
ERROR_REASON_PLAYER_NOT_IN_GAME: ErrorReason
ERROR_REASON_WRONG_STATUS: ErrorReason
ERROR_REASON_GAME_FULL: ErrorReason
ERROR_REASON_CLOCK_NOT_MANUAL: ErrorReason
ERROR_REASON_SEQUENCE_AHEAD: ErrorReason
ERROR_REASON_CREDENTIALS_NEEDED: ErrorReason
ERROR_REASON_NOT_ALLOWED: ErrorReason
ERROR_REASON_LIMIT_REACHED: ErrorReason
ERROR_REASON_STORE_UNAVAILABLE: ErrorReason
ERROR_REASON_SHUTTING_DOWN: ErrorReason
ERROR_REASON_GAME_CORRUPT: ErrorReason
ERROR_REASON_OWNER_CHANGED: ErrorReason
ERROR_REASON_CURSOR_EXPIRED: ErrorReason
ERROR_REASON_SERVER_FAULT: ErrorReason
ERROR_REASON_ALREADY_SEATED: ErrorReason
ERROR_REASON_USER_BANNED: ErrorReason

class Randomness(_message.Message):
    __slots__ = ("commitment", "seed", "chosen_by_creator")
    COMMITMENT_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    CHOSEN_BY_CREATOR_FIELD_NUMBER: _ClassVar[int]
    commitment: str
    seed: str
    chosen_by_creator: bool
    def __init__(self, commitment: _Optional[str] = ..., seed: _Optional[str] = ..., chosen_by_creator: _Optional[bool] = ...) -> None: ...
