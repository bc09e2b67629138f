"""Runs the application on a socket."""

import socket

import uvicorn
from fastapi import FastAPI

from gram_cnn.errors import GramCnnError


def listen(host: str, port: int) -> socket.socket:
    """Takes an address. Port 0 takes any free port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise GramCnnError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
    # Connections inherit this. Without it, a body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    """The URL of the paste page."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def make_server(app: FastAPI) -> uvicorn.Server:
    """Makes a server that logs only faults. Start it with `run([listener])`."""
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
