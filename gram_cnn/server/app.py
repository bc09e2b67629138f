"""The server's routes."""

import asyncio
import threading
import urllib.parse
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import orjson
import pydantic
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi_offline import FastAPIOffline

from gram_cnn import __version__
from gram_cnn.core.document import Document
from gram_cnn.core.errors import GramCnnError
from gram_cnn.formats.texts import jsonl
from gram_cnn.server import limits, pages, schemas
from gram_cnn.server.batching import Answer, Batcher
from gram_cnn.server.bodies import BodyReader

if TYPE_CHECKING:
    from gram_cnn.linking.linker import Linker
    from gram_cnn.tagging.tagger import Tagger

_STATIC = "static"
_ANSWERS: dict[int | str, dict[str, Any]] = {
    200: {
        "model": schemas.TagResponse,
        "description": "The texts with their mentions.",
        "content": {"application/json": {"example": schemas.ANSWER_EXAMPLE}},
    },
    408: {"model": schemas.Problem, "description": "The body came too slowly."},
    413: {"model": schemas.Problem, "description": limits.STATEMENT},
    422: {"model": schemas.Problem, "description": "The body is not JSON of the form above."},
    503: {"model": schemas.Problem, "description": "Too much text is waiting. Try again."},
}
# The route reads its own body, so as to stop at the limit, and so must describe it too.
_REQUEST = {
    "required": True,
    "content": {
        "application/json": {
            "schema": schemas.TagRequest.model_json_schema(),
            "examples": schemas.REQUEST_EXAMPLES,
        }
    },
}


def create_app(tagger: "Tagger", linker: "Linker | None" = None) -> FastAPI:
    """Makes the ASGI application that serves a tagger."""
    # FastAPI's own pages load their scripts from another site. Addresses are relative, so that
    # they hold behind a proxy that adds a prefix.
    app = FastAPIOffline(
        title="GRAM-CNN API",
        version=__version__,
        description=f"Finds biomedical entities in text. {limits.STATEMENT} [Paste a text](.)",
        servers=[{"url": "."}],
        static_url=f"/{_STATIC}",
        docs_url=None,
        redoc_url=None,
    )

    def annotate(documents: Iterable[Document], stop: threading.Event) -> Iterable[Document]:
        tagged = tagger.tag(documents, stop=stop)
        return linker.link(tagged) if linker else tagged

    batcher, bodies = Batcher(annotate), BodyReader()

    async def answer(
        request: Request, documents: list[Document], render: Callable[[list[Document]], Answer]
    ) -> Answer:
        work = asyncio.create_task(batcher.annotate(documents, render))
        gone = asyncio.ensure_future(request.receive())  # After the body, only that can come.
        try:
            await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
            if not work.done():
                raise HTTPException(400, "The client has gone.")
            return work.result()
        except GramCnnError as error:
            raise HTTPException(422, str(error)) from None
        finally:
            work.cancel()
            gone.cancel()

    @app.post("/tag", responses=_ANSWERS, openapi_extra={"requestBody": _REQUEST})
    async def tag(request: Request) -> Response:
        """Finds the mentions in one text or in several."""
        async with bodies.hold(request) as body:
            records = await answer(request, _parse_json(body), _to_json)
        return Response(records, media_type="application/json")

    @app.get("/health", response_description="The server is up.")
    async def health() -> schemas.Health:
        """Answers even while the tagger is busy."""
        return schemas.Health(
            status="full" if bodies.is_full else "ok",
            models=list(tagger.names),
            types=list(tagger.types),
            linking=linker is not None,
            waiting_bytes=bodies.held,
            max_body_bytes=limits.MAX_BODY_BYTES,
            max_texts=limits.MAX_TEXTS,
        )

    @app.get("/", include_in_schema=False)
    async def empty_form() -> HTMLResponse:
        return HTMLResponse(pages.paste_page(tagger.names))

    @app.post("/", include_in_schema=False)
    async def tagged_form(request: Request) -> HTMLResponse:
        text, status = "", 200
        try:
            async with bodies.hold(request) as body:
                text = await asyncio.to_thread(_parse_form, body)
                result = await answer(request, [Document("", text)], pages.tagged)
        except HTTPException as refusal:
            status = refusal.status_code
            result = pages.refusal(status, refusal.detail)
        return HTMLResponse(pages.paste_page(tagger.names, text, result), status)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return get_swagger_ui_html(
            openapi_url="openapi.json",
            title=app.title,
            swagger_js_url=f"{_STATIC}/swagger-ui-bundle.js",
            swagger_css_url=f"{_STATIC}/swagger-ui.css",
            swagger_favicon_url=f"{_STATIC}/favicon.png",
            swagger_ui_parameters={"docExpansion": "full", "validatorUrl": None},
        )

    return app


def _to_json(documents: list[Document]) -> bytes:
    return orjson.dumps({"documents": list(map(jsonl.to_record, documents))})


def _parse_json(body: bytes) -> list[Document]:
    try:
        request = schemas.TagRequest.model_validate_json(body)
    except pydantic.ValidationError as error:
        fault = error.errors(include_input=False)[0]
        if fault["type"] == "too_long":
            raise HTTPException(413, f"There are too many texts. {limits.STATEMENT}") from None
        place = ".".join(map(str, ("body", *fault["loc"])))[:100]
        expected = 'Send {"text": "..."} or {"texts": ["...", "..."]}, in UTF-8.'
        raise HTTPException(422, f"{place}: {fault['msg']}. {expected}") from None
    texts = (request.texts or []) if request.text is None else [request.text]
    return [Document(str(number), text) for number, text in enumerate(texts, 1)]


def _parse_form(body: bytes) -> str:
    try:
        fields = urllib.parse.parse_qs(
            body.decode(), keep_blank_values=True, errors="strict", max_num_fields=1
        )
        return fields["text"][0]
    except (ValueError, KeyError):
        raise HTTPException(422, "Expected this page's form. Send JSON to /tag.") from None
