"""Flags as a list, as a column for each surface, or as a judge's scores with a cut-off."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from failcost.errors import InputError
from failcost.inputs.cells.numbers import as_number
from failcost.inputs.cells.words import FALSE, TRUE, as_boolean, as_name, is_nothing, one_of, word
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import Field, Layout, RowRule, find_field, only, spare_cells, words_in
from failcost.inputs.source import Source, toml, toml_key
from failcost.settings.inputs import Cutoff
from failcost.text.sql import literal

_SAMPLE_ROWS = 20_000
# True under these is no sign of failure.
_GOOD_NEWS = ("pass", "passed", "ok", "good", "correct", "helpful", "resolved", "success", "thumbs_up", "safe")
_COMPARISONS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
_MONTHS = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sept?(ember)?|oct(ober)?|(nov|dec)(ember)?"
)
_NOT_A_NAME = re.compile(rf"(?i)[\dtzqw]*\d[\dtz]*|inputs|flags?|copy|export|part|year|month|day|date|{_MONTHS}")


def _name_from_file(source: Source) -> str:
    """`flags/judge/2026-06.csv` and `flags/judge-2026-06 (1).csv` are both `judge`."""
    if source.options.is_remote:
        return source.options.name or "flagged"
    path = PurePosixPath(source.name.split(", sheet ")[0])
    for part in (path.name.split(".")[0], *reversed(path.parent.parts)):
        if words := [w for w in re.findall(r"[^\W_]+", part) if not _NOT_A_NAME.fullmatch(w)]:
            return "_".join(words).lower()
    return "flagged"


def _is_ticks(seen: set[str]) -> bool:
    return bool(seen) and seen <= {*TRUE, *FALSE}


def _is_scores(cell: Cell, seen: set[str]) -> bool:
    fractions = all(re.fullmatch(r"[01]([.,]\d+)?", each) for each in seen) and bool(seen) and not _is_ticks(seen)
    return fractions or plain(cell.header).endswith("score")


def _long_form(table: TextTable, fields: dict[str, Field], surfaces: dict[Cell, str]) -> TextTable:
    kept = {name: each.cell.text for name, each in fields.items() if each.cell}
    names = ", ".join(literal(cell.header) for cell in surfaces)
    return table.select(kept | {"surface": f"unnest([{names}])", "score": f"unnest([{', '.join(surfaces.values())}])"})


def _passes(cutoff: Cutoff) -> str:
    if cutoff.equals:
        labels = [label.lower() for label in cutoff.equals]
        labels += [*TRUE * ("true" in labels), *FALSE * ("false" in labels)]
        return f"{word('score')} in ({', '.join(word(literal(label)) for label in labels)})"
    (direction, limit), *_ = cutoff.model_dump(exclude_none=True).items()
    return (
        f"coalesce({as_number('score', None)}, {as_boolean('score')}::int) {_COMPARISONS[direction]} {limit!r}::double"
    )


def _scoring(source: Source, header: str) -> tuple[str, RowRule]:
    """SQL for whether a row's score makes it a flag, and the rule that every score can be told."""
    by_cutoff = " ".join(
        f"when surface = {as_name(literal(surface))} then not {is_nothing('score')} and {_passes(cutoff)}"
        for surface, cutoff in source.options.cutoffs.items()
    )
    # 1 and 0 could be a good and a bad score, so only words speak for themselves.
    plain_words = f"case when {one_of(word('score'), ('true', 'yes', 'false', 'no'))} then {as_boolean('score')} end"
    unless_good = f"when not {one_of('surface', _GOOD_NEWS)} then {plain_words}"
    is_flag = f"case {by_cutoff} when {is_nothing('score')} then true {unless_good} end"

    def error(row: int, shown: str) -> InputError:
        surface, score = shown.split(":", 1)
        if plain(surface) in map(plain, source.options.cutoffs):
            return source.error(f"expected a number, but found {score[:60]!r}.", row=row, column=header)
        example = "below = 0.5" if re.fullmatch(r"[-\d.,%]+", score) else f"equals = {toml([score[:60]])}"
        example = "equals = false" if surface in _GOOD_NEWS and score.lower() in (*TRUE, *FALSE) else example
        return source.error(
            f"{surface} has scores such as {score[:60]!r}, and no cut-off says which are flags. "
            "Give one of below, at_most, above, at_least and equals.",
            row=row,
            column=header,
            setting=f"cutoffs.{toml_key(surface)} = {{ {example} }}",
        )

    return is_flag, RowRule(f"surface is not null and ({is_flag}) is null", "surface || ':' || score", error)


def _no_answer_as_name(source: Source, header: str) -> RowRule:
    def error(row: int, shown: str) -> InputError:
        problem = f"expected a surface's name, but found {shown}. Head a true-or-false column with its surface's name."
        return source.error(problem, row=row, column=header)

    return RowRule(one_of("surface", ("true", "false")), "surface", error)


def flags_layout(context: Context, source: Source, table: TextTable) -> Layout:
    schema, options = source.schema, source.options
    fields = {column.name: find_field(source, table, column) for column in schema.columns}
    if (cell := fields["flagged"].cell) and plain(cell.header) == "flag" and not fields["surface"].cell:
        said = words_in(context, table, [cell], _SAMPLE_ROWS)[0]
        if said and not said & {*TRUE, *FALSE}:  # it holds the flags' names
            fields |= {
                "surface": Field(schema.column("surface"), cell),
                "flagged": Field(schema.column("flagged"), None),
            }
    spare = spare_cells(source, table, fields.values())
    seen = dict(zip(spare, words_in(context, table, spare, _SAMPLE_ROWS), strict=True))
    ticks = [cell for cell in spare if _is_ticks(seen[cell])]
    with_cutoff = [cell for cell in spare if plain(cell.header) in map(plain, options.cutoffs)]
    understood = {}

    is_wide = bool(ticks or with_cutoff) and not any(fields[name].cell for name in ("surface", "flagged", "score"))
    if is_wide:
        scores = {cell: cell.text for cell in spare if cell in with_cutoff or _is_scores(cell, seen[cell])}
        as_words = {
            c: f"if({is_nothing(c.text)}, 'false', coalesce({as_boolean(c.text)}::varchar, {c.text}))" for c in ticks
        }
        understood = {name: each.cell.header for name, each in fields.items() if each.cell}
        understood["surface"] = "one for each of " + ", ".join(cell.header for cell in as_words | scores)
        table = _long_form(table, fields, as_words | scores)
        table = table.without(is_nothing(table.text("score")))
        fields = {name: Field(each.column, table.find(name)) for name, each in fields.items()}
    elif not fields["flagged"].cell and not fields["score"].cell:
        scored = [cell for cell in spare if _is_scores(cell, seen[cell])]
        fields["score"] = Field(schema.column("score"), only(source, table, schema.column("score"), scored))
        for cell in (cell for cell in ticks if seen[cell] != {"1"} and not scored):
            raise source.error(
                "this column says true or false. Say which rows are flags, or list it in ignore_columns.",
                column=cell.header,
                setting=f'keep.{toml_key(cell.header)} = ["false", "no", "0"]'
                if plain(cell.header) in map(plain, _GOOD_NEWS)
                else f"columns.flagged = {toml(cell.header)}",
            )

    if not fields["surface"].cell:
        name = options.surface or _name_from_file(source)
        understood["surface"] = toml(name)
        constant = as_name(literal(name))
        fields["surface"] = Field(replace(schema.column("surface"), filled=False), None, lambda _: constant)
    conditions, rules = ["flagged"] if fields["flagged"].cell else ["true"], []
    if named := fields["surface"].cell:
        rules.append(_no_answer_as_name(source, named.header))
    # A judge's own true or false stands in for a cut-off.
    if (score := fields["score"].cell) and (options.cutoffs or not fields["flagged"].cell):
        is_flag, rule = _scoring(source, score.header)
        conditions.append(is_flag)
        rules.append(rule)
    fired = f"select * replace (coalesce({' and '.join(conditions)}, false) as flagged)"
    return Layout(table, list(fields.values()), lambda rows: f"{fired} from ({rows})", rules, understood)
