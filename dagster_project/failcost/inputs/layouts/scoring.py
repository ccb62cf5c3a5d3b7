"""From a surface's scores to its flags. A verdict is true, false, or NULL where the surface did not judge."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from failcost.errors import InputError
from failcost.inputs.cells.numbers import as_number
from failcost.inputs.cells.words import as_boolean, as_name, is_nothing, one_of, word
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.columns import Field, Layout, RowRule
from failcost.inputs.layouts.cutoffs import cutoff_ambiguities, is_flag, sound_cutoffs
from failcost.inputs.layouts.patterns import by_precedence, covers, is_pattern, setting_for
from failcost.inputs.layouts.values import is_good_news, names_good_news
from failcost.inputs.questions import Ambiguity, Answer, ask_all
from failcost.inputs.source import Source
from failcost.text.sql import literal

NUMBER_HEADER = "failcost number"  # where an export's score has both a label and a number


@dataclass(frozen=True)
class Score:
    """SQL for one score, as a number and as it is written."""

    number: str
    cell: str

    @classmethod
    def of(cls, field: str) -> "Score":
        return cls(field, f"{field}_text")

    @property
    def text(self) -> str:
        return f"cast({self.cell} as varchar)"

    @property
    def is_blank(self) -> str:
        """A number or an empty cell is settled with no look at its text."""
        quickly = f"when {self.number} is not null then false when {self.cell} is null then true"
        return f"case {quickly} else {is_nothing(self.text)} end"

    @property
    def stored(self) -> str:
        return f"if(isfinite({self.number}), {self.number}, null)"


def _by_cutoff(source: Source, setting: str, score: Score) -> str:
    # A pattern was written for many judges' numbers, and does not say which way one surface's true points.
    flag = is_flag(source.options.cutoffs[setting], score.text, score.number, with_ticks=not is_pattern(setting))
    return f"case when not {score.is_blank} then {flag} end"


def _by_its_words(source: Source, surface: str, score: Score, is_good: bool = False) -> str:
    """1 and 0 could be a good and a bad score, so only words speak for themselves."""
    is_plain = f"{one_of(word(score.text), ('true', 'yes', 'false', 'no'))} and not {names_good_news(surface)}"
    is_marked = f"{score.text} in ('true', 'false') and {covers(source.options.marks, surface)}"
    return f"case when {is_plain} and {not is_good} or {is_marked} then {as_boolean(score.text)} end"


def _not_a_number(source: Source, row: int, said: str, header: str) -> InputError:
    remedy = "Correct the cell. If the scores are grades or words, list those that are flags in the cut-off's `equals`."
    return source.error(f"expected a number, but found {said[:60]!r}. {remedy}", row=row, column=header)


def _is_a_slip(context: Context, setting: str | None, said: str) -> bool:
    """A cut-off speaks for the surface, so the cell is at fault and there is nothing to ask."""
    return bool(setting and not (is_pattern(setting) and context.value(f"select {as_boolean(literal(said))} not null")))


def _ask_about_unscored(context: Context, source: Source, rows: str, settings: Sequence[str]) -> None:
    """Under `*`, a plain list such as thumbs_down looks like a judge that gave no score."""
    others = [*(each for each in settings if each != "*"), *source.options.marks]
    query = f"""
        select surface, count(*) from ({rows}) group by surface
        having count(flagged) = 0 and not {covers(others, "surface")} order by 1
    """
    cutoff, ambiguities = source.options.cutoffs["*"].model_dump(mode="json", exclude_none=True), []
    for surface, count in context.rows(query):
        answers = [
            Answer("Every row is a flag", f"{count:,} of {count:,} flagged", marks={surface: "failure"}),
            Answer("They were not judged", f"0 of {count:,} flagged", cutoffs={surface: cutoff}),
        ]
        ambiguities.append(Ambiguity(f"no row of {surface} has a score. Which rows are flags?", answers))
    if ambiguities:
        raise ask_all(source, ambiguities)


def long_layout(context: Context, source: Source, table: TextTable, fields: Mapping[str, Field]) -> Layout:
    """Each row is one surface's word on one conversation."""
    options, score, cell, surface = source.options, Score.of("score"), fields["score"].cell, fields["surface"]
    conditions, rules, settings, all_fields = ["flagged"] if fields["flagged"].cell else [], [], [], [*fields.values()]
    # A judge's own true or false stands in for a cut-off.
    if cell and (options.cutoffs or not conditions):
        named = (surface.parse or as_name)(surface.cell.text if surface.cell else "")
        scores = f"(select {named} as surface, {cell.text} as score, source_row from {table.relation})"
        settings = by_precedence(sound_cutoffs(context, options.cutoffs, scores))
        unmarked = f" and not {covers(options.marks, 'surface')}"
        by_cutoff = " ".join(
            f"when {covers([each], 'surface')}{unmarked * is_pattern(each)} then {_by_cutoff(source, each, score)}"
            for each in settings
        )
        by_words = _by_its_words(source, "surface", score, is_good_news(cell.header))
        verdict = f"case {by_cutoff} when {score.is_blank} then true else {by_words} end"
        is_open = f"if({score.is_blank}, false, ({verdict}) is null) and surface is not null"

        def error(row: int, shown: str) -> InputError:
            name, said = shown.split(":", 1)
            if _is_a_slip(context, setting_for(settings, name, options.marks), said):
                return _not_a_number(source, row, said, cell.header)
            typed = f"select surface, score as score_text, {as_number('score')} as score from {scores}"
            exact = covers([each for each in settings if not is_pattern(each)], "surface")
            unsettled = (
                f"from {scores} where surface in (select surface from ({typed}) where {is_open} and not {exact})"
            )
            return ask_all(source, cutoff_ambiguities(context, options.cutoffs, unsettled, cell.header, False))

        conditions.append(verdict)
        rules.append(RowRule(is_open, f"surface || ':' || {score.text}", error))
    if number := table.find(NUMBER_HEADER):
        all_fields.append(Field(replace(fields["score"].column, name="number"), number))
        score = Score("coalesce(number, score)", score.cell)
    finished = f"select * replace ({' and '.join(conditions) or 'true'} as flagged, {score.stored} as score)"
    review = (lambda rows: _ask_about_unscored(context, source, rows, settings)) if "*" in settings else None
    return Layout(table, all_fields, lambda rows: f"{finished} from ({rows})", rules, review=review)


@dataclass(frozen=True)
class SurfaceColumn:
    cell: Cell
    keeps_blanks: bool  # so that a box that is later unticked corrects its row


def wide_layout(
    context: Context, source: Source, table: TextTable, fields: Mapping[str, Field], columns: Sequence[SurfaceColumn]
) -> Layout:
    """Each column is a surface. Rows are checked and judged while they are few, and only then made long."""
    options, cells = source.options, [each.cell for each in columns]
    names = context.rows(f"select {', '.join(as_name(literal(cell.header)) for cell in cells)}")[0]
    if None in names:
        raise source.error(
            "a surface needs a name with a letter or digit in it.", column=cells[names.index(None)].header
        )
    surfaces = f"unnest([{', '.join(map(literal, names))}])"
    each_score = f"{surfaces} as surface, unnest([{', '.join(cell.text for cell in cells)}]) as score"
    scores = f"(select {each_score}, source_row from {table.relation})"
    sound = sound_cutoffs(context, options.cutoffs, scores)
    settings = [setting_for(sound, cell.header, options.marks) for cell in cells]
    own = [Score.of(f"score_{i}") for i in range(len(cells))]
    verdicts = [
        _by_cutoff(source, setting, score) if setting else _by_its_words(source, literal(name), score)
        for setting, score, name in zip(settings, own, names, strict=True)
    ]
    are_open = [f"if({score.is_blank}, false, ({v}) is null)" for score, v in zip(own, verdicts, strict=True)]

    def error(place: int, row: int, said: str) -> InputError:
        if _is_a_slip(context, settings[place], said):
            return _not_a_number(source, row, said, cells[place].header)
        typed = ", ".join(
            f"{c.text} as {s.cell}, {as_number(c.text)} as {s.number}" for c, s in zip(cells, own, strict=True)
        )
        tests = ", ".join(f"bool_or({each})" for each in are_open)
        found = context.rows(f"select {tests} from (select {typed} from {table.relation})")[0]
        unsettled = [
            name
            for name, is_open, setting in zip(names, found, settings, strict=True)
            if is_open and (not setting or is_pattern(setting))
        ]
        rows = f"from {scores} where {one_of('surface', unsettled)}"
        return ask_all(source, cutoff_ambiguities(context, options.cutoffs, rows, None, True))

    kept = ["true" if each.keeps_blanks else f"not {score.is_blank}" for each, score in zip(columns, own, strict=True)]
    lists = {"flagged": verdicts, "score": [score.stored for score in own], "is_kept": kept}
    unnested = ", ".join(f"unnest([{', '.join(each)}]) as {name}" for name, each in lists.items())
    # An enum is written to Parquet without a look at its text.
    named = f"unnest([{', '.join(map(literal, names))}]::enum({', '.join(map(literal, sorted(set(names))))})[])"
    long_rows = f"select source_row, conversation_id, flagged_at, {named} as surface, {unnested}"
    shared = [fields["conversation_id"], fields["flagged_at"]]
    return Layout(
        table,
        [*shared, *(Field(replace(fields["score"].column, name=s.number), c) for s, c in zip(own, cells, strict=True))],
        lambda rows: f"from ({long_rows} from ({rows})) where is_kept",
        [RowRule(is_open, own[i].text, partial(error, i)) for i, is_open in enumerate(are_open)],
        {"surface": "one for each of " + ", ".join(cell.header for cell in cells)},
    )
