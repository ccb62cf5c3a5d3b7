"""What a run and `failcost check` both say about an input."""

from collections import Counter
from collections.abc import Sequence

from failcost.history.catalog import Landed
from failcost.history.views import downloads
from failcost.inputs.declaration import InputSchema
from failcost.text.formatting import plural, some_of


def size(entries: Sequence[Landed]) -> str:
    present = [entry for entry in entries if not entry.kept]
    return f"{plural(sum(entry.rows for entry in present), 'row')} in {plural(len(present), 'file')}"


def remarks(schema: InputSchema, entries: Sequence[Landed]) -> list[str]:
    skipped: Counter[str] = Counter()
    for entry in entries:
        skipped.update({} if entry.kept else entry.skipped)
    lines = [f"Left out {plural(rows, 'row')} {why}" for why, rows in skipped.items()]
    if kept := [entry for entry in entries if entry.kept]:
        names = some_of(sorted({entry.source for entry in kept}), 3)
        lines.append(f"Kept {plural(sum(entry.rows for entry in kept), 'earlier row')} no longer in {names}")
    if unused := sorted({name for entry in entries if entry.in_parts for name in entry.unused}):
        lines.append(f"Not used as a verdict or a mode: {some_of(unused)}")
    if schema.role == "label":
        for *older, newest in downloads(entries):
            lines.append(f"{newest.source} overrules its other download, {some_of([e.source for e in older])}")
    return lines
