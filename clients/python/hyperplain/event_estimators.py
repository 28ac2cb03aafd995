"""scikit-learn estimators for a time to an event, and for a rate."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import d2_tweedie_score
from sklearn.utils import Tags, check_consistent_length, column_or_1d

from .estimators import Bins, Estimator, Rows, Seed, numbers_in, unused_name
from .transport import Json


def events_and_times(y: NDArray[Any]) -> tuple[pd.Series, pd.Series]:
    """From scikit-survival's form of target. The series keep the names of its fields."""
    names = y.dtype.names if isinstance(y, np.ndarray) else None
    if names is None or len(names) != 2 or y.dtype[0] != np.dtype(bool):
        raise ValueError(
            "y must be a structured array of two fields: whether the event was seen, as a bool, and then the time. "
            "sksurv.util.Surv makes one, and so does np.rec.fromarrays([events, times], names=['event', 'time'])."
        )
    return pd.Series(y[names[0]], name=names[0]), pd.Series(y[names[1]], name=names[1])


class HyperplainSurvivalAnalysis(Estimator):
    """An additive card for a time to an event, with scikit-survival's target and scores.

    The other parameters and the attributes are as the classifier's. Once fitted it also has `horizons_`.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        algorithm: str = "additive",
        max_terms: int | None = None,
        max_ranges: int | None = None,
        horizons: Sequence[float] | None = None,
        decision: Mapping[str, Json] | None = None,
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
        super().__init__(
            url=url,
            algorithm=algorithm,
            max_terms=max_terms,
            max_ranges=max_ranges,
            params=params,
            features=features,
            special_values=special_values,
            ordered=ordered,
            bins=bins,
            unknown=unknown,
            weight_kind=weight_kind,
            time_limit_s=time_limit_s,
            random_state=random_state,
            name=name,
            tags=tags,
            api_key=api_key,
        )
        self.horizons = horizons
        self.decision = decision

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Rows, y: NDArray[Any], sample_weight: ArrayLike | None = None) -> Self:
        """As in scikit-learn, whole weights count as repeats of their rows, unless `weight_kind` is "sampling"."""
        frame, (events, times) = self._frame(X, reset=True), events_and_times(y)
        check_consistent_length(frame, times)
        duration = unused_name(str(times.name).strip(), list(frame))
        horizons = None if self.horizons is None else [float(horizon) for horizon in self.horizons]
        own = {"algorithm": self.algorithm, "task": "survival", "horizons": horizons, "decision": self.decision}
        table = frame.assign(**{duration: times})
        self._train(table, events, events.astype(int), sample_weight, duration_column=duration, positive_class=1, **own)
        self.horizons_ = np.array(self.document_["definition"]["target"]["horizons"])
        return self

    def predict(self, X: Rows) -> NDArray[np.float64]:
        """The card's totals, which rise with the risk."""
        return np.asarray(self._answers(X)["score"], float)

    def predict_risk(self, X: Rows) -> NDArray[np.float64]:
        """For each row, the risk of the event by each of `horizons_`."""
        return np.asarray(self._answers(X).filter(regex="^risk_"), float)

    def score(self, X: Rows, y: NDArray[Any]) -> float:
        """Harrell's C, as the server works it out."""
        model, (events, times) = self._model(), events_and_times(y)
        frame = model._as_known(self._frame(X, reset=False)[model.features])
        check_consistent_length(frame, times)
        duration = model.document["definition"]["target"]["duration"]["column"]
        client, _ = self._connect()
        with client.stored(frame.assign(**{duration: times, model.document["target"]: events.astype(int)})) as dataset:
            concordance = model.evaluate(dataset)["concordance"]
        return np.nan if concordance is None else float(concordance)


class HyperplainRateRegressor(RegressorMixin, Estimator):
    """An additive card for a count or a cost. The parameters and attributes are as the classifier's."""

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def fit(
        self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None, exposure: ArrayLike | None = None
    ) -> Self:
        """`y` has each row's count or cost over its `exposure`, which is 1 by default. Weights are as elsewhere."""
        frame, amounts = self._frame(X, reset=True), pd.Series(self._targets(y), dtype=float)
        column = None
        if exposure is not None:
            check_consistent_length(frame, exposure)
            column = unused_name("exposure", list(frame))
            frame = frame.assign(**{column: numbers_in(exposure, "exposure")})
        self._train(frame, y, amounts, sample_weight, algorithm=self.algorithm, task="rate", exposure_column=column)
        return self

    def predict(self, X: Rows) -> NDArray[np.float64]:
        """The rate for one unit of exposure."""
        return np.asarray(self._answers(X)["value"], float)

    def score(
        self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None, exposure: ArrayLike | None = None
    ) -> float:
        """The share of the Poisson deviance that is explained."""
        rates = self.predict(X)
        exposures, weights = (
            np.ones(len(rates)) if own is None else np.asarray(own) for own in (exposure, sample_weight)
        )
        observed = np.divide(column_or_1d(y, dtype=float), exposures, out=np.zeros(len(rates)), where=exposures > 0)
        return float(d2_tweedie_score(observed, rates, sample_weight=weights * exposures, power=1))
