"""Words in a label sheet's modes that may be no mode, and modes that lie elsewhere."""

import re
from collections.abc import Mapping, Sequence

from failcost.inputs.cells.words import FALSE, TRUE
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.progress import NOT_YET
from failcost.inputs.layouts.values import are_ticks, filled, is_notes, rows_of, values_in, verdict_of
from failcost.inputs.questions import Ambiguity, Answer, ask, ask_all
from failcost.inputs.source import Source
from failcost.text.formatting import plural

# These decide only whether to ask.
_FEWEST_NAMED = 5
_NO_MODE = re.compile(
    r"((all|looks|seems|is|it|its|was|very)_)*(good|fine|ok|okay|great|correct|perfect|clean|clear|lgtm|alright)(_[a-z]+|_to_me)?"
    r"|(no|none|nothing|nil)(_(wrong|to_report|(issue|error|problem|failure|mode|concern)s?))?(_(found|seen|noted))?"
    rf"|unsure|not_sure|not_applicable|{NOT_YET}"
)


def ask_about_more_modes(
    context: Context, source: Source, table: TextTable, spare: Sequence[Cell], lists: Sequence[Cell]
) -> None:
    """A column, such as `Secondary failure mode`, that has the name of a mode on some of its rows."""
    seen = values_in(context, table, [*lists, *(cell for cell in spare if not is_notes(cell))])
    names = {plain(name) for name in context.known_modes} | {plain(name) for each in lists for name in seen[each]}
    names = {name for name in names if _is_word(name) and not (verdict_of(name) or _NO_MODE.fullmatch(name))}
    for cell, values in seen.items():
        is_named_so = bool(re.search(r"(failure|error)(mode|type|categor)", plain(cell.header))) and not are_ticks(
            values
        )
        if cell not in lists and "" in values and (names & set(map(plain, values)) or (is_named_so and filled(values))):
            headers, rows = [each.header for each in lists], plural(rows_of(values, filled(values)), "row")
            answers = [
                Answer("Its modes count", f"it has some on {rows}", columns={"modes": [*headers, cell.header]}),
                Answer("They do not", "it is not read", marks={cell.header: "ignore"}),
            ]
            raise ask(source, "this column seems to name failure modes. Do they count?", answers, column=cell.header)


def _is_word(name: str) -> bool:
    """A mode may well be called 1 or x, which as a verdict is a tick."""
    return name == "no" or (len(name) > 1 and not name.isdigit() and name not in (*TRUE, *FALSE))


def own_words(context: Context, source: Source) -> Mapping[str, str]:
    """Those of `verdicts` that also speak for a cell of modes."""
    names = {"_".join(re.findall(r"[^\W_]+", said.lower())): means for said, means in source.options.verdicts.items()}
    return {name: means for name, means in names.items() if _is_word(name) and name not in context.known_modes}


def ask_about_names(context: Context, source: Source, labels: str) -> None:
    """No list has every way to say that all is fine, so a name is also doubted for how it is used.

    Such a phrase never stands beside a mode or a verdict of fail. It stands beside a pass, or beside no verdict where
    the declared modes have one, or it is the commonest name where the passes would otherwise be missing or few.
    """
    settled = set(map(plain, [*context.known_modes, *own_words(context, source)]))
    # Most of a pool may well fail in one way, so there only a name that the team's list lacks is doubted.
    needs_passes = source.schema.name == "audit" or bool(context.known_modes)
    needs_passes &= source.schema.name == "audit" or set(context.settings.coding_sheet.values()) != {"failures_only"}
    query = f"""
        with labels as ({labels}),
        sheet as (
            select count(*) as rows, bool_and(verdict is not distinct from 'fail') as all_fail,
                count_if(vote = 'fail') > 0 as has_fails
            from labels
        )
        select name, min(source_row), count(*) as named,
            bool_and(len(modes) = 1 and vote is distinct from 'fail' and part is null) and (
                count(vote) > 0
                or {bool(context.known_modes)} and any_value(has_fails)
                or {needs_passes} and named >= {_FEWEST_NAMED} and named = max(named) over ()
                    and (any_value(all_fail) or 2 * named > any_value(rows))
            )
        from (select *, unnest(modes) as name from labels), sheet group by name order by 2, 1
    """
    ambiguities = []
    for name, row, rows, is_used_as_pass in context.rows(query):
        if ((is_used_as_pass and _is_word(name)) or _NO_MODE.fullmatch(name)) and plain(name) not in settled:
            meanings = {"pass": "A pass", "unread": "Not read", "fail": "A failure mode"}
            answers = [Answer(said, plural(rows, "row"), verdicts={name: means}) for means, said in meanings.items()]
            ambiguities.append(
                Ambiguity(f"{name!r} stands among the modes, but may be none. What is it?", answers, row)
            )
    if ambiguities:
        raise ask_all(source, ambiguities)
