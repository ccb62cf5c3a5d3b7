"""`failcost forget`: drops rows that are stored although their files no longer hold them."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date

from failcost.errors import FailcostError
from failcost.history.catalog import Catalog, Landed
from failcost.history.pieces import Pieces
from failcost.history.views import create_view
from failcost.inputs.schemas import MONTHLY_INPUTS
from failcost.text.formatting import plural, some_of
from failcost.workspace.warehouse import Connection


@dataclass(frozen=True)
class Forget:
    month: date | None = None
    file: str | None = None


# Forgetting is a step of an ordinary run, so that it is published with everything else or not at all.
_requested: ContextVar[Forget | None] = ContextVar("forget", default=None)


@contextmanager
def forgetting(request: Forget) -> Iterator[None]:
    token = _requested.set(request)
    try:
        yield
    finally:
        _requested.reset(token)


def _without_month(connection: Connection, catalog: Catalog, month: date) -> dict[str, list[Landed]]:
    in_month = f"coalesce(date_trunc('month', happened) = '{month}', false)"
    remaining, holders = {}, []
    for name in MONTHLY_INPUTS:
        entries = catalog.inputs[name]
        pieces, filled = Pieces(connection, catalog, MONTHLY_INPUTS[name]), [entry for entry in entries if entry.rows]
        if not filled or pieces.schema.role == "table":
            continue
        # A conversation that runs past midnight goes whole.
        clock = pieces.by_conversation(filled)
        holding = f"select distinct piece from {pieces.dated(filled, clock)} where {in_month}"
        holders += [filled[i].source for (i,) in connection.execute(holding).fetchall() if not filled[i].kept]
        kept = pieces.trimmed([entry for entry in entries if entry.kept], clock, f"not {in_month}")
        remaining[name] = [entry for entry in entries if not entry.kept] + kept
    if holders:
        raise FailcostError(
            f"{month:%Y-%m} is still in {some_of(sorted(holders))}. Remove those files, or that month's rows from them."
        )
    return remaining


def _without_file(catalog: Catalog, file: str) -> dict[str, list[Landed]]:
    return {name: [e for e in entries if not (e.kept and e.source == file)] for name, entries in catalog.inputs.items()}


def forget_if_requested(connection: Connection, catalog: Catalog) -> str | None:
    """Call it once every input is loaded. Returns what to tell the user."""
    if not (request := _requested.get()):
        return None
    before = [entry for entries in catalog.inputs.values() for entry in entries]
    what = f"{request.month:%Y-%m}" if request.month else str(request.file)
    catalog.inputs |= (
        _without_month(connection, catalog, request.month) if request.month else _without_file(catalog, what)
    )
    rows = sum(entry.rows for entry in before) - sum(entry.rows for each in catalog.inputs.values() for entry in each)
    if not rows:
        kept = some_of(sorted({entry.source for entry in before if entry.kept})) or "no file"
        raise FailcostError(f"Nothing is kept of {what}. Earlier rows are kept of: {kept}.")
    for name in MONTHLY_INPUTS:
        create_view(connection, catalog, MONTHLY_INPUTS[name])
    return f"Forgot {plural(rows, 'row')} of {what}"
