from typing import Any

# What a reason says, and for each outcome how much nearer to it that lies than the column's best value.
_Range = tuple[str, dict[int, int]]
# A code, the columns, the ranges of each line or column that they have, and the same distance for the mean points.
_Factor = tuple[str, list[str], list[list[_Range]], dict[int, float]]


def _reasons(
    factors: list[_Factor], picks: list[list[float]], outcome: int, is_from_average: bool, unit: tuple[float, float]
) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = []
    for (code, columns, tables, means), own in zip(factors, picks):  # noqa: B905 (Python 3.9 has no `strict`)
        ranges = [tables[place][int(pick)] for place, pick in enumerate(own)]
        pull: float = sum(pulls.get(outcome, 0) for _, pulls in ranges)
        if is_from_average and means.get(outcome, 0):
            pull = round((pull - means[outcome]) * 1e6) / 1e6
        if pull > 0:
            text = " and ".join(dict.fromkeys(text for text, _ in ranges))
            found.append({"code": code, "text": text, "columns": list(columns), "points": pull * unit[0] / unit[1]})
    return sorted(found, key=lambda reason: -reason["points"])
