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

class GameStatus(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    GAME_STATUS_UNSPECIFIED: _ClassVar[GameStatus]
    GAME_STATUS_WAITING: _ClassVar[GameStatus]
    GAME_STATUS_RUNNING: _ClassVar[GameStatus]
    GAME_STATUS_OVER: _ClassVar[GameStatus]

class TurnOrder(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    TURN_ORDER_UNSPECIFIED: _ClassVar[TurnOrder]
    TURN_ORDER_BUZZER: _ClassVar[TurnOrder]
    TURN_ORDER_ROTATION: _ClassVar[TurnOrder]

class WhenFull(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    WHEN_FULL_UNSPECIFIED: _ClassVar[WhenFull]
    WHEN_FULL_STAY: _ClassVar[WhenFull]
    WHEN_FULL_BUMP: _ClassVar[WhenFull]

class Overshoot(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    OVERSHOOT_UNSPECIFIED: _ClassVar[Overshoot]
    OVERSHOOT_STAY: _ClassVar[Overshoot]
    OVERSHOOT_BOUNCE: _ClassVar[Overshoot]
    OVERSHOOT_WIN: _ClassVar[Overshoot]

class MoveResult(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    MOVE_RESULT_UNSPECIFIED: _ClassVar[MoveResult]
    MOVE_RESULT_MOVED: _ClassVar[MoveResult]
    MOVE_RESULT_OVERSHOT: _ClassVar[MoveResult]
    MOVE_RESULT_BLOCKED: _ClassVar[MoveResult]
    MOVE_RESULT_WON: _ClassVar[MoveResult]

class EndReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    END_REASON_UNSPECIFIED: _ClassVar[EndReason]
    END_REASON_FINISHED: _ClassVar[EndReason]
    END_REASON_LAST_PLAYER: _ClassVar[EndReason]
    END_REASON_ABANDONED: _ClassVar[EndReason]
    END_REASON_CANCELLED: _ClassVar[EndReason]
    END_REASON_EVENT_LIMIT: _ClassVar[EndReason]
GAME_STATUS_UNSPECIFIED: GameStatus
GAME_STATUS_WAITING: GameStatus
GAME_STATUS_RUNNING: GameStatus
GAME_STATUS_OVER: GameStatus
TURN_ORDER_UNSPECIFIED: TurnOrder
TURN_ORDER_BUZZER: TurnOrder
TURN_ORDER_ROTATION: TurnOrder
WHEN_FULL_UNSPECIFIED: WhenFull
WHEN_FULL_STAY: WhenFull
WHEN_FULL_BUMP: WhenFull
OVERSHOOT_UNSPECIFIED: Overshoot
OVERSHOOT_STAY: Overshoot
OVERSHOOT_BOUNCE: Overshoot
OVERSHOOT_WIN: Overshoot
MOVE_RESULT_UNSPECIFIED: MoveResult
MOVE_RESULT_MOVED: MoveResult
MOVE_RESULT_OVERSHOT: MoveResult
MOVE_RESULT_BLOCKED: MoveResult
MOVE_RESULT_WON: MoveResult
END_REASON_UNSPECIFIED: EndReason
END_REASON_FINISHED: EndReason
END_REASON_LAST_PLAYER: EndReason
END_REASON_ABANDONED: EndReason
END_REASON_CANCELLED: EndReason
END_REASON_EVENT_LIMIT: EndReason

class Game(_message.Message):
    __slots__ = ("game_id", "status", "board", "rules", "players", "open_seats", "holder_id", "turn_deadline", "cell_capacities", "sequence", "rolls", "randomness", "outcome", "require_tokens", "create_time", "update_time")
    class CellCapacitiesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    BOARD_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    PLAYERS_FIELD_NUMBER: _ClassVar[int]
    OPEN_SEATS_FIELD_NUMBER: _ClassVar[int]
    HOLDER_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_DEADLINE_FIELD_NUMBER: _ClassVar[int]
    CELL_CAPACITIES_FIELD_NUMBER: _ClassVar[int]
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    ROLLS_FIELD_NUMBER: _ClassVar[int]
    RANDOMNESS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    REQUIRE_TOKENS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    UPDATE_TIME_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    status: GameStatus
    board: Board
    rules: Rules
    players: _containers.RepeatedCompositeFieldContainer[Player]
    open_seats: int
    holder_id: int
    turn_deadline: _timestamp_pb2.Timestamp
    cell_capacities: _containers.ScalarMap[int, int]
    sequence: int
    rolls: int
    randomness: _common_pb2.Randomness
    outcome: Outcome
    require_tokens: bool
    create_time: _timestamp_pb2.Timestamp
    update_time: _timestamp_pb2.Timestamp
    def __init__(self, game_id: _Optional[str] = ..., status: _Optional[_Union[GameStatus, str]] = ..., board: _Optional[_Union[Board, _Mapping]] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., players: _Optional[_Iterable[_Union[Player, _Mapping]]] = ..., open_seats: _Optional[int] = ..., holder_id: _Optional[int] = ..., turn_deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cell_capacities: _Optional[_Mapping[int, int]] = ..., sequence: _Optional[int] = ..., rolls: _Optional[int] = ..., randomness: _Optional[_Union[_common_pb2.Randomness, _Mapping]] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., require_tokens: _Optional[bool] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., update_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class GameSummary(_message.Message):
    __slots__ = ("game_id", "status", "create_time", "cell_count", "turn_order", "player_count", "open_seats", "outcome", "end_time")
    GAME_ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    TURN_ORDER_FIELD_NUMBER: _ClassVar[int]
    PLAYER_COUNT_FIELD_NUMBER: _ClassVar[int]
    OPEN_SEATS_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    game_id: str
    status: GameStatus
    create_time: _timestamp_pb2.Timestamp
    cell_count: int
    turn_order: TurnOrder
    player_count: int
    open_seats: int
    outcome: Outcome
    end_time: _timestamp_pb2.Timestamp
    def __init__(self, game_id: _Optional[str] = ..., status: _Optional[_Union[GameStatus, str]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., cell_count: _Optional[int] = ..., turn_order: _Optional[_Union[TurnOrder, str]] = ..., player_count: _Optional[int] = ..., open_seats: _Optional[int] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class Board(_message.Message):
    __slots__ = ("board_size", "snakes", "ladders", "cell_count")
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
    BOARD_SIZE_FIELD_NUMBER: _ClassVar[int]
    SNAKES_FIELD_NUMBER: _ClassVar[int]
    LADDERS_FIELD_NUMBER: _ClassVar[int]
    CELL_COUNT_FIELD_NUMBER: _ClassVar[int]
    board_size: int
    snakes: _containers.ScalarMap[int, int]
    ladders: _containers.ScalarMap[int, int]
    cell_count: int
    def __init__(self, board_size: _Optional[int] = ..., snakes: _Optional[_Mapping[int, int]] = ..., ladders: _Optional[_Mapping[int, int]] = ..., cell_count: _Optional[int] = ...) -> None: ...

class Player(_message.Message):
    __slots__ = ("player_id", "name", "piece", "bot", "position", "left")
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PIECE_FIELD_NUMBER: _ClassVar[int]
    BOT_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    name: str
    piece: str
    bot: bool
    position: int
    left: bool
    def __init__(self, player_id: _Optional[int] = ..., name: _Optional[str] = ..., piece: _Optional[str] = ..., bot: _Optional[bool] = ..., position: _Optional[int] = ..., left: _Optional[bool] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("turn_order", "default_capacity", "when_full", "overshoot", "chain_jumps", "roll_again_on_six", "turn_timeout", "bot_delay")
    TURN_ORDER_FIELD_NUMBER: _ClassVar[int]
    DEFAULT_CAPACITY_FIELD_NUMBER: _ClassVar[int]
    WHEN_FULL_FIELD_NUMBER: _ClassVar[int]
    OVERSHOOT_FIELD_NUMBER: _ClassVar[int]
    CHAIN_JUMPS_FIELD_NUMBER: _ClassVar[int]
    ROLL_AGAIN_ON_SIX_FIELD_NUMBER: _ClassVar[int]
    TURN_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    BOT_DELAY_FIELD_NUMBER: _ClassVar[int]
    turn_order: TurnOrder
    default_capacity: int
    when_full: WhenFull
    overshoot: Overshoot
    chain_jumps: bool
    roll_again_on_six: bool
    turn_timeout: _duration_pb2.Duration
    bot_delay: _duration_pb2.Duration
    def __init__(self, turn_order: _Optional[_Union[TurnOrder, str]] = ..., default_capacity: _Optional[int] = ..., when_full: _Optional[_Union[WhenFull, str]] = ..., overshoot: _Optional[_Union[Overshoot, str]] = ..., chain_jumps: _Optional[bool] = ..., roll_again_on_six: _Optional[bool] = ..., turn_timeout: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., bot_delay: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ...) -> None: ...

class GameEvent(_message.Message):
    __slots__ = ("sequence", "time", "status", "holder_id", "turn_deadline", "outcome", "created", "dice_held", "moved", "joined", "started_early", "timed_out", "left", "capacity_changed", "cancelled", "turn_restarted")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    HOLDER_ID_FIELD_NUMBER: _ClassVar[int]
    TURN_DEADLINE_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    CREATED_FIELD_NUMBER: _ClassVar[int]
    DICE_HELD_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    JOINED_FIELD_NUMBER: _ClassVar[int]
    STARTED_EARLY_FIELD_NUMBER: _ClassVar[int]
    TIMED_OUT_FIELD_NUMBER: _ClassVar[int]
    LEFT_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_CHANGED_FIELD_NUMBER: _ClassVar[int]
    CANCELLED_FIELD_NUMBER: _ClassVar[int]
    TURN_RESTARTED_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    time: _timestamp_pb2.Timestamp
    status: GameStatus
    holder_id: int
    turn_deadline: _timestamp_pb2.Timestamp
    outcome: Outcome
    created: Game
    dice_held: DiceHeld
    moved: Move
    joined: Player
    started_early: StartedEarly
    timed_out: TurnTimedOut
    left: PlayerLeft
    capacity_changed: CapacityChanged
    cancelled: GameCancelled
    turn_restarted: TurnRestarted
    def __init__(self, sequence: _Optional[int] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., status: _Optional[_Union[GameStatus, str]] = ..., holder_id: _Optional[int] = ..., turn_deadline: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., outcome: _Optional[_Union[Outcome, _Mapping]] = ..., created: _Optional[_Union[Game, _Mapping]] = ..., dice_held: _Optional[_Union[DiceHeld, _Mapping]] = ..., moved: _Optional[_Union[Move, _Mapping]] = ..., joined: _Optional[_Union[Player, _Mapping]] = ..., started_early: _Optional[_Union[StartedEarly, _Mapping]] = ..., timed_out: _Optional[_Union[TurnTimedOut, _Mapping]] = ..., left: _Optional[_Union[PlayerLeft, _Mapping]] = ..., capacity_changed: _Optional[_Union[CapacityChanged, _Mapping]] = ..., cancelled: _Optional[_Union[GameCancelled, _Mapping]] = ..., turn_restarted: _Optional[_Union[TurnRestarted, _Mapping]] = ...) -> None: ...

class DiceHeld(_message.Message):
    __slots__ = ("player_id",)
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    def __init__(self, player_id: _Optional[int] = ...) -> None: ...

class Move(_message.Message):
    __slots__ = ("player_id", "die", "from_cell", "landed_cell", "jumps", "to_cell", "result", "bumped_player_ids")
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    DIE_FIELD_NUMBER: _ClassVar[int]
    FROM_CELL_FIELD_NUMBER: _ClassVar[int]
    LANDED_CELL_FIELD_NUMBER: _ClassVar[int]
    JUMPS_FIELD_NUMBER: _ClassVar[int]
    TO_CELL_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    BUMPED_PLAYER_IDS_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    die: int
    from_cell: int
    landed_cell: int
    jumps: _containers.RepeatedCompositeFieldContainer[Jump]
    to_cell: int
    result: MoveResult
    bumped_player_ids: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, player_id: _Optional[int] = ..., die: _Optional[int] = ..., from_cell: _Optional[int] = ..., landed_cell: _Optional[int] = ..., jumps: _Optional[_Iterable[_Union[Jump, _Mapping]]] = ..., to_cell: _Optional[int] = ..., result: _Optional[_Union[MoveResult, str]] = ..., bumped_player_ids: _Optional[_Iterable[int]] = ...) -> None: ...

class Jump(_message.Message):
    __slots__ = ("from_cell", "to_cell")
    FROM_CELL_FIELD_NUMBER: _ClassVar[int]
    TO_CELL_FIELD_NUMBER: _ClassVar[int]
    from_cell: int
    to_cell: int
    def __init__(self, from_cell: _Optional[int] = ..., to_cell: _Optional[int] = ...) -> None: ...

class StartedEarly(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class TurnTimedOut(_message.Message):
    __slots__ = ("player_id", "forfeited")
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    FORFEITED_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    forfeited: bool
    def __init__(self, player_id: _Optional[int] = ..., forfeited: _Optional[bool] = ...) -> None: ...

class TurnRestarted(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PlayerLeft(_message.Message):
    __slots__ = ("player_id",)
    PLAYER_ID_FIELD_NUMBER: _ClassVar[int]
    player_id: int
    def __init__(self, player_id: _Optional[int] = ...) -> None: ...

class CapacityChanged(_message.Message):
    __slots__ = ("cell", "capacity")
    CELL_FIELD_NUMBER: _ClassVar[int]
    CAPACITY_FIELD_NUMBER: _ClassVar[int]
    cell: int
    capacity: int
    def __init__(self, cell: _Optional[int] = ..., capacity: _Optional[int] = ...) -> None: ...

class GameCancelled(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("reason", "winner_id", "seed")
    REASON_FIELD_NUMBER: _ClassVar[int]
    WINNER_ID_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    reason: EndReason
    winner_id: int
    seed: str
    def __init__(self, reason: _Optional[_Union[EndReason, str]] = ..., winner_id: _Optional[int] = ..., seed: _Optional[str] = ...) -> None: ...
