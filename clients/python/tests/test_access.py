"""Keys, tokens and TLS."""

from pathlib import Path

import pytest
from games import fails, solo_game
from grpc import StatusCode
from harness import PATIENCE, Server

import snakepit
from snakepit.v1 import common_pb2 as common
from snakepit.v1 import game_service_pb2 as service

KEY = "a-key-for-the-python-tests"


def test_a_key_and_tokens_work_over_tls(tmp_path: Path) -> None:
    with (
        Server(tmp_path, "--api-key", KEY, tls=True) as server,
        snakepit.Client(
            server.url,
            token=KEY,
            timeout=PATIENCE,
            root_certificates=server.certificate.read_bytes(),
        ) as client,
    ):
        for wrong in ("", "wrong"):
            with fails(StatusCode.UNAUTHENTICATED, common.ERROR_REASON_CREDENTIALS_NEEDED):
                solo_game(client.with_token(wrong))
        # Only the key may watch a game without tokens.
        assert next(client.watch(solo_game(client).game_id)).sequence == 1

        created = client.games.CreateGame(
            service.CreateGameRequest(player_ids=[1, 2], require_tokens=True)
        )
        hold = service.HoldDiceRequest(game_id=created.game_id, player_id=1)
        with fails(StatusCode.PERMISSION_DENIED, common.ERROR_REASON_NOT_ALLOWED):
            client.with_token(created.player_tokens[2]).games.HoldDice(hold)
        assert client.with_token(created.player_tokens[1]).games.HoldDice(hold).success
        host = client.with_token(created.host_token)
        cancelled = host.games.CancelGame(service.CancelGameRequest(game_id=created.game_id))
        assert cancelled.event.HasField("outcome")


def test_an_untrusted_certificate_is_refused(tmp_path: Path) -> None:
    with Server(tmp_path, tls=True) as server, snakepit.Client(server.url, timeout=3) as client:
        with fails(StatusCode.UNAVAILABLE) as failure:
            solo_game(client)
        assert "certificate" in str(failure.value).lower()


def test_certificates_are_never_ignored_for_a_plain_address() -> None:
    with pytest.raises(ValueError, match="https://"):
        snakepit.Client("http://127.0.0.1:1", root_certificates=b"any")


def test_a_token_with_a_line_break_is_refused_and_not_shown() -> None:
    with pytest.raises(ValueError, match="line break") as failure:
        snakepit.Client("http://127.0.0.1:1", token="secret\n")
    assert "secret" not in str(failure.value)
