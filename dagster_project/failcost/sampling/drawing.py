"""A draw from start to finish: choose, record, and write a sheet for what no sheet holds yet."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from failcost.history.catalog import Catalog
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.sampling.records import Draw
from failcost.sampling.segments import as_stored
from failcost.sampling.selection import Request, choose
from failcost.sampling.steered import SteeredDraw
from failcost.sampling.steps import among
from failcost.sampling.transcripts import transcripts
from failcost.sampling.worksheets import MODE_COLUMNS, SECOND_REVIEWER, WRITERS, SheetRow
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection, Warehouse


@dataclass(frozen=True)
class Drawn:
    draw: Draw
    worksheet: Path | None
    new_rows: int
    second_worksheet: Path | None
    listed_ids: list[str]  # the rows of both sheets


def _sheets_holding(connection: Connection, workspace: Workspace, arm: str) -> Counter[str]:
    """For each conversation, the sheets on which it was read, and those that are still there to be read.

    The reading page's file is no sheet to hand to a second reviewer, so it counts only where there is no other.
    """
    rows = connection.execute(
        "select conversation_id, source_file, bool_or(verdict is not null or len(modes) > 0) "
        f"from stg_{arm} group by all"
    )
    held = [(each, file) for each, file, is_read in rows.fetchall() if is_read or (workspace.root / file).exists()]
    return Counter(each for each, file in held if not file.endswith(REVIEW_SUFFIX)) | Counter(dict(held).keys())


def _free_path(workspace: Workspace, arm: str, name: str, suffix: str) -> Path:
    """Under a name that any sheet has had, a new one would be taken for an edit that lost that sheet's reads."""
    history, folder = Catalog.model_validate_json(workspace.catalog.read_bytes()).history(arm), workspace.inputs / arm
    taken = {Path(version.source).stem for version in history.versions.values()} | {p.stem for p in folder.glob("*")}
    stems = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return folder / f"{next(stem for stem in stems if stem not in taken)}.{suffix}"


def _write_sheet(
    workspace: Workspace, arm: str, name: str, suffix: str, rows: list[SheetRow], modes: list[str]
) -> Path:
    has_text = any(row["transcript"] for row in rows)
    # The audit shows neither flags nor intent, so that nothing hints at a verdict.
    columns = ["conversation_id", *["intent"] * (arm == "coding"), "verdict", *MODE_COLUMNS]
    columns += ["reviewer", "notes", *["transcript"] * has_text]
    staged = workspace.build / f"worksheet.{suffix}"
    staged.unlink(missing_ok=True)
    WRITERS[suffix](staged, columns, rows, modes)
    path = _free_path(workspace, arm, name, suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    if has_text:
        staged.chmod(0o600)
    commit_file(staged, path)
    return path


def _chosen(connection: Connection, workspace: Workspace, request: Request, traffic: str) -> list[Draw]:
    if request.where:
        return [
            SteeredDraw(connection, workspace, request).one_segment(traffic, *as_stored(connection, *request.where))
        ]
    if request.arm == "all":
        return SteeredDraw(connection, workspace, request).both_arms(traffic)
    return [choose(connection, workspace, request, traffic)]


def _saved(
    connection: Connection,
    workspace: Workspace,
    draw: Draw,
    intents: dict[str, str],
    suffix: str,
    listed: Sequence[str],
) -> Drawn:
    """`intents` has each drawn conversation that the month's logs still hold."""
    sheets = _sheets_holding(connection, workspace, draw.arm) + Counter(listed)
    new = [each for each in draw.conversation_ids if each in intents and not sheets[each]]
    twice = [each for each in draw.overlap_ids if each in intents and sheets[each] < 2]
    said = transcripts(connection, workspace, [*new, *twice])
    tracked = connection.execute(
        f"select mode from mode_months where month = '{draw.month}-01' and mode != 'unclassified' order by mode"
    ).fetchall()

    def write(name: str, ids: list[str], reviewer: str) -> Path | None:
        rows = [
            {"conversation_id": each, "intent": intents[each], "reviewer": reviewer, "transcript": said.get(each, "")}
            for each in ids
        ]
        return _write_sheet(workspace, draw.arm, name, suffix, rows, [mode for (mode,) in tracked]) if rows else None

    # The record goes first: if a sheet is never written, the same command writes it.
    draw.save(workspace)
    first, second = write(draw.month, new, ""), write(f"{draw.month}-second", twice, SECOND_REVIEWER)
    return Drawn(draw, first, len(new), second, [*new, *twice])


def draw_sample(
    workspace: Workspace,
    request: Request,
    sheet_format: str,
    overlap: float | None = None,
    listed: Mapping[str, Sequence[str]] | None = None,
) -> list[Drawn]:
    """One for each arm that has conversations. The caller holds the lock, and has brought the workspace up to date.

    `listed` has, by arm, the rows of any blank sheets that have been written since.
    """
    traffic = f"(from int_conversation_facts where month = '{request.month}')"
    with closing(Warehouse(workspace.warehouse, workspace.settings.resources.memory_limit_gb)) as warehouse:
        connection = warehouse.connection
        draws = [draw for draw in _chosen(connection, workspace, request, traffic) if draw.conversation_ids]
        drawn = among(each for draw in draws for each in draw.conversation_ids)
        intents = dict(connection.execute(f"select conversation_id, intent from {traffic} where {drawn}").fetchall())
        draws = [draw if overlap is None else replace(draw, overlap=overlap) for draw in draws]
        return [
            _saved(connection, workspace, draw, intents, sheet_format, (listed or {}).get(draw.arm, ()))
            for draw in draws
        ]
