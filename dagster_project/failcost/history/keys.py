"""When two stored rows are the same row, and when one is a newer version of the other."""

from collections.abc import Iterable
from dataclasses import dataclass

from failcost.history.records import LandedFile
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.kinds import KINDS
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.segments import SEGMENTS
from failcost.inputs.surfaces import SURFACE_COLUMN


@dataclass(frozen=True)
class Key:
    """Conditions in SQL on two rows of one conversation, `old` and `new`."""

    same: str
    # Also the same row, if one edit of one file took `old` out and put `new` in. `{until}` is where that file ended.
    corrected: str = "false"
    changed_at: str | None = None  # a column that says which of two versions is the newer


def ticket(column: str) -> str:
    """SQL. pandas saves ticket 7 as `7.0` when its column has a blank."""
    return f"regexp_replace({column}, '[.]0$', '')"


_LABEL = Key(
    "lower(old.reviewer) is not distinct from lower(new.reviewer) and old.part is not distinct from new.part",
    "old.reviewer is null and old.part is not distinct from new.part",
    "labelled_at",
)
KEYS = {
    "conversations": Key("old.started_at = new.started_at", "new.started_at <= {until}"),
    "messages": Key("old.sent_at = new.sent_at"),
    "flags": Key(
        "old.surface = new.surface and coalesce(old.flagged_at = new.flagged_at, true)",
        "old.surface = new.surface and new.flagged_at <= {until}",
    ),
    "handoffs": Key(
        f"coalesce({ticket('old.ticket_id')} = {ticket('new.ticket_id')}, old.created_at = new.created_at, true)",
        "old.ticket_id is null and new.created_at <= {until}",
        "updated_at",
    ),
    "audit": _LABEL,
    "coding": _LABEL,
}


def landed_columns(schema: InputSchema) -> list[tuple[str, str]]:
    """Names and SQL types of what is stored of an input."""
    columns = [(c.name, KINDS[c.kind].sql_type) for c in schema.columns if c.landed]
    columns += [(SEGMENTS.name, "varchar")] * (schema in TRAFFIC)
    columns += [SURFACE_COLUMN] * (schema is MESSAGES) + [("part", "varchar")] * (schema.role == "label")
    return columns if schema.role == "log" else [*columns, ("source_row", "bigint")]


def own_time(schema: InputSchema) -> str | None:
    return "labelled_at" if schema.role == "label" else schema.time_column


def counts_as_row(schema: InputSchema, table: str) -> str:
    """An unread row of a sheet holds nothing that could be lost, and overrules nothing."""
    return f"{table}.verdict is not null" if schema.role == "label" else "true"


def with_content(files: LandedFiles, schema: InputSchema, pieces: Iterable[LandedFile]) -> str:
    """SQL for numbered rows, each with the `content` by which it is compared. Its place in its file is no part of it.

    A reviewer's rows about one conversation are compared together, because their order says which one counts.
    """
    content = f"row({', '.join(name for name, _ in landed_columns(schema) if name != 'source_row')})"
    if schema.role == "label":
        together = "partition by piece, conversation_id, lower(reviewer), part order by source_row, reviewer"
        content = f"list({content}) over ({together} rows between unbounded preceding and unbounded following)"
    return f"(select *, {content} as content from {files.numbered(pieces)})"


def may_share_rows(schema: InputSchema, one: LandedFile, other: LandedFile) -> bool:
    """Dated logs whose spans lie apart need not be compared, so a new month's file leaves old ones unread."""
    if schema.role == "log" and one.first and one.last and other.first and other.last:
        return one.first <= other.last and other.first <= one.last
    return True
