"""Charts as inline SVG with real text, drawn at a phone's width and scaled up from there.

Lets-Plot draws them. It needs no script, browser or font, and takes milliseconds to import and to draw.
"""

import calendar
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple
from xml.etree import ElementTree

import lets_plot as lp
from markupsafe import Markup

from failcost.text.formatting import CURRENCY_SYMBOLS, percent

_WIDTH, _ROW_HEIGHT = 380, 44
_INK, _SOFT, _BAR, _STRESS, _ACCENT = "#1b2330", "#586274", "#8fa2bd", "#e58a3c", "#a8480b"
# Lines differ in dash as well as in colour. The legend is the page's, so it has the same dashes as SVG gives them.
LINES = ((_ACCENT, ()), ("#1f4e8c", (8, 4)), ("#1d6b42", (2, 3)), (_SOFT, (9, 3, 2, 3)), ("#7a3e9d", (14, 3)))
_MOST_NAME_CHARACTERS = 22
_MOST_LABELLED_MONTHS = 7
_MOST_TIMES_THE_HIGHEST_DOT = 4
_THEME = lp.theme_minimal() + lp.theme(
    legend_position="none",
    panel_grid_minor="blank",
    axis_title=lp.element_text(size=13),
    axis_text=lp.element_text(size=13),
)


def _svg(plot: Any, height: int, title: str) -> Markup:
    """Less the library's style sheet and random ids, which would repeat in every chart and differ in every run."""
    drawn = (plot + lp.ggsize(_WIDTH, height)).to_svg()
    root = ElementTree.fromstring(re.sub(r' xmlns="[^"]*"', "", drawn, count=1))
    if root.get("class") != "plt-container":  # it reports a fault by drawing it
        raise RuntimeError(f"the chart could not be drawn: {''.join(root.itertext()).strip()}")
    for each in list(root.iter()):
        each[:] = [child for child in each if child.tag not in ("style", "defs")]
        each.text, each.tail = each.text if each.tag == "tspan" else None, None
        kept = {name: value for name, value in each.items() if not re.match("id|clip-|buffered-", name)}
        each.attrib = {name: re.sub(r"(\.\d\d)\d+(?![\dEe])", r"\1", value) for name, value in kept.items()}
    root.attrib = {"class": "chart", "role": "img", "viewBox": f"0 0 {_WIDTH} {height}", "aria-label": title}
    # ElementTree has escaped every name.
    return Markup(ElementTree.tostring(root, encoding="unicode"))


def _plain(text: str) -> str:
    """The library would read links and formulas in a label, and XML cannot hold a control character."""
    return "".join(each if each.isprintable() and each not in "<\\" else " " for each in text)


def _amounts(highest: float, currency: str | None) -> str:
    """The format of an axis: 25k, or $25k."""
    return CURRENCY_SYMBOLS.get((currency or "").upper(), "") + ("{~s}" if highest >= 10_000 else "{,.6~f}")


def _table(rows: Sequence[Any], *names: str) -> dict[str, list[Any]]:
    return {name: [getattr(row, name) for row in rows] for name in names}


class Bar(NamedTuple):
    name: str
    label: str
    point: float | None = None
    low: float | None = None
    high: float | None = None
    is_estimate: bool = True
    is_stressed: bool = False


def ranking(title: str, axis: str, bars: Sequence[Bar], currency: str | None = None) -> Markup:
    highest = max(bar.high or 0 for bar in bars) or 1
    colours = [_STRESS if bar.is_stressed else _BAR for bar in bars]
    names = [
        bar.name[: _MOST_NAME_CHARACTERS - 1] + "…" if len(bar.name) > _MOST_NAME_CHARACTERS else bar.name
        for bar in bars
    ]
    table = {
        **_table(bars, "point", "low", "high"),
        "row": [-n for n in range(len(bars))],
        "above": [0.42 - n for n in range(len(bars))],
        "name": list(map(_plain, names)),
        "label": [_plain(bar.label) for bar in bars],
        "colour": colours,
        "fill": [colour if bar.is_estimate else "white" for bar, colour in zip(bars, colours, strict=True)],
    }
    plot = (
        lp.ggplot(table)
        + _THEME
        + lp.theme(plot_margin=[0, 14, 0, 4], axis_text_y="blank", axis_title_y="blank", panel_grid_major_y="blank")
    )
    if any(bar.point is not None for bar in bars):
        bar = lp.aes("point", "row", fill="fill", color="colour")
        plot += lp.geom_bar(bar, stat="identity", orientation="y", width=0.34, size=0.8, position="identity")
    if any(bar.high for bar in bars):
        plot += lp.geom_errorbar(lp.aes(y="row", xmin="low", xmax="high"), width=0.2, color=_INK, size=0.55)
    plot += lp.geom_text(lp.aes(y="above", label="name"), x=0, hjust=0, size=6.5, color=_INK)
    plot += lp.geom_text(lp.aes(y="above", label="label"), x=highest, hjust=1, size=6.5, color=_INK)
    plot += lp.scale_x_continuous(_plain(axis), limits=[0, highest], format=_amounts(highest, currency))
    plot += lp.scale_y_continuous(limits=[0.65 - len(bars), 0.7], expand=[0, 0])
    plot += lp.scale_fill_identity() + lp.scale_color_identity()
    return _svg(plot, len(bars) * _ROW_HEIGHT + 56, f"{title}: {', '.join(f'{b.name} {b.label}' for b in bars)}")


@dataclass(frozen=True)
class MonthFigure:
    month: date
    label: str
    point: float | None
    low: float
    high: float
    is_estimate: bool


def _top(figures: Sequence[MonthFigure], limit: float | None) -> float:
    """The axis fits the dots and a typical band, so that one wide band cannot flatten the rest."""
    dots, typical = max(each.point or 0 for each in figures), statistics.median_low(each.high for each in figures)
    top = max(1.3 * dots, min(typical, _MOST_TIMES_THE_HIGHEST_DOT * dots or typical), 1.15 * (limit or 0))
    widest = max(each.high for each in figures)
    return (max(widest, top) if widest <= 1.25 * top else top) or 1


def _place_of(day: date, months: Sequence[date]) -> float:
    first = day.replace(day=1)
    into = (day.day - 1) / calendar.monthrange(day.year, day.month)[1] if first in months else 0
    return sum(month < first for month in months) - 0.5 + into


def over_months(
    title: str,
    axis: str,
    figures: Sequence[MonthFigure],
    *,
    currency: str | None = None,
    fixed_on: date | None = None,
    limit: float | None = None,
) -> Markup:
    """A share, or with `currency` a cost, in rising months. A band that goes past the axis ends in an arrow."""
    top, count, months = _top(figures, limit), len(figures), [each.month for each in figures]
    table = {
        **_table(figures, "point"),
        "at": list(range(count)),
        "low": [min(each.low, top) for each in figures],
        "high": [min(each.high, top) for each in figures],
        "fill": [_INK if each.is_estimate else "white" for each in figures],
    }
    plot = (
        lp.ggplot(table)
        + _THEME
        + lp.theme(plot_margin=[0, 14, 0, 6], axis_title_x="blank", panel_grid_major_x="blank")
    )
    if fixed_on and fixed_on >= months[0]:
        at = _place_of(fixed_on, months)
        plot += lp.geom_vline(xintercept=at, color=_ACCENT, linetype="dashed")
        side, words = int(at > count / 2 - 0.5), f"fixed {fixed_on.day} {fixed_on:%b %Y}"
        plot += lp.geom_text(x=at + 0.06 - 0.12 * side, y=1.11 * top, label=words, hjust=side, size=6.5, color=_ACCENT)
    plot += lp.geom_linerange(lp.aes("at", ymin="low", ymax="high"), color=_BAR, size=1.4)
    if beyond := [n for n, each in enumerate(figures) if each.high > top]:
        plot += lp.geom_point(lp.aes("at"), data={"at": beyond}, y=top, shape=17, size=5, color=_BAR)
    if limit:
        plot += lp.geom_hline(yintercept=limit, color=_ACCENT, linetype="dotted")
        words = f"limit {percent(limit)}"
        plot += lp.geom_text(x=count - 0.5, y=limit + 0.06 * top, label=words, hjust=1, size=6.5, color=_ACCENT)
    if any(each.point is not None for each in figures):
        plot += (
            lp.geom_point(lp.aes("at", "point", fill="fill"), shape=21, size=3.4, color=_INK) + lp.scale_fill_identity()
        )
    is_labelled = count <= _MOST_LABELLED_MONTHS and max(len(each.label) for each in figures) * count <= 42
    breaks = list(range(count)) if is_labelled else sorted(range(count - 1, -1, -math.ceil(count / 5)))
    labels = [f"{months[n]:%b}\n{months[n]:%Y}" + f"\n{_plain(figures[n].label)}" * is_labelled for n in breaks]
    plot += lp.scale_x_continuous(breaks=breaks, labels=labels, limits=[-0.55, count - 0.45], expand=[0, 0])
    plot += lp.theme(axis_text_x=lp.element_text(size=13, angle=0))
    scale = _amounts(top, currency) if currency else ".4~%"
    plot += lp.scale_y_continuous(_plain(axis), limits=[0, top * (1.16 if fixed_on else 1.04)], format=scale)
    return _svg(plot, 240, f"{title}: {', '.join(f'{each.month:%B %Y} {each.label}' for each in figures)}")


@dataclass(frozen=True)
class PriceAxis:
    title: str
    currency: str | None
    start: float
    end: float
    believed: tuple[float, float] | None = None
    chosen: float | None = None
    flips: Sequence[float] = ()


def against_price(
    title: str,
    prices: PriceAxis,
    axis: str,
    lines: Sequence[Sequence[tuple[float, float]]],
    *,
    currency: str | None = None,
    is_share: bool = False,
    band: Sequence[tuple[float, float, float]] = (),
) -> Markup:
    """With a `band` it is a difference, and zero is marked."""
    values = [0, *(y for line in lines for _, y in line), *(y for _, *ends in band for y in ends)]
    low, high = min(values), 1 if is_share else max(values)
    span = high - low or 1
    plot = lp.ggplot() + _THEME + lp.theme(plot_margin=[0, 10, 0, 6])
    if prices.believed:
        plot += lp.geom_band(xmin=prices.believed[0], xmax=prices.believed[1], fill=_STRESS, alpha=0.13, size=0)
    if band:
        ends = dict(zip(("x", "low", "high"), map(list, zip(*band, strict=True)), strict=True))
        plot += lp.geom_ribbon(lp.aes("x", ymin="low", ymax="high"), data=ends, fill=_BAR, alpha=0.45, size=0)
        plot += lp.geom_hline(yintercept=0, color=_INK, size=0.5)
    for line, (colour, dashes) in reversed(list(zip(lines, LINES, strict=False))):
        points = {"x": [x for x, _ in line], "y": [y for _, y in line]}
        plot += lp.geom_line(
            lp.aes("x", "y"), data=points, color=colour, linetype=[d / 2 for d in dashes] or "solid", size=0.9
        )
    if prices.flips:
        plot += lp.geom_vline(
            lp.aes(xintercept="x"), data={"x": list(prices.flips)}, color=_INK, linetype="dotted", size=0.6
        )
    if prices.chosen is not None:
        plot += lp.geom_vline(xintercept=prices.chosen, color=_INK, size=0.7)
        side = int(prices.chosen > (prices.start + prices.end) / 2)
        plot += lp.geom_label(
            x=prices.chosen, y=high + 0.08 * span, label="chosen price", hjust=side, size=6.5, color=_INK
        )
    across = {
        "limits": [prices.start, prices.end],
        "format": _amounts(prices.end, prices.currency),
        "expand": [0.04, 0],
    }
    plot += lp.scale_x_continuous(_plain(prices.title), **across)
    scale = ".0%" if is_share else _amounts(max(high, -low), currency)
    plot += lp.scale_y_continuous(_plain(axis), limits=[low, high + 0.12 * span], format=scale)
    return _svg(plot, 280, title)
