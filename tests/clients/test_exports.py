"""The Python, ONNX and PMML exports, each in its real engine, give predict's answer on every row."""

import datetime
import json
import math
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import onnxruntime
import pandas as pd
import pytest
from engines import SINGLE, every_output, expected, export
from jpmml_evaluator import make_evaluator

SCRIPT = """
import json, sys, model
rows, outcome, baseline = json.load(sys.stdin)
names = [name for name in ("predict", "score", "probabilities", "flagged", "grade") if hasattr(model, name)]
answer = lambda row: [getattr(model, name)(row) for name in names] + [outcome and model.reasons(row, outcome, baseline)]
print(json.dumps([answer(row) for row in rows]))
"""


def test_python(server, case, tmp_path):
    (tmp_path / "model.py").write_bytes(export(server, case.id, format="python"))
    given = json.dumps([case.rows, case.outcome, case.baseline]).encode()
    # -S keeps out every installed package.
    run = subprocess.run(
        [sys.executable, "-S", "-c", SCRIPT], cwd=tmp_path, input=given, capture_output=True, check=True
    )
    names = [name for name in ("value", "risks", "score", "flagged") if name in case.predictions[0]]
    if case.model["classes"]:
        names = ["label", "score", "probabilities"]
    names += ["grade"] * ("grade" in case.predictions[0])
    for found, answer in zip(json.loads(run.stdout), case.predictions, strict=True):
        risks = {str(float(risk["horizon"])): risk["probability"] for risk in answer.get("risks", [])}
        assert found == [(answer | {"risks": risks}).get(name) for name in [*names, "reasons"]]


def test_onnx(server, case):
    def column(name):
        cells, kind = [row.get(name) for row in case.rows], case.types.get(name, "number")
        if kind == "category":
            return np.array([[cell or ""] for cell in cells], dtype=object)
        if kind != "number":
            times = [
                cell and datetime.datetime.fromisoformat(cell).replace(tzinfo=datetime.UTC).timestamp()
                for cell in cells
            ]
            cells = [time and time / (86400 if kind == "date" else 1) for time in times]
        return np.array([[math.nan if cell is None else cell] for cell in cells])

    def run(**query):
        session = onnxruntime.InferenceSession(export(server, case.id, format="onnx", **query))
        return session.run(None, {given.name: column(given.name) for given in session.get_inputs()})

    assert [[np.ravel(row)[0] for row in output] for output in run()] == [case.labels]
    outputs = run(**every_output(case))
    reasons = outputs.pop() if case.outcome else None
    for row, wanted in enumerate(expected(case)):
        found = [cell for output in outputs for cell in np.atleast_1d(output[row]).tolist()]
        assert found + ([[json.loads(text) for text in reasons[row] if text]] if case.outcome else []) == wanted


def in_jpmml(server, model, rows, **query):
    evaluator = make_evaluator(export(server, model, format="pmml", **query)).verify()
    results, errors = evaluator.evaluateAll(pd.DataFrame(rows, dtype=object), error_col=None)
    assert errors is None, errors.dropna().iloc[0]
    return results.rename(columns={"__label": "label", "_label": "label"}).to_dict("records")


def test_pmml(server, case):
    has_codes = case.outcome and len(case.model["classes"]) <= 2
    for characteristic in ElementTree.fromstring(export(server, case.id, format="pmml")).iterfind(
        ".//{*}Characteristic"
    ):
        assert len({test.get("field") for test in characteristic.iterfind(".//{*}SimplePredicate")}) <= 1
    # PMML's times have no zone.
    rows = [row | {"at": row["at"] and row["at"].removesuffix("Z")} for row in case.rows]
    results = in_jpmml(
        server, case.id, rows, **({"reasons_for": case.outcome, "reasons_from": case.baseline} if has_codes else {})
    )
    names = [name for name in SINGLE if name in case.predictions[0]]
    names += [f"risk({risk['horizon']:g})" for risk in case.predictions[0].get("risks", [])]
    names += ["probability"] * bool(case.model["classes"]) + [
        f"probability({label})" for label in case.model["classes"]
    ]
    for found, wanted, answer in zip(results, expected(case), case.predictions, strict=True):
        assert [found[name] for name in names] == wanted[: len(names)]
        if has_codes:
            codes = [found[name] for name in found if name.startswith("reason_") and isinstance(found[name], str)]
            assert codes == [reason["code"] for reason in answer["reasons"]][:5], answer


def in_python(server, model, cells):
    module = {}
    exec(export(server, model, format="python"), module)
    return "".join(module["predict"]({"plan": cell}) for cell in cells)


def in_onnx(server, model, cells, kind=object):
    session = onnxruntime.InferenceSession(export(server, model, format="onnx"))
    return "".join(session.run(None, {"plan": np.array([[cell] for cell in cells], kind)})[0])


def in_pmml(server, model, cells):
    return "".join(row["label"] for row in in_jpmml(server, model, [{"plan": cell} for cell in cells]))


@pytest.mark.parametrize("written", [["1", "2", "2.5", "007", "7"], ["1.0", "2.0", "2.50", "007", "7.0"]])
def test_a_numeric_level_has_one_spelling(server, written):
    table = "plan,y\n" + "".join(f"{level},{label}\n" for level, label in zip(written, "abcde", strict=True)) * 20
    model = server.train(table.encode(), "types=plan:category")["model_id"]
    for cells, labels in [([1, 2, 7], "abe"), ([1.0, 2.5, 7.0], "ace"), (["2", "2.00", "2.50", "007", "7.0"], "bbcde")]:
        assert server.labels(model, [{"plan": cell} for cell in cells]) == list(labels)
        assert in_python(server, model, cells) == in_pmml(server, model, cells) == labels
        assert in_onnx(server, model, map(str, cells)) == labels


def test_python_reads_a_detection_limit_as_predict_does(server):
    model = server.train(b"plan,y\n" + b"<0.6,a\n1.5,a\n450,b\n>900,b\n" * 10)["model_id"]
    cells = ["<0.6", ">900", ">= 450", "\u22641.5", "1.5"]
    assert "".join(server.labels(model, [{"plan": cell} for cell in cells])) == "abbaa"
    assert in_python(server, model, cells) == "abbaa"


def test_a_date_named_as_missing_is_missing_in_any_spelling(server, open_ended):
    model, cells = open_ended
    assert in_python(server, model, cells) == in_pmml(server, model, cells) == "abab"
    assert in_onnx(server, model, np.array(cells, "datetime64").astype(int), float) == "abab"


def test_a_short_float_counts_as_its_decimal(server, short_floats):
    model, cells, labels = short_floats
    assert in_python(server, model, cells) == in_python(server, model, np.array(cells, np.float32)) == labels
    assert in_pmml(server, model, cells) == in_onnx(server, model, cells, float) == labels


def test_a_level_is_cleaned_as_predict_cleans_it(server, lookalikes, padded):
    (model, alike), (cells, labels) = lookalikes, padded
    assert {run(server, model, alike) for run in (in_python, in_onnx, in_pmml)} == {"aa"}
    assert in_python(server, model, cells) == labels


def test_python_reads_a_level_in_any_letter_case(server, cased):
    model, cells, labels = cased
    assert in_python(server, model, cells) == labels
    assert {run(server, model, ["RENTS", "Rents", "Aa"]) for run in (in_onnx, in_pmml)} == {"aab"}


def test_a_refused_row_gets_no_answer(server, refusing):
    model, rows, labels = refusing
    module = {}
    exec(export(server, model, format="python"), module)
    for row, label in zip(rows, labels, strict=True):
        if label:
            assert module["predict"](row) == label
        else:
            with pytest.raises(ValueError, match="unknown to this model"):
                module["predict"](row)

    session = onnxruntime.InferenceSession(export(server, model, format="onnx", outputs="label,probabilities"))
    inputs = {"x": np.array([[row["x"]] for row in rows], float)}
    found, chances = session.run(None, inputs | {"plan": np.array([[row["plan"] or ""] for row in rows], object)})
    assert [label or None for label in found] == labels
    assert np.isnan(chances).all(axis=1).tolist() == [label is None for label in labels]

    evaluator = make_evaluator(export(server, model, format="pmml")).verify()
    results, errors = evaluator.evaluateAll(pd.DataFrame(rows, dtype=object), error_col=None)
    assert [label if pd.isna(error) else None for label, error in zip(results["label"], errors, strict=True)] == labels
