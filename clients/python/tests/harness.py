"""The real server as a child process, and a relay that loses its answers."""

from __future__ import annotations

import os
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

CLIENTS = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SNAKEPIT_BIN", str(CLIENTS.parent / "target/debug/snakepit"))
# Long enough for a restart on a loaded machine.
PATIENCE = 60.0


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


class Server:
    def __init__(self, folder: Path, *flags: str, tls: bool = False) -> None:
        self.certificate = folder / "cert.pem"
        self._flags = ["--data", str(folder / "data"), *flags]
        if tls:
            script = CLIENTS / "testdata/make-certificate.sh"
            subprocess.run([script, folder], check=True, capture_output=True)
            self._flags += [f"--tls-cert={self.certificate}", f"--tls-key={folder}/key.pem"]
        self.port = 0
        self.start()

    def start(self) -> None:
        """Starts it, on the port and the data that it had before, if any."""
        self._process = subprocess.Popen(
            [BINARY, "serve", "--listen", f"127.0.0.1:{self.port}", *self._flags],
            stdout=subprocess.PIPE,
            text=True,
            env={},
        )
        assert self._process.stdout
        ready = self._process.stdout.readline()
        assert ready.startswith("listening on "), "the server did not start"
        self.url = ready.split()[-1]
        self.port = int(self.url.rpartition(":")[2])

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        self._process.send_signal(how)
        self._process.wait()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._process:
            self.stop()


class Relay:
    """Passes TCP through to a server. While `mute` is set, the server's bytes are dropped."""

    def __init__(self, server: Server) -> None:
        self.mute = False
        self._sockets: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, args=(server.port,), daemon=True).start()

    def cut(self) -> None:
        """Breaks the open connections. New ones work."""
        sockets, self._sockets = self._sockets, []
        for end in sockets:
            with suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)
        self.mute = False

    def close(self) -> None:
        self._listener.close()
        self.cut()

    def _accept(self, port: int) -> None:
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(("127.0.0.1", port))
                self._sockets += [near, far]
                threading.Thread(target=self._copy, args=(near, far, False), daemon=True).start()
                threading.Thread(target=self._copy, args=(far, near, True), daemon=True).start()

    def _copy(self, source: socket.socket, sink: socket.socket, answers: bool) -> None:
        with suppress(OSError):
            while data := source.recv(65536):
                if not (answers and self.mute):
                    sink.sendall(data)
