"""Model-written logs whose replies state facts: a conversation's own, and those of a table of orders."""

import csv
import random

from support.logs import talk

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]
_SYLLABLES = ["bar", "ken", "lo", "mir", "tas", "vel", "dun", "ori", "pel", "zan"]


def new_name(rng):
    return "".join(rng.choices(_SYLLABLES, k=4)).title()


def branches(rng):
    distances = rng.sample(range(2, 30), 3)
    hours = [{day.lower(): f"{rng.randint(6, 11)}:{rng.choice([15, 30, 45])} am" for day in DAYS} for _ in distances]
    return [{"branch": new_name(rng), "distance": f"{d} miles", **h} for d, h in zip(distances, hours, strict=True)]


def by_distance(records):
    return sorted(records, key=lambda record: int(record["distance"].split()[0]))


def branch_logs(count):
    rng = random.Random(0)
    for number in range(count):
        facts, day = branches(rng), rng.choice(DAYS)
        (near, next_nearest, _), asked = by_distance(facts), rng.choice(facts)
        turns = [
            [
                "Which branch is the nearest?",
                f"The nearest is {near['branch']}, {near['distance']} away.",
                "Is there another one?",
                f"There is also {next_nearest['branch']}, {next_nearest['distance']} away.",
            ],
            [
                f"When does {asked['branch']} open on {day}?",
                f"{asked['branch']} opens at {asked[day.lower()]} on {day}.",
            ],
        ][number % 2]
        yield talk(*turns, facts=facts, customer=f"c{number}")


def orders(count, seed=0):
    rng = random.Random(seed)
    numbers = rng.sample(range(100_000, 999_999), count)
    return [
        {"order": f"A{n}", "account": f"u{row // 2}", "carrier": new_name(rng), "arrives": rng.choice(DAYS)}
        for row, n in enumerate(numbers)
    ]


def order_logs(records):
    for record in records:
        reply = f"Order {record['order']} comes with {record['carrier']} on {record['arrives']}."
        yield talk(
            f"Where is order {record['order']}?", reply, "Thanks!", "You are welcome.", customer=record["account"]
        )


def write_csv(path, records):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
    return path
