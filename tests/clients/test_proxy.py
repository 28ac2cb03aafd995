"""The server behind a real nginx, under a path prefix, with the manual's settings and otherwise nginx's own."""

import concurrent.futures
import json
import random
import re
import shutil
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bench.harness import ROOT, free_port, serving

KEY = "a-key-of-sixteen-or-more"
TEMPORARY_PATHS = " ".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
open_directly = urllib.request.build_opener(urllib.request.ProxyHandler({})).open


@contextmanager
def proxy_for(server):
    program = shutil.which("nginx", path="/usr/sbin:/usr/bin")
    assert program, "these tests need nginx"
    location = re.search("```nginx\n(.*?)```", (ROOT / "docs/operations.md").read_text(), re.DOTALL)[1]
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {} "
            f"http {{ access_log off; {TEMPORARY_PATHS} "
            f"server {{ listen 127.0.0.1:{port}; {location.replace('127.0.0.1:8080', server.address)} }} }}"
        )
        with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "errors"]) as process:
            try:
                while not is_listening(port):
                    assert process.poll() is None, Path(folder, "errors").read_text()
                    time.sleep(0.02)
                yield f"http://127.0.0.1:{port}/hyperplain"
            finally:
                process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def proxy(server):
    with proxy_for(server) as url:
        yield url


def test_an_early_refusal_of_a_large_body_arrives_directly_and_through_the_proxy():
    body = b"1,2\n" * 5_000_000
    with serving("--api-key", KEY) as server, proxy_for(server) as proxy:
        for url in (server.url, proxy) * 3:
            for query, headers, status in [("", {}, 401), ("?no_such=1", {"Authorization": f"Bearer {KEY}"}, 422)]:
                with pytest.raises(urllib.error.HTTPError) as refusal:
                    open_directly(urllib.request.Request(f"{url}/v1/datasets{query}", body, headers))
                assert json.load(refusal.value)["status"] == status


def test_location_leads_to_what_was_made(proxy):
    reply = open_directly(f"{proxy}/v1/datasets", b"x,y\n1,a\n2,b\n")
    found = open_directly(urllib.parse.urljoin(reply.url, reply.headers["Location"]))
    assert json.load(found)["id"] == json.load(reply)["id"]


def test_the_longest_wait_is_answered_and_events_come_as_they_happen(server, proxy):
    rng = random.Random(1)
    lines = [",".join(f"x{n}" for n in range(30))] + [",".join(rng.choices("01", k=30)) for _ in range(400)]
    dataset = server.post("/v1/datasets", "\n".join(lines).encode())
    # Two jobs hold the workers, so that the third is queued, and its stream has only a comment to send.
    jobs = [server.submit(dataset, algorithm="hyperplane", time_limit_s=600)["id"] for _ in range(3)]
    try:
        with concurrent.futures.ThreadPoolExecutor() as pool:
            waiting = pool.submit(open_directly, f"{proxy}/v1/jobs/{jobs[0]}?wait=60")
            for job, start in [(jobs[0], b"id:"), (jobs[2], b":")]:
                request = urllib.request.Request(f"{proxy}/v1/jobs/{job}/events", None, {"Accept": "text/event-stream"})
                with open_directly(request, timeout=50) as stream:
                    assert stream.readline().startswith(start)
            assert json.load(waiting.result())["status"] == "running"
    finally:
        for job in jobs:
            server.post(f"/v1/jobs/{job}/cancel", None)


def test_the_console_and_the_api_docs_work_under_the_prefix(proxy, page):
    page.goto(f"{proxy}/")
    page.locator("input[type=file]").set_input_files(ROOT / "samples/iris.csv")
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_role("button", name="Open the model").click()
    expect(page.get_by_text("What each column adds")).to_be_visible(timeout=60_000)
    page.get_by_role("link", name="API docs").click()
    page.get_by_text("Whether the process answers").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"', timeout=60_000)
