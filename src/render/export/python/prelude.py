import datetime
import decimal
import math
import re
import unicodedata
from collections.abc import Mapping  # noqa: F401 (the functions further down use it)
from typing import Any

_NULLS = ("nan", "NaT", "<NA>")
_PADDING = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200C)))


def _present(cell: Any, usual: list[str], named: list[str], exceptions: list[str]) -> Any:
    """The cell, trimmed, or None if it is missing."""
    if not isinstance(cell, str):
        return None if cell is None or str(cell) in _NULLS else cell
    text = cell.strip(_PADDING)
    is_missing = (text.lower() in usual or text in named) and text not in exceptions
    return None if is_missing or not text else text


def _number(
    cell: Any, sentinels: list[float], may_misread_point: bool, in_days: bool = False, scale: float = 0
) -> float:
    """A reading past a detection limit counts as that limit, and a duration in seconds or days.

    A 4-byte float counts as the decimal that it stands for, which `scale` makes whole.
    """
    if isinstance(cell, str) and (limit := re.fullmatch(r"(?:[<>]=?|[\u2264\u2265])\s*([-+.\d].*)", cell)):
        cell, sentinels = limit[1], []
    if isinstance(cell, datetime.timedelta):
        cell = f"{cell.total_seconds() / 86400:.14e}" if in_days else cell.total_seconds()
    if may_misread_point and isinstance(cell, str) and re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", cell):
        raise ValueError(f"{cell!r} may have a thousands separator; pass a number")
    value = math.nan if cell is None else float(str(cell) if type(cell).__name__ == "float32" else cell)
    if abs(value) > 1e100:
        raise ValueError(f"{cell!r} is too large")
    if scale and not math.isnan(value) and abs((near := round(value * scale) / scale) - value) <= abs(value) * 2**-24:
        value = near
    return math.nan if value in sentinels else value


def _moment(cell: Any, step: int, sentinels: list[float]) -> float:
    """Whole steps of so many seconds since 1970, of a date, a datetime or ISO 8601 text. Without a zone, it is UTC."""
    if cell is None:
        return math.nan
    moment = datetime.datetime.fromisoformat(str(cell).replace("Z", "+00:00"))
    zone = moment.tzinfo or datetime.timezone(datetime.timedelta(0))
    value = moment.replace(tzinfo=zone, microsecond=0).timestamp() // step
    return math.nan if value in sentinels else value


def _text(cell: Any) -> Any:
    """A number or a boolean as JSON would have it, but without an exponent."""
    if isinstance(cell, float) and math.isfinite(cell):
        return format(decimal.Decimal(str(cell)), "f")
    if isinstance(cell, bool):
        return str(cell).lower()
    return None if cell is None or (not isinstance(cell, str) and str(cell) in _NULLS) else str(cell)


def _level(cell: Any, numbers: dict[str, str], synonyms: dict[str, str]) -> Any:
    """Zeros that end a fraction do not count: 2.0 is the level 2."""
    if cell is None:
        return None
    text = unicodedata.normalize("NFC", cell.replace("\r\n", "\n"))
    if text not in numbers and re.fullmatch(r"-*[0-9]+\.[0-9]*", text):
        text = text.rstrip("0").rstrip(".")
    return numbers.get(text) or synonyms.get(text.lower(), text)


def _in_any_case(text: Any, capitals: str, small: str, levels: dict[str, str]) -> Any:
    """The level that the text spells in any letter case. The letters are listed, since `lower` has rules of its own."""
    return None if text is None else levels.get(text.translate(str.maketrans(capitals, small)), text)
