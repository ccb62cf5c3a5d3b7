"""On real routers: do names decide anything, and is "it does not flip" true? python -m tests.benchmarks.routers"""

import numpy as np
import pandas as pd

from tests.routing.support import one, study
from tests.support import public_data

RANGES = ("[1.5, 3]", "[2, 4]", "[3, 6]", "[4, 9]", "[10, 20]", "[20, 40]")
REDRAWS = 10


def decision(rows, prices):
    tables = study(f"[routing]\ncontact_cost = 1\nwrong_answer_cost = {prices}\n", predictions=rows)
    return one(tables["decision"], scenario="uniform")


def main():
    rows, random = pd.read_csv(public_data("banking77") / "predictions.csv"), np.random.default_rng(1)
    systems, chosen = rows.system.unique(), set()
    for turn in range(len(systems)):
        names = dict(zip(systems, np.roll(list("abcd"), turn), strict=True))
        deployed = decision(rows.assign(system=rows.system.map(names)), "[4, 9]").system
        chosen |= {system for system in systems if names[system] == deployed}
    print(f"With each system in turn first in the alphabet, the choice was: {', '.join(chosen)}")

    # The test messages are the population. Validation stays, so the setting that a redraw judges is the same.
    validation, test = (rows[rows.split == split] for split in ("validation", "test"))
    ids, false = test.message_id.unique(), []
    for prices in RANGES:
        truth = decision(rows, prices)
        for _ in range(REDRAWS):
            drawn = pd.DataFrame({"message_id": random.choice(ids, len(ids))}).reset_index().merge(test)
            drawn = drawn.assign(message_id="redrawn" + drawn.pop("index").astype(str))
            if decision(pd.concat([validation, drawn]), prices).holds_in_range:
                false.append(truth.flips)
    print(f'"It does not flip" was claimed in {len(false)} of {REDRAWS * len(RANGES)} redraws, {sum(false)} falsely.')


if __name__ == "__main__":
    main()
