"""The design as tables, from which anyone can rebuild a figure with one sum."""

import numpy as np
import pandas as pd

from failcost.estimates.counts import Counts
from failcost.estimates.study import AUDIT, CODING
from failcost.stats.bands import Ints, ratio
from failcost.workspace.tables import UNCLASSIFIED


def design_weights(counts: Counts) -> pd.DataFrame:
    """Intents as they were when the coding sample was chosen, and then those that it has no read of."""
    study, design = counts.study, counts.design
    coding, key = design.coding.strata, ["month", "intent"]
    read = (
        pd.DataFrame(
            {
                "month": study.months[coding.month],
                "intent": design.cell_intent.array[design.coding.example],
                "pool_size": coding.conversations,
                "reads": coding.reads,
            }
        )[design.coding_draw.by_intent[design.coding.example]]
        .groupby(key, as_index=False)[["pool_size", "reads"]]
        .sum()
    )
    totals = read.groupby("month")[["pool_size", "reads"]].transform("sum")
    read["weight"] = ratio(read["pool_size"] / totals["pool_size"] * totals["reads"], read["reads"])

    cells = study.frame_cells[study.cell_flagged & ~design.pool_cells].rename(columns={"conversations": "pool_size"})
    no_reads = study.pool_counts[~study.pool_counts["month"].isin(study.frame_cells["month"])]
    unread = pd.concat([cells, no_reads]).groupby(key, as_index=False)[["pool_size"]].sum()
    unread = unread.assign(pool_size=unread["pool_size"] / study.sample_rate[study.month_index(unread)], reads=0)
    return pd.concat([read, unread], ignore_index=True).drop_duplicates(key).round({"pool_size": 0})


def _descriptions(counts: Counts) -> pd.Series:
    design = counts.design
    example, strata = design.partition.example, design.strata
    intent = design.cell_intent.astype("str").reindex(example).reset_index(drop=True)
    text = ("Flagged, with the intent " + intent).where(design.coding_draw.by_intent[example], intent)
    text = text.where(strata.in_pool, "Read through the audit alone")
    text = text.where(~strata.listed, text + ", from a list of failures")
    return text.where(example >= 0, "Read outside any sample, so each stands for itself")


def _numbers(counts: Counts) -> Ints:
    """Each month's strata are numbered from 1, largest first."""
    strata = counts.design.strata
    table = pd.DataFrame({"month": strata.month, "size": -strata.conversations, "text": _descriptions(counts)})
    return np.asarray(table.sort_values(["size", "text"]).groupby("month").cumcount().sort_index() + 1, np.int64)


def strata(counts: Counts) -> pd.DataFrame:
    design = counts.design
    parts = design.strata
    skipped = np.bincount(parts.stratum[design.skipped & (parts.stratum >= 0)], minlength=len(parts.month))
    table = pd.DataFrame(
        {
            "month": counts.study.months[parts.month],
            "stratum": _numbers(counts),
            "description": _descriptions(counts),
            "conversations": np.rint(parts.conversations),
            "reads": parts.reads - skipped,
            "skipped": skipped,
            "weight": np.where(parts.reads > 0, parts.weight, np.nan),
        }
    )
    return table[counts.has_rates[parts.month]]


def mode_cases(counts: Counts) -> pd.DataFrame:
    """In a month with no rates the cases are listed with no weight."""
    study, parts = counts.study, counts.design.strata
    cells = study.occurring.tocoo()
    read, month = cells.row, study.read_month[cells.row]
    weighed = counts.has_rates[month] & (parts.stratum[read] >= 0)
    table = pd.DataFrame(
        {
            "month": study.months[month],
            "mode": study.modes[cells.col],
            "conversation_id": study.reads["conversation_id"].array[read],
            "stratum": np.where(weighed, np.append(_numbers(counts), 0)[parts.stratum[read]], np.nan),
            "share_of_votes": cells.data,
            "weight": np.where(counts.has_rates[month], parts.of_reads(parts.weight)[read] * cells.data, np.nan),
        }
    )
    table["trace_url"] = table["conversation_id"].map(study.settings.trace_link).astype("str")
    return table[counts.tracking.listed[month, cells.col] | (table["mode"] == UNCLASSIFIED)]


def sample_issues(counts: Counts) -> pd.DataFrame:
    """One row per read that is not used as its sheet suggests, with the reason."""
    study, design = counts.study, counts.design
    found = []
    for arm, draw, sampled in (
        (AUDIT, design.audit_draw, design.in_audit),
        (CODING, design.coding_draw, design.in_coding),
    ):
        beside = study.on_sheet(arm) & ~sampled & ~draw.chosen & ~draw.without_frame
        issues = {"skipped": draw.skipped & design.skipped, "beside_draw": beside}
        issues |= {"on_both_sheets": design.perhaps_audit} if arm == AUDIT else {}
        found += [
            study.reads.loc[rows, ["month", "conversation_id"]].assign(arm=arm, code=c) for c, rows in issues.items()
        ]
    return pd.concat(found, ignore_index=True)


def sample_checks(counts: Counts) -> pd.DataFrame:
    """By month: what the alerts on the two samples are judged on."""
    study, design = counts.study, counts.design
    audit, flagged = design.audit_draw.without_frame, study.cell_flagged
    p_values = np.array(list(design.audit_p_values.values()))
    offered, everything = design.offered_coding, np.ones(len(flagged), bool)
    left_out = 1 - ratio(study.size(offered.frame & design.coding_sheet.frame), study.size(offered.frame), 1.0)
    unreached = 1 - ratio(study.size(flagged & design.pool_cells), study.size(flagged), 1.0)
    by_intent = design.coding_sheet.covers | (design.coding_draw.cutoff > 0) & design.coding_draw.by_intent
    is_undeclared_list = design.failures_only & design.has_rates & (design.declared_sheet == "")
    return study.by_month(
        flagged_reads=study.count(audit & study.flagged),
        audit_reads=study.count(audit),
        audit_p_value=p_values.min(axis=0),
        audit_misfit=np.array(list(design.audit_p_values))[p_values.argmin(axis=0)],
        has_rates=design.has_rates,
        unused_passes=study.count(offered.sampled & (study.failed == 0)) * is_undeclared_list,
        unreached_share=(1 - ratio(study.size(design.covered_cells), study.size(everything), 1.0)) * design.has_rates,
        unfitting_share_of_pool=left_out * (offered.size > 0) * (study.count(design.coding_draw.sampled) == 0),
        unreached_share_of_pool=unreached * (design.steered | (study.size(by_intent) > 0)),
    )
