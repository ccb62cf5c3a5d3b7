"""Arize Phoenix: saved dataframes, API pages and the UI's JSONL download."""

from dataclasses import replace

from failcost.inputs.cells.words import word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, require
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_DATAFRAME_LIMIT, _LIST_LIMIT = 1_000, 100
_NAME_KEY = r"(trace\.)?annotations\.\d+\.annotation\.name"
_SPANS = Spans(
    conversation=("attributes.session.id",),
    trace=("context.trace_id",),
    span=("context.span_id",),
    parent=("parent_id",),
    time=("start_time",),
    input=("attributes.input.value",),
    output=("attributes.output.value",),
    user=("attributes.user.id",),
    metadata=("attributes", "attributes.metadata"),
    kind=("span_kind",),
)
_SESSIONS = Spans(conversation=("session_id",), trace=("session_id",), time=("start_time",))


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    """A downloaded span carries its annotations as numbered attributes."""
    if source.schema in TRAFFIC or table.named("annotator_kind") or not (holders := table.named("attributes")):
        return table
    attributes = holders[0].json
    names = f"list_filter(json_keys({attributes}), lambda key: regexp_full_match(key, '{_NAME_KEY}'))"
    table = table.unnested(names, "name_key")
    fields = {"annotation_name": "name", "result.label": "label", "result.score": "score"}
    fields |= {name: name for name in ("annotator_kind", "identifier")}
    cells = [
        Cell(header, f"json_extract_string({attributes}, '/' || name_key[:-5] || '{field}')")
        for header, field in fields.items()
    ]
    return replace(table, cells=(*cells, *table.cells))


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    if source.schema in TRAFFIC:
        return traffic(context, source, table, _SESSIONS if table.named("traces") else _SPANS)
    require(source, table, "Phoenix's annotations", "annotator_kind")
    text = table.text
    ids = ("trace_id", "context.trace_id", "span_id", "context.span_id")
    require(source, table, "annotations saved with their index, span_id", "session_id", *ids)
    is_from_app = f"{word(text('source'))} = 'app' or starts_with({text('identifier')}, 'px-app')"
    scores = ScoreColumns(
        target=text("session_id", "attributes.session.id", *ids),
        # One person may give a name several times, each with an identifier of its own.
        judged=f"concat_ws(' ', {text(*reversed(ids), 'session_id')}, {text('identifier')})",
        name=text("annotation_name", "name"),
        value=text("result.label", "result.score"),
        number=text("result.score"),
        time=text("updated_at", "created_at"),
        created=text("created_at"),
        reviewer=f"coalesce({text('user_id')}, nullif({text('identifier')}, {text('result.label')}))",
        by_person=f"{word(text('annotator_kind'))} = 'human'",
        origin="annotator_kind",
        by_customer=f"not coalesce({is_from_app}, false)",
    )
    return from_scores(context, source, table, scores)


def _default_limit(table: TextTable) -> int | None:
    """The client fetches every page of annotations, but not of spans."""
    if table.named("annotator_kind"):
        return None
    return _DATAFRAME_LIMIT if table.named("context.span_id") else _LIST_LIMIT if table.named("context") else None


EXPORT = Export(
    "Phoenix",
    TRACED_INPUTS,
    _shape,
    _flatten,
    signatures=(("annotator_kind",),),
    span_signatures=(("span_kind", "parent_id"),),
    default_limit=_default_limit,
)
