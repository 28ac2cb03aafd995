"""Predictions a second, latency under training, memory and start-up, beside MLServer. It needs wrk.

python -m bench.serving [--mlserver VENV]

VENV is a virtual environment with mlserver and mlserver-sklearn.
"""

import argparse
import csv
import io
import json
import math
import random
import re
import subprocess
import tempfile
import time
import timeit
import urllib.request
from pathlib import Path
from statistics import median

import pandas as pd

from bench.harness import ROOT, Json, Server, free_port, memory_mb, print_row, serving

TABLE = ROOT / "samples/breast_cancer.csv"
ROWS = [
    {name: float(cell) for name, cell in list(row.items())[:-1]}
    for row in csv.DictReader(io.StringIO(TABLE.read_text()))
]
TRAIN_A_TREE = """
import joblib, sys
from sklearn import datasets, tree
joblib.dump(tree.DecisionTreeClassifier(max_leaf_nodes=9).fit(*datasets.load_breast_cancer(return_X_y=True)), sys.argv[1])
"""


def wrk(url: str, body: Json, connections: int = 32) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in milliseconds."""
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        script.write('wrk.method = "POST"\nwrk.headers["Content-Type"] = "application/json"\n')
        script.write(f"wrk.body = [==[{json.dumps(body)}]==]\n")
        script.write('function done(s, l) print("result", s.requests / s.duration * 1e6, l:percentile(99) / 1e3) end\n')
        script.flush()
        command = ["wrk", "-t1", f"-c{connections}", "-d3s", "-s", script.name, url]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.search(r"result\s+(\S+)\s+(\S+)", report)
    assert found and "Non-2xx" not in report, report
    return float(found[1]), float(found[2])


def mlserver(environment: Path) -> tuple[float, float, float]:
    """Its requests a second on a small tree, its idle megabytes, and its seconds to start."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([environment / "bin/python", "-c", TRAIN_A_TREE, f"{folder}/model.joblib"], check=True)
        ports = {f"{name}_port": free_port() for name in ("http", "grpc", "metrics")}
        Path(folder, "settings.json").write_text(
            json.dumps({"host": "127.0.0.1", "parallel_workers": 0, "debug": False, **ports})
        )
        model = {
            "name": "tree",
            "implementation": "mlserver_sklearn.SKLearnModel",
            "parameters": {"uri": "./model.joblib"},
        }
        Path(folder, "model-settings.json").write_text(json.dumps(model))
        url, began = f"http://127.0.0.1:{ports['http_port']}/v2/models/tree", time.perf_counter()
        with subprocess.Popen(
            [environment.resolve() / "bin/mlserver", "start", "."],
            cwd=folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            try:
                while process.poll() is None and not is_ready(f"{url}/ready"):
                    time.sleep(0.02)
                seconds, idle = time.perf_counter() - began, memory_mb(process.pid)
                body = {"inputs": [{"name": "x", "shape": [1, 30], "datatype": "FP64", "data": list(ROWS[0].values())}]}
                return median(wrk(f"{url}/infer", body)[0] for _ in range(3)), idle, seconds
            finally:
                process.kill()


def is_ready(url: str) -> bool:
    try:
        return bool(urllib.request.urlopen(url).status == 200)
    except OSError:
        return False


def rows_per_second(server: Server, path: str, body: bytes, rows: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        server.send("POST", path, body)
        return rows / (time.perf_counter() - began)

    return median(once() for _ in range(7))


def occupy_workers(server: Server) -> None:
    rng = random.Random(1)
    lines = [",".join(f"x{n}" for n in range(30)) + ",y"] + [
        ",".join(f"{rng.random():.4f}" for _ in range(30)) + f",{rng.choice('ab')}" for _ in range(2000)
    ]
    noise = server.post("/v1/datasets", "\n".join(lines).encode())
    for _ in range(2):
        server.submit(noise, algorithm="hyperplane", time_limit_s=600)
    time.sleep(0.5)
    assert len(server.get("/v1/jobs?status=running")["results"]) == 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mlserver", type=Path)
    environment = parser.parse_args().mlserver
    peer_rate, peer_idle, peer_start = mlserver(environment) if environment else (math.nan,) * 3
    began = time.perf_counter()
    with serving("--workers", "2") as server:
        server.get("/healthz")
        print_row(
            "start-up, with a new database",
            f"{1e3 * (time.perf_counter() - began):.0f} ms",
            f"MLServer {peer_start:.1f} s",
        )
        print_row("idle memory", f"{memory_mb(server.process.pid):.0f} MB", f"MLServer {peer_idle:.0f} MB")
        model = server.get(f"/v1/models/{server.train(TABLE.read_bytes())['model_id']}")
        path, names = f"/v1/models/{model['id']}/predict", [feature["name"] for feature in model["features"]]
        rows = [{name: row[name] for name in names} for row in ROWS]
        single = median(wrk(server.url + path, {"rows": rows[:1]})[0] for _ in range(5))
        print_row("single-row predict", f"{single:,.0f}/s", f"MLServer {peer_rate:,.0f}/s")

        batch = rows * 400
        as_csv = "\n".join([",".join(names)] + [",".join(map(str, row.values())) for row in batch])
        for name, body in [("CSV", as_csv), ("JSON", json.dumps({"rows": batch}, separators=(",", ":")))]:
            rate = rows_per_second(server, path, body.encode(), len(batch))
            print_row(
                f"a {name} batch of {len(batch):,} x {len(names)}", f"{rate / 1e6:.1f} million rows/s", "one client"
            )
        parsing = median(timeit.repeat(lambda: pd.read_csv(io.StringIO(as_csv)), number=1, repeat=7))
        print_row("pandas.read_csv of that CSV", f"{len(batch) / parsing / 1e6:.1f} million rows/s", "only reads")
        occupy_workers(server)
        rate, slowest = wrk(server.url + path, {"rows": rows[:1]}, connections=8)
        print_row("predict while every worker trains", f"p99 {slowest:.2f} ms", f"{rate:,.0f}/s")


if __name__ == "__main__":
    main()
