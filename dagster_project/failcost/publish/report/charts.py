"""Charts as inline SVG with real text, drawn at a phone's width and scaled up from there.

leather lays them out. It needs no script, browser or font, and dbt has already imported it.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import Any
from xml.etree.ElementTree import tostring

import leather
from markupsafe import Markup

from failcost.publish.report.marks import Estimate, Marks, Span, curves, dots_with_bands, element, ranked_bars
from failcost.text.formatting import money, percent

Label = Callable[[float], str]
_WIDTH, _ROW_HEIGHT = 400, 42
_MARGIN, _AXIS_HEIGHT = 20, 22  # leather's own
_PLACES = ("x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "width", "height", "d", "points", "transform")


def compact(value: float, currency: str | None = None) -> str:
    """An axis label: 25k, or $25k."""
    size, suffix = next((pair for pair in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if value >= pair[0]), (1, ""))
    digits = f"{value / size:g}{suffix}"
    symbol = money(0, currency).removesuffix("0") if currency else ""
    return symbol + digits if len(symbol) == 1 else digits


def _from_zero(highest: float, most_steps: int) -> Span:
    least = (highest or 1) / most_steps
    step = next(s for m in (1, 2, 2.5, 5, 10) if (s := m * 10 ** math.floor(math.log10(least))) >= least * (1 - 1e-9))
    ticks = [step * n for n in range(math.ceil((highest or 1) / step - 1e-9) + 1)]
    return Span(0, ticks[-1], ticks)


def _svg(title: str, height: int, marks: Marks, x: tuple[Span, Label], y: tuple[Span, Label]) -> Markup:
    chart = leather.Chart()
    chart.add_series(leather.Series([(0, 0)]), marks)
    chart.set_x_scale(x[0])
    chart.set_y_scale(y[0])
    chart.add_x_axis(tick_formatter=lambda value, *_: x[1](value))
    chart.add_y_axis(tick_formatter=lambda value, *_: y[1](value))
    root = element("svg", "chart", role="img", viewBox=f"{_MARGIN - 6} 10 {_WIDTH - _MARGIN + 6} {height - 26}")
    root.set("aria-label", title)
    root.append(chart.to_svg_group(_WIDTH, height))
    for each in root.iter():
        for name, value in each.items():
            if name in _PLACES:
                each.set(name, re.sub(r"-?\d+(\.\d+)?e-\d+|(-?\d+\.\d)\d+", lambda found: found[2] or "0", value))
            elif name.startswith("font-") or not value:
                del each.attrib[name]
    # ElementTree has escaped every name.
    return Markup(tostring(root, encoding="unicode"))


def ranking(title: str, estimates: Sequence[Estimate], currency: str | None = None) -> Markup:
    across = _from_zero(max(each.high for each in estimates), 5), lambda value: compact(value, currency)
    height = len(estimates) * _ROW_HEIGHT + 2 * _MARGIN + _AXIS_HEIGHT
    return _svg(title, height, ranked_bars(estimates), across, (Span(-len(estimates), 0, []), str))


def over_months(title: str, rows: Sequence[Any], column: str, currency: str | None = None) -> Markup | None:
    """A share, or with `currency` a cost. A month with no figure leaves a gap. None with fewer than two."""
    estimates = [
        replace(estimate(row, column), at=row.month.year * 12 + row.month.month - 1)
        for row in rows
        if getattr(row, f"{column}_high") is not None
    ]
    if len(estimates) < 2:
        return None
    first, last = int(min(each.at for each in estimates)), int(max(each.at for each in estimates))
    ticks = range(last, first - 1, -math.ceil((last - first + 1) / 4))
    pad = 0.3 + (last - first) / 20
    across = Span(first - pad, last + pad, ticks), lambda n: f"{date(int(n) // 12, int(n) % 12 + 1, 1):%b %Y}"
    up = _from_zero(max(each.high for each in estimates), 3), lambda v: compact(v, currency) if currency else percent(v)
    return _svg(title, 170, dots_with_bands(estimates), across, up)


def against_price(
    title: str,
    lines: Sequence[Sequence[tuple[float, float]]],
    believed: tuple[float, float] | None,
    highest: float,
    label: Label,
) -> Markup:
    up = _from_zero(highest, 5)
    across = Span(1, 100, [1, 2, 5, 10, 20, 50, 100], log=True), compact
    return _svg(title, 260, curves(lines, believed, up.ticks()[-1]), across, (up, label))


def estimate(row: Any, column: str) -> Estimate:
    point, low, high = (getattr(row, column + end) for end in ("", "_low", "_high"))
    return Estimate(point, low or 0, high or 0, floor=getattr(row, "basis", "estimate") != "estimate")
