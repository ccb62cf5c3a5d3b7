"""The pipeline's estimators on your own data frames, with no workspace."""

from typing import Literal

import pandas as pd

from failcost.estimates import rates
from failcost.estimates.counts import Counts
from failcost.estimates.plain import study_of
from failcost.settings import Settings


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise ValueError(problem)


def _check(reads: pd.DataFrame, traffic: pd.DataFrame) -> None:
    needed = {"reads": ["arm", "flagged", "failed", "modes"], "traffic": ["conversations", "flagged"]}
    for (name, columns), frame in zip(needed.items(), (reads, traffic), strict=True):
        _require(set(columns) <= set(frame.columns), f"{name} needs the columns {', '.join(columns)}")
    _require(reads["arm"].isin(["audit", "coding"]).all(), "reads.arm must be 'audit' or 'coding'")
    for name in ("flagged", "failed"):
        _require(reads[name].isin([True, False]).all(), f"reads.{name} must be True or False")
    _require(
        traffic["flagged"].between(0, traffic["conversations"]).all(), "traffic.flagged must be 0 to conversations"
    )
    _require(not reads.duplicated(["month", "conversation_id", "arm"]).any(), "a conversation is on one sheet twice")
    read = (
        reads.drop_duplicates(["month", "conversation_id"]).groupby(["month", "intent"])["flagged"].agg(["sum", "size"])
    )
    held = traffic.groupby(["month", "intent"])[["flagged", "conversations"]].sum().reindex(read.index, fill_value=0)
    over = (read["sum"] > held["flagged"]) | (read["size"] - read["sum"] > held["conversations"] - held["flagged"])
    _require(not over.any(), f"more was read than traffic holds, for month and intent {over.index[over].tolist()[:1]}")


def estimate_modes(
    reads: pd.DataFrame,
    traffic: pd.DataFrame,
    *,
    coding_sheet: Literal["all_reads", "failures_only"] | None = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The `mode_rates` table: each mode's occurrences, rate, band and basis in each month.

    `reads` has a row per read: `arm` (audit or coding), `flagged`, `failed`, `modes` (separated by ;), and
    `conversation_id` if one can be on both sheets. `traffic` has `conversations` and `flagged` counts.
    Both may have `month` and `intent`. A month whose audit is absent or not random has no rows.

    >>> reads = pd.DataFrame(
    ...     [("audit", False, False, "")] * 185 + [("audit", False, True, "wrong_size")] * 2
    ...     + [("audit", True, False, "")] * 13 + [("coding", True, True, "wrong_size")] * 9
    ...     + [("coding", True, False, "")] * 41,
    ...     columns=["arm", "flagged", "failed", "modes"],
    ... )
    >>> rates = estimate_modes(reads, pd.DataFrame({"conversations": [60_000], "flagged": [4_000]}))
    >>> rates[["mode", "occurrences", "occurrences_low", "occurrences_high", "basis"]].round()
             mode  occurrences  occurrences_low  occurrences_high        basis
    0  wrong_size       1170.0            455.0            2725.0  provisional
    """
    for name in ("month", "intent"):
        _require((name in reads) == (name in traffic), f"give {name} in both reads and traffic, or in neither")
    keep_month = "month" in traffic
    defaults: dict[str, int | str] = {"month": 0, "intent": "(none)"}
    reads, traffic = (
        frame.assign(**{name: value for name, value in defaults.items() if name not in frame}).fillna(
            {"intent": "(none)"}
        )
        for frame in (reads.reset_index(drop=True), traffic)
    )
    if "conversation_id" not in reads:
        reads["conversation_id"] = reads.index
    _check(reads, traffic)

    settings = Settings(coding_sheet=coding_sheet, confidence=confidence)
    table = rates.mode_rates(Counts(study_of(reads, traffic, settings)))
    return table if keep_month else table.drop(columns="month")
