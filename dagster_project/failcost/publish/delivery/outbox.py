"""Delivers whatever the current publication still owes. Every run ends here, even one that found nothing new."""

from collections.abc import Callable, Iterable, Iterator

from failcost.publish.delivery.ledger import DeliveryError, Ledger, open_ledger
from failcost.publish.delivery.notifications import RETRY, notify_of_publication
from failcost.publish.delivery.postgres import mirror
from failcost.workspace.folder import Workspace
from failcost.workspace.published import open_publication


def _mirror(workspace: Workspace, ledger: Ledger) -> Iterator[tuple[bool, str]]:
    settings = workspace.settings.postgres
    version = str(workspace.publication.stat().st_mtime_ns)
    if settings.database and ledger.mirrored != version:
        try:
            with open_publication(workspace) as publication:
                mirror(publication, settings)
            ledger.mirrored = version
            yield True, f"Copied the tables to PostgreSQL, schema {settings.schema_name}"
        except DeliveryError as error:
            yield False, f"Could not copy the tables to PostgreSQL at {settings.database}: {error}. {RETRY}"


ROUTES = {"postgres_mirror": _mirror, "notifications": notify_of_publication}


def deliver(workspace: Workspace, say: Callable[[str], None], names: Iterable[str] = ROUTES) -> dict[str, list[str]]:
    """Returns what failed on each route. It never raises: the publication has happened, and the run has succeeded."""
    problems: dict[str, list[str]] = {name: [] for name in names}
    for name in problems:
        try:
            with open_ledger(workspace) as ledger:
                is_owed_elsewhere, ledger.owed = ledger.owed and len(problems) < len(ROUTES), True
                for arrived, line in ROUTES[name](workspace, ledger):
                    if arrived:
                        say(line)
                    else:
                        problems[name].append(line)
                ledger.owed = is_owed_elsewhere or any(problems.values())
        except Exception as error:
            problems[name].append(f"Delivery of {name} stopped on {type(error).__name__}. {RETRY}")
        for problem in problems[name]:
            say(f"Warning: {problem} The publication stands.")
    return problems
