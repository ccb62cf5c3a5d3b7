"""Which of a surface's scores are flags, and the question to ask where no setting says."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from failcost.inputs.cells.numbers import as_number
from failcost.inputs.cells.words import FALSE, TRUE, as_boolean, is_nothing, matches, word
from failcost.inputs.context import Context
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.layouts.patterns import covers, is_pattern, setting_for
from failcost.inputs.layouts.values import LONGEST_VALUE, Values, are_ticks, is_good_news, opening, verdict_of
from failcost.inputs.questions import Ambiguity, Answer
from failcost.settings.inputs import Cutoff
from failcost.text.formatting import some_of

_COMPARISONS = {"above": ">", "at_least": ">=", "below": "<", "at_most": "<="}
_MOST_SURFACES = 30
_MOST_LABELS = 8
_MOST_ASKED_APART = 8


def is_flag(cutoff: Cutoff, text: str = "score", number: str | None = None, *, with_ticks: bool = True) -> str:
    """SQL over a score's text and number, which is NULL where the cut-off needs a number and the score is none."""
    if cutoff.equals:
        labels = [label.lower() for label in cutoff.equals]
        return matches(text, [*labels, *TRUE * ("true" in labels), *FALSE * ("false" in labels)])
    (direction, limit), *_ = cutoff.model_dump(exclude_none=True).items()
    numbers = [number or as_number(text), *[f"{as_boolean(text)}::int"] * with_ticks]
    return f"coalesce({', '.join(numbers)}) {_COMPARISONS[direction]} {limit!r}::double"


def _near_misses(context: Context, surface: str, cutoff: Cutoff, scores: str) -> tuple[list[str], bool]:
    """Scores that it clears though they are its labels in another form, and whether it flags any score.

    `FAILED` and `fail: rude` are forms of `fail`. Where nothing is flagged, so is any word that starts alike.
    """
    labels = [label.lower() for label in cutoff.equals or () if label.isalpha()]
    if not labels:
        return [], False
    own = f"(select distinct score from {scores} where {covers([surface], 'surface')} and score is not null)"
    cleared = f"select distinct if({is_flag(cutoff)}, null, {word('score')}) as said from {own}"
    is_close = matches("said", [f"*{label}*" for label in labels])
    found = [
        said for (said,) in context.rows(f"from ({cleared}) order by said is not null, not {is_close}, 1 limit 200")
    ]
    fires = None in found

    def is_form_of(said: str, label: str) -> bool:
        starts_alike = min(len(said), len(label)) > 3 and (said.startswith(label) or label.startswith(said))
        is_same = re.sub(r"^\W+", "", opening(said)) == label or verdict_of(said) == verdict_of(label) == "fail"
        return is_same or (starts_alike and not fires)

    return [said for said in found if said and any(is_form_of(said, label) for label in labels)], fires


def sound_cutoffs(context: Context, cutoffs: Mapping[str, Cutoff], scores: str) -> dict[str, Cutoff]:
    """Less the slips, which are asked about again. A cut-off that flags the passes and nothing else is one."""
    return {
        surface: cutoff
        for surface, cutoff in cutoffs.items()
        if cutoff.equals not in (("pass",), ("passed",)) and not _near_misses(context, surface, cutoff, scores)[0]
    }


def _whatever_follows(values: Sequence[str]) -> list[str]:
    return sorted({value if opening(value) == value else f"{opening(value)}*" for value in values})


def _corrections(context: Context, surface: str, cutoff: Cutoff | None, scores: str) -> list[tuple[str, Cutoff]]:
    """For a cut-off that flags some forms of a label and clears others. A label in quotes is meant to the letter."""
    missed, fires = _near_misses(context, surface, cutoff, scores) if cutoff else ([], False)
    if not (cutoff and cutoff.equals and missed and fires):
        return []
    exact = tuple(f'"{label}"' if label.isalpha() else label for label in cutoff.equals)
    return [
        (f"Those like {missed[0][:30]!r} are flags too", Cutoff(equals=(*cutoff.equals, *_whatever_follows(missed)))),
        (f"Only {' or '.join(map(repr, cutoff.equals))}, to the letter", Cutoff(equals=exact)),
    ]


def _readings(surface: str, values: Values, low: float | None, high: float | None) -> Iterator[tuple[str, Cutoff]]:
    failures = [value for value in values if verdict_of(value) == "fail"]
    grades = {value: int(found[0]) for value in values if (found := re.match(r"\d+(?![.,]?\d)", value))}
    if are_ticks(values):
        ticks = [("True is a flag", Cutoff(equals=("true",))), ("False is a flag", Cutoff(equals=("false",)))]
        yield from reversed(ticks) if is_good_news(surface) else ticks
    elif low is not None and high is not None:
        middle = 0.5 if low >= 0 and high <= 1 else float(f"{(low + high) / 2:.2g}")
        yield f"Low scores are flags, such as those below {middle:g}", Cutoff(below=middle)
        yield f"High scores are flags, such as those above {middle:g}", Cutoff(above=middle)
    elif all(map(verdict_of, values)):
        yield "A fail is a flag", Cutoff(equals=tuple(_whatever_follows(failures) or ["fail"]))
    elif 1 < len(set(grades.values())) == len(values) <= _MOST_LABELS:  # such as `2/5` or `4 stars`
        ranked = sorted(grades, key=grades.__getitem__)
        for part in (*(ranked[:n] for n in range(1, len(ranked))), *(ranked[n:] for n in range(1, len(ranked)))):
            yield f"Flags are {', '.join(map(repr, part))}", Cutoff(equals=tuple(part))
    else:
        yield from ((f"{value!r} is a flag", Cutoff(equals=(value,))) for value in list(values)[:_MOST_LABELS])


def _as_families(surfaces: Sequence[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Many judges whose names start alike and whose scores are on one scale are asked about once, by a pattern."""
    families = defaultdict(list)
    for each in surfaces:
        families[each[0].partition("_")[0] if "_" in each[0] else ""].append(each)
    for start, family in families.items():
        _, first_rows, rows, commonest, lows, highs = zip(*family, strict=True)
        has_one_scale = None not in lows and len({high <= 1 for high in highs}) == 1
        if start and len(family) > _MOST_ASKED_APART and has_one_scale:
            yield f"{start}_*", min(first_rows), sum(rows), commonest[0], min(lows), max(highs)
        else:
            yield from family


def cutoff_ambiguities(
    context: Context, cutoffs: Mapping[str, Cutoff], scores: str, column: str | None, may_ignore: bool
) -> list[Ambiguity]:
    """`scores` is SQL for the surface, score and source_row of rows that no sound cut-off speaks for."""
    counted = f"""
        select surface, left({word("score")}, {LONGEST_VALUE}) as score, count(*) as rows, min(source_row) as first_row
        from ({scores}) where not {is_nothing("score")} group by all
    """
    table, number, found = scratch_table(context.connection, counted), as_number("score"), []
    summary = f"""
        select surface, min(first_row), sum(rows), list((score, rows) order by rows desc, score)[:200],
            if(count({number}) = count(*), min({number}), null), max({number})
        from {table} group by surface order by 2, 1
    """
    for surface, row, rows, commonest, low, high in sorted(
        _as_families(context.rows(summary)), key=lambda each: (each[1], each[0])
    )[:_MOST_SURFACES]:
        values, answers = Counter(dict(commonest)), []
        corrections = _corrections(context, surface, cutoffs.get(setting_for(cutoffs, surface) or ""), table)
        for meaning, cutoff in corrections or _readings(surface, values, low, high):
            own = f"{covers([surface], 'surface')} and {is_flag(cutoff)}"
            flagged = context.value(f"select coalesce(sum(rows), 0) from {table} where {own}")
            setting = cutoff.model_dump(mode="json", exclude_none=True)
            answers.append(Answer(meaning, f"{flagged:,} of {rows:,} flagged", cutoffs={surface: setting}))
        answers += [Answer("It is no surface", "it flags nothing", marks={surface: "ignore"})] * (
            may_ignore and not is_pattern(surface)
        )
        examples = some_of([repr(value[:30]) for value in list(values)[:4]])
        question = f"{surface} has scores such as {examples}, and no cut-off says which are flags. Which are?"
        if corrections:
            question = f"{surface} has scores that its cut-off nearly names, and would clear. Which are flags?"
        if is_pattern(surface):
            question += " A cut-off under a surface's own name overrules the answer."
        found.append(Ambiguity(question, answers, row, column))
    return found
