"""The frame and the small parts of every page. No page loads anything from elsewhere."""

import base64
import functools
import hashlib
import html
from collections.abc import Sequence
from importlib import resources

from gram_cnn.core import references
from gram_cnn.display import layout

PAGE_END = "</body>\n</html>\n"
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'"


@functools.cache
def asset(package: str, name: str) -> str:
    """The text of a style sheet or a script that ships in a package."""
    return resources.files(package).joinpath(name).read_text("utf-8")


def style(extra: str = "") -> str:
    """The element that holds the common styles."""
    return f"<style>\n{asset('gram_cnn.display', 'style.css')}{extra}</style>"


def page_start(title: str, *, layout_class: str = "", styles: str = "", script: str = "") -> str:
    """Everything up to the content of a page. `PAGE_END` closes it.

    Args:
        script: Runs once the page is read, and is the only script that the browser will allow.
    """
    policy, element = _POLICY, ""
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; script-src 'sha256-{digest}'; connect-src 'self'"
        element = f'<script type="module">{script}</script>\n'
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta name="color-scheme" content="light dark">\n'
        f'<link rel="icon" href="data:,">\n<title>{escape(title)}</title>\n{style(styles)}\n'
        f'{element}</head>\n<body class="gram-cnn {layout_class}">\n'
    )


def escape(text: str) -> str:
    """Makes any text safe as an element's content or a quoted attribute."""
    return html.escape(layout.visible(text))


def link(text: str, url: str) -> str:
    """Text that leads to another site, in a new tab, if there is an address."""
    if not url:
        return escape(text)
    return f'<a href="{escape(url)}" target="_blank" rel="noreferrer">{escape(text)}</a>'


@functools.lru_cache(10_000)
def concepts(referents: tuple[references.Referent, ...]) -> str:
    """The name and the linked id of each concept."""
    return "; ".join(
        f"{escape(r.name)} <code>{link(r.id, references.concept_url(r.id))}</code>".lstrip()
        for r in referents
        if r.id
    )


def chip(type: str, palette: layout.Palette, after: str = "") -> str:
    """A type's name in its colour."""
    name = escape(layout.type_name(type))
    return f'<span class="chip" style="--colour:{palette.colour(type)}">{name}{after}</span>'


def table(rows: Sequence[Sequence[str]], css_class: str = "") -> str:
    """Lays out cells of HTML. The first row is the header."""
    header = "".join(f"<th>{cell}</th>" for cell in rows[0])
    body = "".join(f"<tr>{''.join(f'<td>{c}</td>' for c in row)}</tr>\n" for row in rows[1:])
    return f'<table class="{css_class}">\n<tr>{header}</tr>\n{body}</table>\n'
