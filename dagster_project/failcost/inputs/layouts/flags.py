"""Flags as a list, as a column for each surface, or as a judge's scores with a cut-off."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from failcost.errors import InputError
from failcost.inputs.cells.verdicts import as_tick
from failcost.inputs.cells.words import FALSE, TRUE, as_name, one_of
from failcost.inputs.context import Context
from failcost.inputs.formats.headers import is_name
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import Field, Layout, RowRule, find_field, only, spare_cells
from failcost.inputs.layouts.judging import (
    ask_about_hidden,
    ask_about_judges,
    ask_about_neighbours,
    ask_about_objects,
    ask_about_verdicts,
    ask_which_way,
    is_explained,
    tick_answers,
)
from failcost.inputs.layouts.naming import ask_about_lists, ask_about_loose_name, one_name, one_row_for_each
from failcost.inputs.layouts.patterns import is_pattern, setting_for
from failcost.inputs.layouts.scoring import SurfaceColumn, long_layout, wide_layout
from failcost.inputs.layouts.values import (
    Values,
    are_classes,
    are_marks,
    are_ratings,
    are_ticks,
    are_verdicts,
    filled,
    is_good_news,
    is_notes,
    rows_of,
    values_in,
)
from failcost.inputs.questions import Ambiguity, Answer, ask, ask_all
from failcost.inputs.source import Source, toml
from failcost.text.sql import literal

_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?|(nov|dec)(ember)?"
)
_NOT_A_NAME = re.compile(rf"(?i)[\dtzqw]*\d[\dtz]*|inputs|flags?|copy|export|part|year|month|day|date|{_MONTHS}")


def _name_from_file(source: Source) -> str:
    """`flags/judge/2026-06.csv` and `flags/judge-2026-06 (1).csv` are both `judge`."""
    if source.options.is_fetched:
        return source.options.name or "flagged"
    path = PurePosixPath(source.name.split(", sheet ")[0].split("://")[-1])
    for part in (path.name.split(".")[0], *reversed(path.parent.parts)):
        if words := [w for w in re.findall(r"[^\W_]+", part) if not _NOT_A_NAME.fullmatch(w)]:
            return "_".join(words).lower()
    return "flagged"


def _are_scores(cell: Cell, values: Values) -> bool:
    said = filled(values)
    fractions = bool(said) and all(re.fullmatch(r"[01]([.,]\d+)?", each) for each in said) and not are_ticks(values)
    return fractions or plain(cell.header).endswith("score")


def _could_judge(cell: Cell, values: Values) -> bool:
    """Whether the column could say that some rows are no flags."""
    return any(test(cell, values) for test in (are_ratings, are_classes, are_marks, are_verdicts, _are_scores))


def _no_answer_as_name(source: Source, header: str) -> RowRule:
    def error(row: int, shown: str) -> InputError:
        problem = f"expected a surface's name, but found {shown}. Head a true-or-false column with its surface's name."
        return source.error(problem, row=row, column=header)

    return RowRule(one_of("surface", ("true", "false")), "surface", error)


def _has_cutoff(source: Source, cell: Cell, values: Values) -> bool:
    """A pattern passes over notes, and one for numbers over columns that could be no score."""
    options = source.options
    setting = setting_for(options.cutoffs, cell.header, options.marks)
    if not (setting and is_pattern(setting)):
        return bool(setting)
    has_numbers = any(re.fullmatch(r"-?\d*[.,]?\d+(e-?\d+)?%?", each) for each in values)
    return has_numbers or (not is_notes(cell) and bool(options.cutoffs[setting].equals or _could_judge(cell, values)))


def _is_explained(source: Source, cell: Cell, values: Values) -> bool:
    return plain(cell.header) in map(plain, source.options.marks) or _has_cutoff(source, cell, values)


def _own_columns(source: Source, spare: dict[Cell, Values]) -> dict[Cell, SurfaceColumn]:
    """The columns that are each a surface."""
    marks, columns = {plain(header): means for header, means in source.options.marks.items()}, {}
    for cell, values in spare.items():
        means, has_cutoff = marks.get(plain(cell.header)), _has_cutoff(source, cell, values)
        if means or (are_ticks(values) and not has_cutoff):
            tick = as_tick(cell.text, source.options.mark_words)
            said = f"coalesce(({'not ' * (means == 'success')}{tick})::varchar, {cell.text})"
            is_turned = means == "success" or has_cutoff or (is_good_news(cell.header) and not means)
            columns[cell] = SurfaceColumn(Cell(cell.header, said), keeps_blanks=not is_turned)
        elif has_cutoff or _could_judge(cell, values):
            columns[cell] = SurfaceColumn(cell, keeps_blanks=False)
    return {cell: column for cell, column in columns.items() if is_name(cell.header)}


def _refuse_blank_columns(source: Source, table: TextTable, spare: dict[Cell, Values]) -> None:
    """On a day with no flag, a column for each surface looks like a list on which every row is one."""
    blank = [cell for cell, values in spare.items() if set(values) == {""} and not is_notes(cell)]
    if blank and len(blank) == len(spare):
        rows, headers = spare[blank[0]][""], [cell.header for cell in blank]
        answers = [
            Answer("Every row is a flag", f"{rows:,} of {rows:,} flagged", marks=dict.fromkeys(headers, "ignore")),
            Answer("A mark would be a flag", f"0 of {rows:,} flagged", marks=dict.fromkeys(headers, "failure")),
        ]
        raise ask(source, f"{', '.join(map(repr, headers))} is blank on every row. Which rows are flags?", answers)


def _judging_column(context: Context, source: Source, table: TextTable, spare: dict[Cell, Values]) -> dict[str, Field]:
    """Where each row names its surface, a further column may say whether that surface fired."""
    flagged, score = source.schema.column("flagged"), source.schema.column("score")
    for header, means in source.options.marks.items():
        if means != "ignore" and (cell := table.find(header)):
            negation, words = "not " * (means == "success"), source.options.mark_words
            return {"flagged": Field(flagged, cell, lambda text: f"({negation}{as_tick(text, words)})")}  # noqa: B023
    if cell := only(context, source, table, score, [cell for cell in spare if _are_scores(cell, spare[cell])]):
        return {"score": Field(score, cell)}
    ambiguities = []
    for cell, values in spare.items():
        header, rows = cell.header, values.total()
        if not _could_judge(cell, values) or rows_of(values, TRUE) == rows:
            continue
        answers = [Answer("It is a score, which needs a cut-off", "", columns={"score": header})]
        if are_ticks(values):
            answers = tick_answers(header, values)
        answers.append(Answer("Every row is a flag", f"{rows:,} of {rows:,} flagged", marks={header: "ignore"}))
        ambiguities.append(Ambiguity("this column could say which rows are flags. Does it?", answers, column=header))
    if ambiguities:
        raise ask_all(source, ambiguities)
    return {}


def _fields(context: Context, source: Source, table: TextTable) -> dict[str, Field]:
    schema = source.schema
    fields = {column.name: find_field(context, source, table, column) for column in schema.columns}
    if (cell := fields["surface"].cell) and not (source.options.format or "surface" in source.options.columns):
        ask_about_loose_name(context, source, table, cell)
    if (cell := fields["flagged"].cell) and plain(cell.header) == "flag" and not fields["surface"].cell:
        said = set(filled(values_in(context, table, [cell])[cell]))
        if said and not said & {*TRUE, *FALSE}:  # it holds the flags' names
            fields["surface"] = Field(schema.column("surface"), cell)
            fields["flagged"] = Field(schema.column("flagged"), None)
    is_named = fields["surface"].cell or fields["score"].cell or "flagged" in source.options.columns
    if (cell := fields["flagged"].cell) and not is_named:
        spare = values_in(context, table, spare_cells(source, table, fields.values()))
        if is_explained(source, cell) or any(
            _is_explained(source, *each) for each in spare.items()
        ):  # it is one surface among others
            fields["flagged"] = Field(schema.column("flagged"), None)
        else:
            ask_about_hidden(context, source, table, cell, spare)
    is_lone = not (fields["surface"].cell or fields["flagged"].cell or source.options.format)
    if (cell := fields["score"].cell) and is_lone and "score" not in source.options.columns:
        spare = values_in(context, table, spare_cells(source, table, fields.values()))
        ask_about_neighbours(source, cell, spare, [each for each in spare if _is_explained(source, each, spare[each])])
    is_chosen = "score" in source.options.columns or any(not each.equals for each in source.options.cutoffs.values())
    if cell and not (is_chosen or fields["flagged"].cell or source.options.format):
        ask_about_verdicts(context, source, table, cell, spare_cells(source, table, fields.values()))
    return fields


def flags_layout(context: Context, source: Source, table: TextTable) -> Layout:
    options, fields = source.options, _fields(context, source, table)
    if (cell := fields["surface"].cell) and options.lists_surfaces:
        table, cell = one_row_for_each(table, cell, is_scored=bool(fields["score"].cell))
        fields["surface"] = replace(fields["surface"], cell=cell)
    own_name = options.surface or _name_from_file(source)
    lone_surface = None if fields["surface"].cell else own_name
    if not (fields["flagged"].cell or fields["score"].cell):
        spare = values_in(context, table, spare_cells(source, table, fields.values()))
        surfaces = _own_columns(source, spare)
        if lone_surface and not (options.surface or options.format or "surface" in options.columns):
            ask_about_lists(context, source, table, {c: v for c, v in spare.items() if not _is_explained(source, c, v)})
        ask_about_objects(context, source, table, {cell: spare[cell] for cell in surfaces}, lone_surface)
        settings = [None, *(setting_for(options.cutoffs, cell.header) for cell in surfaces)]
        is_one_score = setting_for(options.cutoffs, own_name) not in settings
        if fields["surface"].cell or (is_one_score and not any(are_ticks(spare[cell]) for cell in surfaces)):
            fields |= _judging_column(context, source, table, spare)
        elif surfaces:
            ask_which_way(source, {cell: spare[cell] for cell in surfaces})
            return wide_layout(context, source, table, fields, list(surfaces.values()))
        else:
            _refuse_blank_columns(source, table, spare)
    elif (score := fields["score"].cell) and not (fields["flagged"].cell or options.format):
        first_rows = replace(table, relation=f"(from {table.relation} limit 50)")
        ask_about_objects(context, source, table, values_in(context, first_rows, [score]), lone_surface)

    if named := fields["surface"].cell:
        rules = [_no_answer_as_name(source, named.header)]
        if options.lists_surfaces is None:
            fields["surface"], rule = one_name(context, source, table, fields["surface"], bool(fields["score"].cell))
            rules.append(rule)
        layout = long_layout(context, source, table, fields)
        return replace(layout, rules=[*rules, *layout.rules])
    if not (options.surface or options.format or "surface" in options.columns):
        ask_about_judges(context, source, table, spare_cells(source, table, fields.values()))
    constant = as_name(literal(own_name))
    fields["surface"] = Field(replace(source.schema.column("surface"), filled=False), None, lambda _: constant)
    return replace(long_layout(context, source, table, fields), understood={"surface": toml(own_name)})
