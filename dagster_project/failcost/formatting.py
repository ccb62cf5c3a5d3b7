"""Numbers and lists as people read them."""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal

UNKNOWN = "unknown"
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


def is_unknown(value: float | None) -> bool:
    return value is None or math.isnan(value)


def percent(fraction: float | None) -> str:
    """Three significant digits, so that a rare mode never shows as 0%."""
    if fraction is None or is_unknown(fraction):
        return UNKNOWN
    digits = 3 if abs(fraction) >= 0.01 else 2
    return f"{Decimal(f'{fraction * 100:.{digits}g}'):f}%"


def whole(value: float | None) -> str:
    return UNKNOWN if is_unknown(value) else f"{value:,.0f}"


def money(amount: float | None, currency: str) -> str:
    if amount is None or is_unknown(amount):
        return UNKNOWN
    digits = f"{abs(amount):,.2f}".removesuffix(".00") if abs(amount) < 100 else f"{abs(amount):,.0f}"
    symbol = _SYMBOLS.get(currency.upper(), currency if len(currency) == 1 else None)
    return ("-" if amount < 0 else "") + (f"{symbol}{digits}" if symbol else f"{digits} {currency}")


def span(low: float | None, high: float | None, show: Callable[[float | None], str]) -> str:
    return "" if is_unknown(low) and is_unknown(high) else f"{show(low)} to {show(high)}"


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
