"""Decides which stored rows stay when a source changes or goes."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from failcost.history.catalog import Landed
from failcost.history.pieces import Clock, Pieces
from failcost.inputs.schemas import CONVERSATIONS

_STRAY_SHARE = 0.1  # of a label file's reads


def _overlap(one: Landed, other: Landed) -> bool:
    """Whether two files may have a day in common, in any time zone."""
    if not (one.first and one.last and other.first and other.last):
        return True
    gap = datetime.fromisoformat(max(one.first, other.first)) - datetime.fromisoformat(min(one.last, other.last))
    return gap <= timedelta(days=1)


def _solid_start(counts: Sequence[tuple[datetime, int, int]]) -> datetime:
    """The first day or month from which the new version has, on balance, half of the stored rows.

    A rolling export often holds a few stragglers from long ago. They must not wipe out all that came since.
    """
    best, balance, start = None, 0, counts[-1][0]
    for period, stored, new in reversed(counts):
        balance += 2 * min(new, stored) - stored
        if new and (best is None or balance >= best):
            best, start = balance, period
    return start


def _outside_new_version(pieces: Pieces, old: list[Landed], new: Landed) -> list[Landed]:
    """What earlier versions of a source hold outside the span that it now covers."""
    is_log = pieces.schema.role == "log"
    unit = "day" if is_log else "month"
    near = [entry for entry in old if not entry.kept or _overlap(entry, new)]
    far = [entry for entry in old if entry not in near]
    if not near:
        return far
    clock = pieces.clock([*near, new] if new.rows else near)
    query = f"""
        select date_trunc('{unit}', happened)::timestamp as period, piece = {len(near)} as is_new,
            count(*), min(happened), max(happened)
        from {pieces.dated([*near, new], clock)} where happened is not null group by all order by period
    """
    periods = pieces.connection.execute(query).fetchall()
    stored, fresh = ({p[0]: p[2:] for p in periods if p[1] == is_new} for is_new in (False, True))
    if not fresh or not stored:
        return far + pieces.trimmed(near, clock, "happened is not null")

    first, last = min(fresh), max(fresh)
    counts = [
        (p, stored.get(p, (0,))[0], fresh.get(p, (0,))[0]) for p in sorted({*stored, *fresh}) if first <= p <= last
    ]
    moved_on = fresh[last][2] > stored[max(stored)][2] if is_log else last > max(stored)
    # A window that opens or closes at noon says nothing about the rest of that day.
    opens_midway = is_log and (moved_on or min(stored) < first or any(entry.kept for entry in old))
    closes_midway = is_log and max(stored) > last
    after = f"happened > '{fresh[last][2]}'" if closes_midway else f"date_trunc('{unit}', happened) > '{last}'"

    def outside(start: datetime) -> str:
        return f"(happened < '{fresh[start][1] if opens_midway else start}' or {after})"

    rolled = outside(_solid_start(counts))
    edited = outside(first)
    if pieces.schema is CONVERSATIONS:  # a corrected time may lie outside the span
        edited += f" and conversation_id not in (select conversation_id from {pieces.files([new])})"
    history, previous = [e for e in near if e.kept], [e for e in near if not e.kept]
    return (
        far + pieces.trimmed(history, clock, rolled) + pieces.trimmed(previous, clock, rolled if moved_on else edited)
    )


def _not_held_elsewhere(pieces: Pieces, entry: Landed, others: Sequence[Landed]) -> list[Landed]:
    """Rows of a log that moved to another file are that file's from now on."""
    if not others:
        return [entry]
    names = [column.name for column in pieces.schema.columns if column.landed]
    same = " and ".join(f"held.{name} is not distinct from dated.{name}" for name in names)
    return pieces.trimmed([entry], Clock("null"), f"not exists (from {pieces.files(others)} as held where {same})")


def _in_uncovered_months(pieces: Pieces, removed: list[Landed], present: list[Landed]) -> list[Landed]:
    """Removed label files stand only for months that no present file has read."""
    clock = pieces.by_conversation(removed + present)
    month = "date_trunc('month', happened)"
    query = f"""
        with reads as (
            select piece, {month} as month, count(*) as reads, piece < {len(removed)} as is_removed
            from {pieces.dated(removed + present, clock)} where verdict is not null and month is not null group by all
        )
        select month from reads
        qualify not is_removed and (
            reads >= {_STRAY_SHARE} * sum(reads) over (partition by piece)
            or 2 * reads >= sum(reads) filter (is_removed) over (partition by month)
        )
    """
    covered = "".join(f" and {month} != '{row[0]}'" for row in set(pieces.connection.execute(query).fetchall()))
    return pieces.trimmed(removed, clock, f"happened is not null{covered}")


def _is_read_anew(old: Landed, new: Landed) -> bool:
    """The same file under new settings or links is a better reading of the same rows."""
    return old.state.split()[0] == new.state.split()[0] and (old.how, old.linked_with) != (new.how, new.linked_with)


def _is_renamed(pieces: Pieces, old: Landed, new: Landed) -> bool:
    return old.state.split()[0] == new.state.split()[0] and pieces.same(old, new, "'^conversation_id$'")


def settle(pieces: Pieces, stored: Sequence[Landed], present: Sequence[Landed]) -> list[Landed]:
    """The entries in force, from those stored and those of the sources that are there now."""
    if pieces.schema.role == "table":
        return list(present)
    before = {entry.source: entry for entry in stored if not entry.kept}
    kept = [entry for entry in stored if entry.kept]
    known, live, arrived = {entry.file for entry in stored}, [], []
    for entry in present:
        previous = before.pop(entry.source, None)
        if previous and entry.file != previous.file and pieces.same(previous, entry):
            entry = replace(entry, file=previous.file, modified_at=previous.modified_at)
        elif entry.file not in known:
            arrived.append(entry)
            if not (previous and _is_read_anew(previous, entry)):
                old = [e for e in (*kept, previous) if e and e.source == entry.source and e.rows]
                kept = [e for e in kept if e.source != entry.source] + _outside_new_version(pieces, old, entry)
        live.append(entry)
    gone = [e for e in before.values() if e.rows and not any(_is_renamed(pieces, e, new) for new in arrived)]
    kept += [replace(entry, kept=True) for entry in gone]

    was_kept = {entry.file for entry in stored if entry.kept}
    if pieces.schema.role == "log":
        kept = [
            piece
            for entry in kept
            for piece in _not_held_elsewhere(pieces, entry, _may_hold(entry, arrived, live, entry.file not in was_kept))
        ]
    elif (whole := [entry for entry in kept if not entry.in_parts]) and (arrived or gone):
        kept = [entry for entry in kept if entry.in_parts] + _in_uncovered_months(pieces, whole, live)
    return sorted([*kept, *live], key=lambda entry: (entry.source, not entry.kept, entry.file))


def _may_hold(entry: Landed, arrived: list[Landed], live: list[Landed], just_kept: bool) -> list[Landed]:
    """The files worth comparing with a kept one. A new month's file must not make old ones be read."""

    def may(other: Landed) -> bool:
        if entry.first and entry.last and other.first and other.last:
            return entry.first <= other.last and other.first <= entry.last
        return entry.rows == other.rows or (just_kept and other in arrived)

    return [other for other in (live if just_kept else arrived) if other.rows and may(other)]
