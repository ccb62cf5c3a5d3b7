"""The counts by judge and segment equal those made in pandas, after a full count and after a recount."""

import itertools
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from failcost.workspace.warehouse import connect

JUDGES = 70  # more than fit in one word of bits
SETTINGS = """
[inputs.conversations]
segments = ["release", "channel"]
[inputs.flags.cutoffs]
"judge_*" = { below = 0.1 }
"""


def write_month(space, month, size=300):
    """Each judge sees its own sample, `judge_0` flags nothing, and `thumbs` is a plain list."""
    random, ids = np.random.default_rng(month), [f"c{month}-{n}" for n in range(size)]
    log = pd.DataFrame(
        {
            "conversation_id": ids,
            "started_at": pd.Timestamp(2026, month, 1) + pd.to_timedelta(random.integers(0, 28, size), "D"),
            "intent": random.choice(["billing", "parcel"], size),
            "release": random.choice(["v1", "v2", None], size),
            "channel": random.choice(["app", "voice"], size),
        }
    )
    later = log[::3].assign(started_at=lambda rows: rows["started_at"] + pd.Timedelta(hours=1), release="v3")
    log = pd.concat([log, later]).drop(columns=["channel"] * (month == 1))
    scores = pd.DataFrame(random.random((size, JUDGES)).round(3)).add_prefix("judge_").assign(judge_0=0.5)
    scores = scores.mask(random.random(scores.shape) < 0.7).assign(conversation_id=ids)
    again = scores[:60].assign(judge_1=0.05, judge_2=0.95)
    space.write(f"conversations/{month}.csv", log)
    space.write(f"flags/scores-{month}.csv", pd.concat([scores, again]))
    space.write(f"flags/thumbs-{month}.csv", pd.DataFrame({"conversation_id": ids[:4]}))
    space.write(f"audit/{month}.csv", pd.DataFrame({"conversation_id": ids[::7], "verdict": "pass"}))


def add_late_files(space):
    write_month(space, 7)
    space.write(
        "conversations/earlier.csv",
        "conversation_id,started_at,intent,release,channel\nc3-7,2026-02-27 00:00:00,x,v0,web\n",
    )
    space.write("flags/scores-late.csv", "conversation_id,judge_3\nc2-0,0.01\nc2-7,0.99\nc2-8,0.99\nunlogged,0.5\n")


def by_hand(space):
    def read(pattern):
        return [pd.read_csv(path) for path in space.root.glob(f"inputs/{pattern}")]

    logs = [log if "channel" in log else log.assign(channel="(not recorded)") for log in read("conversations/*")]
    log = pd.concat(logs).sort_values("started_at").groupby("conversation_id").first().fillna("(none)").reset_index()
    days = pd.to_datetime(log["started_at"])
    log = log.assign(month=days.dt.strftime("%Y-%m"), week=days.dt.to_period("W").dt.start_time.dt.strftime("%F"))
    values = log.assign(own=log["intent"]).melt(
        ["conversation_id", "month", "own"], ["week", "intent", "release", "channel"], "segment"
    )
    scores = pd.concat(read("flags/scores*")).melt("conversation_id", var_name="surface").dropna()
    verdicts = (scores.groupby(["conversation_id", "surface"])["value"].min() < 0.1).rename("flagged").reset_index()
    thumbs = log["conversation_id"].isin(pd.concat(read("flags/thumbs*"))["conversation_id"])
    return values, pd.concat([verdicts, log[["conversation_id"]].assign(surface="thumbs", flagged=thumbs)])


def built(space, query):
    with closing(connect(space.root / ".failcost/build/warehouse.duckdb")) as connection:
        return sorted(connection.execute(query.replace("MONTH", "strftime(month, '%Y-%m')")).fetchall())


def as_rows(frame):
    return sorted(frame.itertuples(index=False, name=None))


def check_counts(space):
    values, verdicts = by_hand(space)
    keys = ["month", "segment", "value", "own", "surface"]
    counts = values.merge(verdicts).groupby(keys)["flagged"].agg(["size", "sum"]).reset_index()
    assert built(space, "select MONTH, * exclude (month) from int_segment_counts") == as_rows(counts)
    traffic = values.groupby(keys[:3]).size().reset_index()
    assert built(space, "select MONTH, * exclude (month) from segment_traffic") == as_rows(traffic)
    whole = counts[counts["segment"] == "week"].groupby(["month", "surface"])[["sum", "size"]].sum().reset_index()
    whole.loc[whole["surface"] == "thumbs", "size"] = -1
    query = "select MONTH, surface, flagged, coalesce(judged, -1) from surface_counts where surface != 'any'"
    assert built(space, query) == as_rows(whole)

    reads = {each for (each,) in built(space, "select conversation_id from reads")}
    own = values[values["conversation_id"].isin(reads)][["conversation_id", "segment", "value"]]
    assert built(space, "select * exclude (month) from read_segments") == as_rows(own)
    for facts in ("int_read_facts", "int_conversation_facts semi join reads using (conversation_id)"):
        decoded = f"select conversation_id, segment, value from {facts} join int_segment_values using (segments)"
        assert built(space, decoded) == as_rows(own[own["segment"].isin(["release", "channel"])])
    own = verdicts[verdicts["conversation_id"].isin(reads) & (verdicts["flagged"] | (verdicts["surface"] != "thumbs"))]
    assert built(space, "select conversation_id, surface, flagged from read_scores") == as_rows(own)
    assert (
        built(space, "from read_scores where flagged != (score < 0.1) or (score is null) != (surface = 'thumbs')") == []
    )


@pytest.fixture
def months(space):
    space.configure(SETTINGS)
    for month in range(1, 7):
        write_month(space, month)
    return space


def test_a_full_count_and_a_recount(months):
    check_counts(months.run())
    add_late_files(months)
    check_counts(months.run())
    assert built(months, "from build.unchanged_rows limit 1")


def test_sets_of_surfaces_that_duckdb_hashes_alike_stay_apart(space):
    sets = [[f"judge_{n}" for n in each] for each in itertools.combinations(range(14), 3)]
    ids = [f"c{n}" for n in range(len(sets))]
    space.write("conversations.csv", pd.DataFrame({"conversation_id": ids, "started_at": "2026-06-01"}))
    space.write("flags.csv", pd.DataFrame({"conversation_id": ids, "surface": sets}).explode("surface"))
    space.write("audit.csv", pd.DataFrame({"conversation_id": ids[::2], "verdict": "pass"}))
    cells = built(space.run(), "select surfaces, conversations from frame_cells")
    assert cells == sorted((";".join(sorted(each)), 1) for each in sets)
    assert built(space, "select count(distinct cell) from frame_cells") == [(len(sets),)]
