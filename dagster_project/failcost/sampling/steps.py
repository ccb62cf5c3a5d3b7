"""One step of a draw: the first places of each stratum of the table `candidates`, and the record of its frame.

A seeded hash gives each conversation its place, so a draw can be repeated and extended.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from failcost.sampling.records import ID_HASH, Draw, DrawStep, digest_of, folder, place
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection

Places = list[tuple[float, str]]


def among(ids: Iterable[str]) -> str:
    return f"conversation_id in (select unnest([{', '.join(map(literal, ids))}]::varchar[]))"


def list_candidates(connection: Connection, draw: Draw, rows: str) -> None:
    """`rows` is SQL for a `conversation_id` and a `stratum`."""
    connection.execute(
        "create or replace temp table candidates as "
        f"select conversation_id, stratum, {place(str(draw.seed), literal(draw.arm))} as place from ({rows})"
    )


def first_places(connection: Connection, count: int) -> dict[str, Places]:
    query = f"select stratum, min_by((place, conversation_id), place, {max(count, 1)}) from candidates group by stratum"
    return dict(connection.execute(query).fetchall())


def _write_frame(connection: Connection, workspace: Workspace, draw: Draw) -> str:
    connection.execute(f"create or replace temp table frame as select {ID_HASH} as id_hash, stratum from candidates")
    ((digest,),) = connection.execute(
        f"select bit_xor({digest_of('stratum', numbers='id_hash')}) from frame"
    ).fetchall()
    path = folder(workspace) / f"{draw.arm}-{draw.month}-drawn-{digest:016x}.parquet"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        connection.execute(f"copy frame to {literal(staged := path.with_suffix('.partial'))} (format parquet)")
        commit_file(staged, path)
    return path.name


def with_step(
    connection: Connection, workspace: Workspace, draw: Draw, series: tuple[str, str, str], taken: Mapping[str, Places]
) -> Draw:
    """The draw with the first places that are `taken` of each stratum. The step counts once the record is saved."""
    # Sorting by place within the stratum's share keeps any unfinished sheet spread over the strata.
    turns = sorted((number / len(rows), *row) for rows in taken.values() for number, row in enumerate(rows))
    ids = list(dict.fromkeys([*draw.conversation_ids, *(each for _, _, each in turns)]))
    frame = _write_frame(connection, workspace, draw)
    if len(ids) == len(draw.conversation_ids) and any((s.frame, s.series) == (frame, series) for s in draw.steps):
        return draw
    reads = connection.execute(
        f"select conversation_id, {draw.arm}_failed is not null from reads "
        f"where month = '{draw.month}-01' and failed is not null order by all"
    ).fetchall()
    own = [each for each, in_arm in reads if in_arm]
    read_before = sorted(set(own) - set(draw.conversation_ids))
    cutoffs = {stratum: rows[-1][0] for stratum, rows in sorted(taken.items()) if rows}
    step = DrawStep(frame, cutoffs, len(ids), read_before, len(reads) if own else 0, *series)
    return replace(draw, conversation_ids=ids, steps=[*draw.steps, step])
