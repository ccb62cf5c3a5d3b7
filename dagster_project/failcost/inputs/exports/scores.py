"""Flags and labels from any tracing tool's scores. Machines' scores nominate, and people's scores label."""

from dataclasses import dataclass, replace

from failcost.inputs.cells.words import as_name, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.exports.export import ExportRows
from failcost.inputs.formats.grid import check_width, scratch_table
from failcost.inputs.formats.headers import column_named
from failcost.inputs.formats.table import NO_CELL, TextTable, plain
from failcost.inputs.layouts.cutoffs import cutoff_ambiguities
from failcost.inputs.layouts.labels import PART_HEADER
from failcost.inputs.layouts.patterns import by_precedence, covers, is_pattern
from failcost.inputs.layouts.scoring import NUMBER_HEADER
from failcost.inputs.questions import ask_all
from failcost.inputs.source import Source, with_options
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
    created: str = NO_CELL  # unlike `time` it stays when the score is changed, so it tells which flag that is
    reviewer: str = NO_CELL
    by_person: str | None = None
    origin: str = ""  # the header that tells who gave it. A filter on it replaces the rule above.
    by_customer: str = "false"  # whether that person could be a customer, whose thumbs nominate
    surer_target: str | None = None  # comes before `target`, where the traffic knows it


def value_of_key(json: str, key: str, inner: str = "") -> str:
    return f"json_extract_string({json}, '/' || replace(replace({key}, '~', '~0'), '/', '~1') || '{inner}')"


def filters_origin(source: Source, origin: str) -> bool:
    return any(plain(name).startswith(plain(origin)) for name in (*source.options.keep, *source.options.drop))


def _unquoted(cell: str) -> str:
    return f"""trim({cell}, '"')"""


def _names(context: Context, table: TextTable) -> list[str]:
    names = f"select distinct {table.text('surface')} as name from {table.relation} where name is not null order by 1"
    return [name for (name,) in context.connection.execute(names).fetchall()]


def _flags(context: Context, source: Source, table: TextTable) -> TextTable:
    options, surface = source.options, as_name(table.text("surface"))
    if not options.cutoffs:
        scores = f"select {surface} as surface, {table.text('score')} as score, source_row from {table.relation}"
        unmarked = f"{scores} where not {covers(options.marks, surface)}"
        if ambiguities := cutoff_ambiguities(context, options.cutoffs, unmarked, None, True):
            raise ask_all(source, ambiguities)
    ignored = covers((name for name, means in options.marks.items() if means == "ignore"), surface)
    return table.without(f"{ignored} or not {covers(options.cutoffs, surface)}", "of scores that have no cut-off")


def _only_flags(context: Context, source: Source, names: list[str]) -> list[str]:
    """Customers' thumbs lie among people's scores. One that has a cut-off and is no mode needs no question."""
    options = source.options
    flags = {
        plain(name)
        for each in context.settings.input("flags").all_sources
        for name in each.cutoffs
        if not is_pattern(name)
    }
    flags -= set(map(plain, [*context.known_modes, *(options.mode_columns or ()), *options.marks]))
    return [name for name in names if plain(name) in flags and not column_named(source, name)]


def _labels(context: Context, source: Source, table: TextTable) -> TextTable:
    """A sheet with a column for each score's name, which is then read like any other."""
    name, names = table.text("surface"), _names(context, table)
    check_width(source, names)
    thumbs = _only_flags(context, source, names)
    # One file of many may hold none of a score that the settings name.
    cells = {
        header: NO_CELL
        for column in ("verdict", "modes")
        for header in source.options.columns.get(column, ())
        if plain(header) not in map(plain, names)
    }
    cells |= {
        each: f"if({name} = {literal(each)}, {table.text('score')}, null)" for each in names if each not in thumbs
    }
    cells |= {header: table.text(header) for header in ("conversation_id", "reviewer")}
    return table.select(
        cells | {"labelled_at": table.text("flagged_at"), PART_HEADER: f"concat({table.text('judged')}, ' ', {name})"}
    )


def _by_origin(source: Source, table: TextTable, scores: ScoreColumns) -> TextTable:
    if not scores.by_person or filters_origin(source, scores.origin):
        return table
    by_person = f"coalesce({scores.by_person}, false)"
    if source.schema.role == "label":
        return table.without(f"not {by_person}", "given by a machine")
    # Where a judge and people share a score's name, the people are checking the judge.
    judged = f"{scores.name} in (select {scores.name} from {table.relation} where not {by_person})"
    by_reviewer = (
        "true" if scores.by_customer == "false" else f"(not coalesce({scores.by_customer}, false) or {judged})"
    )
    return table.without(f"{by_person} and {by_reviewer}", "given by a person")


def from_scores(context: Context, source: Source, table: TextTable, scores: ScoreColumns) -> ExportRows:
    options, is_flags = source.options, source.schema.name == "flags"
    table, target = _by_origin(source, table, scores), scores.target
    if surer := scores.surer_target:
        target = f"if(lower({surer}) in (select key from {context.links}), {surer}, {target})"
    chosen = [cell for name in options.columns.get("conversation_id", ()) if (cell := table.find(name))]
    target = chosen[0].text if chosen else target
    table = table.without(is_nothing(scores.value), "with no value").without(
        is_nothing(target), "about no conversation"
    )
    read_as = {name: NO_CELL if cutoff.equals else scores.number for name, cutoff in options.cutoffs.items()}
    numbers = " ".join(f"when {covers([n], as_name(scores.name))} then {read_as[n]}" for n in by_precedence(read_as))
    value = f"coalesce(case {numbers} end, {scores.value})" if numbers else scores.value
    time = f"coalesce({scores.created}, {scores.time})" if is_flags else scores.time
    cells = {"conversation_id": target, "surface": _unquoted(scores.name), "score": value, "flagged_at": time}
    table = table.select(
        cells
        | (
            {NUMBER_HEADER: scores.number}
            if is_flags
            else {"reviewer": _unquoted(scores.reviewer), "judged": scores.judged}
        )
    )
    table = replace(table, relation=scratch_table(context.connection, f"from {table.relation}"))
    columns = {name: headers for name, headers in options.columns.items() if name in ("verdict", "modes")}
    applied = with_options(source, columns=columns, time_zone=options.time_zone or "UTC")
    understood = {"conversation_id": chosen[0].header if chosen else "the score's session, or its trace's"}
    return ExportRows(applied, (_flags if is_flags else _labels)(context, source, table), None, True, understood)
