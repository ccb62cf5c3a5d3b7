"""Flags and labels from any tracing tool's scores. Machines' scores nominate, and people's scores label."""

from dataclasses import dataclass, replace

from failcost.inputs.cells.words import as_name, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.exports.export import ExportRows, with_options
from failcost.inputs.formats.grid import check_width, scratch_table
from failcost.inputs.formats.table import NO_CELL, TextTable, plain
from failcost.inputs.layouts.labels import PART_HEADER
from failcost.inputs.source import Source, toml_key
from failcost.text.formatting import some_of
from failcost.text.sql import literal


@dataclass(frozen=True)
class ScoreColumns:
    """SQL for each thing that a score says."""

    target: str  # the conversation, or else the trace or span
    judged: str  # the narrowest thing that it is about
    name: str
    value: str
    number: str = NO_CELL  # where a score has both a label and a number
    time: str = NO_CELL
    reviewer: str = NO_CELL
    by_person: str | None = None
    origin: str = ""  # the header that tells who gave it. A filter on it replaces the rule above.


def _unquoted(cell: str) -> str:
    return f"""trim({cell}, '"')"""


def _names(context: Context, table: TextTable) -> list[str]:
    names = f"select distinct {table.text('surface')} as name from {table.relation} where name is not null order by 1"
    return [name for (name,) in context.connection.execute(names).fetchall()]


def _flags(context: Context, source: Source, table: TextTable) -> TextTable:
    if not source.options.cutoffs:
        names = _names(context, table)
        raise source.error(
            f"no cut-off says which scores are flags. The file has: {some_of(names) or 'none from a machine'}.",
            setting=f"cutoffs.{toml_key(names[0] if names else 'NAME')} = {{ below = 0.5 }}",
        )
    wanted = ", ".join(as_name(literal(name)) for name in source.options.cutoffs)
    return table.without(f"{as_name(table.text('surface'))} not in ({wanted})", "of scores that have no cut-off")


def _labels(context: Context, source: Source, table: TextTable) -> TextTable:
    """A sheet with a column for each score's name, which is then read like any other."""
    name, names = table.text("surface"), _names(context, table)
    check_width(source, names)
    # One file of many may hold none of a score that the settings name.
    cells = {
        header: NO_CELL
        for column in ("verdict", "modes")
        for header in source.options.columns.get(column, ())
        if plain(header) not in map(plain, names)
    }
    cells |= {each: f"if({name} = {literal(each)}, {table.text('score')}, null)" for each in names}
    cells |= {header: table.text(header) for header in ("conversation_id", "reviewer")}
    return table.select(
        cells | {"labelled_at": table.text("flagged_at"), PART_HEADER: f"concat({table.text('judged')}, ' ', {name})"}
    )


def from_scores(context: Context, source: Source, table: TextTable, scores: ScoreColumns) -> ExportRows:
    options, is_flags = source.options, source.schema.name == "flags"
    filters = [plain(name) for name in (*options.keep, *options.drop)]
    if scores.by_person and not any(name.startswith(plain(scores.origin)) for name in filters):
        by_person = f"coalesce({scores.by_person}, false)"
        table = table.without(
            by_person if is_flags else f"not {by_person}", f"given by a {'person' if is_flags else 'machine'}"
        )
    chosen = [cell for name in options.columns.get("conversation_id", ()) if (cell := table.find(name))]
    target = chosen[0].text if chosen else scores.target
    table = table.without(is_nothing(scores.value), "with no value").without(
        is_nothing(target), "about no conversation"
    )
    by_number = [as_name(literal(name)) for name, cutoff in options.cutoffs.items() if not cutoff.equals]
    value = f"coalesce(if({as_name(scores.name)} in [{', '.join(by_number)}], {scores.number}, null), {scores.value})"
    cells = {"conversation_id": target, "surface": _unquoted(scores.name), "score": value, "flagged_at": scores.time}
    table = table.select(
        cells if is_flags else cells | {"reviewer": _unquoted(scores.reviewer), "judged": scores.judged}
    )
    table = replace(table, relation=scratch_table(context.connection, f"from {table.relation}"))
    columns = {name: headers for name, headers in options.columns.items() if name in ("verdict", "modes")}
    applied = with_options(source, columns=columns, time_zone=options.time_zone or "UTC")
    understood = {"conversation_id": chosen[0].header if chosen else "the score's session, or its trace's"}
    return ExportRows(applied, (_flags if is_flags else _labels)(context, source, table), None, True, understood)
