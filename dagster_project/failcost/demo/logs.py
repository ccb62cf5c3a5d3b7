"""Expands the seeds' counts into one row per conversation."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from failcost.demo.judges import FIRST_JUDGED_MONTH, JUDGES, with_judges_and_segments
from failcost.text.sql import literal
from failcost.workspace.warehouse import connect

_SEED = 202606
_SURFACE_SHARES = {"retry": 0.45, "rephrase": 0.3, "judge": 0.25}
_SECOND_FLAG_SHARE = 0.2
_HANDOFF_SHARE = {True: 0.15, False: 0.01}  # in and outside the pool


def _month(month: str, traffic: pd.DataFrame, reads: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    read = reads.loc[reads.index.repeat(reads["conversations"])]
    unread = []
    for intent, conversations, pool in traffic[["intent", "conversations", "pool"]].to_numpy():
        for flagged, size in ((True, pool), (False, conversations - pool)):
            size -= ((read["intent"] == intent) & (read["flagged"] == flagged)).sum()
            handed_off = random.random(size) < _HANDOFF_SHARE[flagged]
            unread.append(pd.DataFrame({"intent": intent, "flagged": flagged, "handed_off": handed_off}))
    rows = pd.concat([read, *unread]).sample(frac=1, random_state=random, ignore_index=True)
    start = pd.Timestamp(month)
    seconds = np.sort(random.integers(0, start.days_in_month * 86_400, len(rows)))
    first, second = (random.choice(len(_SURFACE_SHARES), len(rows), p=list(_SURFACE_SHARES.values())) for _ in "12")
    return rows.assign(
        position=rows.index + 1,
        started_at=start + pd.to_timedelta(seconds, "s"),
        first_surface=first,
        second_surface=np.where(random.random(len(rows)) < _SECOND_FLAG_SHARE, second, first),
    )


def write_logs(seeds: Path, inputs: Path) -> None:
    traffic, reads = pd.read_csv(seeds / "traffic.csv"), pd.read_csv(seeds / "reads.csv", dtype={"release": "str"})
    releases = pd.read_csv(seeds / "releases.csv", dtype={"release": "str"}, parse_dates=["shipped_on"])
    random = np.random.default_rng(_SEED)
    surfaces = f"list_distinct(list_select({list(_SURFACE_SHARES)}, [first_surface + 1, second_surface + 1]))"
    files = {
        "conversations": "select conversation_id, strftime(started_at, '%xT%XZ') as started_at, intent, "
        "release, channel from rows",
        "flags": f"select conversation_id, unnest(list_sort({surfaces})) as surface from rows "
        "where flagged and not judged_alone",
        "handoffs": "select conversation_id from rows where handed_off",
        "audit": "select conversation_id, verdict, modes from rows where arm = 'audit'",
        "coding": "select conversation_id, verdict, modes from rows where arm = 'coding'",
    }
    with closing(connect()) as connection:
        for month, counts in traffic.groupby("month"):
            rows = _month(str(month), counts, reads[reads["month"] == month], random)
            connection.register("generated", with_judges_and_segments(rows, releases))
            identify = "printf('c%s-%05d', strftime(started_at, '%y%m'), position) as conversation_id"
            connection.execute(f"create or replace table rows as select *, {identify} from generated")
            for name, query in files.items():
                (inputs / name).mkdir(exist_ok=True)
                connection.execute(f"copy ({query}) to {literal(inputs / name / f'{month}.csv')}")
            if str(month) >= FIRST_JUDGED_MONTH:
                scores = inputs / "flags" / f"scores-{month}.csv"
                connection.execute(f"copy (select conversation_id, {', '.join(JUDGES)} from rows) to {literal(scores)}")
