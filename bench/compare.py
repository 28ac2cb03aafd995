"""Whether the models that an older program trains keep their answers in this build.

python -m bench.compare OLD TABLE... [--regression]

OLD is the other program. Each table is a CSV file with its target last. Every model is opened from OLD's data folder,
and imported from its file. Both must answer as OLD did: on the table's rows, on rows with blanks and unseen levels, and
on each boundary and the doubles beside it.
"""

import argparse
import datetime
import json
import math
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from bench.harness import PROGRAM, Json, RefusedError, Server, print_row, serving

CODES = {"special_values": [0, 1]}
CLASSIFIERS: list[Json] = [
    {},
    {"algorithm": "additive"},
    {"algorithm": "additive", "class_weights": "balanced", "params": {"max_terms": 16}, **CODES},
    {"params": {"objective": "log_loss"}, **CODES},
    {
        "algorithm": "additive",
        "scaling": {"points": 600, "odds": 20, "double": 20},
        "decision": {"max_positive_rate": 0.2},
    },
    {"scaling": {"points": 500, "odds": 4, "double": 15}},
    {"algorithm": "hyperplane", "params": {"max_features": 1}},
    {"algorithm": "hypercube"},
]
REGRESSIONS: list[Json] = [{"task": "regression"}, {"task": "regression", "params": {"max_terms": 16}, **CODES}]


def cells_near(kind: str, boundary: float) -> list[float | str]:
    if kind == "number":
        return [math.nextafter(boundary, -math.inf), boundary, math.nextafter(boundary, math.inf)]
    step = datetime.timedelta(days=1) if kind == "date" else datetime.timedelta(seconds=1)
    moments = [datetime.datetime(1970, 1, 1) + (boundary + shift) * step for shift in (-1, 0, 1)]
    return [moment.date().isoformat() if kind == "date" else f"{moment.isoformat()}Z" for moment in moments]


def changes(model: Json, card: Json) -> Iterator[Json]:
    """The cells that each probe puts into an ordinary row."""
    kinds = {feature["name"]: feature["type"] for feature in model["features"]}
    yield dict.fromkeys(kinds)
    for name, kind in kinds.items():
        others: list[Json] = ["never seen"] if kind in ("category", "text") else [0, 1] if kind == "number" else []
        yield from ({name: cell} for cell in [None, *others])
    for characteristic in card.get("characteristics", []):
        first, *rest = characteristic["columns"]
        factor = characteristic.get("coefficients", [1])[0]
        for attribute in characteristic["attributes"]:
            yield from ({first: level} for level in attribute.get("levels", []))
            for boundary in (attribute[end] for end in ("at_least", "over") if end in attribute):
                yield from (
                    {first: cell} | dict.fromkeys(rest, 0) for cell in cells_near(kinds[first], boundary / factor)
                )


def answers(server: Server, model: Json, name: str, bodies: list[Json]) -> list[Json]:
    """The predictions, with the points of their reasons. The reasons' words may differ between versions."""
    has_reasons = model["algorithm"] != "hypercube"
    query = urlencode({"reasons_for": [*model["classes"], "higher"][0]} if has_reasons else {})
    found = [row for body in bodies for row in server.post(f"/v1/models/{name}/predict?{query}", body)["predictions"]]
    return [row | {"reasons": [(own["code"], own["points"]) for own in row.get("reasons", [])]} for row in found]


def compare(old: Server, new: Server, path: Path, requests: list[Json]) -> Iterator[tuple[Json, int, int]]:
    """Each request that OLD takes, with the number of rows that were compared, and of those that differ."""
    table = path.read_bytes()
    dataset = old.post("/v1/datasets", table)
    rows = old.get(f"/v1/datasets/{dataset['id']}/rows?limit=200")["results"]
    draw, cases = random.Random(1), []
    for request in requests:
        try:
            job = old.wait(old.submit(dataset, **request))
        except RefusedError:
            continue
        model = old.get(f"/v1/models/{job['model_id']}/export?format=json")
        imported = new.post("/v1/models", model)
        assert imported["metrics"] == model["metrics"], f"{path.stem} {request}: the file counts as edited"
        card = new.get(f"/v1/models/{imported['id']}/rules?format=json").get("card", {})
        bodies = [table, {"rows": [draw.choice(rows) | cells for cells in changes(model, card) for _ in range(3)]}]
        then = answers(old, model, model["id"], bodies)
        cases.append((request, model, bodies, then, answers(new, model, imported["id"], bodies)))
    drifts = [old.post(f"/v1/models/{model['id']}/drift", {"dataset_id": dataset["id"]}) for _, model, *_ in cases]
    old.program = PROGRAM
    old.restart()
    for (request, model, bodies, then, imported), drift in zip(cases, drifts, strict=True):
        opened = answers(old, model, model["id"], bodies)
        assert old.post(f"/v1/models/{model['id']}/drift", {"dataset_id": dataset["id"]}) == drift, (
            f"{path.stem}: drift"
        )
        yield (
            request,
            len(then),
            sum(not one == two == three for one, two, three in zip(then, imported, opened, strict=True)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("--regression", action="store_true")
    arguments = parser.parse_args()
    counts = {"models": 0, "rows": 0, "different": 0}
    with serving() as new:
        for path in arguments.tables:
            with serving(program=arguments.old) as old:
                for request, rows, different in compare(
                    old, new, path, REGRESSIONS if arguments.regression else CLASSIFIERS
                ):
                    for name, count in zip(counts, (1, rows, different), strict=True):
                        counts[name] += count
                    if different:
                        print_row(path.stem, json.dumps(request), f"{different} of {rows} rows differ")
    print(counts)
    sys.exit(counts["different"] > 0 or counts["models"] == 0)


if __name__ == "__main__":
    main()
