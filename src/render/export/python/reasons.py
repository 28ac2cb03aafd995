from typing import Any

# A statement about a column, and for each outcome how much nearer to it that lies than the column's best value.
_Range = tuple[str, dict[int, int]]
# A code, the columns, and the ranges of each line or column that they have.
_Factor = tuple[str, list[str], list[list[_Range]]]


def _reasons(
    factors: list[_Factor], picks: list[list[float]], outcome: int, multiplier: float, divisor: float
) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for (code, columns, tables), own in zip(factors, picks):  # noqa: B905 (Python 3.9 has no `strict`)
        ranges = [tables[place][int(pick)] for place, pick in enumerate(own)]
        pull = sum(pulls.get(outcome, 0) for _, pulls in ranges)
        if pull > 0:
            text = " and ".join(dict.fromkeys(text for text, _ in ranges))
            found.append({"code": code, "text": text, "columns": list(columns), "points": pull * multiplier / divisor})
    return sorted(found, key=lambda reason: -reason["points"])
