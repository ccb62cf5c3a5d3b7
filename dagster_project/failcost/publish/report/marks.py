"""The shapes and scales that leather lacks. Their looks are in style.css, so print and greyscale can differ."""

import math
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from xml.etree.ElementTree import Element

import leather

Place = Callable[[float], float]
_LABEL_UNITS = 40  # narrow characters that fit across a chart


@dataclass(frozen=True)
class Estimate:
    """`point` is None where only the band is known."""

    point: float | None
    low: float
    high: float
    floor: bool = False
    name: str = ""
    label: str = ""
    stressed: bool = False
    at: float = 0


def element(tag: str, style: str, text: str | None = None, **place: float | str) -> Element:
    made = Element(tag, {"class": style, **{name: str(value) for name, value in place.items()}})
    made.text = text
    return made


def _shortened(name: str, units: int) -> str:
    widths = accumulate(2 if unicodedata.east_asian_width(each) in "WF" or each.isupper() else 1 for each in name)
    fitting = sum(width <= units for width in widths)
    return name if fitting == len(name) else name[: max(fitting - 1, 1)] + "…"


class Span(leather.Scale):  # type: ignore[misc]
    """Runs exactly from `low` to `high`, where leather's own scales widen to round numbers."""

    def __init__(self, low: float, high: float, ticks: Sequence[float], *, log: bool = False) -> None:
        self._warp: Place = math.log if log else float
        self._low, self._high, self._ticks = self._warp(low), self._warp(high), ticks

    def contains(self, value: float) -> bool:
        return True

    def project(self, value: float, range_min: float, range_max: float) -> float:
        return range_min + (range_max - range_min) * (self._warp(value) - self._low) / (self._high - self._low)

    def ticks(self) -> Sequence[float]:
        return self._ticks


class Marks(leather.Shape):  # type: ignore[misc]
    """Draws whatever `draw` yields, given functions from values to places."""

    def __init__(self, draw: Callable[[Place, Place, float], Iterator[Element]]) -> None:
        self._draw = draw

    def validate_series(self, series: Any) -> None:
        """Any series will do: it only tells leather that both axes hold numbers."""

    def to_svg(self, width: float, height: float, x_scale: Any, y_scale: Any, series: Any, palette: Any) -> Element:
        group = Element("g")
        group.extend(self._draw(lambda x: x_scale.project(x, 0, width), lambda y: y_scale.project(y, height, 0), width))
        return group


def ranked_bars(estimates: Sequence[Estimate]) -> Marks:
    """A name and figure, and under them a bar with its band. Row n lies between heights -n and -n - 1."""

    def draw(x: Place, y: Place, width: float) -> Iterator[Element]:
        for row, each in enumerate(estimates):
            top, stress = y(-row), " stressed" * each.stressed
            name = element("text", "name" + stress, _shortened(each.name, _LABEL_UNITS - len(each.label)), y=top + 14)
            name.append(element("title", "", each.name))
            yield name
            yield element("text", "value" + stress, each.label, x=width, y=top + 14)
            if each.point:
                style = "bar" + " floor" * each.floor + stress
                yield element("rect", style, y=top + 20, width=max(x(each.point), 1), height=14)
            if each.high > each.low:
                yield element("path", "band", d=f"M{x(each.low)} {top + 23}v8m0 -4H{x(each.high)}m0 -4v8")

    return Marks(draw)


def dots_with_bands(estimates: Sequence[Estimate]) -> Marks:
    def draw(x: Place, y: Place, width: float) -> Iterator[Element]:
        for each in estimates:
            yield element("path", "range", d=f"M{x(each.at)} {y(each.low)}V{y(each.high)}")
            if each.point is not None:
                yield element("circle", "dot" + " floor" * each.floor, cx=x(each.at), cy=y(each.point), r=3.5)

    return Marks(draw)


def curves(lines: Sequence[Sequence[tuple[float, float]]], shaded: tuple[float, float] | None, top: float) -> Marks:
    """Lines that leave the chart at `top`, over a shaded stretch of the horizontal axis."""

    def draw(x: Place, y: Place, width: float) -> Iterator[Element]:
        if shaded:
            left, right = (min(max(x(end), 0), width) for end in shaded)
            if right > 0 and left < width:
                yield element("rect", "believed", x=left, width=max(right - left, 2), height=y(0))
        # A nested svg clips what is drawn in it.
        frame = element("svg", "clip", y=y(top) - 2, width=width, height=y(0) + 4)
        for number, line in reversed(list(enumerate(lines))):
            points = " ".join(f"{x(price)},{y(value) + 2}" for price, value in line)
            frame.append(element("polyline", f"curve curve-{number}", points=points))
        yield frame

    return Marks(draw)
