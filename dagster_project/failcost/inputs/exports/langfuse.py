"""Langfuse's UI and blob-storage exports. Their headers differ only in spelling."""

from failcost.inputs.cells.words import as_id, is_nothing, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, newest, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_SESSIONS = Spans(conversation=("id",), trace=("id",), time=("createdAt",))
_TRACES = Spans(
    conversation=("sessionId",),
    trace=("traceId", "id"),
    span=("id",),
    parent=("parentObservationId",),
    time=("timestamp", "startTime"),
    input=("input",),
    output=("output",),
    user=("userId",),
    intent=("intent", "metadata.intent"),
)


def _scores(context: Context, source: Source, table: TextTable) -> ExportRows:
    require(source, table, "Langfuse's scores export", "dataType")
    text, kind = table.text, word(table.text("dataType"))
    table = newest(table, text("id"), text("updatedAt", "timestamp"))
    table = table.without(f"not {is_nothing(text('datasetRunId'))}", "from experiments")
    table = table.without(f"{kind} in ('text', 'correction')", "of free text")
    as_words = f"(try_cast({word(text('value'))} as double) != 0)::varchar"
    scores = ScoreColumns(
        target=f"coalesce({as_id(text('sessionId'))}, {as_id(text('traceId'))})",
        judged=f"coalesce({', '.join(as_id(text(name)) for name in ('observationId', 'traceId', 'sessionId'))})",
        name=text("name"),
        value=f"if({kind} = 'boolean', {as_words}, if({kind} = 'categorical', {text('stringValue')}, {text('value')}))",
        time=text("timestamp"),
        reviewer=text("authorUserName", "authorUserId"),
        by_person=f"{word(text('source'))} = 'annotation'",
        origin="source",
    )
    return from_scores(context, source, table, scores)


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    if source.schema not in TRAFFIC:
        return _scores(context, source, table)
    if table.find("dataType"):
        raise source.error("this is Langfuse's scores export. Traffic comes from its traces, events or sessions.")
    return traffic(context, source, table, _SESSIONS if table.find("countTraces") else _TRACES)


EXPORT = Export(
    "Langfuse",
    TRACED_INPUTS,
    (("sessionId", "bookmarked"), ("countTraces",), ("traceId", "parentObservationId"), ("dataType", "stringValue")),
    _shape,
)
