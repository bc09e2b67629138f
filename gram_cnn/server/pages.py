"""The server's two pages. Neither has a script or loads anything."""

import html
import json
from collections.abc import Sequence
from typing import Any

from gram_cnn.display.html import PAGE_END, escape, page_start, table


def paste_page(models: Sequence[str], text: str = "", result: str = "") -> str:
    """A form that holds `text`, above `result`, which is HTML."""
    # A browser drops a line feed that follows the opening tag of a text area.
    return (
        f"{page_start('GRAM-CNN')}<h1>GRAM-CNN</h1>\n"
        f'<div class="quiet">Models: {escape(", ".join(models))} · <a href="docs">API</a></div>\n'
        '<form method="post">\n<textarea name="text" rows="7" aria-label="Text to tag" '
        f'placeholder="Paste an abstract here." autofocus>\n{html.escape(text)}</textarea>\n'
        f"<button>Tag</button>\n</form>\n<main>{result}</main>\n{PAGE_END}"
    )


def docs_page(specification: dict[str, Any]) -> str:
    """Lays out an OpenAPI specification."""
    info = specification["info"]
    parts = [
        f"{page_start(info['title'])}<h1>{escape(info['title'])}</h1>",
        f"<p>{escape(info['description'])} "
        '<a href="openapi.json">OpenAPI specification</a> · <a href=".">Paste a text</a></p>',
    ]
    schemas = specification["components"]["schemas"]
    for path, operations in specification["paths"].items():
        for method, operation in operations.items():
            parts.append(f"<h2>{method.upper()} {escape(path)}</h2>")
            parts.append(f"<div>{escape(operation['description'])}</div>")
            if "requestBody" in operation:
                parts.append(_fields(_json_schema(operation["requestBody"])))
            answers = [
                (status, _type_name(_json_schema(answer)), escape(answer["description"]))
                for status, answer in operation["responses"].items()
            ]
            parts.append(table([("Status", "Body", "Meaning"), *answers]))
    for name, schema in schemas.items():
        parts.append(f'<h2 id="{escape(name)}">{escape(name)}</h2>{_fields(schema)}')
    return "\n".join([*parts, PAGE_END])


def _json_schema(message: dict[str, Any]) -> dict[str, Any]:
    return message["content"]["application/json"]["schema"]


def _fields(schema: dict[str, Any]) -> str:
    rows = [
        (f"<code>{escape(name)}</code>", _type_name(field), escape(field["description"]))
        for name, field in schema["properties"].items()
    ]
    examples = "".join(f"<pre>{escape(json.dumps(e))}</pre>" for e in schema.get("examples", ()))
    fields = table([("Field", "Type", "Meaning"), *rows])
    return f"<p>{escape(schema['description'])}</p>{fields}{examples}"


def _type_name(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type_name, schema["anyOf"]))
    return f"list of {_type_name(schema['items'])}" if "items" in schema else schema["type"]
