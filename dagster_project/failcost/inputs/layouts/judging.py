"""The questions that a flags file raises about its columns: which of them judge, and which way they point."""

import re

from failcost.inputs.cells.words import FALSE, TRUE, as_boolean
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.candidates import answer_with
from failcost.inputs.layouts.nesting import with_nested
from failcost.inputs.layouts.patterns import is_pattern, setting_for
from failcost.inputs.layouts.values import (
    Values,
    are_mostly_true,
    are_ticks,
    are_verdicts,
    filled,
    is_good_news,
    is_notes,
    rows_of,
    values_in,
)
from failcost.inputs.questions import Ambiguity, Answer, ask, ask_all
from failcost.inputs.source import Source

_NAMES_A_JUDGE = re.compile("(eval|evaluator|judge|scorer|grader|metric|check|criterion|rule)(name|id)?")


def is_explained(source: Source, cell: Cell) -> bool:
    """By its own name, and not by a pattern."""
    names = [name for name in [*source.options.marks, *source.options.cutoffs] if not is_pattern(name)]
    return plain(cell.header) in map(plain, names)


def tick_answers(header: str, values: Values) -> list[Answer]:
    return [
        Answer(f"{said} is a flag", f"{rows_of(values, words):,} of {values.total():,} flagged", marks={header: means})
        for said, words, means in (("True", TRUE, "failure"), ("False", FALSE, "success"))
    ]


def ask_which_way(source: Source, surfaces: dict[Cell, Values]) -> None:
    """A lone column that is true on every row is a list of flags. Good news by name needs a cut-off anyway."""
    ambiguities = []
    for cell, values in surfaces.items():
        is_list = len(surfaces) == 1 and rows_of(values, TRUE) == values.total()
        is_settled = is_list or is_explained(source, cell) or is_good_news(cell.header)
        is_settled |= bool(setting_for(source.options.cutoffs, cell.header))
        is_doubtful = are_mostly_true(values) or (is_notes(cell) and rows_of(values, TRUE) == values.total())
        if are_ticks(values) and is_doubtful and not is_settled:
            none = Answer("It is no surface", "it flags nothing", marks={cell.header: "ignore"})
            question = "this is true on most rows, so true could be good news. Which rows are flags?"
            ambiguities.append(Ambiguity(question, [*tick_answers(cell.header, values), none], column=cell.header))
    if ambiguities:
        raise ask_all(source, ambiguities)


def ask_about_hidden(context: Context, source: Source, table: TextTable, own: Cell, spare: dict[Cell, Values]) -> None:
    """Beside a column such as `failed`, other columns of ticks may be surfaces that flag further rows."""
    ticks = [cell for cell, values in spare.items() if are_ticks(values) and not is_good_news(cell.header)]
    if not ticks:
        return
    fired = f"count_if({as_boolean(own.text)}), count_if({' or '.join(as_boolean(c.text) for c in [own, *ticks])})"
    alone, together, rows = context.rows(f"select {fired}, count(*) from {table.relation}")[0]
    if (together or 0) > (alone or 0):
        answers = [
            Answer("Each is a surface", f"{together:,} of {rows:,} flagged", marks={own.header: "failure"}),
            Answer(f"Only {own.header!r}", f"{alone or 0:,} of {rows:,} flagged", columns={"flagged": own.header}),
        ]
        others = ", ".join(repr(cell.header) for cell in ticks)
        raise ask(source, f"{others} could flag rows that {own.header!r} does not. Which columns count?", answers)


def ask_about_neighbours(source: Source, score: Cell, spare: dict[Cell, Values], explained: list[Cell]) -> None:
    """Beside a column such as `score`, ticks and further scores may be surfaces of their own."""
    others = [
        cell
        for cell, values in spare.items()
        if cell in explained
        or plain(cell.header).endswith("score")
        or (are_ticks(values) and rows_of(values, TRUE) and not is_good_news(cell.header))
    ]
    if others:
        headers = ", ".join(repr(cell.header) for cell in others)
        answers = [
            Answer("Each is a surface", f"{len(others) + 1} surfaces", columns={"score": []}),
            Answer(f"Only {score.header!r}", "1 surface", columns={"score": score.header}),
        ]
        raise ask(source, f"{headers} could flag rows that {score.header!r} does not. Which columns count?", answers)


def ask_about_verdicts(context: Context, source: Source, table: TextTable, score: Cell, spare: list[Cell]) -> None:
    """Beside a judge's own pass or fail, a number may be only how sure it was."""
    seen = values_in(context, table, [score, *spare])
    if are_verdicts(score, seen[score]) or are_ticks(seen[score]):
        return
    rivals = [c for c in spare if are_verdicts(c, seen[c]) or (are_ticks(seen[c]) and len(filled(seen[c])) > 1)]
    if rivals:
        answers = [answer_with(context, table, source.schema.column("score"), cell) for cell in [*rivals, score]]
        headers = " and ".join(repr(cell.header) for cell in [*rivals, score])
        raise ask(source, f"{headers} could each say which rows are flags. Which does?", answers)


def ask_about_judges(context: Context, source: Source, table: TextTable, spare: list[Cell]) -> None:
    """With no column of surfaces, the rows of several judges would pass for one's."""
    for cell, values in values_in(
        context, table, [c for c in spare if _NAMES_A_JUDGE.fullmatch(plain(c.header))]
    ).items():
        if len(filled(values)) > 1 and not are_ticks(values):
            answers = [
                answer_with(context, table, source.schema.column("surface"), cell),
                Answer("All rows are one surface's", "1 surface", columns={"surface": []}),
            ]
            raise ask(source, "this column could name each row's surface. Does it?", answers, column=cell.header)


def ask_about_objects(
    context: Context, source: Source, table: TextTable, judging: dict[Cell, Values], surface: str | None
) -> None:
    """No cut-off fits a judge's whole reply, such as {"pass": false}. `surface` is given if the file has only one."""
    holders = [
        cell for cell, values in judging.items() if any(said.startswith(('{"', "{'")) for said in filled(values))
    ]
    inner = [cell for cell in with_nested(context, table, holders) if cell.is_path] if holders else []
    seen, answers = values_in(context, table, inner[:8]), []
    varying = {cell: values for cell, values in seen.items() if len(values) > 1}
    for cell, values in (varying or seen).items():
        if not (surface and are_ticks(values)):
            answers.append(answer_with(context, table, source.schema.column("score"), cell))
            continue
        for said, words in (("false", FALSE), ("true", TRUE)):
            result = f"{rows_of(values, words):,} of {values.total():,} flagged"
            settings = {"columns": {"score": cell.header}, "cutoffs": {surface: {"equals": [said]}}}
            answers.append(Answer(f"It is {cell.header!r}, and {said} is a flag", result, **settings))
    if answers:
        raise ask(source, "its cells hold objects. Which key is the score?", answers, column=holders[0].header)
