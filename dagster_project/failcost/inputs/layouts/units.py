"""Money in another unit than the workspace's, as a header or a column of currencies says."""

import re
from collections.abc import Sequence

from failcost.inputs.cells.numbers import SYMBOLS, other_currency, own_marks
from failcost.inputs.cells.words import is_nothing
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable, plain
from failcost.inputs.source import Source

_SCALE = re.compile(r"cents?|pence|pennies|minor|micros|thousands?|millions?|000s?|k|m|mm|¢")
_CURRENCY_HEADERS = ("currency", "currencycode", "ccy")


def _unit_in(header: str, currency: str) -> str | None:
    from babel.numbers import is_currency

    words = re.findall(rf"[A-Z]?[a-z]+|[A-Z]+|\d+s?|[¢{''.join(SYMBOLS)}]", header)
    for word in words:
        code = word.upper()
        # ALL and TRY are currencies, and words too.
        is_code = is_currency(code) and (word.isupper() or (word == words[-1] and code not in ("ALL", "TRY")))
        if _SCALE.fullmatch(word.lower()) or ((word in SYMBOLS or is_code) and code not in own_marks(currency)):
            return word
    return None


def _is_own(said: str, currency: str) -> bool:
    from babel.numbers import get_currency_name

    marks = own_marks(currency)
    if any(mark in said.upper() for mark in marks):
        return not other_currency(said.upper(), currency)
    return said.lower().removesuffix("s") in get_currency_name(marks[0], locale="en").lower()


def refuse_other_units(
    context: Context, source: Source, table: TextTable, amounts: Sequence[Cell], spare: Sequence[Cell]
) -> None:
    currency = context.settings.currency
    for cell in amounts:
        if unit := _unit_in(cell.header, currency):
            problem = f"its header says {unit}, and amounts are read as whole {currency}, the workspace's currency."
            advice = "Convert them and change the header, or set currency."
            raise source.error(f"{problem} {advice}", row=table.header_row, column=cell.header)
    priced = table.without(" and ".join(is_nothing(cell.text) for cell in amounts) or "true")
    for cell in (cell for cell in spare if plain(cell.header) in _CURRENCY_HEADERS):
        named = priced.without(is_nothing(cell.text)).relation
        for said, row in context.rows(f"select trim({cell.text}), min(source_row) from {named} group by 1 order by 2"):
            if not _is_own(said, currency):
                problem = f"{said[:20]} is not the workspace's currency, {currency}. Convert the row, or set currency."
                raise source.error(problem, row=row, column=cell.header)
