"""Compares a source as it is now with what it last held, and stores only the rows that are new."""

from collections.abc import Sequence
from dataclasses import dataclass

from failcost.history.keys import may_share_rows, own_time, with_content
from failcost.history.records import InputHistory, LandedFile, Piece
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table


@dataclass(frozen=True)
class Difference:
    added: LandedFile | None
    left: list[Piece]

    def __bool__(self) -> bool:
        return bool(self.added or self.left)


def are_equal(files: LandedFiles, held: Sequence[LandedFile], now: LandedFile, row: str = "*") -> bool:
    """Whether both have the same values of `row`, in any order."""
    if sum(piece.rows for piece in held) != now.rows or not held:
        return not (held or now.rows)
    old, new = (f"select {row} from {files.read(each)}" for each in (held, [now]))
    return not files.connection.execute(f"{old} except all {new} limit 1").fetchall()


def difference(
    files: LandedFiles, schema: InputSchema, history: InputHistory, held: list[Piece], now: LandedFile
) -> Difference:
    """A piece that loses only some of its rows is split."""
    if are_equal(files, held, now):
        return Difference(None, [])
    # A table is replaced whole, so that a fault in it is named by the row that it has today.
    near = [piece for piece in held if now.rows and schema.role != "table" and may_share_rows(schema, piece, now)]
    far = [piece for piece in held if not any(piece is each for each in near)]
    if not near:
        return Difference(now if now.rows else None, far)

    def lacking(rows: str, other: str) -> str:
        same = "rows.conversation_id = other.conversation_id and rows.content is not distinct from other.content"
        query = f"select piece, position, 'lacking' as label from {rows} as rows anti join {other} as other on {same}"
        return scratch_table(files.connection, query)

    old, new, time = with_content(files, schema, near), with_content(files, schema, [now]), own_time(schema)
    new_rows = lacking(new, old)
    count = files.connection.execute(f"select count(*) from {new_rows}").fetchall()[0][0]
    added = now if count == now.rows else None
    if count and not added:
        added = files.narrowed(now, f"file_row_number in (select position from {new_rows})", time)
    return Difference(added, far + files.split(history, near, lacking(old, new), time)["lacking"])
