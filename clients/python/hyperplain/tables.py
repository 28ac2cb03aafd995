"""A user's table as the body of a request."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

Table: TypeAlias = pd.DataFrame | str | os.PathLike[str] | bytes

WHOLE_ENDS = re.compile(r"[(\[]-?\d+\.0, -?\d+\.0[)\]]")


def plain_level(level: str) -> str:
    """The same text for the intervals (0, 40] and (0.0, 40.0]."""
    return re.sub(r"\.0(?=[,)\]])", "", level)


def name_of(column: object) -> str:
    """As the server has it."""
    return str(column).strip()


def categories_kept(table: Table) -> dict[str, list[str]] | None:
    """The option `missing` under which a categorical's level, such as NA, is never taken for a missing value."""
    types = table.dtypes.items() if isinstance(table, pd.DataFrame) else []
    names = (name_of(name) for name, kind in types if isinstance(kind, pd.CategoricalDtype))
    return {name: [] for name in names if name} or None


def as_text(column: pd.Series) -> pa.Array:
    return pa.array(column.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)


def arrow_column(column: pd.Series) -> pa.Array:
    """The same cells give the same column, whether pandas holds them as categories, as objects or in their own type."""
    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype) and isinstance(column.cat.categories, pd.IntervalIndex):
        column = column.cat.rename_categories(str)
    if pd.api.types.infer_dtype(column) == "interval":
        # pandas turns the interval (0, 40] into (0.0, 40.0] whenever a missing value joins its column.
        texts = column.astype(object).map(str, na_action="ignore")
        are_whole = all(WHOLE_ENDS.fullmatch(text) for text in texts.dropna().unique())
        return as_text(texts.map(plain_level, na_action="ignore") if are_whole else texts)
    if pd.api.types.infer_dtype(getattr(column.dtype, "categories", column)) == "period":
        column = pd.Series(pd.array(column.astype(object)))
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        # Cells of mixed types go as text, which the server reads as it would a CSV file's.
        return as_text(column)
    return as_text(column) if pa.types.is_nested(array.type) else array


def with_known_intervals(frame: pd.DataFrame, levels: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """Spells each interval as the level that a model knows it by. `levels` has those of each of its columns."""
    frame = frame.copy(deep=False)
    for place, (name, column) in enumerate(frame.items()):
        if pd.api.types.infer_dtype(getattr(column.dtype, "categories", column)) == "interval":
            known = {plain_level(level): level for level in levels.get(name_of(name), [])}
            codes, cells = pd.factorize(column)
            spelled = pd.array([known.get(plain_level(str(cell)), str(cell)) for cell in cells], object)
            frame.isetitem(place, spelled.take(codes, allow_fill=True))
    return frame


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
