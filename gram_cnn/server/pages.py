"""The page to paste a text in. It works without its script too."""

import html
from collections.abc import Sequence

from gram_cnn.core.document import Document
from gram_cnn.display import html as mentions
from gram_cnn.display import markup
from gram_cnn.server import limits


def paste_page(models: Sequence[str], text: str = "", result: str = "") -> str:
    """A form that holds `text`, above `result`, which is HTML. The focus is on the newer one."""
    script = markup.asset("gram_cnn.server", "paste.js") + mentions.script()
    start = markup.page_start("GRAM-CNN", script=script)
    on_box, on_result = ("", " autofocus") if result else (" autofocus", "")
    no_answer = _alert("The server did not answer. Check that it is running, and try again.")
    # A browser drops a line feed that follows the opening tag of a text area.
    return (
        f'{start}<h1>GRAM-CNN</h1>\n<div class="quiet">'
        f'Models: {markup.escape(", ".join(models))} · <a href="docs">API</a></div>\n'
        f'<form method="post" data-limit="{limits.MAX_BODY_BYTES}">\n'
        '<textarea name="text" rows="7" aria-label="Text to tag" '
        f'placeholder="Paste an abstract here."{on_box}>\n{html.escape(text)}</textarea>\n'
        "<button>Tag</button>\n</form>\n"
        f'<main id="result" tabindex="-1" aria-label="Result"{on_result}>{result}</main>\n'
        f'<template id="too-large">{_too_large()}</template>\n'
        f'<template id="no-answer">{no_answer}</template>\n{markup.PAGE_END}'
    )


def tagged(documents: list[Document]) -> str:
    """What the page shows for its one document."""
    (document,) = documents
    return mentions.with_legend(document) + (mentions.HINT if document.entities else "")


def refusal(status: int, reason: str) -> str:
    """What the page shows in place of a result."""
    if status == 413:
        return f"{_too_large()}<p>Your browser's Back button brings the text back.</p>"
    return _alert(markup.escape(reason))


def _too_large() -> str:
    return _alert(
        "This text is too large. Paste it in parts, or save it as a file and run "
        f"<code>gram-cnn tag FILE --output=mentions.html</code>. {limits.STATEMENT}"
    )


def _alert(content: str) -> str:
    return f'<p role="alert">{content}</p>'
