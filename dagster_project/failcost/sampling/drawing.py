"""A draw from start to finish: choose, record, and write a sheet for what no sheet holds yet."""

from contextlib import closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from failcost.history.catalog import Catalog
from failcost.sampling.records import Draw
from failcost.sampling.selection import Request, choose
from failcost.sampling.transcripts import transcripts
from failcost.sampling.worksheets import MODE_COLUMNS, WRITERS
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection, Warehouse


@dataclass(frozen=True)
class Drawn:
    draw: Draw
    worksheet: Path | None
    new_rows: int
    intents: int


def _on_a_sheet(connection: Connection, workspace: Workspace, arm: str) -> set[str]:
    """Read conversations, and unread ones whose sheet is still there."""
    rows = connection.execute(
        f"select conversation_id, source_file, verdict is not null or len(modes) > 0 from stg_{arm}"
    )
    return {each for each, file, is_read in rows.fetchall() if is_read or (workspace.root / file).exists()}


def _free_path(workspace: Workspace, arm: str, month: str, suffix: str) -> Path:
    """Under a name that any sheet has had, a new one would be taken for an edit that lost that sheet's reads."""
    history, folder = Catalog.model_validate_json(workspace.catalog.read_bytes()).history(arm), workspace.inputs / arm
    taken = {Path(version.source).stem for version in history.versions.values()} | {p.stem for p in folder.glob("*")}
    stems = (month if number == 1 else f"{month}-{number}" for number in count(1))
    return folder / f"{next(stem for stem in stems if stem not in taken)}.{suffix}"


def draw_sample(workspace: Workspace, request: Request, sheet_format: str) -> Drawn:
    """The caller holds the lock, and has brought the workspace up to date."""
    with closing(Warehouse(workspace.warehouse, workspace.settings.resources.memory_limit_gb)) as warehouse:
        connection = warehouse.connection
        draw, intents = choose(connection, workspace, request)
        listed = _on_a_sheet(connection, workspace, request.arm)
        new = [each for each in intents if each not in listed]
        said = transcripts(connection, workspace, new)
        modes = connection.execute(
            f"select mode from mode_months where month = '{request.month}' and mode != 'unclassified' order by mode"
        ).fetchall()
    # The record goes first: if the sheet is never written, the same command writes it.
    draw.save(workspace)
    path = None
    if new:
        # The audit shows neither flags nor intent, so that nothing hints at a verdict.
        columns = ["conversation_id", *["intent"] * (request.arm == "coding"), "verdict", *MODE_COLUMNS]
        columns += ["reviewer", "notes", *["transcript"] * bool(said)]
        rows = [{"conversation_id": each, "intent": intents[each], "transcript": said.get(each, "")} for each in new]
        staged = workspace.build / f"worksheet.{sheet_format}"
        staged.unlink(missing_ok=True)
        WRITERS[sheet_format](staged, columns, rows, [mode for (mode,) in modes])
        path = _free_path(workspace, request.arm, draw.month, sheet_format)
        path.parent.mkdir(parents=True, exist_ok=True)
        if said:
            staged.chmod(0o600)
        commit_file(staged, path)
    return Drawn(draw, path, len(new), len(set(intents.values())))
