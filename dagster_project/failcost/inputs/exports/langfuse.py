"""Langfuse's API, and its UI and blob-storage exports. Their headers differ only in spelling."""

from failcost.inputs.cells.words import as_boolean, as_id, is_nothing, word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, newest, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_UI_ROW_LIMIT = 1_500_000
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
    metadata=("metadata",),
    kind=("type",),
)


def _scores(context: Context, source: Source, table: TextTable) -> ExportRows:
    require(source, table, "Langfuse's scores export", "dataType")
    text, kind = table.text, word(table.text("dataType"))
    table = newest(table, text("id"), text("updatedAt", "timestamp"))
    # The API says what a score is about in `subject`, and has every kind of value in `value`.
    is_experiment = f"not {is_nothing(text('datasetRunId'))} or {text('subject.kind')} = 'experiment'"
    table = table.without(is_experiment, "from experiments")
    table = table.without(f"{kind} in ('text', 'correction')", "of free text")
    label = text("stringValue") if table.find("stringValue") else text("value")
    by_kind = f"when 'boolean' then {as_boolean(text('value'))}::varchar when 'categorical' then {label}"

    def first_id(*names: str) -> str:
        return f"coalesce({', '.join(as_id(text(name)) for name in names)})"

    scores = ScoreColumns(
        target=first_id("sessionId", "traceId", "subject.traceId", "subject.id"),
        judged=first_id("observationId", "traceId", "sessionId", "subject.id"),
        name=text("name"),
        value=f"case {kind} {by_kind} else {text('value')} end",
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
    _shape,
    signatures=(("dataType", "stringValue"), ("dataType", "projectId")),
    span_signatures=(("sessionId", "bookmarked"), ("countTraces",), ("traceId", "parentObservationId")),
    default_limit=lambda table: _UI_ROW_LIMIT if {"sessionId", "traceId", "countTraces"} & set(table.headers) else None,
)
