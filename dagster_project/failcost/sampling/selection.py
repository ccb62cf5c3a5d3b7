"""Chooses the conversations of a plain draw: the audit from all traffic, or the coding sample from the pool."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from failcost.errors import FailcostError
from failcost.sampling.records import PLAIN, Draw, recorded_draws
from failcost.sampling.steps import among, first_places, list_candidates, with_step
from failcost.stats.allocation import allocate, audit_size, with_own_floor
from failcost.stats.bands import Ints
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection

DEFAULT_SEED = 1
DEFAULT_CODING_SIZE = 50
DEFAULT_MIN_PER_INTENT = 2
SMALL_INTENTS = "(small intents)"


@dataclass(frozen=True)
class Request:
    arm: str  # audit, coding or all
    month: date
    size: int | None = None
    min_per_intent: int | None = None
    seed: int | None = None
    where: tuple[str, str] | None = None  # a segment and its value


def _default_size(connection: Connection, workspace: Workspace, request: Request) -> int:
    if request.arm == "coding":
        return DEFAULT_CODING_SIZE
    last_rate = connection.execute(
        f"select arg_max(failure_rate, month) from monthly_summary where month < '{request.month}'"
    ).fetchall()[0][0]
    limits = workspace.settings.thresholds
    return audit_size(last_rate, failures=limits.audit_min_failures, at_least=limits.audit_min_reads)


def record_so_far(workspace: Workspace, request: Request, arm: str) -> Draw:
    month = f"{request.month:%Y-%m}"
    for draw in recorded_draws(workspace):
        if (draw.arm, draw.month) == (arm, month):
            if request.seed not in (None, draw.seed):
                raise FailcostError(f"The {arm} of {month} was drawn with seed {draw.seed}. It can only be extended.")
            return draw
    seed = DEFAULT_SEED if request.seed is None else request.seed
    return Draw(arm, month, seed, 0, DEFAULT_MIN_PER_INTENT if arm == "coding" else 0, [])


def strata_so_far(connection: Connection, draw: Draw) -> tuple[list[str], Ints, Ints]:
    """Each stratum of the candidates, its size, and the least that the draw can have there.

    A draw stays random only as the first places of each stratum, and late traffic takes places among them.
    """
    strata = connection.execute(f"""
        with reached as (
            select stratum, max(place) as last_place from candidates where {among(draw.ids_of(PLAIN))} group by stratum
        )
        select stratum, count(*), count(*) filter (where place <= last_place)
        from candidates left join reached using (stratum)
        group by stratum order by stratum
    """).fetchall()
    if not strata:
        remedy = " that are flagged. Add flags or messages, or rely on the audit" if draw.arm == "coding" else ""
        raise FailcostError(f"{draw.month} has no conversations{remedy}.")
    names, sizes, reached = zip(*strata, strict=True)
    return list(names), np.array(sizes), np.array(reached)


def _merge_small_intents(connection: Connection, draw: Draw, size: int) -> None:
    """With many intents, a floor for each would take the whole draw. One that was drawn apart before stays apart."""
    names, sizes, _ = strata_so_far(connection, draw)
    apart = {name for step in draw.steps if step.series == PLAIN for name in step.cutoffs}
    own = with_own_floor(sizes, size, draw.min_per_intent) | bool(draw.unframed)
    if small := [name for name, is_own in zip(names, own, strict=True) if not is_own and name not in apart]:
        listed = ", ".join(map(literal, small))
        connection.execute(f"update candidates set stratum = '{SMALL_INTENTS}' where stratum in ({listed})")


def extended(connection: Connection, workspace: Workspace, draw: Draw, size: int | None) -> Draw:
    """The draw at this size over the listed candidates. With none, at the least size that keeps it random."""
    names, sizes, reached = strata_so_far(connection, draw)
    if size is not None and size < reached.sum():
        grew = ", from less traffic than there is now" if sizes.sum() > draw.population else ""
        raise FailcostError(
            f"The {draw.arm} of {draw.month} already has {len(draw.ids_of(PLAIN)):,} conversations{grew}. "
            f"A draw only grows: ask for --size {reached.sum()} or more."
        )
    wanted = allocate(sizes, size or 0, floor=draw.min_per_intent, already=reached).tolist()
    places = first_places(connection, max(wanted))
    taken = {name: places[name][:count] for name, count in zip(names, wanted, strict=True)}
    return with_step(connection, workspace, replace(draw, population=int(sizes.sum())), PLAIN, taken)


def choose(connection: Connection, workspace: Workspace, request: Request, traffic: str) -> Draw:
    """`traffic` has the facts of the month's conversations."""
    draw = record_so_far(workspace, request, request.arm)
    size = request.size or (None if draw.ids_of(PLAIN) else _default_size(connection, workspace, request))
    if request.arm == "audit":
        list_candidates(connection, draw, f"select conversation_id, '' as stratum from {traffic}")
        return extended(connection, workspace, draw, size)
    pool = f"select conversation_id, intent as stratum from {traffic} where surfaces is not null"
    list_candidates(connection, draw, pool)
    if request.min_per_intent is None:
        _merge_small_intents(connection, draw, size or len(draw.ids_of(PLAIN)))
    else:
        draw = replace(draw, min_per_intent=request.min_per_intent)
    return extended(connection, workspace, draw, size)
