"""What the tests of replicas share."""

import random
import subprocess
import time

from prometheus_client.openmetrics.parser import text_string_to_metric_families

from bench.harness import PROGRAM, RefusedError
from bench.stress import table

TABLE = table(random.Random(1), 300)
ROW = {"step": 5, "level": 0.5}


def eventually(poll):
    """The deadline only keeps a broken test from hanging."""
    deadline = time.monotonic() + 60
    while not (answer := poll()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return answer


def status_of(server, method, path, body=None):
    try:
        server.send(method, path, body)
    except RefusedError as error:
        return error.status
    return 200


def long_job(server, seconds=600):
    rng = random.Random(1)
    lines = [",".join(f"x{n}" for n in range(31))]
    lines += [",".join(f"{rng.random():.3f}" for _ in range(30)) + f",{rng.choice('ab')}" for _ in range(300)]
    dataset = server.post("/v1/datasets", "\n".join(lines).encode())
    job = server.submit(dataset, algorithm="hyperplane", time_limit_s=seconds)
    return eventually(lambda: (now := server.get(f"/v1/jobs/{job['id']}"))["progress"] and now)


def answering_model(server, name):
    return server.post(f"/v1/models/{name}/predict", {"rows": [ROW]})["model_id"]


def gauges(server):
    families = text_string_to_metric_families(server.send("GET", "/metrics").decode())
    return {(sample.name, sample.labels.get("column")): sample.value for own in families for sample in own.samples}


def run(*arguments, env=None):
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=60, env=env)
