"""What was said in the drawn conversations. Text is never stored, so it is read from the sources again."""

from collections import defaultdict
from collections.abc import Sequence

from failcost.inputs.files import sources_of
from failcost.inputs.reader import checked_rows
from failcost.inputs.schemas import MESSAGES
from failcost.text.sql import literal
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Connection


def transcripts(connection: Connection, workspace: Workspace, conversation_ids: Sequence[str]) -> dict[str, str]:
    """A conversation whose messages have been rotated away has no entry."""
    wanted = f"conversation_id in ({', '.join(map(literal, ['', *conversation_ids]))})"
    holding = {
        name
        for (name,) in connection.execute(f"select distinct source_file from raw.messages where {wanted}").fetchall()
    }
    messages = []
    for source in sources_of(workspace, MESSAGES):
        if source.name in holding:
            rows = checked_rows(connection, workspace, source)
            messages += connection.execute(
                f"select conversation_id, sent_at, role, text from ({rows}) where {wanted}"
            ).fetchall()
    turns = defaultdict(list)
    # Overlapping exports repeat messages, and those of one instant keep their order in the file.
    for conversation_id, _, role, text in sorted(dict.fromkeys(messages), key=lambda message: message[1]):
        turns[conversation_id].append(f"{role}: {text or ''}")
    return {conversation_id: "\n".join(lines) for conversation_id, lines in turns.items()}
