"""Flags as a list, as a column for each surface, or as a judge's scores with a cut-off."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from failcost.errors import InputError
from failcost.inputs.cells.words import FALSE, TRUE, as_boolean, as_name, is_nothing, one_of, word
from failcost.inputs.context import Context
from failcost.inputs.formats.headers import is_name
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import Field, Layout, RowRule, find_field, only, spare_cells
from failcost.inputs.layouts.cutoffs import cutoff_ambiguities, is_flag, sound_cutoffs
from failcost.inputs.layouts.judging import (
    ask_about_hidden,
    ask_about_objects,
    ask_which_way,
    is_explained,
    tick_answers,
)
from failcost.inputs.layouts.values import (
    Values,
    are_marks,
    are_ticks,
    are_verdicts,
    filled,
    is_good_news,
    is_notes,
    names_good_news,
    rows_of,
    values_in,
)
from failcost.inputs.questions import Ambiguity, Answer, ask, ask_all
from failcost.inputs.source import Source, toml
from failcost.text.sql import literal

_JUDGING = re.compile(r"rating|stars|grade|csat|vote|thumb|feedback|sentiment|judge|result|verdict|label|outcome")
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
    is_rating = bool(_JUDGING.search(plain(cell.header))) and 1 < len(filled(values)) <= 12 and not is_notes(cell)
    return is_rating or are_marks(cell, values) or are_verdicts(cell, values) or _are_scores(cell, values)


def _scoring(
    context: Context, source: Source, table: TextTable, fields: dict[str, Field], is_wide: bool
) -> tuple[str, RowRule]:
    """SQL for whether a row's score makes it a flag, and the rule that every score can be told."""
    surface, score = fields["surface"], fields["score"].cell
    assert score is not None
    named = (surface.parse or as_name)(surface.cell.text if surface.cell else "")
    rows = f"(select {named} as surface, {score.text} as score, source_row from {table.relation})"
    cutoffs = sound_cutoffs(context, source.options.cutoffs, rows)
    by_cutoff = " ".join(
        f"when surface = {as_name(literal(name))} then not {is_nothing('score')} and {is_flag(cutoff)}"
        for name, cutoff in cutoffs.items()
    )
    # 1 and 0 could be a good and a bad score, so only words speak for themselves.
    is_plain = f"{one_of(word('score'), ('true', 'yes', 'false', 'no'))} and not {names_good_news('surface')}"
    is_plain += " and false" * is_good_news(score.header)
    marked = [as_name(literal(header)) for header in source.options.marks]
    is_plain += f" or score in ('true', 'false') and list_contains([{', '.join(marked)}]::varchar[], surface)"
    flagged = f"case {by_cutoff} when {is_nothing('score')} then true when {is_plain} then {as_boolean('score')} end"

    def error(row: int, shown: str) -> InputError:
        name, said = shown.split(":", 1)
        if plain(name) in map(plain, cutoffs):
            return source.error(f"expected a number, but found {said[:60]!r}.", row=row, column=score.header)
        has_cutoff = f"list_contains([{', '.join(as_name(literal(name)) for name in cutoffs)}]::varchar[], surface)"
        unsettled = f"select surface from {rows} where ({flagged}) is null and not {has_cutoff}"
        scores = f"from {rows} where surface in ({unsettled})"
        return ask_all(source, cutoff_ambiguities(context, scores, None if is_wide else score.header, is_wide))

    return flagged, RowRule(f"surface is not null and ({flagged}) is null", "surface || ':' || score", error)


def _no_answer_as_name(source: Source, header: str) -> RowRule:
    def error(row: int, shown: str) -> InputError:
        problem = f"expected a surface's name, but found {shown}. Head a true-or-false column with its surface's name."
        return source.error(problem, row=row, column=header)

    return RowRule(one_of("surface", ("true", "false")), "surface", error)


def _own_columns(source: Source, spare: dict[Cell, Values]) -> dict[Cell, str]:
    """The columns that are each a surface, with SQL for their scores."""
    options, scores = source.options, {}
    marks = {plain(header): means for header, means in options.marks.items()}
    for cell, values in spare.items():
        means, tick = marks.get(plain(cell.header)), as_boolean(cell.text)
        has_cutoff = plain(cell.header) in map(plain, options.cutoffs)
        if means or are_ticks(values):
            said = f"coalesce(({'not ' * (means == 'success')}{tick})::varchar, {cell.text})"
            # Where false may be the flag, a blank is no score at all.
            is_turned = means == "success" or has_cutoff or (is_good_news(cell.header) and not means)
            scores[cell] = f"if({is_nothing(cell.text)}, {'null' if is_turned else literal('false')}, {said})"
        elif has_cutoff or _could_judge(cell, values):
            scores[cell] = cell.text
    return {cell: score for cell, score in scores.items() if is_name(cell.header)}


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
            negation = "not " * (means == "success")
            return {"flagged": Field(flagged, cell, lambda text: f"({negation}{as_boolean(text)})")}  # noqa: B023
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


def _long_form(table: TextTable, fields: dict[str, Field], surfaces: dict[Cell, str]) -> TextTable:
    kept = {name: each.cell.text for name, each in fields.items() if each.cell}
    names = ", ".join(literal(cell.header) for cell in surfaces)
    table = table.select(kept | {"surface": f"unnest([{names}])", "score": f"unnest([{', '.join(surfaces.values())}])"})
    return table.without(is_nothing(table.text("score")))


def _fields(context: Context, source: Source, table: TextTable) -> dict[str, Field]:
    schema = source.schema
    fields = {column.name: find_field(context, source, table, column) for column in schema.columns}
    if (cell := fields["flagged"].cell) and plain(cell.header) == "flag" and not fields["surface"].cell:
        said = set(filled(values_in(context, table, [cell])[cell]))
        if said and not said & {*TRUE, *FALSE}:  # it holds the flags' names
            fields["surface"] = Field(schema.column("surface"), cell)
            fields["flagged"] = Field(schema.column("flagged"), None)
    is_named = fields["surface"].cell or fields["score"].cell or "flagged" in source.options.columns
    if (cell := fields["flagged"].cell) and not is_named:
        spare = values_in(context, table, spare_cells(source, table, fields.values()))
        if any(is_explained(source, each) for each in (cell, *spare)):  # it is one surface among others
            fields["flagged"] = Field(schema.column("flagged"), None)
        else:
            ask_about_hidden(context, source, table, cell, spare)
    return fields


def flags_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, options, fields = source.schema, source.options, _fields(context, source, table)
    own_name, understood = options.surface or _name_from_file(source), {}
    lone_surface = None if fields["surface"].cell else own_name
    if not (fields["flagged"].cell or fields["score"].cell):
        spare = values_in(context, table, spare_cells(source, table, fields.values()))
        surfaces = _own_columns(source, spare)
        ask_about_objects(context, source, table, {cell: spare[cell] for cell in surfaces}, lone_surface)
        is_one_score = plain(own_name) in set(map(plain, options.cutoffs)) - {plain(c.header) for c in surfaces}
        if fields["surface"].cell or (is_one_score and not any(are_ticks(spare[cell]) for cell in surfaces)):
            fields |= _judging_column(context, source, table, spare)
        elif surfaces:
            ask_which_way(source, {cell: spare[cell] for cell in surfaces})
            understood = {name: each.cell.header for name, each in fields.items() if each.cell}
            understood["surface"] = "one for each of " + ", ".join(cell.header for cell in surfaces)
            table = _long_form(table, fields, surfaces)
            fields = {name: Field(each.column, table.find(name)) for name, each in fields.items()}
        else:
            _refuse_blank_columns(source, table, spare)
    elif (score := fields["score"].cell) and not (fields["flagged"].cell or options.format):
        first_rows = replace(table, relation=f"(from {table.relation} limit 50)")
        ask_about_objects(context, source, table, values_in(context, first_rows, [score]), lone_surface)
    is_wide = bool(understood)

    conditions, rules = ["flagged"] if fields["flagged"].cell else ["true"], []
    if named := fields["surface"].cell:
        rules.append(_no_answer_as_name(source, named.header))
    else:
        understood["surface"] = toml(own_name)
        constant = as_name(literal(own_name))
        fields["surface"] = Field(replace(schema.column("surface"), filled=False), None, lambda _: constant)
    # A judge's own true or false stands in for a cut-off.
    if fields["score"].cell and (options.cutoffs or not fields["flagged"].cell):
        flagged, rule = _scoring(context, source, table, fields, is_wide)
        conditions.append(flagged)
        rules.append(rule)
    fired = f"select * replace (coalesce({' and '.join(conditions)}, false) as flagged)"
    return Layout(table, list(fields.values()), lambda rows: f"{fired} from ({rows})", rules, understood)
