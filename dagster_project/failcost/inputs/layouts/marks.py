"""The questions that a label sheet raises: which column is the verdict, what its words mean, and which are modes."""

from collections.abc import Iterable, Sequence

from failcost.inputs.cells.verdicts import FAIL, PASS
from failcost.inputs.cells.words import FALSE, TRUE, is_nothing
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.columns import Field
from failcost.inputs.layouts.overruling import is_overruled
from failcost.inputs.layouts.values import (
    LONGEST_VALUE,
    Values,
    are_marks,
    are_mostly_true,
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
from failcost.inputs.source import Source
from failcost.text.formatting import plural

TRUE_MEANS = {"failed": "fail", "fail": "fail", "isfailure": "fail", "passed": "pass", "pass": "pass"}
_NOT_MODES = {"reviewed", "read", "done", "checked", "flagged", "escalated", "handedoff", "handoff", "turns"}
_MOST_WORDS = 12
_OPPOSITES = dict(
    pair for a, b in (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n")) for pair in ((a, b), (b, a))
)


def _fail(failed: int, read: int) -> str:
    return f"{failed:,} of {read:,} fail"


def _both_ways(header: str, values: Values, **settings: object) -> list[Answer]:
    """The two readings of a column of ticks."""
    said = [word for word in filled(values) if word in (*TRUE, *FALSE)]
    words = dict.fromkeys([*said, *(_OPPOSITES[word] for word in said if word in _OPPOSITES)])
    answers = []
    for failing in (FALSE, TRUE) if is_good_news(header) else (TRUE, FALSE):
        verdicts = {word: "fail" if word in failing else "pass" for word in words}
        meaning = ", ".join(f"{word!r} is a {verdict}" for word, verdict in verdicts.items())
        result = _fail(rows_of(values, (*failing, *FAIL)), rows_of(values, (*said, *PASS, *FAIL)))
        answers.append(Answer(f"In {header!r}, {meaning}", result, **settings, verdicts=verdicts))
    return answers


def verdict_answers(cells: dict[Cell, Values]) -> list[Answer]:
    answers = []
    for cell, values in cells.items():
        columns, means = {"verdict": cell.header}, TRUE_MEANS.get(plain(cell.header))
        if are_ticks(values) and not means:
            answers += _both_ways(cell.header, values, columns=columns)
            continue
        failing = (*FAIL, *{"fail": TRUE, "pass": FALSE, None: ()}[means])
        result = _fail(rows_of(values, failing), rows_of(values, filled(values)))
        if not (means or are_verdicts(cell, values)):
            result = f"its words are {', '.join(map(repr, filled(values)))}"
        answers.append(Answer(f"It is {cell.header!r}", result, columns=columns))
    return answers


def _unexplained(source: Source, cells: Iterable[Cell]) -> list[Cell]:
    """`mode_columns` speaks for every column, but for one that it lists whose header is good news."""
    listed = source.options.mode_columns
    return [cell for cell in cells if listed is None or plain(cell.header) in map(plain, listed)]


def could_be_verdict(cell: Cell, values: Values) -> bool:
    has_both = are_ticks(values) and rows_of(values, TRUE) and rows_of(values, FALSE)
    return are_verdicts(cell, values) or bool(has_both and plain(cell.header) not in _NOT_MODES)


def ask_for_verdict(context: Context, source: Source, table: TextTable, spare: Sequence[Cell], has_modes: bool) -> None:
    """On a sheet with no verdict column, any other column of marks could be it, whichever way it points."""
    seen = values_in(context, table, [cell for cell in spare if plain(cell.header) not in _NOT_MODES])
    cells = {cell: values for cell, values in seen.items() if are_verdicts(cell, values)}
    marks = {
        cell: seen[cell] for cell in _unexplained(source, seen) if are_marks(cell, seen[cell]) and cell not in cells
    }
    # Beside a column of passes and fails, one that has only ticks and blanks is no rival.
    cells |= {cell: values for cell, values in marks.items() if not cells or rows_of(values, FALSE)}
    cells = cells or {cell: values for cell, values in seen.items() if are_ratings(cell, values)}
    if not (cells or has_modes):
        cells = {cell: values for cell, values in seen.items() if 1 < len(filled(values)) <= 5 and not is_notes(cell)}
    if cells:
        answers = verdict_answers(dict(list(cells.items())[:8]))
        none = Answer("There is none", "a conversation fails when it has a mode", columns={"verdict": []})
        answers += [none] * bool(has_modes or marks)
        raise ask(source, "it has no column named verdict. Which is the verdict?", answers, row=table.header_row)


def _unknown(context: Context, source: Source, table: TextTable, field: Field) -> tuple[Values, Values, int | None]:
    """The words in a column that have no meaning yet, all its words, and the first row with one of the former."""
    assert field.cell and field.parse
    cell = field.cell
    unknown = table.without(f"{is_nothing(cell.text)} or ({field.parse(cell.text)}) is not null")
    row, example = context.rows(f"select min(source_row), min_by({cell.text}, source_row) from {unknown.relation}")[0]
    if row is None:
        return Values(), Values(), None
    words = values_in(context, unknown, [cell])[cell]
    if len(words) > _MOST_WORDS or any(len(word) >= LONGEST_VALUE - 2 or word.startswith("#") for word in words):
        expected = "pass or fail" if field.column.kind == "verdict" else "true or false"
        raise source.error(f"expected {expected}, but found {example[:60]!r}.", row=row, column=cell.header)
    return words, values_in(context, table, [cell])[cell], row


def ask_about_words(context: Context, source: Source, table: TextTable, fields: Sequence[Field]) -> None:
    """Every word in a verdict's or a mode's column that could mean either."""
    ambiguities: dict[object, Ambiguity] = {}
    for field in fields:
        words, values, row = _unknown(context, source, table, field)
        header, is_verdict = field.cell.header if field.cell else "", field.column.kind == "verdict"
        if is_verdict and (ticks := [word for word in words if word in (*TRUE, *FALSE)]):
            question = f"{min(ticks, key=lambda word: word not in TRUE)} could mean pass or fail. Which does it mean?"
            ambiguities.setdefault("ticks", Ambiguity(question, _both_ways(header, values), row, header))
        for word in (word for word in words if word not in (*TRUE, *FALSE)):
            rows = plural(words[word], "row")
            if is_verdict:
                meanings = {"pass": "A pass", "fail": "A fail", "unread": "Not read"}
                if is_overruled(source):
                    meanings = {"unread": "No verdict of its own", "pass": "A pass", "fail": "A fail"}
                answers = [Answer(said, rows, verdicts={word: means}) for means, said in meanings.items()]
            else:
                marks = {False: "The same as no", True: "The same as yes"}
                answers = [Answer(said, rows, mark_words={word: means}) for means, said in marks.items()]
            question = f"expected {'pass or fail' if is_verdict else 'true or false'}, but found {word!r}."
            ambiguities.setdefault((is_verdict, word), Ambiguity(f"{question} What is it?", answers, row, header))
    if ambiguities:
        raise ask_all(source, list(ambiguities.values()))


def ask_about_marks(context: Context, source: Source, table: TextTable, spare: Sequence[Cell], passed: str) -> None:
    """Further columns of marks, each of which could be a mode. One that is marked on a pass is none."""
    seen = values_in(
        context, table, [cell for cell in _unexplained(source, spare) if plain(cell.header) not in _NOT_MODES]
    )
    cells = [cell for cell, values in seen.items() if are_marks(cell, values) or are_verdicts(cell, values)]
    ambiguities = []
    for cell, on_passes in values_in(context, table.without(f"not {passed}"), cells).items():
        values, header, unmarked = seen[cell], cell.header, ("", *FALSE, *PASS)
        is_listed, is_good = source.options.mode_columns is not None, is_good_news(header)
        if not is_listed and (set(values) <= set(unmarked) - set(FALSE * is_good) or set(on_passes) - set(unmarked)):
            continue
        readings: list[tuple[str, str, int | None]] = [("It is not a failure mode", "ignore", None)]
        if is_listed or not is_good:
            readings.append(("A mark is a failure mode", "failure", values.total() - rows_of(values, unmarked)))
        if rows_of(values, FALSE) and not rows_of(on_passes, FALSE):
            readings.append(("It is good news, and a no is a failure mode", "success", rows_of(values, FALSE)))
        answers = [
            Answer(
                meaning, "" if rows is None else f"found on {rows:,} of {values.total():,} rows", marks={header: means}
            )
            for meaning, means, rows in readings
        ]
        doubt = "its name is good news" if is_listed else "the modes input has no such name"
        question = f"this may be a failure mode, but {doubt}. Is it one?"
        ambiguities += [Ambiguity(question, answers, table.header_row, header)] * (len(answers) > 1)
    if ambiguities:
        raise ask_all(source, ambiguities)


def ask_which_way(context: Context, source: Source, table: TextTable, ticks: dict[Cell, str], passed: str) -> None:
    """A mode's column may be good news: by its name, by its marks on most passes, or by those on most of an audit."""
    explained, declared = set(map(plain, source.options.marks)), set(map(plain, context.known_modes))
    cells = [cell for cell in ticks if plain(cell.header) not in explained]
    seen, ambiguities = values_in(context, table, cells), []
    for cell, on_passes in values_in(context, table.without(f"not {passed}"), cells).items():
        values, header, name = seen[cell], cell.header, ticks[cell]
        is_common = source.schema.name == "audit" and not on_passes and are_mostly_true(values)
        is_doubtful = plain(name) not in declared and (is_good_news(name) or is_common)
        if are_ticks(values) and (is_doubtful or are_mostly_true(on_passes)):
            answers = [
                Answer(said, f"found on {rows_of(values, words):,} of {values.total():,} rows", marks={header: means})
                for said, words, means in (
                    ("It is good news, and a no is a failure mode", FALSE, "success"),
                    ("A mark is a failure mode", TRUE, "failure"),
                )
            ]
            answers.append(Answer("It is not a failure mode", "", marks={header: "ignore"}))
            ambiguities.append(Ambiguity("a mark here could be good news. Is it?", answers, table.header_row, header))
    if ambiguities:
        raise ask_all(source, ambiguities)


def ask_about_blanks(context: Context, source: Source, labels: str, ticks_passes: bool) -> None:
    """Where only one verdict is marked, blanks may be the other. Left unread, they would make the rate 100% or 0%."""
    verdicts = f"select min(verdict) as verdict from ({labels}) group by conversation_id"
    failed, read, rows = context.rows(f"select count_if(verdict = 'fail'), count(verdict), count(*) from ({verdicts})")[
        0
    ]
    if ticks_passes and read < rows:
        answers = [
            Answer("They are fails", _fail(failed + rows - read, rows), blank_rows="fail"),
            Answer("They have not been read", _fail(failed, read), blank_rows="unread"),
        ]
        raise ask(source, "only passes are ticked, so blank rows could be fails or unread. Which are they?", answers)
    if 0 < read == failed < rows:
        answers = [
            Answer("They are passes", _fail(failed, rows), blank_rows="pass"),
            Answer("They have not been read", _fail(failed, read), blank_rows="unread"),
        ]
        question = "failures are marked and no row is marked as a pass, so blank rows could be passes or unread."
        raise ask(source, f"{question} Which are they?", answers)
