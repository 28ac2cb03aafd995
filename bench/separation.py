"""Time to the best answer and to its proof: both engines against big-M on CBC and on HiGHS.

python -m bench.separation [--limit S] [--plot FILE] [TABLE.csv[:MAX_FEATURES] ...]

A table holds numbers, with two classes in its last column. Without any, random ones are made.
"""

import argparse
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import highspy
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from bench.harness import Server, print_row, serving

MARGIN = 1e-4


@dataclass
class Trace:
    """Seconds, primal errors and dual errors, whenever either moved."""

    steps: list[tuple[float, float, float]] = field(default_factory=list)

    def add(self, seconds: float, primal: float, dual: float) -> None:
        _, best_primal, best_dual = self.steps[-1] if self.steps else (0, np.inf, 0)
        self.steps.append((seconds, min(best_primal, np.round(primal)), max(best_dual, np.ceil(dual - 1e-6))))

    def best_at(self) -> float:
        return next(seconds for seconds, primal, _ in self.steps if primal == self.steps[-1][1])

    def proof_at(self) -> float | None:
        return next((seconds for seconds, primal, dual in self.steps if primal <= dual), None)


def random_bits(rows: int) -> pd.DataFrame:
    bits = np.random.default_rng(rows).integers(0, 2, (rows, 11))
    return pd.DataFrame(bits).add_prefix("x").assign(y=np.arange(rows) % 2)


def by_engine(server: Server, table: pd.DataFrame, max_features: int, engine: str, limit: float) -> Trace:
    params = {"engine": engine, "max_features": max_features}
    job = server.train(table.to_csv(index=False).encode(), algorithm="hyperplane", params=params, time_limit_s=limit)
    trace = Trace()
    for event in server.every(f"/v1/jobs/{job['id']}/events"):
        trace.add(event["elapsed_s"], event["bounds"]["primal_errors"], event["bounds"]["dual_errors"])
    return trace


def big_m(table: pd.DataFrame, max_features: int) -> highspy.Highs:
    places = table.iloc[:, :-1].to_numpy(float)
    places = (places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-300)
    signs = np.where(table.iloc[:, -1] == table.iloc[0, -1], 1.0, -1.0)
    model = highspy.Highs()
    model.silent()
    normal = [model.addVariable(-1, 1) for _ in places.T]
    offset = model.addVariable(-max_features, max_features)
    for place, sign in zip(places, signs, strict=True):
        wrong = model.addBinary(obj=1)
        score = sum((float(sign * value) * weight for value, weight in zip(place, normal, strict=True)), sign * offset)
        model.addConstr(score + float(min(place.sum(), max_features) + max_features + MARGIN) * wrong >= MARGIN)
    if max_features < len(normal):
        used = [model.addBinary() for _ in normal]
        for weight, is_used in zip(normal, used, strict=True):
            model.addConstrs(weight <= is_used, -weight <= is_used)
        model.addConstr(sum(used) <= max_features)
    return model


def by_highs(model: highspy.Highs, limit: float) -> Trace:
    trace, began = Trace(), time.perf_counter()
    model.setOptionValue("time_limit", limit)
    model.cbMipInterrupt += lambda event: trace.add(
        time.perf_counter() - began, event.data_out.mip_primal_bound, event.data_out.mip_dual_bound
    )
    model.run()
    trace.add(time.perf_counter() - began, model.getInfo().objective_function_value, model.getInfo().mip_dual_bound)
    return trace


def by_cbc(model: highspy.Highs, limit: float) -> Trace:
    with tempfile.TemporaryDirectory() as folder:
        model.writeModel(f"{folder}/model.mps")
        began = time.perf_counter()
        command = ["cbc", f"{folder}/model.mps", "timeMode", "elapsed", "sec", str(limit), "solve"]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    trace, seconds = Trace(), time.perf_counter() - began
    for line in log.splitlines():
        if found := re.search(r"Integer solution of (\S+) found.*\((\S+) seconds", line):
            trace.add(float(found[2]), float(found[1]), 0)
        elif found := re.search(r"(\S+) best solution, best possible (\S+) \((\S+) seconds", line):
            trace.add(float(found[3]), float(found[1]), float(found[2]))
        elif found := re.search(r"Search completed - best objective (\S+),", line):
            trace.add(seconds, float(found[1]), float(found[1]))
    trace.add(seconds, np.inf, 0)
    return trace


def plot(results: dict[str, dict[str, Trace]], file: Path) -> None:
    figure, charts = plt.subplots(1, len(results), figsize=(3.7 * len(results), 3.4), squeeze=False)
    for chart, (name, traces) in zip(charts[0], results.items(), strict=True):
        for colour, (solver, trace) in enumerate(traces.items()):
            seconds, primal, dual = np.array(trace.steps).T
            chart.step(seconds.clip(1e-3), primal, where="post", color=f"C{colour}", label=solver)
            chart.step(seconds.clip(1e-3), dual, where="post", color=f"C{colour}", linestyle="--")
        chart.set(title=name, xscale="log", xlabel="seconds", ylim=(0, 2.2 * traces["auto"].steps[-1][1] + 2))
    charts[0][0].set_ylabel("errors: primal solid, dual dashed")
    charts[0][-1].legend(fontsize="small", loc="upper right")
    figure.savefig(file, dpi=90, bbox_inches="tight")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--limit", type=float, default=60)
    parser.add_argument("--plot", type=Path, default=Path("bounds.png"))
    arguments = parser.parse_args()
    named = [name.partition(":") for name in arguments.tables]
    instances = [(Path(file).stem, pd.read_csv(file), int(most or 0)) for file, _, most in named]
    results = {}
    print_row("instance", "solver", "primal", "dual", "best answer (s)", "proof (s)", "against auto")
    print_row(*["---"] * 7)
    with serving() as server:
        for name, table, most in instances or [(f"bits{rows}", random_bits(rows), 0) for rows in (60, 80, 100)]:
            most = most or table.shape[1] - 1
            traces = {engine: by_engine(server, table, most, engine, arguments.limit) for engine in ("auto", "milp")}
            traces["big-M on CBC"] = by_cbc(big_m(table, most), arguments.limit)
            traces["big-M on HiGHS"] = by_highs(big_m(table, most), arguments.limit)
            for solver, trace in traces.items():
                (_, primal, dual), proof, ours = trace.steps[-1], trace.proof_at(), traces["auto"].proof_at()
                ratio = f"{'' if proof else 'over '}{(proof or arguments.limit) / ours:.0f}x" if ours else ""
                times = f"{trace.best_at():.3f}", f"{proof:.3f}" if proof else "none"
                print_row(name, solver, f"{primal:.0f}", f"{dual:.0f}", *times, ratio)
            results[name] = traces
    plot(results, arguments.plot)


if __name__ == "__main__":
    main()
