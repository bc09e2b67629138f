"""Runs the application on a socket."""

import gc
import os
import socket
from collections.abc import Iterable, Sequence
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from gram_cnn.core.errors import GramCnnError
from gram_cnn.server import hosts
from gram_cnn.server.connections import Connection

_SPARE_FILES = 32


class _Listener(socket.socket):
    """Turns clients away shortly before the process would run out of files.

    If it did run out, asyncio would log a traceback thousands of times a second.
    """

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        # A new file gets the lowest free number, so the number says how many are open.
        if os.name == "posix" and connection.fileno() >= os.sysconf("SC_OPEN_MAX") - _SPARE_FILES:
            connection.close()
            raise ConnectionAbortedError
        return connection, address


def listen(host: str, port: int) -> socket.socket:
    """Takes an address. Port 0 takes any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = _Listener(fileno=socket.create_server((host, port), family=family).detach())
    except OSError as error:
        raise GramCnnError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, a body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """The URL of the paste page."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def make_server(app: ASGIApp, names: Iterable[str] | None = ()) -> uvicorn.Server:
    """Makes a server that logs only faults. Start it with `run([listener])`.

    Args:
        names: The hosts that it answers to besides loopback ones. None means any.
    """
    config = uvicorn.Config(
        app if names is None else hosts.only_for(app, names),
        http=Connection,
        ws="none",
        log_config=None,  # Uvicorn's own would close the streams of other libraries' loggers.
        log_level="warning",
        access_log=False,
    )
    return uvicorn.Server(config)


def host_names(listener: socket.socket, host: str, allowed: Sequence[str]) -> list[str] | None:
    """The `names` for a server on `host`. Other machines may know an open one by any name."""
    return [host, *allowed] if allowed or hosts.is_loopback(listener.getsockname()[0]) else None


def serve(app: ASGIApp, listener: socket.socket, names: Iterable[str] | None) -> None:
    """Serves until a signal comes, in a process that does nothing else."""
    gc.freeze()  # Collections need not go through TensorFlow's objects again.
    make_server(app, names).run([listener])
