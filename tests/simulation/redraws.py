"""Redraws a population, one redraw a month, and builds the tables that the product's own estimators read."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import Study
from failcost.settings import Settings
from failcost.stats.allocation import allocate, with_own_floor

ARMS = ("audit", "coding")
NONE = np.zeros(0, int)


@dataclass
class Redraw:
    """Row numbers of the population. `audit` and `coding` are in sheet order."""

    audit: np.ndarray
    coding: np.ndarray
    by_hand: dict = field(default_factory=dict)  # by arm: rows added beside the draw
    unread: np.ndarray = field(default_factory=lambda: NONE)
    looks: int = 1


def draws(population, count, *, audit=200, coding=50, failures_only=False, seed=7, pool=None, intent=None):
    """As `failcost draw` would. `pool` and `intent` are what it saw, where that is not what the logs now say."""
    random = np.random.default_rng(seed)
    pool, intent = (population.flagged if pool is None else pool), (population.intent if intent is None else intent)
    eligible = pool & (population.failed | (not failures_only))
    strata = [np.flatnonzero(eligible & (intent == each)) for each in range(intent.max() + 1)]
    reads = allocate(np.bincount(intent[pool], minlength=len(strata)), coding, floor=2)
    reads = np.minimum(reads, [len(rows) for rows in strata])
    turn = np.argsort(np.concatenate([np.arange(n) / max(n, 1) for n in reads]), kind="stable")
    return [
        Redraw(
            random.choice(len(intent), audit, replace=False),
            np.concatenate([random.choice(rows, n, replace=False) for rows, n in zip(strata, reads, strict=True)])[
                turn
            ],
        )
        for _ in range(count)
    ]


def _frames(population, months, frames, drawn):
    """The traffic's cells and strata, the same in every month, and the cell of each conversation."""
    table = pd.DataFrame(
        {
            **frames,
            "day": population.day if len(drawn) < 2 else 1,
            "surfaces": np.where(population.flagged, population.surface, -1),
            "intent": np.where(population.flagged, population.intent, -1),
        }
    )
    table = table.assign(cell=table.groupby(list(table)).ngroup(), signature=table.groupby(list(ARMS)).ngroup())
    table["handoffs"] = population.handed_off
    cells = table.groupby(list(table)[:-1], as_index=False).handoffs.agg(conversations="size", handoffs="sum")
    cells = cells.assign(
        surfaces=("judge" + cells.surfaces.astype(str)).where(cells.surfaces >= 0),
        intent=cells.intent.astype(str).where(cells.intent >= 0),
    )
    strata = cells.drop_duplicates("signature").melt("signature", list(ARMS), "arm", "code").query("code >= 0")
    strata = strata.assign(step=1, drawn=strata.arm.isin(drawn), stratum=strata.code.astype(str))
    cells, strata = (months.merge(each, how="cross") for each in (cells, strata))
    for each, keys in ((cells, ["cell", "signature"]), (strata, ["signature"])):
        each[keys] = each[keys].add(each.number * len(table), axis=0)
    return cells, strata, table.cell.to_numpy()


def _draw_rows(rows, arm, frame, months):
    """A row's place is its rank in its stratum, as a share of the stratum."""
    lengths, row = [len(each) for each in rows], np.concatenate(rows)
    table = pd.DataFrame(months.loc[months.index.repeat(lengths)]).reset_index(drop=True)
    table = table.assign(conversation_id=table.number * len(frame) + row, code=frame[row], arm=arm, step=1)
    rank = table.groupby(["number", "code"]).cumcount() + 1 + table.code / 1000
    return table.assign(
        position=table.groupby("number").cumcount(),
        place=rank / np.bincount(frame + 1)[table.code + 1],
        read_before=False,
        on_earlier_sheet=False,
    )


def marts(
    population,
    chosen,
    *,
    measured=True,
    first_month=0,
    step=1,
    start=0,
    drawn=ARMS,
    pool=None,
    intent=None,
    reached=None,
    votes=None,
    kind="",
):
    """`drawn` names the arms that failcost drew. `votes` gives rows x modes shares in place of the truth.

    Months begin at `start` and lie `step` apart. `first_month` keeps the ids of two calls apart.
    """
    size, numbers = len(population.intent), np.arange(first_month, first_month + len(chosen))
    months = pd.DataFrame(
        {
            "number": numbers,
            "month": ((numbers - first_month) * step + start).astype("datetime64[M]").astype("datetime64[s]"),
        }
    )
    pool, intent = (population.flagged if pool is None else pool), (population.intent if intent is None else intent)
    frames = {"audit": np.zeros(size, int) if reached is None else reached - 1, "coding": np.where(pool, intent, -1)}
    cells, strata, cell = _frames(population, months, frames, drawn)

    def ids_of(rows):
        return np.concatenate([rows(each) + number * size for number, each in zip(numbers, chosen, strict=True)])

    sheets = {arm: ids_of(lambda each, a=arm: np.r_[getattr(each, a), each.by_hand.get(a, NONE)]) for arm in ARMS}
    ids = np.union1d(*sheets.values())
    row, is_read = ids % size, ~np.isin(ids, ids_of(lambda each: each.unread))
    on = {arm: np.isin(ids, sheets[arm]) & is_read for arm in ARMS}
    shares = population.has_mode[row] * 1.0 if votes is None else votes(row)
    failed = pd.Series(np.minimum(shares.sum(axis=1), 1))
    reads = pd.DataFrame(
        {
            "conversation_id": ids,
            "month": months.month.to_numpy()[ids // size - first_month],
            **{f"{arm}_failed": failed.where(on[arm]) for arm in ARMS},
            "failed": failed.where(is_read),
            "surfaces": pd.Series("judge", failed.index).where(population.flagged[row]),
            "handed_off": population.handed_off[row],
            "cell": cell[row] + ids // size * size,
        }
    )
    read, mode = np.nonzero(shares * (on["coding"] | (on["audit"] & measured))[:, None])
    handoff_shares = population.handoff_share[row] if votes is None else shares * population.handed_off[row, None]
    read_modes = pd.DataFrame(
        {
            "conversation_id": ids[read],
            "mode": np.array(population.modes)[mode],
            "share_of_votes": shares[read, mode],
            "share_of_handoff": handoff_shares[read, mode],
        }
    )
    rows = pd.concat(_draw_rows([getattr(c, a) for c in chosen], a, frames[a], months) for a in ARMS)
    rows = rows[rows.arm.isin(drawn)]
    cutoffs = rows.groupby(["number", "arm", "code"], as_index=False).agg(cutoff=("place", "max"))
    looks = months.loc[months.index.repeat([each.looks for each in chosen])]
    prices = {
        name + end: getattr(population, name)
        for name in ("per_occurrence", "per_handoff")
        for end in ("", "_low", "_high")
    }
    unset = ("losses", "loss_variance", "median_loss", "largest_loss", "max_rate", "fix_cost", "expected_reduction")
    modes = pd.DataFrame({"mode": population.modes, "kind": "cost", **prices, **dict.fromkeys(unset, np.nan)})
    return {
        "traffic_counts": months.assign(
            conversations=size,
            nominated=population.flagged.sum(),
            handoffs=population.handed_off.sum(),
            unmatched_share_of_handoffs=0.0,
            sample_rate=1.0,
            days=30,
            days_covered=population.day.max(),
        ),
        "pool_counts": cells.iloc[:0],
        "reads": reads,
        "read_modes": read_modes,
        "mode_months": months.merge(modes, how="cross").assign(
            parent=None, signed_by="Legal", signed_on=pd.NaT, fixed_on=pd.NaT, tracked_from=pd.Timestamp("1970")
        ),
        "frame_cells": cells,
        "frame_strata": strata.merge(cutoffs, how="left", on=["number", "arm", "code"]),
        "read_cells": reads,
        "draw_steps": looks.assign(after_reads=looks.groupby("month").cumcount())
        .merge(pd.DataFrame({"arm": ARMS, "kind": ["", kind]}), how="cross")
        .assign(step=1, population=size, segment="", value=""),
        "draw_rows": rows,
    }


def joined(*parts):
    return {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}


def estimates_of(frames, **settings):
    """With the default settings, unless others are given."""
    months = frames["traffic_counts"].sort_values("month", ignore_index=True)
    return Estimates(Study(**frames | {"traffic_counts": months}, settings=Settings(**settings)))


def redraw(population, count, *, measured=True, failures_only=False, by_hand=False, **sizes):
    drawn, intent = () if by_hand or failures_only else ARMS, population.intent
    if drawn:
        pool = np.bincount(intent[population.flagged], minlength=intent.max() + 1)
        intent = np.where(with_own_floor(pool, sizes.get("coding", 50), 2)[intent], intent, len(pool))
    chosen = draws(population, count, failures_only=failures_only, intent=intent, **sizes)
    return estimates_of(marts(population, chosen, measured=measured, drawn=drawn, intent=intent))
