import datetime
import math
import re
import unicodedata
from collections.abc import Mapping  # noqa: F401 (predict, further down, uses it)
from typing import Any


def _present(cell: Any, missing: list[str], any_case: bool, exceptions: list[str]) -> Any:
    """The cell, trimmed, or None if it is missing."""
    if not isinstance(cell, str):
        return None if cell is None or str(cell) in ("nan", "NaT", "<NA>") else cell
    text = cell.strip()
    is_missing = (text.lower() if any_case else text) in missing and text not in exceptions
    return None if is_missing or not text else text


def _number(cell: Any, sentinels: list[float], may_misread_point: bool) -> float:
    if may_misread_point and isinstance(cell, str) and re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", cell):
        raise ValueError(f"{cell!r} may have a thousands separator; pass a number")
    value = math.nan if cell is None else float(cell)
    if abs(value) > 1e100:
        raise ValueError(f"{cell!r} is too large")
    return math.nan if value in sentinels else value


def _seconds(cell: Any) -> float:
    """Whole seconds since 1970 of a date, a datetime or ISO 8601 text. Without a zone, it is UTC."""
    if cell is None:
        return math.nan
    moment = datetime.datetime.fromisoformat(str(cell).replace("Z", "+00:00"))
    zone = moment.tzinfo or datetime.timezone(datetime.timedelta(0))
    return moment.replace(tzinfo=zone, microsecond=0).timestamp()


def _level(cell: Any, synonyms: dict[str, str]) -> Any:
    if cell is None:
        return None
    is_whole = isinstance(cell, float) and cell.is_integer()
    text = unicodedata.normalize("NFC", str(int(cell) if is_whole else cell))
    return synonyms.get(text.lower(), text)
