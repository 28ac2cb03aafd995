"""A table that the server has stored."""

import pandas as pd

from .errors import pass_on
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

    def screen(self, target: str, **request: Json) -> pd.DataFrame:
        """What each column alone tells of the target, the most telling first.

        `request` has a job's fields, such as `positive_class` and `special_values`. Each cell of `bins` is a DataFrame.
        """
        if request.get("positive_class") is not None:
            request["positive_class"] = str(request["positive_class"])
        path = f"{path_of('datasets', self.id)}/screen"
        reply = self._transport.send("POST", path, {"target": str(target), **request}).json()
        pass_on(reply["warnings"])
        columns = pd.DataFrame(reply["columns"]).set_index("name")
        return columns.assign(bins=pd.Series({name: pd.DataFrame(bins) for name, bins in columns["bins"].items()}))

    def delete(self) -> None:
        """Its models stay."""
        self._transport.send("DELETE", path_of("datasets", self.id))


def stored_id(dataset: Dataset) -> str:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"this takes a Dataset, and no {type(dataset).__name__}; store it with client.upload first")
    return dataset.id
