"""scikit-learn estimators that train and predict on a server."""

import html
import inspect
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from .address import Address, Secret, address_of
from .client import Client
from .errors import HyperplainError, NotFoundError, pass_on
from .labels import names_for
from .model import Model
from .temporary import TemporaryModel
from .transport import Json

Rows: TypeAlias = pd.DataFrame | ArrayLike
# By column: the start of each range but the lowest, or groups of levels.
Bins: TypeAlias = Mapping[str, Sequence[float | str | Sequence[str]]]
Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None

# Each fitted estimator's copies of its model on servers. They are no attribute, since a copy or a pickle of the
# estimator must not share what the original will delete.
_models: "WeakKeyDictionary[Estimator, list[TemporaryModel]]" = WeakKeyDictionary()


@lru_cache(maxsize=16)
def _client(address: Address) -> Client:
    """Estimators share their connections, and so hold none that a pickle would need."""
    return Client(*address)


def unused_name(name: str, taken: Sequence[str]) -> str:
    return unused_name(f"{name}_", taken) if name in map(str.strip, taken) else name


def seed_of(random_state: Seed) -> int | None:
    """As in scikit-learn, a generator gives each fit another seed."""
    if isinstance(random_state, np.random.RandomState | np.random.Generator):
        return int.from_bytes(random_state.bytes(4))
    return random_state


def numbers_in(values: ArrayLike, name: str) -> NDArray[np.float64]:
    numbers: NDArray[np.float64] = column_or_1d(check_array(values, dtype=float, ensure_2d=False, input_name=name))
    return numbers


def frame_of_records(X: Rows) -> Rows:
    """A list of mappings or a structured array as a DataFrame. Other rows stay as they are."""
    is_listed = isinstance(X, list) and bool(X) and all(isinstance(row, Mapping) for row in X)
    return pd.DataFrame(X) if is_listed or (isinstance(X, np.ndarray) and X.dtype.names) else X


def warn_of_rows(answers: pd.DataFrame) -> None:
    """One warning for each code that some rows have, since an array of answers has no place for them."""
    if "warnings" not in answers:
        return
    found = answers["warnings"].dropna().explode().dropna()
    for code, own in found.groupby(found.map(lambda warning: warning["code"]).to_numpy()):
        message = f"in {own.index.nunique()} of {len(answers)} rows. Row {own.index[0] + 1}: {own.iloc[0]['message']}"
        pass_on([{"code": str(code), "message": message}])


class Estimator(BaseEstimator):
    """What all estimators share. The parameters are a job's fields, and `random_state` is its seed."""

    def __init__(
        self,
        url: str | None = None,
        *,
        algorithm: str = "additive",
        max_terms: int | None = None,
        max_ranges: int | None = None,
        params: Mapping[str, Json] | None = None,
        features: Sequence[str] | None = None,
        special_values: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
        ordered: Mapping[str, Sequence[str]] | None = None,
        bins: Bins | None = None,
        unknown: str | None = None,
        weight_kind: str | None = None,
        time_limit_s: float | None = None,
        random_state: Seed = None,
        name: str | None = None,
        tags: Mapping[str, str] | None = None,
        api_key: str | None = None,
    ) -> None:
        self.url = url
        self.algorithm = algorithm
        self.max_terms = max_terms
        self.max_ranges = max_ranges
        self.params = params
        self.features = features
        self.special_values = special_values
        self.ordered = ordered
        self.bins = bins
        self.unknown = unknown
        self.weight_kind = weight_kind
        self.time_limit_s = time_limit_s
        self.random_state = random_state
        self.name = name
        self.tags = tags
        self.api_key = api_key

    def __setattr__(self, name: str, value: object) -> None:
        if name == "api_key" and isinstance(value, str | bytes) and not isinstance(value, Secret):
            value = Secret(value.decode() if isinstance(value, bytes) else value)
        super().__setattr__(name, value)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle of an earlier release lacks the later parameters."""
        defaults = {name: own.default for name, own in inspect.signature(type(self)).parameters.items()}
        super().__setstate__(defaults | {"_kept": {}} | state)
        self.api_key = self.api_key

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "document_")

    def _connect(self) -> tuple[Client, Address]:
        address = address_of(self.url, self.api_key)
        return _client(address), address

    def _frame(self, X: Rows, reset: bool) -> pd.DataFrame:
        """Columns go by their place, under the names of training."""
        if reset:
            # If this fit fails, the model before must not answer under the new columns and classes.
            for name in ("document_", "rules_"):
                self.__dict__.pop(name, None)
        X = frame_of_records(X)
        if not isinstance(X, pd.DataFrame):
            least = 2 if reset else 1
            array = check_array(X, dtype=None, ensure_all_finite="allow-nan", ensure_min_samples=least, estimator=self)
            frame = pd.DataFrame(array)
            # A list of mixed cells would become an array of strings.
            frame = (pd.DataFrame(X) if isinstance(X, list) and array.dtype.kind == "U" else frame).infer_objects()
        else:
            frame = X
        validate_data(self, X if hasattr(X, "columns") else frame, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{index}" for index in range(self.n_features_in_)])
        return frame.set_axis(list(names), axis="columns").reset_index(drop=True)

    def _targets(self, y: ArrayLike) -> NDArray[Any]:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray) and not isinstance(y.dtype, np.dtype):
            # scikit-learn would turn nullable whole numbers and booleans into floats.
            if y.isna().any():
                raise ValueError("y has missing values")
            y = np.asarray(y.tolist())
        targets: NDArray[Any] = column_or_1d(check_array(y, dtype=None, ensure_2d=False, input_name="y"), warn=True)
        return targets

    def _train(
        self, frame: pd.DataFrame, y: ArrayLike, targets: pd.Series, weights: ArrayLike | None, **own: Json
    ) -> None:
        """`frame` has the features, and any other column that `own` names."""
        check_consistent_length(frame, targets, weights)
        name = y.name.strip() if isinstance(y, pd.Series) and isinstance(y.name, str) else ""
        target = unused_name(name or "y", list(frame))
        table = frame.assign(**{target: targets})
        weight_column = weight_kind = None
        if weights is not None:
            weight_column = unused_name("weight", list(table))
            table[weight_column] = numbers_in(weights, "sample_weight")
            if not table[weight_column].any():
                raise ValueError("sample_weight is zero in every row")
            weight_kind = self.weight_kind or ("sampling" if (table[weight_column] % 1).any() else "counts")
        sizes = {"max_terms": self.max_terms, "max_ranges": self.max_ranges}
        request: dict[str, Json] = {
            "params": {name: size for name, size in sizes.items() if size is not None} | dict(self.params or {}),
            "features": None if self.features is None else list(self.features),
            "special_values": self.special_values,
            "ordered": self.ordered,
            "bins": self.bins,
            "unknown": self.unknown,
            "time_limit_s": self.time_limit_s,
            "seed": seed_of(self.random_state),
            "name": self.name,
            "tags": {"client": "scikit-learn", **(self.tags or {})},
            "weight_column": weight_column,
            "weight_kind": weight_kind,
        }
        client, address = self._connect()
        with client.stored(table) as dataset:
            job = client.submit(dataset, target, **request, **own)
            try:
                model = job.wait(progress=False)
            finally:
                # Also a model that came with an exception is deleted in the end.
                made = job.document["model_id"]
                held = [TemporaryModel(address, made)] if made else []
                with suppress(HyperplainError):
                    job.delete()
        _models[self] = held
        self.document_ = model.document
        self.rules_ = model.rules()
        # By the URL of its server: the id of a model that was handed out as `model_`.
        self._kept: dict[str, str] = {}

    def _model(self) -> Model:
        """The model on the server. If that does not have it, it is imported from `document_`."""
        check_is_fitted(self)
        client, address = self._connect()
        held = _models.setdefault(self, [])
        if known := next((own.id for own in reversed(held) if own.url == address.url), self._kept.get(address.url)):
            with suppress(NotFoundError):
                return client.model(known)
        model = client.import_model(self.document_)
        held.append(TemporaryModel(address, model.id))
        return model

    @property
    def model_(self) -> Model:
        """The model on the server, where it now stays. Until this is read, it is deleted with the estimator."""
        model = self._model()
        for own in _models[self]:
            if own.id == model.id:
                own.keep()
                self._kept[own.url] = own.id
        return model

    def _answers(self, X: Rows) -> pd.DataFrame:
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        answers = self._model().predict(frame)
        warn_of_rows(answers)
        return answers

    def _repr_html_inner(self) -> str:
        card = f"<pre>{html.escape(self.rules_)}</pre>" if hasattr(self, "rules_") else ""
        return f"{super()._repr_html_inner()}{card}"


class HyperplainClassifier(ClassifierMixin, Estimator):
    """A card, a hyperplane or boxes. The parameters are a job's fields, and `random_state` is its seed.

    Once fitted it has `classes_`, the text `rules_`, the model's file `document_`, and the server's `model_`.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        algorithm: str = "additive",
        max_terms: int | None = None,
        max_ranges: int | None = None,
        params: Mapping[str, Json] | None = None,
        positive_class: object = None,
        class_weight: str | Mapping[Any, float] | None = None,
        decision: Mapping[str, Json] | None = None,
        scaling: Mapping[str, float] | None = None,
        features: Sequence[str] | None = None,
        special_values: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
        ordered: Mapping[str, Sequence[str]] | None = None,
        bins: Bins | None = None,
        unknown: str | None = None,
        weight_kind: str | None = None,
        time_limit_s: float | None = None,
        random_state: Seed = None,
        name: str | None = None,
        tags: Mapping[str, str] | None = None,
        api_key: str | None = None,
    ) -> None:
        self.url = url
        self.algorithm = algorithm
        self.max_terms = max_terms
        self.max_ranges = max_ranges
        self.params = params
        self.positive_class = positive_class
        self.class_weight = class_weight
        self.decision = decision
        self.scaling = scaling
        self.features = features
        self.special_values = special_values
        self.ordered = ordered
        self.bins = bins
        self.unknown = unknown
        self.weight_kind = weight_kind
        self.time_limit_s = time_limit_s
        self.random_state = random_state
        self.name = name
        self.tags = tags
        self.api_key = api_key

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """As in scikit-learn, whole weights count as repeats of their rows, unless `weight_kind` is "sampling"."""
        frame, labels = self._frame(X, reset=True), self._targets(y)
        check_classification_targets(labels)
        self.classes_, indices = np.unique(labels, return_inverse=True)
        self._names = names_for(self.classes_.tolist())
        name_of = dict(zip(self.classes_.tolist(), self._names, strict=True))
        class_weights = self.class_weight
        if isinstance(class_weights, Mapping):
            class_weights = {name_of.get(label, str(label)): weight for label, weight in class_weights.items()}
        positive_class = (
            None if self.positive_class is None else name_of.get(self.positive_class, str(self.positive_class))
        )
        targets = pd.Series(pd.Categorical.from_codes(indices, pd.Index(self._names)))
        own = {"algorithm": self.algorithm, "decision": self.decision, "scaling": self.scaling}
        self._train(frame, y, targets, sample_weight, positive_class=positive_class, class_weights=class_weights, **own)
        if strangers := set(self.document_["classes"]) - set(self._names):
            raise ValueError(f"the server read the labels {self._names} as {sorted(strangers)}; give them other names")
        return self

    def predict(self, X: Rows) -> NDArray[Any]:
        """By the model's own cut-off, which need not be at a probability of one half."""
        labels = self._answers(X)["label"]
        predicted: NDArray[Any] = self.classes_[pd.Index(self._names).get_indexer(pd.Index(labels))]
        return predicted

    def predict_proba(self, X: Rows) -> NDArray[np.float64]:
        """In the order of `classes_`."""
        answers = self._answers(X)
        # The model does not know a class whose rows all had the weight 0.
        return np.asarray(answers.reindex(columns=[f"probability_{name}" for name in self._names], fill_value=0), float)


class HyperplainRegressor(RegressorMixin, Estimator):
    """An additive card for an amount. The parameters and attributes are as the classifier's."""

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """As in scikit-learn, whole weights count as repeats of their rows, unless `weight_kind` is "sampling"."""
        frame, amounts = self._frame(X, reset=True), pd.Series(self._targets(y), dtype=float)
        self._train(frame, y, amounts, sample_weight, algorithm=self.algorithm, task="regression")
        return self

    def predict(self, X: Rows) -> NDArray[np.float64]:
        return np.asarray(self._answers(X)["value"], float)

    def predict_interval(self, X: Rows) -> NDArray[np.float64]:
        """For each row, the ends between which the true amount lies for about 95% of new rows."""
        return np.asarray(self._answers(X)[["interval_low", "interval_high"]], float)
