"""Prints loans.csv: made-up applications, with the kinds of column that a credit table has."""

import datetime
import math
import random

COLUMNS = "applied,region,income,debt_ratio,years_employed,months_since_late,inquiries,housing,outcome"
NEVER_LATE = -7
HOUSING = {"owns": -0.5, "mortgage": -0.3, "rents": 0.3, "other": 0.4}


def loan(draw: random.Random, day: int) -> list[object]:
    income = round(draw.lognormvariate(10.7, 0.45), -2)
    debt_ratio = round(draw.betavariate(2.2, 5), 2)
    years = None if draw.random() < 0.07 else min(int(draw.expovariate(1 / 6)), 35)
    months = NEVER_LATE if draw.random() < 0.55 else draw.randrange(1, 72)
    inquiries = min(int(draw.expovariate(1 / 1.6)), 9)
    housing = draw.choices(list(HOUSING), [2, 4, 5, 1])[0]
    log_odds = -2.9 + 4.2 * debt_ratio - 0.9 * math.log(income / 45_000) + 0.24 * inquiries + HOUSING[housing]
    log_odds += 0.3 if years is None else -0.11 * min(years, 10)
    log_odds += -0.5 if months == NEVER_LATE else 1.5 - months / 40
    outcome = "default" if draw.random() < 1 / (1 + math.exp(-log_odds)) else "repaid"
    applied = datetime.date(2023, 1, 1) + datetime.timedelta(day)
    region = draw.choice(["north", "south", "east", "west"])
    return [
        applied,
        region,
        int(income),
        debt_ratio,
        "" if years is None else years,
        months,
        inquiries,
        housing,
        outcome,
    ]


if __name__ == "__main__":
    draw = random.Random(1)
    print(COLUMNS)
    for row in range(4000):
        print(*loan(draw, row * 730 // 4000), sep=",")
