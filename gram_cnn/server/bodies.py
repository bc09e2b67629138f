"""Reads request bodies within the limits."""

import codecs
import contextlib
from collections.abc import AsyncIterator

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from gram_cnn.server import limits


class BodyReader:
    """Counts the bytes of all the requests in progress, to bound the server's memory."""

    def __init__(self) -> None:
        self._held = 0

    @contextlib.asynccontextmanager
    async def hold(self, request: Request) -> AsyncIterator[bytes]:
        """Yields the body. Refuses it at the first byte too many, or sooner if it says its size."""
        body = bytearray()
        try:
            self._check(int(request.headers.get("content-length", 0)))
            async for chunk in request.stream():
                body += chunk
                self._held += len(chunk)
                self._check(len(body))
            yield bytes(body).removeprefix(codecs.BOM_UTF8)
        except ClientDisconnect:
            raise HTTPException(400, "The request was cut short.") from None
        finally:
            self._held -= len(body)

    def _check(self, size: int) -> None:
        if size > limits.MAX_BODY_BYTES:
            raise HTTPException(413, f"The request is too large. {limits.STATEMENT}")
        if self._held > limits.MAX_WAITING_BYTES:
            raise HTTPException(503, "Too much text is waiting. Try again.", {"Retry-After": "5"})
