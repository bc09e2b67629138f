"""Remakes the manual's pictures of the review page and the paste page, by the real commands.

Usage: python -m experiments.pictures SEARCH_FILE [--concept=NAME] [--model=M]

Needs Playwright, and chromium on the PATH.
"""

import io
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from absl import flags
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

from experiments import running
from gram_cnn import GramCnnError, formats
from gram_cnn.commands import demo

MODEL = flags.DEFINE_string("model", None, "By default the default model.")
CONCEPT = flags.DEFINE_string("concept", None, "The concept to show. By default the top disease.")
IMAGES = flags.DEFINE_string("images", "docs/images", "The folder to write to.")

_SHARPNESS = 1.5


def _tagging_flags() -> list[str]:
    return ["--link=standard", *([f"--model={MODEL.value}"] if MODEL.value else [])]


def _save(screenshot: bytes, picture: Path) -> None:
    """A page has few colours, so a palette makes the file several times smaller."""
    image = Image.open(io.BytesIO(screenshot)).convert("RGB")
    image.quantize(256, Image.Quantize.FASTOCTREE).save(picture, optimize=True)


def _review(browser: Browser, inputs: list[str], picture: Path) -> None:
    page = browser.new_page(viewport={"width": 1400, "height": 940}, device_scale_factor=_SHARPNESS)
    with tempfile.TemporaryDirectory() as folder:
        mentions, review = Path(folder, "mentions.jsonl"), Path(folder, "review.html")
        running.gram_cnn("tag", *inputs, *_tagging_flags(), f"--output={mentions}")
        running.gram_cnn("summarize", mentions, f"--output={review}")
        page.goto(review.as_uri())
        if CONCEPT.value:
            page.fill("#search", CONCEPT.value)
            page.press("#search", "Enter")
            page.fill("#search", "")
            page.locator("#search").blur()
        _save(page.screenshot(), picture)


def _server(browser: Browser, picture: Path) -> None:
    text = next(formats.read(demo.SEARCH)).text
    page = browser.new_page(viewport={"width": 960, "height": 400}, device_scale_factor=_SHARPNESS)
    command = [*running.GRAM_CNN, "serve", "--port=0", *_tagging_flags()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.match(r"Serving at (\S+)", line) for line in server.stderr or ())
            if not (address := next(filter(None, found), None)):
                raise GramCnnError(f"`{' '.join(command)}` did not start.")
            page.goto(address[1])
            page.fill("textarea", text)
            page.get_by_role("button", name="Tag").click()
            page.locator(".mention:has(.card a) > mark").last.click()
            _save(page.screenshot(full_page=True), picture)
        finally:
            server.terminate()


def main(inputs: list[str]) -> None:
    if not inputs:
        raise GramCnnError("Name the export of a literature search.")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        _review(browser, inputs, Path(IMAGES.value, "review.png"))
        _server(browser, Path(IMAGES.value, "server.png"))


if __name__ == "__main__":
    running.start(main)
