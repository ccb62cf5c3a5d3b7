"""Numbers, money and percentages. `1,234` and `1.234` have no value until the decimal mark is known."""

import re
from contextlib import suppress
from functools import lru_cache

from failcost.inputs.cells.words import narrow
from failcost.text.formatting import CURRENCY_SYMBOLS
from failcost.text.sql import literal

SYMBOLS = {symbol: code for code, symbol in CURRENCY_SYMBOLS.items()}
_SHARED_SYMBOLS = {"$": ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN"), "¥": ("CNY",)}
_DECIMAL_MARKS = {"en_US": ".", "en_IN": ".", "de_DE": ","}  # a locale for each way of grouping digits


def own_marks(currency: str) -> list[str]:
    code = SYMBOLS.get(currency, currency.upper())
    return [code, *(s for s, own in SYMBOLS.items() if code == own or code in _SHARED_SYMBOLS.get(s, ()))]


def other_currency(cell: str, currency: str) -> str | None:
    """The code of a currency in the cell that is not the workspace's."""
    marks = re.findall(rf"[{''.join(SYMBOLS)}]|(?<![#A-Z])[A-Z]{{3}}(?![A-Z])", cell)
    return next((SYMBOLS.get(mark, mark) for mark in marks if mark not in own_marks(currency)), None)


def digits(cell: str, currency: str | None = None) -> str:
    """The cell less its spaces, and the workspace's currency if it is money."""
    marks = ["".join(rf"\x{{{ord(c):x}}}" for c in mark) for mark in (own_marks(currency) if currency else ())]
    noise = "|".join([r"""[\s\p{Z}"''\x{2019}]""", *marks])
    return rf"replace(regexp_replace({narrow(cell)}, '(?i){noise}', '', 'g'), chr(8722), '-')"


@lru_cache(maxsize=4096)
def readings(figure: str) -> dict[str, float]:
    """The figure's value under each decimal mark that it could have."""
    from babel.numbers import parse_decimal

    found = {}
    for locale, mark in _DECIMAL_MARKS.items():
        with suppress(ValueError, ArithmeticError):
            if (value := parse_decimal(figure, locale, strict=True)).is_finite():
                found[mark] = float(value)
    return found


def amount(figure: str | None, decimal: str) -> float | None:
    found = readings(figure) if figure else {}
    values = set(found.values())
    return values.pop() if len(values) == 1 else found.get(decimal)


def as_amount(cell: str, decimal: str | None, currency: str) -> str:
    # Nobody writes a leading $ or £ with a decimal comma and three decimals.
    mark = literal(decimal) if decimal else rf"if(regexp_matches({cell}, '^\s*[$£]\s*\d+,'), '.', '')"
    return f"case when {cell} is not null then failcost_amount({digits(cell, currency)}, {mark}) end"


def as_number(cell: str) -> str:
    """A score or a fraction has no thousands, so either mark is the decimal one."""
    bare = f"replace(rtrim({digits(cell)}, '%'), ',', '.')"
    scaled = f"try_cast({bare} || if(contains({cell}, '%'), 'e-2', '') as double)"
    return (
        f"nullif(coalesce(try_cast({cell} as double), case when {cell} is not null then {scaled} end), 'nan'::double)"
    )
