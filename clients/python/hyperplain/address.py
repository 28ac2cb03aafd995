"""Which server a client calls, and with which key."""

import os
from typing import NamedTuple

from . import local

DEFAULT_URL = "http://127.0.0.1:8080"


class Secret(str):
    """A key that no `repr` shows, also inside a pipeline's or a search's."""

    def __repr__(self) -> str:
        return "<hidden>"


class Address(NamedTuple):
    url: str
    key: Secret


def address_of(url: str | None, api_key: str | None) -> Address:
    """What is not given comes from HYPERPLAIN_URL and HYPERPLAIN_API_KEY. For "local", it starts that server."""
    url = url or os.environ.get("HYPERPLAIN_URL") or DEFAULT_URL
    if url == local.LOCAL:
        server = local.server()
        return Address(server.url, Secret(server.key))
    # A server's variable may list several keys, and a key from a file ends in a newline.
    key = Secret((api_key or os.environ.get("HYPERPLAIN_API_KEY", "").split(",")[0]).strip())
    if not (key.isascii() and key.isprintable()):
        raise ValueError("the API key has a character that is not visible ASCII, so it is no server's key")
    return Address(url, key)
