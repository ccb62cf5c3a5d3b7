"""A study from plain rows of reads and counts of traffic, with no workspace and no recorded draw."""

from dataclasses import replace

import numpy as np
import pandas as pd

from failcost.estimates.slices import Slices
from failcost.estimates.study import AUDIT, CODING, Study, flag
from failcost.settings import Settings
from failcost.workspace.tables import UNCLASSIFIED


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
    ).assign(per_occurrence=np.nan, per_handoff=np.nan)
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
        draw_steps=none.assign(population=0, after_reads=0, kind="", segment="", value=""),
        draw_rows=none.assign(conversation_id=0, position=0, place=0.0, read_before=False, on_earlier_sheet=False),
        settings=settings,
    )


def with_segment(study: Study, traffic: pd.DataFrame, segment: str) -> Slices:
    """The reads and the traffic both have the column `segment`."""
    sides = [
        traffic.assign(conversations=traffic["flagged"], flagged=True),
        traffic.assign(conversations=traffic["conversations"] - traffic["flagged"], flagged=False),
    ]
    cells, reads = (
        rows.assign(segment=segment, value=rows[segment].astype("str").fillna("(none)"))
        for rows in (pd.concat(sides).query("conversations > 0"), study.reads)
    )
    signatures = study.frame_cells[["month", "intent", "flagged", "signature"]]
    return Slices(read_segments=reads, frame_segments=cells.merge(signatures, on=["month", "intent", "flagged"]))


def with_judges(study: Study, judges: dict[str, str]) -> tuple[Study, Slices]:
    """`judges` gives each mode its column of the reads. Any flagged conversation may be one that a judge flagged."""
    verdicts = study.reads[list(judges.values())].set_axis(list(judges), axis=1).astype("boolean")
    names = np.array(list(judges))
    surfaces = [";".join(["any", *names[row]]) for row in verdicts.to_numpy(bool, na_value=False)]
    read, judge = np.nonzero(verdicts.notna().to_numpy())
    months = study.traffic_counts[["month"]]
    # A cell of no conversations beside each flagged one says that it could hold either verdict of any judge.
    flagged = study.frame_cells[study.cell_flagged]
    either = flagged.assign(surfaces=";".join(["any", *names]), conversations=0, cell=-1 - flagged["cell"])
    study = replace(
        study,
        reads=study.reads.assign(surfaces=surfaces),
        frame_cells=pd.concat([study.frame_cells, either], ignore_index=True),
    )
    return study, Slices(
        mode_judges=months.merge(pd.DataFrame({"mode": names, "judge": names}), how="cross").assign(
            flagged=0, judged=0
        ),
        read_scores=pd.DataFrame(
            {"conversation_id": study.reads["conversation_id"].array[read], "surface": names[judge]}
        ),
    )
