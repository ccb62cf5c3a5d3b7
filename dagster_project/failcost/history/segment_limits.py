"""Refuses a declared segment that no file has, that has too many values, or that holds what people wrote."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from failcost.errors import InputError
from failcost.history.records import LandedFile, SourceRecord
from failcost.history.store import LandedFiles
from failcost.inputs.context import Context
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.reader import Reading
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.segments import no_segment, value_of
from failcost.inputs.source import Source
from failcost.settings import Settings
from failcost.text.formatting import some_of

_MOST_VALUES = 1000  # of one segment in a month
_FEWEST_PHRASES = 10  # a phrase has three words or more
_FIRST_ROWS = 20_000


def _refuse_unfit(context: Context, source: Source, rows: str, names: Iterable[str], count: str = "*") -> None:
    """Phrases that hardly repeat are free text."""
    month = f"date_trunc('month', {source.schema.time_column}) as month"
    counted = scratch_table(
        context.connection, f"select {month}, segments, count({count}) as rows from {rows} group by all"
    )
    for name in names:
        query = f"""
            select count(distinct value), count(distinct value) filter (is_phrase), sum(rows) filter (is_phrase)
            from (select *, {value_of("segments", name)} as value, value like '% % %' as is_phrase from {counted})
            where value != '' group by month
        """
        for values, phrases, phrase_rows in context.rows(query):
            if phrases >= _FEWEST_PHRASES and 2 * phrases > phrase_rows:
                raise no_segment(source, name, "free text")
            if values > _MOST_VALUES:
                raise no_segment(source, name, f"more than {_MOST_VALUES:,} values in a month")


def refuse_unfit_start(context: Context, source: Source, reading: Reading) -> None:
    """A look at the first rows, before any is written."""
    if source.schema in TRAFFIC and reading.details:
        first = f"(from ({reading.rows}) limit {_FIRST_ROWS})"
        _refuse_unfit(context, source, first, reading.details, "distinct conversation_id")


def refuse_unfit_months(
    files: LandedFiles,
    context: Context,
    source: Source,
    new: Sequence[LandedFile],
    others: Sequence[LandedFile],
    names: Iterable[str],
) -> None:
    since = min(filter(None, (each.first for each in new))) - timedelta(days=31)
    near = [each for each in others if each.last and each.last > since]
    _refuse_unfit(context, source, files.read([*new, *near]), names)


def refuse_absent_segments(settings: Settings, schema: InputSchema, present: Sequence[SourceRecord]) -> None:
    """Older files may well lack a segment. If all do, it is misspelt or no longer exported."""
    own, present = settings.input(schema.name), [record for record in present if record.rows]
    for name, header in own.segment_headers.items():
        is_waived = any(each.columns.get(name) == () for each in own.all_sources)
        if present and not is_waived and not any(name in record.details for record in present):
            unused = some_of(sorted({each for record in present for each in record.unused}), 30)
            problem = (
                f"inputs.{schema.name}.segments: no row of {some_of([each.source for each in present], 3)} has "
                f"{header!r}. {f'Other columns there are: {unused}. ' if unused else ''}Name its column or path with "
                f"columns.{name}, or set that to [] if these files do not record it."
            )
            raise InputError("failcost.toml", problem)
