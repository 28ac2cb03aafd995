"""A user's table as the body of a request."""

import os
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str] | bytes


def name_of(column: object) -> str:
    """As the server has it."""
    return str(column).strip()


def categories_kept(table: Table) -> dict[str, list[str]] | None:
    """The option `missing` under which a categorical's level, such as NA, is never taken for a missing value."""
    types = table.dtypes.items() if isinstance(table, pd.DataFrame) else []
    names = (name_of(name) for name, kind in types if isinstance(kind, pd.CategoricalDtype))
    return {name: [] for name in names if name} or None


def arrow_column(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype) and isinstance(column.cat.categories, pd.IntervalIndex):
        column = column.cat.rename_categories(str)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Cells of mixed types go as text, which the server reads as it would a CSV file's.
        return pa.array(column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)


def body_of(table: Table) -> bytes | Path:
    """A DataFrame goes as Parquet, which keeps its types and every digit. Its index is left out."""
    if isinstance(table, bytes | str | os.PathLike):
        return table if isinstance(table, bytes) else Path(table)
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"a table is a DataFrame, a path or bytes, and no {type(table).__name__}")
    names = [name_of(name) for name in table.columns]
    if len(set(names)) < len(names):
        raise ValueError(f"two columns have the name {next(name for name in names if names.count(name) > 1)!r}")
    file = pa.BufferOutputStream()
    pq.write_table(pa.table([arrow_column(column) for _, column in table.items()], names=names), file)
    return bytes(file.getvalue())
