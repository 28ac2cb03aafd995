"""Large tables: upload speed, the pair search, the first second of a hyperplane, and growth with rows.

python -m bench.scale
"""

import io
import time
import uuid
from collections.abc import Iterable

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from bench.harness import memory_mb, print_row, serving


def table(rows: int, columns: int, signal: float) -> pd.DataFrame:
    rng = np.random.default_rng(1)
    places = rng.normal(size=(rows, columns)).round(3)
    score = signal * places @ np.linspace(1, 0.5, columns) + rng.logistic(size=rows)
    return pd.DataFrame(places).add_prefix("x").assign(y=(score > 0).astype(int))


def as_csv(frame: pd.DataFrame) -> bytes:
    text: str = frame.to_csv(index=False)
    return text.encode()


def identified(identifiers: Iterable[str]) -> bytes:
    rows = (
        f"{name},{n % 97},{n % 1013 / 8},{'abc'[n % 3] * 9},2024-01-{n % 28 + 1:02}\n"
        for n, name in enumerate(identifiers)
    )
    return f"id,count,sum,kind,day\n{''.join(rows)}".encode()


def uploads(large: bytes) -> None:
    print_row("upload", "MB", "MB/s", "pandas.read_csv MB/s", "peak memory / size")
    rng = np.random.default_rng(1)
    digits = as_csv(pd.DataFrame(rng.integers(0, 10, (1000, 50))).add_prefix("x")).split(b"\n", 1)
    for name, file in [
        ("decimals", large),
        ("serial identifiers, words and dates", identified(f"user-{n}" for n in range(2_400_000))),
        ("UUIDs, words and dates", identified(str(uuid.UUID(bytes=rng.bytes(16))) for _ in range(1_500_000))),
        ("single digits", digits[0] + b"\n" + digits[1] * 1000),
    ]:
        megabytes = len(file) / 1e6
        with serving() as server:
            began = time.perf_counter()
            server.post("/v1/datasets", file)
            seconds, peak = time.perf_counter() - began, memory_mb(server.process.pid, "VmHWM") * 1.048576
        began = time.perf_counter()
        pd.read_csv(io.BytesIO(file))
        peer = megabytes / (time.perf_counter() - began)
        print_row(name, f"{megabytes:.0f}", f"{megabytes / seconds:.0f}", f"{peer:.0f}", f"{peak / megabytes:.1f}")


def formats(frame: pd.DataFrame) -> None:
    print_row("1,000,000 x 21 as", "MB", "thousand rows/s", "against CSV", "peak MB")
    feather = io.BytesIO()
    frame.to_feather(feather)
    rates: list[float] = []
    for name, file in [("CSV", as_csv(frame)), ("Parquet", frame.to_parquet()), ("Arrow", feather.getvalue())]:
        runs = []
        for _ in range(3):
            with serving() as server:
                began = time.perf_counter()
                server.post("/v1/datasets", file)
                runs.append((time.perf_counter() - began, memory_mb(server.process.pid, "VmHWM")))
        seconds, peak = sorted(runs)[1]
        rates.append(len(frame) / seconds / 1000)
        print_row(name, f"{len(file) / 1e6:.0f}", f"{rates[-1]:.0f}", f"{rates[-1] / rates[0]:.2f}", f"{peak:.0f}")


def pairs(files: dict[str, bytes]) -> None:
    print_row("best pair of 1,000,000 x 20", "gap", "seconds", "peak MB")
    for name, file in files.items():
        with serving() as server:
            progress = server.train(file, algorithm="hyperplane", params={"max_features": 2, "tolerance": 0.005})[
                "progress"
            ]
            peak = memory_mb(server.process.pid, "VmHWM")
        print_row(name, f"{progress['bounds']['gap']:.2%}", f"{progress['elapsed_s']:.1f}", f"{peak:.0f}")


def first_second(frame: pd.DataFrame) -> None:
    print_row("rows x 20", "errors after 1 s", "dual", "job's seconds", "logistic regression's errors", "its seconds")
    with serving() as server:
        for rows in (1000, 100_000, 1_000_000):
            part = frame[:rows]
            progress = server.train(as_csv(part), algorithm="hyperplane", time_limit_s=1)["progress"]
            began = time.perf_counter()
            scores = LogisticRegression(C=1e6).fit(part.iloc[:, :-1], part.y).decision_function(part.iloc[:, :-1])
            errors = (part.y == 0).sum() + np.cumsum(2 * part.y.to_numpy()[np.argsort(scores)] - 1).min()
            bounds, peer = progress["bounds"], f"{time.perf_counter() - began:.2f}"
            print_row(
                rows,
                int(bounds["primal_errors"]),
                int(bounds["dual_errors"]),
                f"{progress['elapsed_s']:.2f}",
                errors,
                peer,
            )


if __name__ == "__main__":
    telling = table(1_000_000, 20, 1.0)
    telling_file = as_csv(telling)
    uploads(telling_file)
    formats(telling)
    pairs({"every column tells a little": telling_file, "noise": as_csv(table(1_000_000, 20, 0.0))})
    first_second(telling)
