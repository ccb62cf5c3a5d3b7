"""A further column of verdicts, such as `QA override`, that differs from the one that is read."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from failcost.inputs.cells.verdicts import FAIL, PASS, as_verdict
from failcost.inputs.cells.words import FALSE, TRUE
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.values import Values, filled, is_notes, values_in
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source
from failcost.text.formatting import plural

# `Fail - wrong price` and `FAIL: rude`, but not an intent such as `failed payment` or `bad-address`.
_WITH_REASON = re.compile(r"(\w[\w ]*?|\W)(\s*[:;,.(\u2013\u2014]|\s+-|-\s)")


def is_overruled(source: Source) -> bool:
    """Whether the first column of verdicts that has one counts, and not each as a vote."""
    return source.options.combine.get("verdict") == "first_filled"


def _patterns(values: Values, meanings: Mapping[str, str]) -> dict[str, str]:
    """For `verdicts`, to read those that have a reason after them."""
    openings = filter(None, map(_WITH_REASON.match, filled(values)))
    return {f"{found[0].rstrip()}*": meanings[found[1]] for found in openings if found[1] in meanings}


def _agrees(context: Context, table: TextTable, first: str, second: str) -> bool:
    """On most rows, and on most that either fails: any rare tick agrees with most passes."""
    both = f"coalesce({first} = 'fail', false) as one, {second} as said, said = 'fail' as other"
    rows = f"select {both} from {table.relation}"
    most = "avg((one = other)::int) > 0.5 and 2 * count_if(one and other) > count_if(one or other)"
    return bool(context.value(f"select {most} from ({rows}) where said in ('pass', 'fail')"))


def ask_about_second_verdicts(
    context: Context,
    source: Source,
    table: TextTable,
    spare: Sequence[Cell],
    votes: Mapping[str, str],
    own_words: Mapping[str, str],
    fails: Callable[[Sequence[str]], str],
) -> None:
    """`votes` is SQL for each header's pass or fail, and `fails` makes SQL for whether a row fails by some votes.

    `own_words` are the first verdict's, with its ticks.
    """
    own = {said: means for said, means in own_words.items() if said not in (*TRUE, *FALSE)}
    meanings = dict.fromkeys(PASS, "pass") | dict.fromkeys(FAIL, "fail") | own
    is_one_verdict, first = len(votes) == 1 or is_overruled(source), f"coalesce({', '.join(votes.values())})"
    for cell, values in values_in(context, table, [cell for cell in spare if not is_notes(cell)]).items():
        header, patterns = cell.header, _patterns(values, meanings)
        ticks = {said: own_words[said] for said in values if said in own_words and said not in own}
        if ticks and len(values) > 1 and _agrees(context, table, first, as_verdict(cell.text, ticks)):
            patterns |= ticks
        if not (patterns or meanings.keys() & values.keys()):
            continue
        second = f"nullif({as_verdict(cell.text, own | patterns)}, 'unread')"
        differs = " or ".join(f"{vote} != {second}" for vote in ([first] if is_one_verdict else votes.values()))
        alone, together = [*votes.values()], [second, *votes.values()]
        query = f"""
            select count_if({differs} or ({first} is null and {second} is not null)), count({second}),
                count_if({second} = 'fail'), count_if({fails(alone)}), count({fails(alone)}),
                count_if({fails(together)}), count({fails(together)})
            from {table.relation}
        """
        differing, said, marked, failed, read, then_failed, then_read = context.rows(query)[0]
        # Whoever named the verdict's column has chosen it over another that is as full.
        if not differing or ("verdict" in source.options.columns and said >= read):
            continue
        headers = [header, *source.options.columns.get("verdict", votes)]
        settings: dict[str, Any] = {"columns": {"verdict": headers}, "verdicts": patterns}
        answers = [
            Answer(
                "It overrules where it has a verdict",
                f"{then_failed:,} of {then_read:,} fail",
                combine={"verdict": "first_filled"},
                **settings,
            )
        ] * is_one_verdict
        answers.append(Answer("It is not read", f"{failed or 0:,} of {read:,} fail", marks={header: "ignore"}))
        if not is_overruled(source):
            answers.append(Answer("It is another reviewer's", "each has one vote", **settings))
        if marked and all(said in (TRUE if means == "fail" else FALSE) for said, means in patterns.items()):
            result = f"found on {plural(marked, 'row')}"
            answers.append(Answer("A fail in it is a failure mode", result, marks={header: "failure"}))
        question = f"this column has verdicts too, and differs on {plural(differing, 'row')}. Does it count?"
        raise ask(source, question, answers, column=header)
