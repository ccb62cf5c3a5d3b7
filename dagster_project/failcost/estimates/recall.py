"""What each surface catches, measured on the audit."""

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import columns, numbers
from failcost.stats.bands import Bools
from failcost.stats.intervals import wilson
from failcost.stats.significance import escape_p_value

POOL = "any"


def _failed(estimates: Estimates) -> Bools:
    """Recall is tested on whole conversations, so here half of the votes or more make a failure."""
    return estimates.design.in_audit & (estimates.study.audit_failed >= 0.5)


def _audit_flags(estimates: Estimates) -> pd.DataFrame:
    """One row per audit read and surface that flagged it, the pool included."""
    rows_used = estimates.design.in_audit & estimates.study.is_read & estimates.study.flagged
    flagged, failed = estimates.study.reads[rows_used], _failed(estimates)[rows_used]
    names = [text.split(";") for text in flagged["surfaces"]]
    rows = flagged[["conversation_id", "month"]].assign(
        surface=pd.Series([list({*each, POOL}) for each in names], flagged.index, dtype=object),
        flagged_reads=1,
        caught=failed.astype(int),
        caught_alone=(failed & (flagged["surfaces"].str.count(";") == 0)).astype(int),
    )
    return rows.explode("surface").astype({"surface": "str"})


def surface_recall(estimates: Estimates, surface_counts: pd.DataFrame, mode_judges: pd.DataFrame) -> pd.DataFrame:
    """A month with no rates keeps its flag counts, but its audit measures nothing."""
    study, keys = estimates.study, ["month", "surface"]
    counts = _audit_flags(estimates).groupby(keys, as_index=False)[["flagged_reads", "caught", "caught_alone"]].sum()
    table = surface_counts.merge(counts, how="left", on=keys).fillna(0)
    judges = pd.MultiIndex.from_frame(mode_judges[["month", "judge"]])
    table["is_judge"] = pd.MultiIndex.from_frame(table[keys]).isin(judges) & (table["surface"] != POOL)
    month = study.month_index(table)
    failures, rated = study.count(_failed(estimates))[month], estimates.has_rates[month]
    caught = numbers(table["caught"])
    bands = {
        "recall": wilson(caught, failures, confidence=estimates.confidence).where(rated),
        "precision": wilson(caught, numbers(table["flagged_reads"]), confidence=estimates.confidence).where(rated),
    }
    table["flagged"] = (table["flagged"] / study.sample_rate[month]).round()
    alone = table["caught_alone"].where(table["surface"] != POOL)
    return table.assign(audit_failures=failures, caught_alone=alone, **columns({**bands}, (len(table),)))


def mode_recall(estimates: Estimates, surfaces: pd.DataFrame) -> pd.DataFrame:
    """`surfaces` is the surface_recall table. The blind-spot test compares coded failures only."""
    study, keys = estimates.study, ["month", "mode", "surface"]
    flags, (read, mode) = _audit_flags(estimates), (study.occurring >= 0.5).nonzero()
    counted = _failed(estimates)[read] & estimates.named[mode]
    read, mode, audit_cases = read[counted], mode[counted], np.zeros(estimates.rated.shape)
    np.add.at(audit_cases, (study.read_month[read], mode), 1)
    cases = pd.DataFrame({"conversation_id": study.reads["conversation_id"].array[read], "mode": study.modes[mode]})
    caught = flags.merge(cases, on="conversation_id").groupby(keys, as_index=False)["caught"].sum()
    coded = flags[flags["conversation_id"].isin(cases["conversation_id"])]
    all_caught = coded.groupby(["month", "surface"], as_index=False).agg(all_caught=("caught", "sum"))
    has_case = study.reads["conversation_id"].isin(cases["conversation_id"]).to_numpy()
    table = (
        study.by_mode(
            estimates.rated & estimates.named, audit_cases=audit_cases, all_cases=study.count(has_case)[:, None]
        )
        .merge(surfaces[["month", "surface", "is_judge"]], on="month")
        .merge(caught, how="left", on=keys)
        .merge(all_caught, how="left", on=["month", "surface"])
        .fillna(0)
    )
    counts = [numbers(table[name]) for name in ("caught", "audit_cases", "all_caught", "all_cases")]
    # A judge is not meant to catch the other modes, so that is no blind spot.
    p_value = pd.Series(escape_p_value(*counts)).mask(table["is_judge"].astype(bool))
    return table.assign(
        **columns({"recall": wilson(counts[0], counts[1], confidence=estimates.confidence)}, (len(table),)),
        blind_spot_p_value=p_value,
        blind_spot=(p_value < study.settings.thresholds.blind_spot_p_value).astype("boolean").where(p_value.notna()),
    )
