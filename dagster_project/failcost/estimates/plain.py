"""A study from plain rows of reads and counts of traffic, with no workspace and no recorded draw."""

import numpy as np
import pandas as pd

from failcost.estimates.study import AUDIT, CODING, UNCLASSIFIED, Study, flag
from failcost.settings import Settings


def _labels(reads: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `reads` and `read_modes` marts. A conversation on both sheets has a vote from each."""
    written = reads["modes"].fillna("").astype("str")
    named = written[written != ""].str.split(";").explode().str.strip()
    named = named[(named != "") & (named != UNCLASSIFIED)]
    ids, failed = reads["conversation_id"].to_numpy(), (flag(reads["failed"]) | reads.index.isin(named.index)) * 1.0
    each = reads.drop_duplicates("conversation_id").reset_index(drop=True)
    each["failed"] = np.bincount(ids, failed) / np.bincount(ids)
    for arm in (AUDIT, CODING):
        on_sheet = (reads["arm"] == arm).to_numpy()
        each[f"{arm}_failed"] = pd.Series(failed[on_sheet], ids[on_sheet])
    votes = pd.DataFrame({"row": named.index, "conversation_id": ids[named.index], "mode": named.to_numpy()})
    cases = votes.drop_duplicates().groupby(["conversation_id", "mode"], as_index=False).size()
    read, coders = cases["conversation_id"].to_numpy(np.int64), np.bincount(ids[named.index.unique()])
    return each, cases.assign(share_of_votes=each["failed"].to_numpy()[read] * cases["size"] / coders[read])


def study_of(reads: pd.DataFrame, traffic: pd.DataFrame, settings: Settings) -> Study:
    """Both have `month` and `intent`. Each month's frame is its traffic, and the pool's strata are its intents."""
    number = reads.groupby(["month", "conversation_id"], sort=False, dropna=False).ngroup()
    each, cases = _labels(reads.assign(conversation_id=number))
    key = ["month", "intent", "flagged"]
    counts = traffic.groupby(key[:2], as_index=False)[["conversations", "flagged"]].sum()
    cells = pd.concat(
        [
            counts.assign(conversations=counts["flagged"], flagged=True, surfaces="any"),
            counts.assign(conversations=counts["conversations"] - counts["flagged"], flagged=False),
        ]
    )
    cells = cells[cells["conversations"] > 0].reset_index(drop=True)
    cells = cells.assign(cell=cells.index, signature=cells.index, day=1, handoffs=0)
    strata = pd.concat(
        [cells.assign(arm=AUDIT, stratum=""), cells[cells["flagged"]].assign(arm=CODING, stratum=cells["intent"])]
    ).assign(step=1, drawn=False, cutoff=np.nan)
    months = cells.groupby("month", as_index=False)[["conversations"]].sum()
    modes = pd.DataFrame(
        {"mode": sorted({*cases["mode"].unique(), UNCLASSIFIED}), "parent": None, "tracked_from": None}
    )
    none = cells[["month"]].iloc[:0].assign(arm="", step=0)
    return Study(
        traffic_counts=months.assign(sample_rate=1.0, days=1, days_covered=1),
        pool_counts=none,
        reads=each,
        read_modes=cases,
        mode_months=months[["month"]].merge(modes, how="cross"),
        frame_cells=cells,
        frame_strata=strata[["month", "signature", "arm", "step", "drawn", "stratum", "cutoff"]],
        read_cells=each[["conversation_id", *key]].astype({"flagged": bool}).merge(cells[[*key, "cell"]], on=key),
        draw_steps=none.assign(population=0, after_reads=0),
        draw_rows=none.assign(conversation_id=0, position=0, place=0.0, read_before=False, on_earlier_sheet=False),
        settings=settings,
    )
