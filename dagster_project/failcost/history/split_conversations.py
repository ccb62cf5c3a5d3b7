"""Conversations whose turns lie in several files, such as those that run past midnight in a daily log.

Each file is first marked alone. Text is never stored, so those conversations' turns are then read again, together.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from failcost.history.records import LandedFile
from failcost.history.store import LandedFiles
from failcost.inputs import overlaps
from failcost.inputs.files import sources_of
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.schemas import MESSAGES
from failcost.inputs.surfaces import with_surfaces
from failcost.text.sql import literal

_LONGEST_PAUSE = timedelta(days=7)  # files that lie further apart are not compared


def is_near(one: LandedFile, other: LandedFile) -> bool:
    if not (one.first and one.last and other.first and other.last):
        return False
    return one.first <= other.last + _LONGEST_PAUSE and other.first <= one.last + _LONGEST_PAUSE


def split_conversations(files: LandedFiles, held: Mapping[str, Sequence[LandedFile]], new: Sequence[str]) -> str | None:
    """A table with a row for each source of each conversation that some source holds without an earlier message.

    `lacks_earlier` marks such a source. Only conversations in the sources named in `new` are looked at.
    """
    fresh = [piece for name in new for piece in held[name] if piece.rows]
    near = {name: [piece for piece in own if any(is_near(piece, each) for each in fresh)] for name, own in held.items()}
    parts = [
        f"select {literal(name)} as source, {name in new} as is_new, conversation_id, sent_at from {files.read(own)}"
        for name, own in near.items()
        if own
    ]
    if len(parts) < 2:
        return None
    query = f"""
        with messages as not materialized ({" union all ".join(parts)}),
        shared as (
            select conversation_id from messages group by 1 having min(source) != max(source) and bool_or(is_new)
        ),
        places as (
            select source, conversation_id,
                dense_rank() over (partition by conversation_id order by sent_at)
                    > dense_rank() over (partition by conversation_id, source order by sent_at) as lacks_earlier
            from messages semi join shared using (conversation_id)
        ),
        sources as (select source, conversation_id, bool_or(lacks_earlier) as lacks_earlier from places group by all)
        from sources qualify bool_or(lacks_earlier) over (partition by conversation_id)
    """
    return scratch_table(files.connection, query)


def sources_in(files: LandedFiles, split: str, condition: str = "true") -> list[str]:
    found = files.connection.execute(f"select distinct source from {split} where {condition} order by 1").fetchall()
    return [name for (name,) in found]


def marked_together(
    files: LandedFiles, split: str, landed: Mapping[str, LandedFile], turns_where: Callable[[str, str], str]
) -> dict[str, LandedFile]:
    """Those of `landed` that lack earlier messages, marked again, and less the turns that they repeat.

    `turns_where` reads some rows of a named source.
    """

    def ids(name: str, condition: str = "true") -> str:
        return (
            f"conversation_id in (select conversation_id from {split} where source = {literal(name)} and {condition})"
        )

    turns = {name: turns_where(name, ids(name)) for name in sources_in(files, split)}
    if not turns:
        return {}
    once = overlaps.of_files(files.connection, turns, sources_of(files.workspace, MESSAGES))
    all_turns, marked = scratch_table(files.connection, overlaps.as_typed(once)), {}
    for name in set(landed).intersection(sources_in(files, split, "lacks_earlier")):
        lacking = ids(name, "lacks_earlier")
        own = f"from {all_turns} where {lacking} and source = {literal(name)}"
        # A list may give all its turns one time, so only their words show that a log with real times has them too.
        others = f"""
            from (from {all_turns} where {lacking} and source != {literal(name)}) as other
            anti join ({own}) as own on own.conversation_id = other.conversation_id and own.text = other.text
                and (own.delay_microseconds is null) != (other.delay_microseconds is null)
        """
        again = with_surfaces(own, others)
        rows = f"from {files.read([landed[name]])} where not {lacking} union all by name from ({again})"
        marked[name] = files.write("messages", rows, "sent_at")
    return marked
