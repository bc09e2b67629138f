"""Usage: gram-cnn serve [--model=M] [--link=standard,VOCABULARY] [--host=ADDRESS] [--port=N]

Tags over HTTP: POST /tag takes JSON, / is a page to paste a text in, and /docs describes the API.
"""

import importlib.util
import sys

from absl import flags

from gram_cnn.commands import link_flags, model_flags
from gram_cnn.core.errors import GramCnnError

HOST = flags.DEFINE_string(
    "host", "127.0.0.1", "Address to listen on. Anyone who can reach it can use the server."
)
PORT = flags.DEFINE_integer("port", 8000, "Port to listen on. 0 takes any free port.", 0, 65535)
ALLOWED_HOSTS = flags.DEFINE_list(
    "allowed_hosts", [], "Names to answer to besides localhost, such as the name of your proxy."
)
# An empty address, as from an unset shell variable, would mean every interface.
flags.register_validator(HOST, bool, "Give an address, such as 127.0.0.1.")


def main(arguments: list[str]) -> None:
    """Serves."""
    if arguments:
        raise flags.Error(f"serve takes only flags, not {arguments[0]!r}.")
    if not all(map(importlib.util.find_spec, ("fastapi", "fastapi_offline", "uvicorn"))):
        raise GramCnnError("serve needs FastAPI and Uvicorn: pip install 'gram-cnn[serve]'")
    from gram_cnn.server import running
    from gram_cnn.server.app import create_app

    with running.listen(HOST.value, PORT.value) as listener:
        tagger = model_flags.load_tagger()
        app = create_app(tagger, link_flags.load_linker(tagger.types))
        print(f"Serving at {running.address(listener)} (Ctrl+C stops it)", file=sys.stderr)
        running.serve(app, listener, running.host_names(listener, HOST.value, ALLOWED_HOSTS.value))
