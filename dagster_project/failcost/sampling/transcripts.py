"""What was said in the drawn conversations. Landed messages have no text, so it is read from the sources again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from failcost.history.links import traffic_links
from failcost.history.opening import open_catalog
from failcost.history.store import LandedFiles
from failcost.inputs import overlaps
from failcost.inputs.context import NO_LINKS, Context
from failcost.inputs.files import sources_of
from failcost.inputs.reader import rows_where
from failcost.inputs.schemas import MESSAGES, MONTHLY_INPUTS
from failcost.sampling.kept_transcripts import Utterance, keep
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection

_LONGEST_TURN = timedelta(minutes=15)  # a turn's later spans may start this long after its last landed message


def _merged(spans: Sequence[tuple[datetime, datetime]]) -> list[tuple[datetime, datetime]]:
    periods: list[tuple[datetime, datetime]] = []
    for first, last in sorted(spans):
        if periods and first <= periods[-1][1]:
            first, end = periods.pop()
            last = max(last, end - _LONGEST_TURN)
        periods.append((first, last + _LONGEST_TURN))
    return periods


def _links(connection: Connection, workspace: Workspace) -> str:
    files = LandedFiles(connection, workspace)
    links = traffic_links(open_catalog(files, MONTHLY_INPUTS))
    return files.read(links) if links else NO_LINKS


def utterances(connection: Connection, workspace: Workspace, ids: Sequence[str]) -> dict[str, list[Utterance]]:
    """Each conversation in order. One whose messages have been rotated away has no entry."""
    context = Context(connection, workspace.settings)
    wanted = f"conversation_id in ({', '.join(map(literal, ['', *ids]))})"
    spans = defaultdict(list)
    first_and_last = "source_file, min(sent_at) - interval 1 second, max(sent_at)"
    for name, *span in context.rows(
        f"select {first_and_last} from raw.messages where {wanted} group by 1, conversation_id"
    ):
        spans[name].append(tuple(span))
    tables = {}
    for source in (source for source in sources_of(workspace, MESSAGES) if source.name in spans):
        # A tracing tool is asked only for the times at which those conversations ran.
        own = replace(context, periods=_merged(spans[source.name]))
        if source.options.format == "opentelemetry":
            own = replace(own, links=_links(connection, workspace))
        tables[source.name] = rows_where(own, source, wanted)
    if not tables:
        return {}
    # Overlapping exports repeat messages, and those of one instant keep their order in the file.
    in_order = f"""
        select conversation_id, sent_at, role, coalesce(text, ''), source from ({overlaps.of_files(connection, tables)})
        order by sent_at, source, coalesce(list_line, position)
    """
    files = {row[:-1]: row[-1] for row in context.rows(in_order)}
    found = defaultdict(list)
    for (name, sent_at, role, text), file in files.items():
        found[name].append(Utterance(sent_at, role, text, file))
    return dict(found)


def transcripts(connection: Connection, workspace: Workspace, conversation_ids: Sequence[str]) -> dict[str, str]:
    """Each as a worksheet's cell. They are kept for the reading page too."""
    if found := utterances(connection, workspace, conversation_ids):
        keep(workspace, found)
    return {name: "\n".join(f"{each.role}: {each.text}" for each in said) for name, said in found.items()}
