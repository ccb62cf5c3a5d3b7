"""OTLP JSON, as the Collector's file exporter writes it, or in Phoenix's snake case."""

import re
from dataclasses import replace

from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_HEADERS = ("trace_id", "span_id", "parent_span_id", "name", "time", "attributes")
_EVALUATION = "gen_ai.evaluation.result"


def _attributes(*names: str) -> tuple[str, ...]:
    return tuple(f"attributes.{name}" for name in names)


_SPANS = Spans(
    conversation=_attributes("gen_ai.conversation.id", "langfuse.session.id", "session.id"),
    trace=("trace_id",),
    span=("span_id",),
    parent=("parent_span_id",),
    time=("time",),
    input=_attributes("gen_ai.input.messages", "input.value", "gen_ai.prompt"),
    output=_attributes("gen_ai.output.messages", "output.value", "gen_ai.completion"),
    user=_attributes("user.id", "enduser.id"),
    intent=_attributes("intent"),
    response=_attributes("gen_ai.response.id"),
    input_is_optional=True,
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
    pair = "concat(to_json(pair ->> 'key'), ':', coalesce(to_json(json_extract_string(pair, '$.value.*')[1]), 'null'))"
    return f"""
        source_row, {_text(holder, "traceId")} as trace_id, {_text(holder, "spanId")} as span_id,
        {_text(holder, "parentSpanId")} as parent_span_id, {_text(item, "name", "eventName")} as name,
        {_text(item, "startTimeUnixNano", "timeUnixNano", "observedTimeUnixNano")} as time,
        concat('{{', array_to_string(list_transform({pairs}, lambda pair: {pair}), ','), '}}') as attributes
    """


def _records(table: TextTable, resources: str, scopes: str, records: str) -> str:
    rows = f"select source_row, unnest(json_extract({table.text(resources)}, '$[*]')) as batch from {table.relation}"
    resource = "json_object('resource', json_extract(batch, '$.resource')) as resource"
    rows = f"select source_row, {resource}, unnest({_items('batch', scopes)}) as scope from ({rows})"
    return f"(select source_row, resource, unnest({_items('scope', records)}) as record from ({rows}))"


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    require(source, table, "OTLP JSON", "resourceSpans", "resourceLogs", "resourceMetrics")
    spans = _records(table, "resourceSpans", "scopeSpans", "spans")
    if source.schema in TRAFFIC:
        rows = f"select {_row('record', 'record')} from {spans}"
    else:
        events = f"(select *, unnest({_items('record', 'events')}) as event from {spans})"
        logs = _records(table, "resourceLogs", "scopeLogs", "logRecords")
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
    )
    return from_scores(context, source, table, scores)


EXPORT = Export("OpenTelemetry", TRACED_INPUTS, (("resourceSpans",), ("resourceLogs",)), _shape, _flatten)
