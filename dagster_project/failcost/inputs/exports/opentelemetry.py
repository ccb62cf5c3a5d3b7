"""OTLP JSON, as the Collector's file exporter writes it, or as Phoenix does in snake case."""

import re
from dataclasses import replace

from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.source import Source

_HEADERS = ("trace_id", "span_id", "parent_span_id", "name", "time", "attributes")
_EVALUATION = "gen_ai.evaluation.result"
# Log events that hold what a span was asked and what it answered, in their body or their attributes.
_QUESTION, _ANSWER, _DETAILS = "gen_ai.user.message", "gen_ai.choice", "gen_ai.client.inference.operation.details"


def _attributes(*names: str) -> tuple[str, ...]:
    return tuple(f"attributes.{name}" for name in names)


_SPANS = Spans(
    conversation=_attributes("gen_ai.conversation.id", "langfuse.session.id", "session.id"),
    trace=("trace_id",),
    span=("span_id",),
    parent=("parent_span_id",),
    time=("time",),
    input=_attributes("gen_ai.input.messages", "input.value", "gen_ai.prompt", "gen_ai.tool.call.arguments"),
    output=_attributes("gen_ai.output.messages", "output.value", "gen_ai.completion", "gen_ai.tool.call.result"),
    user=_attributes("user.id", "enduser.id"),
    metadata=("attributes", "attributes.metadata"),
    response=_attributes("gen_ai.response.id"),
    kind=_attributes("gen_ai.operation.name", "openinference.span.kind"),
    name=(*_attributes("gen_ai.tool.name", "tool.name"), "name"),
    input_is_optional=True,
    may_be_split=True,
)


def _text(value: str, *keys: str) -> str:
    spellings = dict.fromkeys(form for key in keys for form in (key, re.sub("[A-Z]", r"_\g<0>", key).lower()))
    found = ", ".join(f"nullif(nullif(json_extract_string({value}, '$.{key}'), ''), '0')" for key in spellings)
    return f"coalesce({found})"


def _items(value: str, key: str) -> str:
    return f"coalesce(json_extract({_text(value, key)}, '$[*]'), [])"


def _row(item: str, holder: str) -> str:
    """Attributes become one object, in which the item's own come before its resource's."""
    pairs = f"{_items(item, 'attributes')} || {_items('resource', 'resource.attributes')}"
    value = "list_any_value(json_extract_string(pair, '$.value.*'))"  # Phoenix writes null for each other type
    pair = f"concat(to_json(pair ->> 'key'), ':', coalesce(to_json({value}), 'null'))"
    return f"""
        source_row, {_text(holder, "traceId")} as trace_id, {_text(holder, "spanId")} as span_id,
        {_text(holder, "parentSpanId")} as parent_span_id, {_text(item, "name", "eventName")} as name,
        {_text(item, "startTimeUnixNano", "timeUnixNano", "observedTimeUnixNano")} as time,
        concat('{{', array_to_string(list_transform({pairs}, lambda pair: {pair}), ','), '}}') as attributes
    """


def _records(table: TextTable, resources: str, scopes: str, records: str) -> str:
    batches = f"json_extract({table.text(resources)}, '$[*]')" if table.find(resources) else "[]::json[]"
    rows = f"select source_row, unnest({batches}) as batch from {table.relation}"
    resource = "json_object('resource', json_extract(batch, '$.resource')) as resource"
    rows = f"select source_row, {resource}, unnest({_items('batch', scopes)}) as scope from ({rows})"
    return f"(select source_row, resource, unnest({_items('scope', records)}) as record from ({rows}))"


def _spans(source: Source, table: TextTable) -> str:
    if table.named("start_time_unix_nano"):  # Phoenix's API lists them bare
        return f"(select source_row, null::json as resource, json as record from {table.relation})"
    require(source, table, "OTLP JSON", "resourceSpans", "resourceLogs", "resourceMetrics")
    return _records(table, "resourceSpans", "scopeSpans", "spans")


def _logged_words(logs: str) -> str:
    """Each such event, as a child of its span. The events of one request repeat its history, so the last counts."""
    event = "coalesce(name, json_extract_string(attributes, '/event.name'))"
    key = f"case event when '{_QUESTION}' then 'gen_ai.prompt' else 'gen_ai.completion' end"
    return f"""
        select source_row, trace_id, null, coalesce(span_id, trace_id), event, time,
            if(event = '{_DETAILS}', attributes, json_merge_patch(attributes, json_object({key}, body)))
        from (
            select *, {event} as event, row_number() over () as place
            from (select {_row("record", "record")}, record ->> 'body' as body from {logs})
        )
        where event in ('{_QUESTION}', '{_ANSWER}', '{_DETAILS}')
        qualify row_number() over (partition by trace_id, span_id, event order by time desc, place desc) = 1
        order by place
    """


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    spans, logs = _spans(source, table), _records(table, "resourceLogs", "scopeLogs", "logRecords")
    if source.schema in TRAFFIC:
        rows = f"select {_row('record', 'record')} from {spans}"
        if source.schema is MESSAGES and table.named("resourceLogs"):
            rows += f" union all ({_logged_words(logs)})"
    else:
        events = f"(select *, unnest({_items('record', 'events')}) as event from {spans})"
        rows = f"select {_row('event', 'record')} from {events} union all select {_row('record', 'record')} from {logs}"
    cells = tuple(Cell(header, header) for header in _HEADERS)
    return replace(table, relation=scratch_table(context.connection, rows), cells=cells)


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    if source.schema in TRAFFIC:
        return traffic(context, source, table, _SPANS)
    text = table.text
    table = table.without(f"{text('name', 'attributes.event.name')} is distinct from '{_EVALUATION}'")
    table = table.without(f"{text('attributes.error.type')} is not null", "whose evaluation failed")
    label, number = _attributes("gen_ai.evaluation.score.label", "gen_ai.evaluation.score.value")
    scores = ScoreColumns(
        target=text(*_SPANS.conversation, "trace_id", *_SPANS.response),
        judged=text("span_id", *_SPANS.response),
        name=text("attributes.gen_ai.evaluation.name"),
        value=text(label, number),
        number=text(number),
        time=text("time"),
        surer_target=text(*_SPANS.response),  # a judge that runs later has a trace of its own
    )
    return from_scores(context, source, table, scores)


EXPORT = Export(
    "OpenTelemetry",
    TRACED_INPUTS,
    _shape,
    _flatten,
    signatures=(("resourceSpans",), ("resourceLogs",), ("start_time_unix_nano",)),
)
