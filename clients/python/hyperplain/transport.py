"""Requests, which are sent again while the server is busy or out of reach."""

import json
import os
import random
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx

from .address import DEFAULT_URL, Address
from .errors import HyperplainError, error_for

Json = Any

# 502 and 504 come from a proxy whose server is starting again.
PASSING = (429, 502, 503, 504)
LONGEST_PAUSE_S = 5.0
LOOPBACK = ("127.0.0.1", "::1", "localhost")


def path_of(kind: str, name: str) -> str:
    if not name.strip("."):
        raise ValueError(f"{name!r} is no id or alias")
    return f"/v1/{kind}/{quote(name, safe='')}"


def once() -> dict[str, str]:
    """A header that makes every try of one request the same to the server."""
    return {"Idempotency-Key": str(uuid.uuid4())}


def as_json(value: Json) -> str:
    def plain(other: Any) -> Json:
        if hasattr(other, "tolist"):
            return other.tolist()
        raise TypeError(f"{other!r} cannot be sent as JSON")

    return json.dumps(value, default=plain, allow_nan=False)


def query_of(options: Mapping[str, Json]) -> dict[str, Json]:
    """Leaves out None, and writes tags, lists, mappings and times as the server reads them."""

    def spelled(value: Json) -> Json:
        if isinstance(value, Mapping | list | tuple):
            return as_json(value)
        return value.isoformat() if hasattr(value, "isoformat") else value

    query = {name: spelled(value) for name, value in options.items() if value is not None and name != "tags"}
    return query | {"tag": [f"{key}:{value}" for key, value in (options.get("tags") or {}).items()]}


def refusal_in(reply: httpx.Response) -> HyperplainError:
    if reply.headers.get("content-type") == "application/problem+json":
        problem = reply.json()
        return error_for(problem["code"], problem["detail"], reply.status_code)
    detail = f"{reply.url.netloc.decode()} answered {reply.status_code}: {reply.text[:200]}"
    return HyperplainError("unexpected_reply", detail, reply.status_code)


class Transport:
    """A fork or a pickle of it has connections of its own. Shared ones would mix up the replies."""

    def __init__(self, address: Address, patience_s: float, timeout_s: float = 600) -> None:
        self.address = address
        self.patience_s = patience_s
        self.timeout_s = timeout_s
        self.has_connected = False
        self._by_process: dict[int, httpx.Client] = {}

    def __reduce__(self) -> tuple[type["Transport"], tuple[Address, float, float]]:
        return Transport, (self.address, self.patience_s, self.timeout_s)

    @property
    def http(self) -> httpx.Client:
        return self._by_process.get(os.getpid()) or self._by_process.setdefault(os.getpid(), self._connect())

    def _connect(self) -> httpx.Client:
        url, key = self.address
        is_plain = url.startswith("http://")
        return httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=httpx.Timeout(self.timeout_s, connect=10),
            # Loading the roots of trust takes longer than a small job does.
            verify=not is_plain,
            # HTTP_PROXY must not get the tables and the key that are meant for this machine.
            trust_env=not (is_plain and httpx.URL(url).host in LOOPBACK),
        )

    def send(
        self,
        method: str,
        path: str,
        body: Json = None,
        *,
        query: Mapping[str, Json] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """`body` is bytes, a path, or else sent as JSON. The request must be safe to repeat."""
        headers = dict(headers or {})
        if body is not None and not isinstance(body, bytes | Path):
            body, headers["Content-Type"] = as_json(body).encode(), "application/json"
        deadline, pause, is_retry = None, 0.1, False
        while True:
            try:
                with body.open("rb") if isinstance(body, Path) else nullcontext(body) as content:
                    reply = self.http.request(
                        method, path, content=content, params=query_of(query or {}), headers=headers
                    )
            except httpx.TransportError as cause:
                place = self.http.base_url.netloc.decode()
                advice = ' Start a server, or pass url="local".' if self.address.url == DEFAULT_URL else ""
                error = HyperplainError("unreachable", f"{place} does not answer: {cause}.{advice}")
                # A wrong address should not take minutes to show.
                if not self.has_connected and isinstance(cause, httpx.ConnectError | httpx.UnsupportedProtocol):
                    raise error from cause
                asked = ""
            else:
                self.has_connected = True
                # The try before may have done the deleting.
                if reply.is_success or (is_retry and method == "DELETE" and reply.status_code == 404):
                    return reply
                error, asked = refusal_in(reply), reply.headers.get("retry-after", "")
                if reply.status_code not in PASSING:
                    raise error
            deadline = deadline or time.monotonic() + self.patience_s
            wait = max(pause, int(asked) if asked.isdecimal() else 0) * random.uniform(1, 1.25)
            if time.monotonic() + wait > deadline:
                raise error
            time.sleep(wait)
            pause, is_retry = min(2 * pause, LONGEST_PAUSE_S), True

    def get(self, path: str, **query: Json) -> Json:
        return self.send("GET", path, query=query).json()

    def every(self, path: str, **filters: Json) -> Iterator[Json]:
        after = None
        while True:
            page = self.get(path, after=after, **filters)
            yield from page["results"]
            if (after := page["next"]) is None:
                return
