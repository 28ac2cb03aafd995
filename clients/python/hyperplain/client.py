"""A server, and all that it holds."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from .address import address_of
from .dataset import Dataset, stored_id
from .errors import HyperplainError, pass_on
from .job import Job
from .model import Model, id_of
from .tables import Table, body_of, categories_kept
from .transport import Json, Transport, once, path_of


@dataclass(frozen=True)
class Alias:
    name: str
    model_id: str
    #: Its latest moves, newest first. A list of aliases leaves them out.
    history: list[dict[str, Json]] = field(default_factory=list, repr=False)
    #: After a move or a dry run: what its callers find changed.
    warnings: list[dict[str, str]] = field(default_factory=list, repr=False)


def alias_in(document: Mapping[str, Json]) -> Alias:
    pass_on(document.get("warnings", []))
    return Alias(document["name"], document["model_id"], document.get("history", []), document.get("warnings", []))


class Client:
    """`url` and `api_key` default to HYPERPLAIN_URL and HYPERPLAIN_API_KEY.

    With `url="local"` it uses a private server, which ends with this process and keeps nothing.

    A request that meets a busy server, or loses it, is sent again for up to `patience_s`, and takes effect once.
    """

    def __init__(self, url: str | None = None, api_key: str | None = None, patience_s: float = 120) -> None:
        address = address_of(url, api_key)
        self.url = address.url
        self._transport = Transport(address, patience_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._transport.http.close()

    def upload(
        self, table: Table, name: str | None = None, tags: Mapping[str, str] | None = None, **options: Json
    ) -> Dataset:
        """Stores a DataFrame, a file or a file's bytes. `options` say how to read it, such as `dates="dmy"`."""
        body = body_of(table)
        query = {
            "name": name or (body.name if isinstance(body, Path) else None),
            "tags": tags,
            "missing": categories_kept(table),
            **options,
        }
        document = self._transport.send("POST", "/v1/datasets", body, query=query, headers=once()).json()
        dataset = Dataset(self._transport, document)
        try:
            pass_on(document["warnings"])
        except Warning:
            # Warnings are set to raise, so the caller will never get the dataset.
            dataset.delete()
            raise
        return dataset

    def submit(self, dataset: Dataset, target: str, **request: Json) -> Job:
        """Queues a job. `request` has its other fields, such as `algorithm="additive", params={"max_terms": 6}`."""
        given = {name: id_of(value) if isinstance(value, Model) else value for name, value in request.items()}
        if given.get("positive_class") is not None:
            given["positive_class"] = str(given["positive_class"])
        body, key = {"dataset_id": stored_id(dataset), "target": str(target), **given}, once()

        def post() -> Job:
            return Job(self._transport, self._transport.send("POST", "/v1/jobs", body, headers=key).json())

        try:
            return post()
        except KeyboardInterrupt:
            # The server may have taken it, and only the key can find it.
            with suppress(HyperplainError):
                post().cancel()
            raise

    def train(
        self,
        data: Dataset | Table,
        target: str,
        progress: bool = True,
        upload: Mapping[str, Json] | None = None,
        **request: Json,
    ) -> Model:
        """Submits a job and waits for its model. Ctrl-C cancels it.

        A table that is no dataset yet is read with the options in `upload`, and stored only meanwhile.
        """
        if isinstance(data, Dataset):
            return self.submit(data, target, **request).wait(progress)
        with self.stored(data, **(upload or {})) as dataset:
            return self.train(dataset, target, progress, **request)

    @contextmanager
    def stored(self, table: Table, **options: Json) -> Iterator[Dataset]:
        """Uploads a table for the time of a `with` block."""
        dataset = self.upload(table, **options)
        try:
            yield dataset
        finally:
            try:
                dataset.delete()
            except HyperplainError as error:
                pass_on([{"code": "dataset_kept", "message": f"{dataset.id} could not be deleted. {error.detail}"}])

    def dataset(self, id: str) -> Dataset:
        return Dataset(self._transport, self._transport.get(path_of("datasets", id)))

    def job(self, id: str) -> Job:
        return Job(self._transport, self._transport.get(path_of("jobs", id)))

    def model(self, id_or_alias: str) -> Model:
        return Model(self._transport, self._transport.get(path_of("models", id_or_alias)))

    def datasets(self, **filters: Json) -> Iterator[Dataset]:
        """`filters` are those of the list, such as `search="churn", tags={"team": "risk"}, order="newest"`."""
        return (Dataset(self._transport, own) for own in self._transport.every("/v1/datasets", **filters))

    def jobs(self, **filters: Json) -> Iterator[Job]:
        return (Job(self._transport, own) for own in self._transport.every("/v1/jobs", **filters))

    def models(self, **filters: Json) -> Iterator[Model]:
        return (Model(self._transport, own) for own in self._transport.every("/v1/models", **filters))

    def import_model(self, document: Mapping[str, Json]) -> Model:
        """Stores a model's `document`, from this server or another, under a new id."""
        return Model(self._transport, self._transport.send("POST", "/v1/models", document, headers=once()).json())

    def alias(self, name: str) -> Alias:
        return alias_in(self._transport.get(path_of("aliases", name)))

    def aliases(self, **filters: Json) -> Iterator[Alias]:
        return map(alias_in, self._transport.every("/v1/aliases", **filters))

    def set_alias(
        self, name: str, model: Model | str, if_at: Model | str | None = None, dry_run: bool = False
    ) -> Alias:
        """Creates or moves it. With `if_at`, it fails unless the alias points to that model. A dry run only warns."""
        # The new model counts too, since an earlier try may have moved the alias.
        headers = {"If-Match": f'"{id_of(if_at)}", "{id_of(model)}"'} if if_at else {}
        body, query = {"model_id": id_of(model)}, {"dry_run": dry_run or None}
        return alias_in(
            self._transport.send("PUT", path_of("aliases", name), body, query=query, headers=headers).json()
        )

    def roll_back_alias(self, name: str) -> Alias:
        """Undoes its last move. If someone else moves it meanwhile, it fails."""
        before = self.alias(name)
        try:
            headers = {"If-Match": f'"{before.model_id}"'}
            return alias_in(
                self._transport.send("POST", f"{path_of('aliases', name)}/rollback", headers=headers).json()
            )
        except HyperplainError as error:
            if error.code != "precondition_failed":
                raise
            # An alias that has moved with no new move was rolled back, as by a try whose answer was lost.
            now = self.alias(name)
            if now.history[0]["moved_at"] != before.history[0]["moved_at"]:
                raise
            return now

    def delete_alias(self, name: str) -> None:
        """Its models stay."""
        self._transport.send("DELETE", path_of("aliases", name))
