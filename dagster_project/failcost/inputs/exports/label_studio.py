"""Label Studio's JSON, JSON-MIN, CSV and TSV exports, as a sheet with a row for each annotation."""

from dataclasses import replace

from failcost.inputs.cells.words import as_boolean, let
from failcost.inputs.context import Context
from failcost.inputs.exports.export import Export, ExportRows
from failcost.inputs.formats.records import keys_of, member
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.source import Source, with_options
from failcost.text.sql import literal

_OWN_COLUMNS = ("annotation_id", "lead_time", "agreement")
_CHOSEN = ("choices[*]", "labels[*]", "paragraphlabels[*]", "hypertextlabels[*]", "taxonomy[*][#-1]", "text[*]")
_IS_ANSWER = r"""^\[?\s*\{.*"(choices|\w*labels|taxonomy)"\s*:\s*\["""


def _answer(value: str) -> str:
    """The choices, labels, texts or number in one answer's JSON or in a list of them. Several are a list in JSON."""
    chosen = " || ".join(f"json_extract_string({value}, '$..{path}')" for path in _CHOSEN)
    several = "case len(chosen) when 0 then null when 1 then chosen[1] else to_json(chosen)::varchar end"
    number = f"list_any_value(json_extract_string({value}, '$..rating') || json_extract_string({value}, '$..number'))"
    return f"coalesce({let(chosen, 'chosen', several)}, {number})"


def _annotations(context: Context, table: TextTable) -> TextTable:
    data = table.text("data")
    table = table.unnested(f"json_extract({table.text('annotations', 'completions')}, '$[*]')", "annotation")
    note = Cell("annotation", "annotation", nested="annotation")
    table = table.without(
        as_boolean(f"coalesce({note.at('was_cancelled')}, {note.at('skipped')})"), "that were skipped"
    )
    questions = "json_extract_string(annotation, '$.result[*].from_name')"
    names = f"select distinct unnest({questions}) as name from {table.relation} order by 1"
    cells = {key: member(data, key) for key in keys_of(context.connection, table.relation, data)}
    for (name,) in context.connection.execute(f"from ({names}) where name is not null").fetchall():
        is_own = f"{member('item', 'from_name')} = {literal(name)}"
        own = f"list_filter(json_extract(annotation, '$.result[*]'), lambda item: {is_own})"
        cells[name] = _answer(f"to_json({own})")
    cells["annotator"] = f"coalesce({note.at('completed_by', 'email')}, {note.at('completed_by')})"
    return table.select(cells | {"updated_at": f"coalesce({note.at('updated_at')}, {note.at('created_at')})"})


def _flatten(context: Context, source: Source, table: TextTable) -> TextTable:
    if table.named("annotations", "completions") and table.named("data"):
        return _annotations(context, table)
    # Several choices are JSON, and one is the bare label. `id` is the task's own, unless the settings say otherwise.
    named = {header for headers in source.options.columns.values() for header in headers}
    cells = (
        Cell(c.header, f"if(regexp_matches({c.text}, '(?s){_IS_ANSWER}'), {_answer(c.json)}, {c.text})")
        for c in table.cells
        if c.header != "id" or "id" in named
    )
    return replace(table, cells=tuple(cells))


def _shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    options = source.options
    columns = ({"labelled_at": ("updated_at",)} if table.named("updated_at") else {}) | options.columns
    ignored = (*options.ignore_columns, *_OWN_COLUMNS)
    return ExportRows(
        with_options(source, columns=columns, ignore_columns=ignored, time_zone=options.time_zone or "UTC"), table
    )


EXPORT = Export(
    "Label Studio",
    ("audit", "coding"),
    _shape,
    _flatten,
    signatures=(("annotations", "data"), ("annotation_id", "lead_time")),
)
