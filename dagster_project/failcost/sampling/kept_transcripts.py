"""The drawn conversations' text, kept by `failcost draw` so that reading need not search the logs again.

It is a copy: without it the text is read from the sources, for as long as they hold it.
"""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from failcost.errors import FailcostError
from failcost.sampling.records import recorded_draws
from failcost.workspace.folder import Workspace

_SCHEMA = """
    pragma secure_delete = on;
    create table if not exists messages (conversation_id, sent_at, role, text, source);
    create index if not exists by_conversation on messages (conversation_id);
"""


class Utterance(NamedTuple):
    sent_at: datetime
    role: str  # user, assistant, system, tool_call, tool_result, or the log's own word
    text: str
    source: str = ""


def _path(workspace: Workspace) -> Path:
    return workspace.private / "transcripts.sqlite"


@contextmanager
def _opened(workspace: Workspace) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_path(workspace), timeout=60)) as connection, connection:
            connection.executescript(_SCHEMA)
            yield connection
    except sqlite3.Error as error:
        raise FailcostError(f"{_path(workspace)}: {error}. It is only a copy of drawn text: delete it.") from None


def keep(workspace: Workspace, said: Mapping[str, Sequence[Utterance]]) -> None:
    with _opened(workspace) as connection:
        connection.executemany("delete from messages where conversation_id = ?", ([each] for each in said))
        rows = ((name, each.sent_at.isoformat(), *each[1:]) for name in said for each in said[name])
        connection.executemany("insert into messages values (?, ?, ?, ?, ?)", rows)


def kept(workspace: Workspace, conversation_id: str) -> list[Utterance]:
    if not _path(workspace).exists():
        return []
    with _opened(workspace) as connection:
        query = "select sent_at, role, text, source from messages where conversation_id = ? order by rowid"
        return [
            Utterance(datetime.fromisoformat(at), *rest) for at, *rest in connection.execute(query, [conversation_id])
        ]


def erase_transcripts(workspace: Workspace, forgotten: str) -> None:
    """Those that no draw names any more, and those with a message from the source `forgotten`, if it is one."""
    if _path(workspace).exists():
        drawn = {each for draw in recorded_draws(workspace) for each in draw.conversation_ids}
        with _opened(workspace) as connection:
            held = connection.execute("select conversation_id, max(source = ?) from messages group by 1", [forgotten])
            erased = [[each] for each, is_of_source in held.fetchall() if is_of_source or each not in drawn]
            connection.executemany("delete from messages where conversation_id = ?", erased)
