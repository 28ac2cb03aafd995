"""Prints patients.csv: made-up patients with heart failure, who were followed from a first visit until 2026."""

import datetime
import math
import random

COLUMNS = "first_seen,last_seen,age,sex,nyha_class,ejection_fraction,creatinine,sodium,diabetes,status"
STUDY_END = datetime.date(2026, 1, 1)
CLASSES = {"I": 0.0, "II": 0.35, "III": 0.8, "IV": 1.4}


def patient(draw: random.Random) -> list[object]:
    age = min(round(draw.gauss(68, 11)), 95)
    nyha_class = draw.choices(list(CLASSES), [2, 5, 4, 1])[0]
    ejection_fraction = max(round(draw.gauss(40 - 6 * CLASSES[nyha_class], 11)), 10)
    creatinine = None if draw.random() < 0.08 else round(draw.lognormvariate(0.12 + (age - 68) / 150, 0.3), 1)
    sodium = round(draw.gauss(139, 3.5))
    has_diabetes = draw.random() < 0.3
    log_hazard = -3.4 + 0.045 * (age - 68) + CLASSES[nyha_class] + 0.04 * max(40 - ejection_fraction, 0)
    log_hazard += 0.9 * math.log(creatinine or 1.1) + 0.4 * has_diabetes
    first_seen = STUDY_END - datetime.timedelta(draw.randrange(30, 8 * 365))
    endings = {
        "died": round(365 * draw.expovariate(math.exp(log_hazard))),
        "lost": round(365 * draw.expovariate(0.03)),
        "alive": (STUDY_END - first_seen).days,
    }
    status = min(endings, key=lambda ending: endings[ending])
    return [
        first_seen,
        first_seen + datetime.timedelta(endings[status]),
        age,
        draw.choice(["female", "male"]),
        nyha_class,
        ejection_fraction,
        creatinine or "",
        sodium,
        "yes" if has_diabetes else "no",
        status,
    ]


if __name__ == "__main__":
    draw = random.Random(1)
    print(COLUMNS)
    for _ in range(2500):
        print(*patient(draw), sep=",")
