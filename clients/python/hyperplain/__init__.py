"""Train and use models small enough to read, on a Hyperplain server."""

from importlib import import_module
from typing import TYPE_CHECKING

from .client import Alias, Client
from .dataset import Dataset
from .errors import HyperplainError, HyperplainWarning, InvalidRequestError, NotFoundError
from .job import Job
from .model import Model

if TYPE_CHECKING:
    from .estimators import HyperplainClassifier as HyperplainClassifier
    from .estimators import HyperplainRegressor as HyperplainRegressor
    from .event_estimators import HyperplainRateRegressor as HyperplainRateRegressor
    from .event_estimators import HyperplainSurvivalAnalysis as HyperplainSurvivalAnalysis

__all__ = [
    "Alias",
    "Client",
    "Dataset",
    "HyperplainError",
    "HyperplainWarning",
    "InvalidRequestError",
    "Job",
    "Model",
    "NotFoundError",
]

_ESTIMATORS = {
    "HyperplainClassifier": ".estimators",
    "HyperplainRegressor": ".estimators",
    "HyperplainRateRegressor": ".event_estimators",
    "HyperplainSurvivalAnalysis": ".event_estimators",
}


def __getattr__(name: str) -> type:
    """The estimators alone need scikit-learn, so they are imported only when asked for."""
    if name not in _ESTIMATORS:
        raise AttributeError(f"module 'hyperplain' has no attribute {name!r}")
    estimator: type = getattr(import_module(_ESTIMATORS[name], __name__), name)
    return estimator
