"""The traces, spans and users that lead to each conversation. Scores and tickets are read through them."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import timedelta

from failcost.history.catalog import Catalog
from failcost.history.differences import are_equal
from failcost.history.records import LandedFile, SourceRecord
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.source import Source


def traffic_links(catalog: Catalog, inputs: Sequence[InputSchema] = TRAFFIC) -> list[LandedFile]:
    records = (record for schema in inputs for record in catalog.history(schema.name).sources.values())
    return [links for record in records for links in record.all_links]


def lacks_links(source: Source, skipped: Mapping[str, int] | None) -> bool:
    """Whether it may hold the words of traces whose conversation only another file names."""
    return source.schema is MESSAGES and source.options.format == "opentelemetry" and bool(skipped)


def links_digest(catalog: Catalog, source: Source, record: SourceRecord) -> str | None:
    """Of the links that can bear on a source's rows. Traffic that starts after them cannot."""
    is_linked = source.schema not in TRAFFIC and record.rows and (source.options.format or source.options.link)
    if not (is_linked or lacks_links(source, record.skipped)):
        return None
    others = [each for each in TRAFFIC if each is not source.schema]
    until = record.linked_until and record.linked_until + timedelta(days=1)
    bearing = [
        each.file for each in traffic_links(catalog, others) if not (until and each.first and each.first > until)
    ]
    return hashlib.sha256(repr(sorted(bearing)).encode()).hexdigest()[:24]


def replace_links(files: LandedFiles, record: SourceRecord, new: LandedFile | None, is_reread: bool) -> None:
    """Links that a source no longer has are set aside, since the rows that they lead to may have been kept."""
    old = record.links
    if old and new and are_equal(files, [old], new):
        return
    if old and new and not is_reread:
        same = "old.key = new.key and old.seen_at is not distinct from new.seen_at"
        rest = f"from {files.read([old])} as old anti join {files.read([new])} as new on {same}"
        old = files.write("links", rest).model_copy(update={"first": old.first})
    if old and old.rows and not is_reread:
        record.earlier_links.append(old)
    record.links = new
