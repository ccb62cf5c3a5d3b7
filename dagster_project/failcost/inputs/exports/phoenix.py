"""Arize Phoenix: saved dataframes, API pages and the UI's JSONL download."""

from dataclasses import replace

from failcost.inputs.cells.words import word
from failcost.inputs.context import Context
from failcost.inputs.exports.export import TRACED_INPUTS, Export, ExportRows, require, unnested
from failcost.inputs.exports.scores import ScoreColumns, from_scores
from failcost.inputs.exports.spans import Spans, traffic
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

_DEFAULT_PAGE = 1_000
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
    intent=("attributes.intent", "attributes.metadata.intent"),
)


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    """A downloaded span carries its annotations as numbered attributes."""
    if source.schema in TRAFFIC or table.named("annotator_kind") or not (holders := table.named("attributes")):
        return table
    attributes = holders[0].json
    names = f"list_filter(json_keys({attributes}), lambda key: regexp_full_match(key, '{_NAME_KEY}'))"
    table = unnested(table, names, "name_key")
    fields = {"annotation_name": "name", "result.label": "label", "result.score": "score"}
    fields |= {name: name for name in ("annotator_kind", "identifier")}
    cells = [
        Cell(header, f"json_extract_string({attributes}, '/' || name_key[:-5] || '{field}')")
        for header, field in fields.items()
    ]
    return replace(table, cells=(*cells, *table.cells))


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    if source.schema in TRAFFIC:
        shaped = traffic(context, source, table, _SPANS)
        rows = context.connection.execute(f"select count(*) from (from {table.relation} limit {_DEFAULT_PAGE + 1})")
        if rows.fetchall()[0][0] == _DEFAULT_PAGE and table.named("context.span_id") and not source.options.keep:
            raise source.error(
                f"it has exactly {_DEFAULT_PAGE:,} spans, where Phoenix's client stops by default. Export again with a "
                "higher limit. If it is complete, any `keep` setting lets it through.",
                setting='keep.name = "*"',
            )
        return shaped
    require(source, table, "Phoenix's annotations", "annotator_kind")
    text = table.text
    ids = ("trace_id", "context.trace_id", "span_id", "context.span_id")
    require(source, table, "annotations saved with their index, span_id", "session_id", *ids)
    scores = ScoreColumns(
        target=text("session_id", "attributes.session.id", *ids),
        judged=text(*reversed(ids), "session_id"),
        name=text("annotation_name", "name"),
        value=text("result.label", "result.score"),
        number=text("result.score"),
        time=text("updated_at", "created_at"),
        reviewer=text("user_id", "identifier"),
        by_person=f"{word(text('annotator_kind'))} = 'human'",
        origin="annotator_kind",
    )
    return from_scores(context, source, table, scores)


EXPORT = Export("Phoenix", TRACED_INPUTS, (("span_kind", "parent_id"), ("annotator_kind",)), _shape, _flatten)
