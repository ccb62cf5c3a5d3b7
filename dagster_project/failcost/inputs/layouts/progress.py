"""Rows of a label sheet that look labelled though nobody read them: an unticked box is a No, a verdict is prefilled."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

from failcost.inputs.cells.verdicts import UNREAD
from failcost.inputs.cells.words import FALSE, TRUE
from failcost.inputs.context import Context
from failcost.inputs.formats.grid import scratch_table
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.layouts.values import (
    LONGEST_VALUE,
    Values,
    are_ticks,
    are_verdicts,
    filled,
    is_notes,
    rows_of,
    values_in,
)
from failcost.inputs.questions import Answer, ask
from failcost.inputs.source import Source

NOT_YET = rf"{'|'.join(filter(None, UNREAD))}|to.(do|review|read)|in.(progress|review)|backlog|queued|unreviewed"
NOT_YET += r"|not.(yet.)?(started|reviewed|read|done|checked)(.yet)?|needs.review"

# These decide only whether to ask.
_READ = re.compile(r"(is|was|has)?(been)?(reviewed|read|done|checked|completed?|finished|labell?ed|audited|coded)")
_STAGE_HEADER = re.compile("status|stage|state$|progress|step$|phase")
_MOST_STAGES = 8
_BY_CHANCE = 0.05
_ORNAMENT = re.compile(r"^(:\w+:|[\W\d_])+|(\s*[,;:.(]|\s-).*|[\W_]+$", re.DOTALL)


def _bare(value: str) -> str:
    """`⏳ to do`, `1. to do` and `to do (Ann)` are `to do`."""
    return _ORNAMENT.sub("", value)


@dataclass(frozen=True)
class _Column:
    cell: Cell
    values: Values
    is_signature: bool  # the reviewer, or the time of reading

    @property
    def unread(self) -> list[str]:
        """The values that say so themselves."""
        if _READ.fullmatch(plain(self.cell.header)) and are_ticks(self.values):
            return [word for word in self.values if word not in TRUE]
        return [word for word in self.values if re.fullmatch(NOT_YET, _bare(word))]

    @property
    def has_stages(self) -> bool:
        is_named_so = _STAGE_HEADER.search(plain(self.cell.header)) or any(
            _READ.fullmatch(_bare(word)) for word in self.values
        )
        is_judgement = are_ticks(self.values) or are_verdicts(self.cell, self.values)
        return bool(is_named_so) and len(self.values) <= _MOST_STAGES and not is_judgement

    @property
    def suspects(self) -> list[str]:
        """The values that an unread row could have."""
        words = [word for word in self.values if self.has_stages or not word or word in FALSE * are_ticks(self.values)]
        return words * (len(self.values) > 1 and not is_notes(self.cell))


@dataclass(frozen=True)
class _Rows:
    """Some of a sheet's rows."""

    count: int
    values: dict[Cell, Values]


def _unread_words(column: _Column, untouched: _Rows, touched: _Rows, has_boxes: bool) -> list[str]:
    """The values of a column under which no row was touched, where that could be for want of reading."""
    on_untouched, on_touched = untouched.values[column.cell], touched.values[column.cell]
    # A note such as `todo: tell the team` may stand on any row.
    unread = [word for word in column.unread if not (is_notes(column.cell) and on_touched[word])]
    if rows_of(on_untouched, unread):
        return unread
    words = [word for word in column.suspects if on_untouched[word] and not on_touched[word]]
    apart, labelled = rows_of(on_untouched, words), untouched.count + touched.count
    is_progress = column.is_signature or column.has_stages
    if is_progress and has_boxes:
        return words * (apart < labelled)
    # A column such as `severity` is blank on the passes because it describes the failures.
    others = untouched.count - apart
    describes_failures = not others if is_progress else 2 * others < touched.count
    chance = prod((untouched.count - row) / (labelled - row) for row in range(min(apart, untouched.count)))
    return words * ((column.is_signature or chance < _BY_CHANCE) and not describes_failures)


def _splits(
    context: Context, table: TextTable, cells: Sequence[Cell], state: str, may_lack_passes: bool
) -> Iterator[tuple[_Rows, _Rows]]:
    """The rows that could be as the sheet was made, and the other labelled ones. The former may be passes or fails."""
    texts = ", ".join(f"left({cell.text}, {LONGEST_VALUE}) as cell_{i}" for i, cell in enumerate(cells))
    rows = scratch_table(context.connection, f"select {texts}, {state} as state from {table.relation}")
    counts = Counter(dict(context.rows(f"select state, count(*) from {rows} group by state")))
    copies = [Cell(cell.header, f"cell_{i}") for i, cell in enumerate(cells)]

    def having(*states: str) -> _Rows:
        seen = values_in(context, replace(table, relation=f"(from {rows} where state in {list(states)})"), copies)
        return _Rows(sum(counts[each] for each in states), dict(zip(cells, seen.values(), strict=True)))

    passes = "blank" if may_lack_passes and not counts["pass"] else "pass"
    yield having(passes), having("fail", "unticked")
    if counts["unticked"]:
        yield having("unticked"), having("fail", "pass")


def ask_about_progress(
    context: Context,
    source: Source,
    table: TextTable,
    spare: Sequence[Cell],
    signatures: Sequence[Cell],
    state: str,
    *,
    has_boxes: bool,
    may_lack_passes: bool,
) -> None:
    """`state` is SQL for a row's `pass`, `fail` or `blank`, or `unticked` if it fails only for want of a tick."""
    filters = set(map(plain, [*source.options.keep, *source.options.drop]))
    cells = [cell for cell in signatures if cell in table.cells and plain(cell.header) not in filters]
    seen = values_in(context, table, [*spare, *cells])
    columns = [_Column(cell, values, cell in cells) for cell, values in seen.items() if filled(values)]
    if not (columns := [each for each in columns if each.unread or each.suspects]):
        return
    for untouched, touched in _splits(context, table, [each.cell for each in columns], state, may_lack_passes):
        doubts = [(each, words) for each in columns if (words := _unread_words(each, untouched, touched, has_boxes))]
        if not doubts:
            continue
        (column, words), rows = doubts[0], context.value(f"select count(*) from {table.relation}")
        header, left_out = column.cell.header, rows_of(column.values, words)
        # One answer serves the columns that set as many rows apart. A reviewer or a time must still be read.
        alike = [each for each, own in doubts if rows_of(each.values, own) == left_out]
        settled: dict[str, Any] = {
            "marks": {each.cell.header: "ignore" for each in alike if not each.is_signature},
            "keep": {each.cell.header: ["*", ""] for each in alike if each.is_signature},
        }
        patterns = [word + "*" * (len(word) >= LONGEST_VALUE - 2) for word in words]  # a long value was cut short
        answers = [
            Answer("Leave them out", f"{rows - left_out:,} of {rows:,} stay", drop={header: patterns}),
            Answer("They were read", f"{rows:,} of {rows:,} stay", **settled),
        ]
        said = " or ".join(repr(word) if word else "a blank" for word in words)
        raise ask(source, f"rows with {said} here may not have been read. Do they count?", answers, column=header)
