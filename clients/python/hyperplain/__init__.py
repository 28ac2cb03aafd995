"""Train and use models small enough to read, on a Hyperplain server."""

from typing import TYPE_CHECKING

from .client import Alias, Client
from .dataset import Dataset
from .errors import HyperplainError, HyperplainWarning, InvalidRequestError, NotFoundError
from .job import Job
from .model import Model

if TYPE_CHECKING:
    from .estimators import HyperplainClassifier as HyperplainClassifier
    from .estimators import HyperplainRegressor as HyperplainRegressor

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


def __getattr__(name: str) -> type:
    """The estimators alone need scikit-learn, so they are imported only when asked for."""
    if name not in ("HyperplainClassifier", "HyperplainRegressor"):
        raise AttributeError(f"module 'hyperplain' has no attribute {name!r}")
    from . import estimators

    estimator: type = getattr(estimators, name)
    return estimator
