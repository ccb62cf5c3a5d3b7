"""Chooses the conversations of a draw. A seeded hash orders them, so a draw can be repeated and extended."""

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from failcost.errors import FailcostError
from failcost.sampling.records import ID_HASH, Draw, DrawStep, folder, place, recorded_draws
from failcost.stats.allocation import allocate, audit_size
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection

DEFAULT_SEED = 1
DEFAULT_CODING_SIZE = 50
DEFAULT_MIN_PER_INTENT = 2


@dataclass(frozen=True)
class Request:
    arm: str
    month: date
    size: int | None = None
    min_per_intent: int | None = None
    seed: int | None = None


def _default_size(connection: Connection, workspace: Workspace, request: Request) -> int:
    if request.arm == "coding":
        return DEFAULT_CODING_SIZE
    last_rate = connection.execute(
        f"select arg_max(failure_rate, month) from monthly_summary where month < '{request.month}'"
    ).fetchall()[0][0]
    limits = workspace.settings.thresholds
    return audit_size(last_rate, failures=limits.audit_min_failures, at_least=limits.audit_min_reads)


def _record_so_far(workspace: Workspace, request: Request) -> Draw:
    month = f"{request.month:%Y-%m}"
    for draw in recorded_draws(workspace):
        if (draw.arm, draw.month) == (request.arm, month):
            if request.seed not in (None, draw.seed):
                raise FailcostError(
                    f"The {draw.arm} of {month} was drawn with seed {draw.seed}. It can only be extended."
                )
            return draw
    seed = DEFAULT_SEED if request.seed is None else request.seed
    return Draw(request.arm, month, seed, 0, DEFAULT_MIN_PER_INTENT if request.arm == "coding" else 0, [])


def _list_candidates(connection: Connection, draw: Draw) -> None:
    is_coding = draw.arm == "coding"
    connection.execute(
        f"""
        create temp table candidates as
        select conversation_id, intent, {"intent" if is_coding else "''"} as stratum,
            {place(str(draw.seed), literal(draw.arm))} as place,
            conversation_id in ({", ".join(map(literal, ["", *draw.conversation_ids]))}) as drawn
        from int_conversation_facts
        where month = '{draw.month}-01' and {"surfaces is not null" if is_coding else "true"}
        """
    )


def _with_step(connection: Connection, workspace: Workspace, draw: Draw, drawn_before: set[str]) -> Draw:
    """Write the frame of a draw that was just made or extended. It counts once its record is saved."""
    chosen = f"conversation_id in ({', '.join(map(literal, ['', *draw.conversation_ids]))})"
    cutoffs = dict(
        connection.execute(f"select stratum, max(place) from candidates where {chosen} group by 1").fetchall()
    )
    frame = f"select {ID_HASH} as id_hash, stratum from candidates"
    ((digest,),) = connection.execute(f"select bit_xor(hash(id_hash, stratum)) from ({frame})").fetchall()
    path = folder(workspace) / f"{draw.arm}-{draw.month}-drawn-{digest:016x}.parquet"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        connection.execute(f"copy ({frame}) to {literal(staged := path.with_suffix('.partial'))} (format parquet)")
        commit_file(staged, path)
    if draw.steps and (draw.steps[-1].frame, draw.steps[-1].size) == (path.name, len(draw.conversation_ids)):
        return draw
    reads = connection.execute(
        f"select conversation_id, {draw.arm}_failed is not null from reads "
        f"where month = '{draw.month}-01' and failed is not null order by all"
    ).fetchall()
    own = [each for each, in_arm in reads if in_arm]
    read_before = [each for each in own if each not in drawn_before]
    step = DrawStep(path.name, cutoffs, len(draw.conversation_ids), read_before, len(reads) if own else 0)
    return replace(draw, steps=[*draw.steps, step])


def choose(connection: Connection, workspace: Workspace, request: Request) -> tuple[Draw, dict[str, str]]:
    """The month's draw at the requested size, and each of its conversations' intent, in reading order.

    `connection` is the warehouse of an up-to-date run.
    """
    draw = _record_so_far(workspace, request)
    _list_candidates(connection, draw)
    # A draw stays random only as the first places of each stratum, and late traffic takes places among them.
    strata = connection.execute(
        """
        with reached as (select stratum, max(place) as last_place from candidates where drawn group by stratum)
        select stratum, count(*), count(*) filter (where place <= last_place)
        from candidates left join reached using (stratum)
        group by stratum order by stratum
        """
    ).fetchall()
    if not strata:
        remedy = " that are flagged. Add flags or messages, or rely on the audit" if request.arm == "coding" else ""
        raise FailcostError(f"{draw.month} has no conversations{remedy}.")
    names, sizes, reached = (np.array(column) for column in zip(*strata, strict=True))
    size = request.size or int(reached.sum()) or _default_size(connection, workspace, request)
    if size < reached.sum():
        grew = ", from less traffic than there is now" if sizes.sum() > draw.population else ""
        raise FailcostError(
            f"The {draw.arm} of {draw.month} already has {len(draw.conversation_ids):,} conversations{grew}. "
            f"A draw only grows: ask for --size {reached.sum()} or more."
        )

    floor = draw.min_per_intent if request.min_per_intent is None else request.min_per_intent
    wanted = dict(zip(names.tolist(), allocate(sizes, size, floor=floor, already=reached).tolist(), strict=True))
    first_places = f"min_by((place, conversation_id, intent), place, {max(wanted.values())})"
    firsts = connection.execute(f"select stratum, {first_places} from candidates group by stratum").fetchall()
    # Sorting by place within the stratum's share keeps any unfinished sheet spread over the strata.
    turns = sorted((n / wanted[name], *row) for name, rows in firsts for n, row in enumerate(rows[: wanted[name]]))
    intents = {conversation_id: intent for _, _, conversation_id, intent in turns}
    ordered = list(dict.fromkeys([*draw.conversation_ids, *intents]))
    longer = replace(draw, population=int(sizes.sum()), min_per_intent=floor, conversation_ids=ordered)
    return _with_step(connection, workspace, longer, set(draw.conversation_ids)), intents
