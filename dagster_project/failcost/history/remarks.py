"""What a run and `failcost check` both say about an input."""

from collections import Counter, defaultdict

from failcost.history.catalog import Catalog
from failcost.history.records import InputHistory
from failcost.history.replacing import original_name
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.text.formatting import listed, plural, some_of


def size(history: InputHistory) -> str:
    present = history.present_sources
    return f"{plural(sum(record.rows for record in present), 'row')} in {plural(len(present), 'file')}"


def _of_versions(catalog: Catalog, history: InputHistory) -> list[str]:
    lines, taken_back = [], catalog.taken_back
    latest = {version.source_id: version for _, version in sorted(history.versions.items())}
    for version in latest.values():
        rows = version.counts.get("withdrawn") if version.run == catalog.this_run else 0
        if undone := taken_back.keys() & {version.number, history.last_edit(version).number}:
            lines.append(f"{version.source} counts as it was before version {min(undone)}, which was taken back")
        elif rows and version.change == "reread":
            lines.append(f"Read {version.source} again, and replaced the old reading (version {version.number})")
        elif rows:
            lines.append(f"Withdrew {plural(rows, 'row')} no longer in {version.source} (version {version.number})")
    return lines


def remarks(schema: InputSchema, catalog: Catalog) -> list[str]:
    history = catalog.history(schema.name)
    present = history.present_sources
    skipped = sum((Counter(record.skipped) for record in present), Counter[str]())
    lines = [f"Left out {plural(rows, 'row')} {why}" for why, rows in skipped.items()]
    for segment in sorted({name for record in present for name in record.details} - {"score"}):
        if lacking := [record.source for record in present if record.rows and segment not in record.details]:
            lines.append(f"No {segment} in {some_of(lacking, 3)}, so it is (not recorded) there")
    for state, outcome in (("kept", ""), ("waiting", ", to be judged when their log arrives")):
        if pieces := [piece for piece in history.pieces if piece.state == state]:
            names = some_of(sorted(set(map(history.source_of, pieces))), 3)
            lines.append(f"Kept {plural(sum(p.rows for p in pieces), 'earlier row')} no longer in {names}{outcome}")
    scores = [record for record in present if record.in_parts and not record.source.endswith(REVIEW_SUFFIX)]
    if unused := sorted({name for record in scores for name in record.unused}):
        lines.append(f"Not used as a verdict or a mode: {some_of(unused)}")
    downloads = defaultdict(list)
    for record in present if schema.role == "label" else ():
        downloads[original_name(record.source)].append(record.source)
    for names_of_one in (each for each in downloads.values() if len(each) > 1):
        lines.append(f"{listed(names_of_one)} are downloads of one sheet. Where they differ, the later one counts")
    return lines + _of_versions(catalog, history)
