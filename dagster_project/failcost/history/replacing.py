"""Finds the stored rows that a newer row replaces, in the same source or in another."""

from collections.abc import Sequence

from failcost.errors import InputError
from failcost.history.keys import KEYS, counts_as_row, landed_columns, may_share_rows, with_content
from failcost.history.records import InputHistory, Piece
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.names import copy_number, without_copy_mark
from failcost.text.formatting import plural, some_of
from failcost.text.sql import literal

# Copying a folder gives its files times that are moments apart, in no useful order.
_SAME_MOMENT_SECONDS = 60


def original_name(source: str) -> str:
    """`audit.csv` and `audit (1).csv` are two downloads of one sheet."""
    return without_copy_mark(source).lower()


def _with_origin(files: LandedFiles, schema: InputSchema, history: InputHistory, pieces: Sequence[Piece]) -> str:
    arrivals = [history.arrival(piece) for piece in pieces]
    origin = {
        "run": [run for run, _ in arrivals],
        "version": [piece.judgements[0].version for piece in pieces],
        "first_version": [version.number for _, version in arrivals],
        "source_id": [piece.source_id for piece in pieces],
        "saved_at": [version.modified_at for _, version in arrivals],
        "download": [copy_number(version.source) for _, version in arrivals],
        "original": f"[{', '.join(literal(original_name(version.source)) for _, version in arrivals)}]",
    }
    columns = ", ".join(f"{values}[piece + 1] as {name}" for name, values in origin.items())
    rows = with_content(files, schema, pieces)
    return f"(select *, {columns} from {rows} as rows where {counts_as_row(schema, 'rows')})"


def _pairs(
    files: LandedFiles, schema: InputSchema, history: InputHistory, old: Sequence[Piece], new: Sequence[Piece]
) -> str:
    sides = [_with_origin(files, schema, history, pieces) for pieces in (old, new)]
    same = f"old.conversation_id = new.conversation_id and {KEYS[schema.name].same}"
    return f"{sides[0]} as old join {sides[1]} as new on {same}"


def split_replaced(
    files: LandedFiles, schema: InputSchema, history: InputHistory, old: Sequence[Piece], present: Sequence[Piece]
) -> tuple[list[Piece], str]:
    """The pieces of `old` that were compared, and a table that labels their replaced rows `STATE VERSION`."""
    present = [new for new in present if any(may_share_rows(schema, new, piece) for piece in old)]
    old = [piece for piece in old if any(may_share_rows(schema, new, piece) for new in present)]
    if not old:
        return [], ""
    is_newer = (
        "new.run > old.run or (new.run = old.run and new.original = old.original and new.download > old.download)"
    )
    if time := KEYS[schema.name].changed_at:
        is_newer = f"({is_newer}) and (new.source_id = old.source_id or coalesce(new.{time} >= old.{time}, true))"
    # An older sheet that agrees can stand in for a label only if no other sheet says otherwise.
    is_copied = f"{'bool_and' if schema.role == 'label' else 'bool_or'}(old.content is not distinct from new.content)"
    query = f"""
        select old.piece, old.position, if({is_copied}, 'moved ', 'changed ') || max(new.version) as label
        from {_pairs(files, schema, history, old, present)}
        group by old.piece, old.position
        having {is_copied} or bool_or({is_newer})
    """
    return old, scratch_table(files.connection, query)


def same_rows(
    files: LandedFiles, schema: InputSchema, history: InputHistory, left: Sequence[Piece], came: Sequence[Piece]
) -> tuple[str, str]:
    """Tables that label the rows that only changed place, or were read anew.

    Those that left are labelled with their state, and those that came with the version that first brought them.
    """
    names = [name for name, _ in landed_columns(schema) if name != "source_row"]
    values, likeness = ", ".join(names), " + ".join(f"(old.{n} is not distinct from new.{n})::int" for n in names)
    versions = [history.versions[piece.judgements[-1].version] for piece in came]
    is_reread = f"{[version.change == 'reread' for version in versions]}[new.piece + 1]"
    old, new = (_with_origin(files, schema, history, pieces) for pieces in (left, came))
    # A sheet may give each mode a row. Those rows are one label, which is as new as the newest of them.
    together = "new.conversation_id, lower(new.reviewer), new.part, new.verdict"
    together = f"row({together})" if schema.role == "label" else "new.position"
    # A row that a file now has twice is once old and once new.
    pairs = f"""
        select
            old.piece as old_piece, old.position as old_position, new.piece, new.position,
            if(old.source_id = new.source_id, 'changed', 'moved') as state,
            old.first_version, {together} as label
        from (select *, row_number() over (partition by piece, {values} order by position) as nth from {new}) as new
        left join (select *, row_number() over (partition by {values} order by run desc) as nth from {old}) as old
            on old.conversation_id = new.conversation_id
            and if({is_reread}, old.source_id = new.source_id, {likeness} = {len(names)} and old.nth = new.nth)
        qualify row_number() over (partition by new.piece, new.position order by {likeness} desc, old.run desc) = 1
    """
    whole_labels = f"""
        select * replace (max(first_version) over one_label as first_version) from ({pairs})
        window one_label as (partition by piece, label)
        qualify bool_and(old_piece is not null) over one_label
    """
    table = scratch_table(files.connection, whole_labels)
    of_left = f"select old_piece as piece, old_position as position, min(state) as label from {table} group by all"
    of_came = f"select piece, position, first_version::varchar as label from {table}"
    return scratch_table(files.connection, of_left), scratch_table(files.connection, of_came)


def refuse_old_copies(
    files: LandedFiles, schema: InputSchema, history: InputHistory, came: Sequence[Piece], run: int
) -> None:
    """A row that says again what another file has corrected may be from a backup, or may take the correction back."""
    came = [piece for piece in came if not piece.judgements[-1].first_version]
    stored = [piece for piece in history.pieces if piece.judgements and piece.judgements[0].run < run]
    stored = [piece for piece in stored if any(may_share_rows(schema, new, piece) for new in came)]
    if not (standing := [piece for piece in stored if piece.state_before(run) in ("present", "kept")]):
        return
    key = KEYS[schema.name]
    time, same = key.changed_at, f"old.conversation_id = new.conversation_id and {key.same}"
    differs, repeats = "(old.handed_off is true) != (new.handed_off is true)", "old.content = new.content"
    is_ordered, saved_at = "true", "0"
    if schema.role == "label":
        differs = "old.content is distinct from new.content"
        repeats = f"{repeats} or (list_has_all(new.content, old.content) and old.verdict != new.current_verdict)"
        # Rows with no reviewer are ordered by their arrival alone.
        is_ordered, saved_at = "new.reviewer is not null", "if(old.reviewer is null, 0, old.saved_at)"
    query = f"""
        with overruling as (
            select new.*, old.piece as current_piece {", old.verdict as current_verdict" * (schema.role == "label")}
            from {_pairs(files, schema, history, standing, came)}
            window of_row as (partition by new.piece, new.position)
            qualify {differs}
                and rank() over (of_row order by old.run desc, old.download desc, {saved_at}::double desc) = 1
                and not bool_or(old.source_id = new.source_id) over of_row
                and not coalesce({is_ordered} and max(old.{time}) over of_row != new.{time}, false)
        )
        select new.piece, min(new.current_piece), list(distinct new.conversation_id)
        from overruling as new
        join {_with_origin(files, schema, history, stored)} as old on {same} and ({repeats})
        group by new.piece order by new.piece limit 1
    """
    for copy, current, ids in files.connection.execute(query).fetchall():
        other = history.source_of(standing[current])
        raise InputError(
            history.source_of(came[copy]),
            f"it repeats old rows for {plural(len(ids), 'conversation')}, and {other} has since said otherwise: "
            f"{some_of(sorted(ids))}. If it is an old copy, take it out of inputs/, or delete those rows from it. If "
            f"the old rows are right after all, make that change in {other}.",
        )


def refuse_unordered_downloads(
    files: LandedFiles, schema: InputSchema, history: InputHistory, arrived: Sequence[Piece]
) -> None:
    """Of two downloads that arrive together the higher number counts, unless it is plainly the older file."""
    versions = {piece.file: history.arrival(piece)[1] for piece in arrived}
    for copy in (piece for piece in arrived if copy_number(versions[piece.file].source)):
        high = versions[copy.file]
        for other in arrived:
            low = versions[other.file]
            is_lower = original_name(low.source) == original_name(high.source)
            is_lower &= copy_number(low.source) < copy_number(high.source)
            if is_lower and low.modified_at > high.modified_at + _SAME_MOMENT_SECONDS:
                pairs = _pairs(files, schema, history, [copy], [other])
                differing = f"from {pairs} where old.content is distinct from new.content limit 1"
                if files.connection.execute(differing).fetchall():
                    raise InputError(
                        high.source,
                        f"its name says that it is a later download of {low.source}, but that file was saved later, "
                        "and their labels differ. Remove the one that is out of date.",
                    )
