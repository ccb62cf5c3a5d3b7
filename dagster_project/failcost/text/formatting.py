"""Numbers and lists as people read them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any

UNKNOWN = "unknown"
_LEAST_STEPS_IN_A_BAND = 5
_SMALL_AMOUNT = 0.095  # below it cents are too coarse, and a price per token would show as free
CURRENCY_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


def is_unknown(value: float | None) -> bool:
    return value is None or math.isnan(value)


def percent(fraction: float | None, digits: int | None = None) -> str:
    """Three significant digits, so that a rare mode never shows as 0%."""
    if fraction is None or is_unknown(fraction):
        return UNKNOWN
    digits = digits or (3 if abs(fraction) >= 0.01 else 2)
    return f"{Decimal(f'{fraction * 100:.{digits}g}'):f}%"


def whole(value: float | None) -> str:
    return UNKNOWN if is_unknown(value) else f"{value:,.0f}"


def money(amount: float | None, currency: str) -> str:
    if amount is None or is_unknown(amount):
        return UNKNOWN
    digits = f"{abs(amount):,.2f}".removesuffix(".00") if abs(amount) < 100 else f"{abs(amount):,.0f}"
    if abs(amount) < _SMALL_AMOUNT and round(amount, 2) != amount:
        digits = f"{Decimal(f'{abs(amount):.2g}'):f}"
    symbol = CURRENCY_SYMBOLS.get(currency.upper(), currency if len(currency) == 1 else None)
    return ("-" if amount < 0 else "") + (f"{symbol}{digits}" if symbol else f"{digits} {currency}")


def span(low: float | None, high: float | None, show: Callable[[float | None], str]) -> str:
    return "" if is_unknown(low) and is_unknown(high) else f"{show(low)} to {show(high)}"


def plural(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 20) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def listed(names: Sequence[str], most: int = 5) -> str:
    """a, b and c."""
    return some_of(names, most) if not 1 < len(names) <= most else f"{', '.join(names[:-1])} and {names[-1]}"


def _rounded(value: float, width: float, rounding: str) -> float:
    exact = Decimal(f"{value:.12g}")
    place = min(exact.adjusted() - 1, Decimal(width / _LEAST_STEPS_IN_A_BAND).adjusted())
    return float(exact.quantize(Decimal(1).scaleb(max(place, exact.adjusted() - 12)), rounding))


def round_to_band(point: float, low: float, high: float) -> tuple[float, float, float]:
    """Two significant digits, and more where the band is narrow. The ends round outwards, so they stay true."""
    if not high > low:
        return point, low, high
    width = high - low
    return (
        _rounded(point, width, ROUND_HALF_UP),
        _rounded(low, width, ROUND_FLOOR),
        _rounded(high, width, ROUND_CEILING),
    )


@dataclass(frozen=True)
class Figure:
    """A figure and the ends of its band, as text."""

    point: str
    low: str
    high: str

    @property
    def band(self) -> str:
        return "" if self.low == self.high else f"{self.low} to {self.high}"

    def __str__(self) -> str:
        return f"{self.point} ({self.band})" if self.band else self.point


@dataclass(frozen=True)
class Figures:
    """Shows the columns `x`, `x_low` and `x_high` of a row. `rounded` drops digits that the band does not support."""

    currency: str
    rounded: bool = True

    def _figure(self, row: Any, name: str, show: Callable[[float | None], str], whole_ends: bool = False) -> Figure:
        values = [getattr(row, name + end) for end in ("", "_low", "_high")]
        point, low, high = values
        if self.rounded and not is_unknown(low) and not is_unknown(high):
            middle, low, high = round_to_band(low if is_unknown(point) else point, low, high)
            if whole_ends and high > low:
                low, high = math.floor(low), math.ceil(high)
            values = [None if is_unknown(point) else middle, low, high]
        return Figure(*map(show, values))

    def count(self, row: Any, name: str) -> Figure:
        return self._figure(row, name, whole, whole_ends=True)

    def money(self, row: Any, name: str) -> Figure:
        return self._figure(row, name, partial(money, currency=self.currency))

    def share(self, row: Any, name: str) -> Figure:
        high = getattr(row, f"{name}_high")
        was_rounded = self.rounded and not is_unknown(high) and high > getattr(row, f"{name}_low")
        return self._figure(row, name, partial(percent, digits=6) if was_rounded else percent)

    def number(self, row: Any, name: str) -> Figure:
        return self._figure(row, name, lambda value: UNKNOWN if value is None else f"{Decimal(f'{value:.4g}'):,f}")

    def points(self, row: Any, name: str) -> Figure:
        """A change in a fraction, in percentage points. One far smaller than its band shows as 0."""
        change, low, high = (getattr(row, name + end) for end in ("", "_low", "_high"))
        is_noise = None not in (change, low, high) and abs(change) < (high - low) / 100
        shown = self._figure(row, name, lambda value: "+" * ((value or 0) > 0) + percent(value).removesuffix("%"))
        return replace(shown, point="0") if is_noise else shown
