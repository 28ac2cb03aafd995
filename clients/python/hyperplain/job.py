"""A training job."""

import math

from tqdm.auto import tqdm

from .errors import HyperplainError, pass_on
from .model import Model
from .transport import Json, Transport, path_of

DEFAULT_TIME_LIMIT_S = 60
BAR = "{desc} {bar:12} {n:.1f} of at most {total:g} s{postfix}"


def bounds_in(progress: dict[str, Json]) -> str:
    """The scope leads, since the bounds speak of one search and not of the whole model."""
    if (resamples := progress.get("resamples")) is not None:
        return f"{resamples} resamples done"
    place = f"fold {progress['fold']}, " if progress.get("fold") else ""
    place += f"search {progress['search']} ({progress['scope']})"
    if (done := progress.get("share_done")) is not None:
        place += f", {done:.1%} done"
    if loss := progress.get("loss_bounds"):
        primal, dual = f"loss {loss['primal']:.4g}", f"{loss['dual']:.4g}"
    elif bounds := progress.get("bounds"):
        # Rounded outward, so that the dual stays a bound.
        primal = f"primal {math.floor(1e4 * bounds['primal']) / 1e4:.2%}"
        dual = f"{math.ceil(1e4 * bounds['dual']) / 1e4:.2%}"
    else:
        return place
    if progress["proven_optimal"]:
        return f"{place}: {primal}, proven"
    return f"{place}: {primal}" if progress["scope"] == "cover" else f"{place}: {primal}, dual {dual}"


class Job:
    """`document` is the job as it was last seen."""

    def __init__(self, transport: Transport, document: dict[str, Json]) -> None:
        self._transport = transport
        self._path = path_of("jobs", document["id"])
        self.document = document
        self.id: str = document["id"]

    def __repr__(self) -> str:
        return f"<Job {self.id}: {self.status}>"

    @property
    def status(self) -> str:
        return str(self.document["status"])

    @property
    def promotion(self) -> dict[str, Json] | None:
        """What came of `promote`, once the job has ended: `promoted`, and why."""
        promotion: dict[str, Json] | None = self.document.get("promotion")
        return promotion

    def refresh(self, wait_s: float = 0) -> bool:
        """Returns whether the job has ended, for which it waits up to `wait_s`."""
        self.document = self._transport.get(self._path, wait=wait_s)
        return self.document["finished_at"] is not None

    def wait(self, progress: bool = True) -> Model:
        """Shows the bounds until the job ends, and returns its model. Ctrl-C cancels the job."""
        limit = self.document["request"].get("time_limit_s", DEFAULT_TIME_LIMIT_S)
        try:
            with tqdm(total=limit, desc=self.status, bar_format=BAR, disable=not progress) as bar:
                has_ended = False
                while not has_ended:
                    has_ended = self.refresh(0.25 if progress else 30)
                    bar.set_description_str(self.status, refresh=False)
                    if now := self.document["progress"]:
                        bar.n = min(now["elapsed_s"], limit)
                    bar.set_postfix_str(bounds_in(now) if now else "")
        except KeyboardInterrupt:
            self.cancel()
            raise
        if self.document["model_id"] is None:
            error = self.document["error"] or {
                "code": "cancelled",
                "detail": "The job was cancelled before it had a model.",
            }
            raise HyperplainError(error["code"], error["detail"])
        pass_on(self.document["warnings"])
        if self.promotion and not self.promotion["promoted"]:
            pass_on([{"code": "not_promoted", "message": self.promotion["detail"]}])
        if self.status == "cancelled":
            pass_on([{"code": "cancelled", "message": "The job was cancelled, and this is its best model so far."}])
        return Model(self._transport, self._transport.get(path_of("models", self.document["model_id"])))

    def cancel(self) -> None:
        """Returns once the job has ended. One that was running keeps its best model so far."""
        self.document = self._transport.send("POST", f"{self._path}/cancel").json()
        while self.document["finished_at"] is None:
            self.refresh(30)

    def delete(self) -> None:
        """Its model stays."""
        self._transport.send("DELETE", self._path)
