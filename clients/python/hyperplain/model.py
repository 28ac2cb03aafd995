"""A trained model."""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Literal

import pandas as pd

from .dataset import Dataset, stored_id
from .errors import HyperplainError, InvalidRequestError, pass_on
from .tables import Table, body_of, name_of, plain_level, with_known_intervals
from .transport import Json, Transport, once, path_of

CELLS_PER_REQUEST = 1_000_000
# Without it, a frame with none of the model's columns would have no rows.
ROW_NUMBER = "hyperplain row"


def renumbered(error: InvalidRequestError, rows_before: int) -> InvalidRequestError:
    """The server counts the rows of one part."""
    detail = re.sub(r"(?<=^Row )\d+", lambda row: str(int(row[0]) + rows_before), error.detail)
    return InvalidRequestError(error.code, detail, error.status)


def id_of(model: "Model | str") -> str:
    return model if isinstance(model, str) else model.id


class Model:
    """One version of a model, also if it was fetched by an alias. `document` is its file, with its metrics."""

    def __init__(self, transport: Transport, document: dict[str, Json]) -> None:
        self._transport = transport
        self._path = path_of("models", document["id"])
        self.document = document
        self.id: str = document["id"]
        self.name: str | None = document["name"]
        self.classes: list[str] = document["classes"]
        self.horizons: list[float] = document["definition"]["target"].get("horizons", [])
        self.features: list[str] = [feature["name"] for feature in document["features"]]
        self.metrics: dict[str, Json] | None = document["metrics"]

    def __repr__(self) -> str:
        return f"<Model {self.id}: {self.document['algorithm']} for {self.document['target']!r}>"

    def _repr_html_(self) -> str:
        return f"<p><small>{html.escape(repr(self))}</small></p>{self.rules('html')}"

    def rules(self, format: Literal["text", "markdown", "html", "latex", "csv"] = "text") -> str:
        """The model itself: applied by hand, they give what `predict` does."""
        return self._transport.send("GET", f"{self._path}/rules", query={"format": format}).text

    def report(
        self, dataset: Dataset | None = None, group_by: str | None = None, against: "Model | str | None" = None
    ) -> str:
        """One HTML page. With a dataset, the figures on it lead, also by group, or beside another model's."""
        dataset_id = None if dataset is None else self._id_of(dataset)
        query = {"dataset_id": dataset_id, "group_by": group_by, "against": against and id_of(against)}
        return self._transport.send("GET", f"{self._path}/report", query=query).text

    def form(self) -> str:
        """The card alone as one HTML page, to print and tick."""
        return self._transport.send("GET", f"{self._path}/report", query={"format": "form"}).text

    def rename(self, name: str) -> None:
        self.document = self._transport.send("PATCH", self._path, {"name": name}).json()
        self.name = name

    def export(self, format: Literal["json", "sql", "python", "onnx", "pmml", "network"], **options: Json) -> bytes:
        """`options` are those of the route, such as `table="loans", dialect="duckdb", outputs=["label", "score"]`."""
        if isinstance(options.get("outputs"), list | tuple):
            options["outputs"] = ",".join(options["outputs"])
        return self._transport.send("GET", f"{self._path}/export", query={"format": format, **options}).content

    def predict(self, table: Table, **options: Json) -> pd.DataFrame:
        """A row for each of the table's, under a DataFrame's own index.

        The columns are `label`, `probability_CLASS` and `score`, or `value`, `interval_low` and `interval_high`.
        A rate has `value` and `score`. A time to an event has `risk_HORIZON`, `score`, and with a decision `flagged`.
        `grade`, `reasons`, `warnings` and `error` follow if a row has any. `options` are those of the route, such as
        `reasons_for="bad"`, `explain=True` or `min_probability=0.2`.
        """
        index = table.index if isinstance(table, pd.DataFrame) else None
        answers: list[Json] = []
        for part in self._parts(table, options.get("id_column")) if isinstance(table, pd.DataFrame) else [table]:
            try:
                reply = self._transport.send("POST", f"{self._path}/predict", body_of(part), query=options).json()
            except InvalidRequestError as error:
                raise renumbered(error, len(answers)) from None
            pass_on(reply.get("warnings", []))
            answers += reply["predictions"]
        if index is not None and len(answers) != len(index):
            raise HyperplainError("unexpected_reply", "The reply does not have an answer for each row.")
        return self._as_frame(answers, index)

    def _parts(self, frame: pd.DataFrame, id_column: str | None) -> Iterator[pd.DataFrame]:
        """Only the model's own columns leave this process, unless the server must match their names."""
        is_needed = frame.columns.map(lambda name: name_of(name) in [*self.features, id_column]).to_numpy(dtype=bool)
        if set(self.features) <= {name_of(name) for name in frame.columns}:
            frame = frame.loc[:, is_needed]
        frame = self._as_known(frame)
        rows = max(CELLS_PER_REQUEST // (frame.shape[1] + len(self.classes) + len(self.horizons) + 1), 1)
        for start in range(0, len(frame), rows):
            part = frame.iloc[start : start + rows]
            yield part.assign(**{ROW_NUMBER: range(len(part))})

    def _levels(self) -> dict[str, list[str]]:
        fields = [feature["field"] for feature in self.document["definition"]["features"]]
        return {field["name"]: field.get("levels", []) for field in fields}

    def _as_known(self, frame: pd.DataFrame) -> pd.DataFrame:
        return with_known_intervals(frame, self._levels())

    def _id_of(self, dataset: Dataset) -> str:
        """Refuses a dataset whose intervals this model would take for new levels, only for their spelling."""
        id, levels = stored_id(dataset), self._levels()
        for column in dataset.document["columns"]:
            known = {plain_level(level): level for level in levels.get(column["name"], [])}
            for level in (own["value"] for own in column.get("commonest") or []):
                if level not in known.values() and (same := known.get(plain_level(level))):
                    raise ValueError(f"{column['name']} has {level}, where the model has {same}. Cut it as in training")
        return id

    def _as_frame(self, answers: list[Json], index: pd.Index | None) -> pd.DataFrame:
        def column(name: str) -> list[Json]:
            return [answer.get(name) for answer in answers]

        if self.classes:
            columns = {"label": column("label")}
            for label in self.classes:
                columns[f"probability_{label}"] = [own and own[label] for own in column("probabilities")]
        elif self.horizons:
            columns = {
                f"risk_{horizon:.15g}": [risks and risks[place]["probability"] for risks in column("risks")]
                for place, horizon in enumerate(self.horizons)
            }
        else:
            columns = {"value": column("value")}
        if self.document["definition"]["target"]["type"] == "amount":
            for side, name in enumerate(["interval_low", "interval_high"]):
                columns[name] = [interval and interval[side] for interval in column("interval")]
        for name in ("flagged", "score", "grade", "id", "reasons", "warnings", "error"):
            if any(name in answer for answer in answers):
                columns[name] = column(name)
        return pd.DataFrame(columns, index=index)

    def adjust(
        self,
        dataset: Dataset | None = None,
        *,
        decision: Mapping[str, Json] | None = None,
        unknown: Literal["average", "riskiest", "refuse"] | None = None,
        recalibrate: Literal["intercept", "slope"] | None = None,
        labels: Mapping[str, Mapping[str, Json]] | None = None,
        grades: Sequence[Mapping[str, Json]] | None = None,
        positive_class: str | None = None,
        name: str | None = None,
        tags: Mapping[str, str] | None = None,
    ) -> "Model":
        """A new model with the same points, such as `adjust(decision={"score": 560})`.

        Shares and averages are taken on `dataset`, or else on the training table if that is still stored.
        `recalibrate` fits the risks to `dataset`.
        """
        dataset_id = None if dataset is None else self._id_of(dataset)
        request: dict[str, Json] = {"dataset_id": dataset_id, "name": name, "tags": tags}
        request |= {"decision": decision, "unknown": unknown}
        request |= {"recalibrate": recalibrate, "labels": labels, "grades": grades, "positive_class": positive_class}
        document = self._transport.send("POST", f"{self._path}/adjust", request, headers=once()).json()
        pass_on([warning for warning in document["warnings"] if warning not in self.document["warnings"]])
        return Model(self._transport, document)

    def evaluate(self, dataset: Dataset, group_by: str | None = None, against: "Model | str | None" = None) -> Json:
        """The figures on a dataset, also by group, or beside another model's. Without the target, those that need none."""
        request = {"dataset_id": self._id_of(dataset), "group_by": group_by, "against": against and id_of(against)}
        figures = self._transport.send("POST", f"{self._path}/evaluate", request).json()
        pass_on(figures["warnings"])
        return figures

    def drift(
        self, dataset: Dataset | None = None, since: date | str | None = None, until: date | str | None = None
    ) -> Json:
        """How a dataset, or else the rows scored in that period, differ from the training rows."""
        period = {"from": since, "to": until}
        method, request = ("GET", None) if dataset is None else ("POST", {"dataset_id": self._id_of(dataset)})
        drift = self._transport.send(method, f"{self._path}/drift", request, query=period).json()
        pass_on(drift["warnings"])
        return drift

    def delete(self) -> None:
        self._transport.send("DELETE", self._path)
