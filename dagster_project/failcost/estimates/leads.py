"""The `leads` table: where a surface fires unusually often, what the reads say of it, and what to read next."""

import shlex

import numpy as np
import pandas as pd

from failcost.estimates.confirmation import Confirmation, SegmentCounts
from failcost.estimates.counts import Counts
from failcost.estimates.raised_flags import raised_flags
from failcost.estimates.slices import Slices
from failcost.estimates.study import CODING, columns
from failcost.stats.allocation import DEFAULT_SEGMENT_SIZE, DEFAULT_STEERED_SIZE
from failcost.text.leads import READ_WHAT_IS_DRAWN

_KEY = ["month", "segment", "value"]


def _commands(counts: Counts, leads: pd.DataFrame) -> list[str | None]:
    """Missing labels come first. A draw's size counts what it holds, and a thin baseline needs the month's."""
    study = counts.study
    rows = study.draw_rows.merge(study.draw_steps, on=["month", "arm", "step"])
    # One that has left the logs is not among the reads, and reading it would change nothing.
    rows["unread"] = rows["conversation_id"].isin(study.reads.loc[~study.is_read, "conversation_id"])
    of_month = rows[rows["segment"] == ""].groupby("month", as_index=False)["unread"].agg(["size", "sum"])
    own = rows[(rows["arm"] == CODING) & (rows["kind"] == "all")].groupby(_KEY, as_index=False)["unread"]
    drawn = [
        leads[key].merge(table, how="left")[["size", "sum"]].fillna(0).to_numpy(float)
        for key, table in ((_KEY, own.agg(["size", "sum"])), (["month"], of_month))
    ]
    commands: list[str | None] = []
    for lead, (held, unread), (month_held, month_unread) in zip(leads.to_dict("records"), *drawn, strict=True):
        draw, more = f"failcost draw all --month {lead['month']:%Y-%m}", lead["reads_to_confirm"]
        size = max(held, DEFAULT_SEGMENT_SIZE) if np.isnan(more) else held + more
        command = f"{draw} --where {shlex.quote('='.join([lead['segment'], lead['value']]))} --size {size:.0f}"
        if unread or lead["has_uncoded"] or (np.isnan(more) and month_unread):
            command = READ_WHAT_IS_DRAWN
        elif np.isnan(more):
            command = f"{draw} --size {month_held + DEFAULT_STEERED_SIZE:.0f} && {command}"
        commands.append(command if lead["status"] == "unconfirmed" else None)
    return commands


def leads(counts: Counts, slices: Slices, segment_traffic: pd.DataFrame) -> pd.DataFrame:
    found = raised_flags(slices.surface_comparisons)
    if not len(found):
        return pd.DataFrame()
    modes = slices.mode_judges.rename(columns={"judge": "surface"})[["month", "surface", "mode"]]
    found = found.merge(modes.drop_duplicates(["month", "surface"], keep=False), how="left")
    found["judged_share"] = found["judged"] / found[_KEY].merge(segment_traffic, how="left")["conversations"]
    confirmation = Confirmation(SegmentCounts(counts.study), slices, found)
    table = found.assign(
        status=confirmation.status,
        reads_to_confirm=confirmation.reads_to_confirm(),
        **columns(confirmation.figures(), (len(found),)),
    )
    has_uncoded = table["mode"].notna() & (counts.study.uncoded @ confirmation.own.reads > 0)
    return table.assign(command=pd.Series(_commands(counts, table.assign(has_uncoded=has_uncoded)), dtype="str"))
