"""A table that the server has stored."""

from .transport import Json, Transport, path_of


class Dataset:
    """`document` is all that the server says of it, such as how each column was read."""

    def __init__(self, transport: Transport, document: dict[str, Json]) -> None:
        self._transport = transport
        self.document = document
        self.id: str = document["id"]
        self.name: str | None = document["name"]
        self.rows: int = document["rows"]

    def __repr__(self) -> str:
        return f"<Dataset {self.id}: {self.rows} rows, {len(self.document['columns'])} columns>"

    def delete(self) -> None:
        """Its models stay."""
        self._transport.send("DELETE", path_of("datasets", self.id))


def stored_id(dataset: Dataset) -> str:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"this takes a Dataset, and no {type(dataset).__name__}; store it with client.upload first")
    return dataset.id
