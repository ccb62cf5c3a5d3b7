"""A table on its way from an export's own shape to an input's."""

from dataclasses import dataclass

from failcost.sources.formats.table import TextTable
from failcost.sources.source import Source


@dataclass(frozen=True)
class Shaped:
    source: Source  # less the settings that have been applied
    table: TextTable
    links: str | None = None  # SQL: key, conversation_id and seen_at of the traces and spans in it
    names_traces: bool = False  # its ids may be of traces or spans, and are looked up in the links
    understood: dict[str, str] | None = None
