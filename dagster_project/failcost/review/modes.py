"""The modes that the page offers, their keys, and the naming of a new one."""

import tempfile
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from failcost.errors import FailcostError, InputError
from failcost.inputs.context import Context
from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.inputs.reader import rows_where
from failcost.inputs.schemas import CODING
from failcost.inputs.source import Source
from failcost.review.store import Entry
from failcost.review.votes import Votes
from failcost.settings.inputs import SourceSettings
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect

# The letters that no command of the page has taken.
_KEYS = "1234567890acdeghiqrsvwxyz"
_RESERVED = ("unclassified", "any")


@dataclass(frozen=True)
class OfferedMode:
    name: str
    description: str
    key: str


def offered_modes(votes: Votes, entries: Iterable[Entry], month: str | None = None) -> list[OfferedMode]:
    """New ones come last, so that no key moves. One that was not tracked in `month` is left out."""
    described = {row.mode: row.description or "" for row in votes.declared_modes}
    on_sheets = (
        v for each in votes.by_conversation.values() for v in each if not v.source_file.endswith(REVIEW_SUFFIX)
    )
    found = [(name, "") for name in (*votes.priced_modes, *sorted({mode for v in on_sheets for mode in v.modes}))]
    for entry in sorted(entries, key=lambda each: each.labelled_at):
        found += [(entry.event.mode, entry.event.description or "")] if entry.event.mode else []
        found += [(name, "") for name in entry.modes]
    for written, description in found:
        name = votes.mode_of_name.get(written, written)
        described[name] = described.get(name) or description
    for row in votes.declared_modes:
        if month and not (row.first_month or month) <= month <= (row.last_month or month):
            described.pop(row.mode, None)
    keyed = zip_longest(described.items(), _KEYS[: len(described)], fillvalue="")
    return [OfferedMode(mode[0], mode[1], key) for mode, key in keyed]


def mode_name(workspace: Workspace, votes: Votes, typed: str) -> str:
    """The name under which a run would count it. It is tried on the reader, so a saved label cannot stop a run."""
    entry = Entry(conversation_id="trial", verdict="fail", modes=[typed], reviewer="trial")
    with tempfile.TemporaryDirectory() as folder, closing(connect()) as connection:
        path = Path(folder, "trial.jsonl")
        path.write_bytes(entry.line())
        context = Context(connection, workspace.settings, (*votes.mode_of_name, *votes.priced_modes))
        try:
            table = rows_where(context, Source(CODING, path.name, SourceSettings(), "", path.parent, path), "true")
            names = context.value(f"select modes from {table}")
        except InputError:
            names = []
    if len(names) != 1 or names[0] in _RESERVED:
        raise FailcostError(
            f"“{typed}” cannot be a mode's name. Use up to five words, with no comma, that say what went wrong."
        )
    return votes.mode_of_name.get(names[0], names[0])
