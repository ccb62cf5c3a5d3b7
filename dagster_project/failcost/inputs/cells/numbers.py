"""Numbers, money and percentages. `1,234` and `1.234` have no value until the decimal mark is known."""

import re

from failcost.inputs.cells.words import let, narrow
from failcost.text.formatting import CURRENCY_SYMBOLS

AMBIGUOUS = r"[1-9]\d{0,2}[.,]\d{3}"
SYMBOLS = {symbol: code for code, symbol in CURRENCY_SYMBOLS.items()}
_SHARED_SYMBOLS = {"$": ("CAD", "AUD", "NZD", "SGD", "HKD", "MXN"), "¥": ("CNY",)}

# Each proves its decimal mark.
WITH_POINT = r"-?([1-9]\d{0,2}(,\d{2,3})*,\d{3}\.\d*|[1-9]\d{0,2}(,\d{2,3})+,\d{3}|\d*\.\d+)"
WITH_COMMA = r"-?([1-9]\d{0,2}(\.\d{3})+,\d*|[1-9]\d{0,2}(\.\d{3}){2,}|\d*,\d+)"


def _own_marks(currency: str) -> list[str]:
    code = SYMBOLS.get(currency, currency.upper())
    return [code, *(s for s, own in SYMBOLS.items() if code == own or code in _SHARED_SYMBOLS.get(s, ()))]


def other_currency(cell: str, currency: str) -> str | None:
    """The code of a currency in the cell that is not the workspace's."""
    marks = re.findall(rf"[{''.join(SYMBOLS)}]|(?<![#A-Z])[A-Z]{{3}}(?![A-Z])", cell)
    return next((SYMBOLS.get(mark, mark) for mark in marks if mark not in _own_marks(currency)), None)


def _currency_marks(currency: str) -> str:
    return "|".join("".join(rf"\x{{{ord(c):x}}}" for c in mark) for mark in _own_marks(currency))


def digits(cell: str, currency: str | None = None) -> str:
    """The cell less its spaces, and the workspace's currency if it is money."""
    noise = r"""[\s\p{Z}"''\x{2019}]""" + (f"|{_currency_marks(currency)}" if currency else "")
    return rf"replace(regexp_replace({narrow(cell)}, '(?i){noise}', '', 'g'), chr(8722), '-')"


def _value(bare: str, decimal: str | None) -> str:
    point, comma = "replace(figure, ',', '')", "replace(replace(figure, '.', ''), ',', '.')"
    by_setting = {".": point, ",": comma, None: "null"}[decimal]
    body = f"""try_cast(case
        when regexp_full_match(figure, '-?{AMBIGUOUS}') then {by_setting}
        when regexp_full_match(figure, '{WITH_POINT}') then {point}
        when regexp_full_match(figure, '{WITH_COMMA}') then {comma}
        when regexp_full_match(figure, '[+-]?[\\d.,]+([eE][+-]?\\d+)?') and not regexp_matches(figure, ',[^eE]*$')
            then replace(figure, ',', '.')
        end as double)"""
    return let(bare, "figure", body)


def as_amount(cell: str, decimal: str | None, currency: str) -> str:
    bare = digits(cell, currency)
    # Nobody writes a leading $ or £ with a decimal comma and three decimals.
    settled = f"if(regexp_matches({cell}, '^\\s*[$£]\\s*\\d+,'), replace({bare}, ',', ''), {bare})"
    figure = bare if decimal else f"if(regexp_full_match({bare}, '{AMBIGUOUS}'), {settled}, {bare})"
    return _value(figure, decimal)


def as_number(cell: str, decimal: str | None) -> str:
    bare = f"rtrim({digits(cell)}, '%')"
    percentage = f"{_value(bare, decimal or '.')} / if(contains({cell}, '%'), 100, 1)"
    plain = f"try_cast({cell} as double)"
    return percentage if decimal == "," else f"case when isfinite({plain}) then {plain} else {percentage} end"


def as_fraction(cell: str) -> str:
    """A fraction has no thousands, so either mark is the decimal one."""
    bare = f"replace(rtrim({digits(cell)}, '%'), ',', '.')"
    scaled = f"try_cast({bare} || if(contains({cell}, '%'), 'e-2', '') as double)"
    return f"nullif(coalesce(try_cast({cell} as double), {scaled}), 'nan'::double)"
