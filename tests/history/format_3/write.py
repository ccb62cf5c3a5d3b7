"""Wrote workspace.tar.gz beside it, with commit b10c5dc first on PYTHONPATH. That archive must never be rewritten.

June has a sheet of the team's own, and July a steered draw. Both gained late rows after their frames were recorded.
June's files are gone, and the tickets have ids as pandas saves them.
"""

import tarfile
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.history.format_1.write import as_member, failcost
from tests.support import Space


def traffic(month, numbers):
    number, random = np.array(numbers), np.random.default_rng([month, numbers.start])
    failed = random.random(len(number)) < 0.2
    return pd.DataFrame(
        {
            "conversation_id": [f"c{month}-{n}" for n in numbers],
            "started_at": pd.Timestamp(2026, month, 1) + pd.to_timedelta(number % 28, "D"),
            "intent": random.choice(["pay", "ship"], len(number)),
            "release": random.choice(["v1", "v2"], len(number)),
            "x": (random.random(len(number)) < np.where(failed, 0.8, 0.1)) * 0.9,
            "verdict": np.where(failed, "fail", "pass"),
            "modes": np.where(failed, "x", ""),
            "reviewer": "first",
            "ticket_id": number + 1000.0 * month,
        }
    ).set_index("conversation_id", drop=False)


def write(space):
    def logs(name, rows):
        space.write(f"conversations/{name}.csv", rows[["conversation_id", "started_at", "intent", "release"]])
        space.write(f"flags/{name}.csv", rows[["conversation_id", "x"]])
        space.write(f"handoffs/{name}.csv", rows.iloc[::5][["conversation_id", "ticket_id"]])

    labels = ["conversation_id", "verdict", "modes", "reviewer"]
    space.configure('[inputs.conversations]\nsegments = ["release"]\n[inputs.flags.cutoffs]\nx = { at_least = 0.5 }\n')
    space.write("costs.csv", "mode,per_occurrence,per_handoff,source\nx,40,6,finance\n")
    logs("june", june := traffic(6, range(600)))
    logs("july", july := traffic(7, range(600)))
    space.write("audit/own.csv", june.sample(80, random_state=0)[labels])
    failcost("draw", "all", space.root, "--month", "2026-07", "--size", 180, "--format", "csv")
    for sheet in space.root.glob("inputs/*/2026-07.csv"):
        july.loc[pd.read_csv(sheet).conversation_id, labels].to_csv(sheet, index=False)
    failcost("run", space.root)
    for path in space.root.glob("inputs/*/june.csv"):
        path.unlink()
    logs("late", pd.concat([traffic(month, range(600, 640)) for month in (6, 7)]))
    failcost("run", space.root)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Space(Path(folder)))
        with tarfile.open(Path(__file__).with_name("workspace.tar.gz"), "x:gz") as archive:
            archive.add(folder, ".", filter=as_member)
