"""Refuses requests that are addressed to a foreign name.

A web page can point its own name at 127.0.0.1 and then read a local server's answers. Its requests
still carry that name.
"""

import contextlib
import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gram_cnn.core.errors import option

_HOST = re.compile(r"(?:\[(.+)\]|([^:]+?)\.?)(?::\d*)?")


def _name(host: str) -> str:
    """A host without its port, brackets or final dot."""
    match = _HOST.fullmatch(host)
    return (match[1] or match[2] if match else host).lower()


def is_loopback(name: str) -> bool:
    """Whether a name or an address can only mean this machine."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(name).is_loopback
    return name == "localhost" or name.endswith(".localhost")


def only_for(app: ASGIApp, names: Iterable[str]) -> ASGIApp:
    """Wraps an application so that it answers only to loopback names and to `names`."""
    allowed = set(map(_name, names))

    async def checked(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            name = _name(Headers(scope=scope).get("host", "localhost"))
            if name not in allowed and not is_loopback(name):
                problem = (
                    f"This server answers only to localhost and its {option('allowed_hosts')}."
                )
                return await JSONResponse({"detail": problem}, 400)(scope, receive, send)
        await app(scope, receive, send)

    return checked
