"""Scores and segments: what is kept of a row only under some settings, or only since some release.

When a source is first read with such a detail, its stored rows gain it where they lie. They are the same rows, so no
version is recorded, and their age, their corrections and any undo stand.
"""

from failcost.history.differences import are_equal
from failcost.history.keys import landed_columns, may_share_rows, own_time
from failcost.history.records import LandedFile, Piece
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.schemas import FLAGS
from failcost.inputs.segments import value_of


def _replace_file(piece: Piece, landed: LandedFile) -> None:
    for name, value in landed:
        setattr(piece, name, value)


def fill_in(files: LandedFiles, schema: InputSchema, pieces: list[Piece], now: LandedFile, details: list[str]) -> None:
    """Give the rows of `pieces` the `details` that the same rows have in `now`. A value that differs is a change."""
    names = [name for name, _ in landed_columns(schema)]
    if schema is FLAGS:
        # Format 2 stored a row that was not judged as false.
        filled, row = ["flagged", "score"], "conversation_id, surface, coalesce(flagged, false), flagged_at"
        agree = ["old.score = new.score"]
    else:
        filled, row = ["segments"], ", ".join(name for name in names if name != "segments")
        agree = [f"{value_of('old.segments', name)} = {value_of('new.segments', name)}" for name in details]
    for piece in (piece for piece in pieces if now.rows and may_share_rows(schema, piece, now)):
        is_bare = not files.connection.execute(
            f"from {files.read([piece])} where {filled[-1]} not null limit 1"
        ).fetchall()
        if is_bare and len(pieces) == 1 and are_equal(files, [piece], now, row):
            return _replace_file(piece, now)
        old, new = (
            f"""(
                select *, row({row}) as same, file_row_number as position,
                    row_number() over (partition by {row} order by {filled[-1]}) as nth
                from {files.read([each])} where conversation_id in (select conversation_id from {files.read([piece])})
            )"""
            for each in (piece, now)
        )
        takes_new = " and ".join(["new.nth is not null", *(f"coalesce({each}, true)" for each in agree)])
        columns = [f"if({takes_new}, new.{n}, old.{n}) as {n}" if n in filled else f"old.{n}" for n in names]
        query = f"""
            select {", ".join(columns)} from {old} as old
            left join {new} as new
                on old.conversation_id = new.conversation_id and old.same is not distinct from new.same
                and old.nth = new.nth
            order by old.position
        """
        _replace_file(piece, files.write(schema.name, query, own_time(schema)))
    return None
