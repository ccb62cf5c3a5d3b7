"""The pipeline's estimators on your own data frames, and a workspace's tables as data frames."""

from pathlib import Path
from typing import Literal

import pandas as pd

from failcost.estimates import rates
from failcost.estimates.counts import Counts
from failcost.estimates.judges import Judges, judge_quality
from failcost.estimates.plain import study_of, with_judges, with_segment
from failcost.estimates.segments import segments_of
from failcost.estimates.study import Study
from failcost.settings import Settings

CodingSheet = Literal["all_reads", "failures_only"] | dict[str, str] | None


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


def _modes_as_text(modes: pd.Series) -> pd.Series:
    """Each cell as names separated by `;`. A name may have a comma, unless it could be a list of other modes."""
    text = modes.map(lambda cell: ";".join(cell) if pd.api.types.is_list_like(cell) else cell)
    names = {name.strip() for cell in text.dropna().unique() for name in str(cell).split(";")} - {""}
    for name in sorted(names):
        parts = {part.strip() for part in name.split(",")}
        _require(len(parts) == 1 or not parts & names, f"reads.modes: separate the modes of {name!r} with ;")
    return text


def _study(
    reads: pd.DataFrame, traffic: pd.DataFrame, coding_sheet: CodingSheet, confidence: float
) -> tuple[Study, pd.DataFrame]:
    """Also gives the traffic with a month and an intent."""
    for name in ("month", "intent"):
        _require((name in reads) == (name in traffic), f"give {name} in both reads and traffic, or in neither")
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
    reads["modes"] = _modes_as_text(reads["modes"])
    settings = Settings.model_validate({"coding_sheet": coding_sheet, "confidence": confidence})
    return study_of(reads, traffic, settings), traffic


def _as_given(table: pd.DataFrame, traffic: pd.DataFrame) -> pd.DataFrame:
    return table if "month" in traffic else table.drop(columns="month")


def estimate_modes(
    reads: pd.DataFrame,
    traffic: pd.DataFrame,
    *,
    coding_sheet: CodingSheet = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The `mode_rates` table: each mode's occurrences, rate, band and basis in each month.

    `reads` has a row per read: `arm` (audit or coding), `flagged`, `failed`, `modes` (a list, or separated by ;), and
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
    table = rates.mode_rates(Counts(_study(reads, traffic, coding_sheet, confidence)[0]))
    return _as_given(table, traffic)


def estimate_segments(
    reads: pd.DataFrame,
    traffic: pd.DataFrame,
    segment: str,
    *,
    coding_sheet: CodingSheet = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The `segment_rates` table for one segment, without costs. Both frames need a column of that name."""
    _require(segment in reads and segment in traffic, f"give {segment} in both reads and traffic")
    unknown = reads.loc[~reads[segment].isin(traffic[segment]), segment]
    _require(unknown.empty, f"reads has the {segment} {unknown.tolist()[:1]}, and traffic does not")
    study, filled = _study(reads, traffic, coding_sheet, confidence)
    found = segments_of(Counts(study), with_segment(study, filled, segment))
    return _as_given(found[segment].table(), traffic) if found else pd.DataFrame()


def estimate_judges(
    reads: pd.DataFrame,
    traffic: pd.DataFrame,
    judges: dict[str, str],
    *,
    coding_sheet: CodingSheet = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """The `judge_quality` table. `judges` gives each mode a column of `reads`: True, False, or None if not judged."""
    _require(judges and set(judges.values()) <= set(reads.columns), "judges must name columns of reads")
    for name in judges.values():
        _require(reads[name].dropna().isin([True, False]).all(), f"reads.{name} must be True, False or None")
        _require(reads.loc[reads[name].isin([True]), "flagged"].all(), f"a read that {name} flagged must be flagged")
    study = _study(reads, traffic, coding_sheet, confidence)[0]
    unknown = [mode for mode in judges if mode not in study.modes]
    _require(not unknown, f"no read has the mode {unknown[:1]}. The modes are: {', '.join(study.modes)}")
    study, slices = with_judges(study, judges)
    counts = Counts(study)
    table = judge_quality(counts, Judges(counts, slices)).drop(columns=["flagged", "judged_share"])
    return _as_given(table.assign(judge=table["mode"].map(judges)), traffic)


def read_table(folder: str | Path, name: str) -> pd.DataFrame:
    """A table that the workspace has published, such as `leads`."""
    from failcost.publish.tables import TABLES
    from failcost.workspace.folder import Workspace
    from failcost.workspace.published import open_publication

    _require(name in TABLES, f"there is no table {name!r}. The tables are: {', '.join(TABLES)}")
    with open_publication(Workspace.open(folder)) as connection:
        return connection.execute(f"from {name}").df()
