"""Many settings scored on the same messages, with paired percentile bootstrap intervals (Efron 1979)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from failcost.stats.bands import Band, Bools, Floats, Ints, ratio

_DRAWN_CELLS = 2**23  # bounds the memory that the resamples' counts take
_RESAMPLES_AT_ONCE = 64
_ROWS_SORTED = 32
_MULTINOMIAL_COST = 10  # drawing one group's count takes about as long as drawing this many messages


@dataclass(frozen=True)
class Resampling:
    resamples: int = 2000
    seed: int = 0
    confidence: float = 0.95


def _resampled_counts(sizes: Ints, resamples: int, generator: np.random.Generator) -> Iterator[Ints]:
    """How often each group of messages is drawn: groups by resamples, a block at a time."""
    messages, groups = int(sizes.sum()), len(sizes)
    by_group = groups * _MULTINOMIAL_COST < messages
    step = min(_RESAMPLES_AT_ONCE, max(4, _DRAWN_CELLS // (groups if by_group else messages)))
    first_cell = np.repeat(np.arange(groups) * step, sizes)
    for start in range(0, resamples, step):
        block = min(step, resamples - start)
        if by_group:
            yield generator.multinomial(messages, sizes / messages, block).T
        else:
            cells = first_cell.take(generator.integers(messages, size=(block, messages)))
            cells += np.arange(block)[:, None]
            yield np.bincount(cells.ravel(), minlength=groups * step).reshape(groups, step)[:, :block]


class Scores:
    """Hand-offs and units of severity of each setting, in total and in every resample.

    Neighbouring settings treat few messages differently, so only the changes from one to the next are
    kept. Every total is a whole number, so settings that tie differ by exactly 0.
    """

    def __init__(
        self,
        outcomes: Iterable[tuple[Bools | Ints, Ints]],
        scale: int,
        resampling: Resampling,
        weight: int | None = None,
    ) -> None:
        """Where messages are weighted, the outcomes are too, and `weight` is that of all messages together."""
        self.scale, self.resampling = scale, resampling
        columns, changes = [], []
        previous, self._most_units = None, 1
        for outcome in outcomes:
            previous = previous or (np.zeros_like(outcome[0]), np.zeros_like(outcome[1]))
            for now, before in zip(outcome, previous, strict=True):
                changed = np.flatnonzero(now != before)
                columns.append(changed.astype(np.int32))
                changes.append(np.subtract(now[changed], before[changed], dtype=np.int64))
            self._most_units = max(self._most_units, int(outcome[1].max()), int(outcome[0].max()))
            previous, self.messages = outcome, len(outcome[0])
        self.weight = weight or self.messages
        starts = np.cumsum([0, *map(len, columns)])
        self._changes = sparse.csr_array(
            (np.concatenate(changes), np.concatenate(columns), starts), shape=(len(columns), self.messages)
        )
        self.handed_off, self.units = self._changes.sum(axis=1).reshape(-1, 2).cumsum(axis=0).T

    @cached_property
    def _resampled(self) -> NDArray[Any]:
        """Settings by (hand-offs, units) by resamples."""
        generator = np.random.default_rng(self.resampling.seed)
        # Messages that every setting treats alike share a 64-bit hash, and are drawn as one group.
        salt = generator.integers(-(2**63), 2**63, self._changes.shape[0])
        _, members, sizes = np.unique(self._changes.T @ salt, return_index=True, return_counts=True)
        changes = self._changes.tocsc()[:, members]
        # Single precision is twice as fast, and holds whole numbers exactly up to 2**24.
        kind = np.float32 if self._most_units * self.messages <= 2**24 else np.float64
        changes = changes.astype(kind)
        totals, done = np.empty((len(self.units), 2, self.resampling.resamples), kind), 0
        for counts in _resampled_counts(sizes, self.resampling.resamples, generator):
            block = counts.shape[1]
            totals[..., done : done + block] = (changes @ counts.astype(kind, order="C")).reshape(-1, 2, block)
            done += block
        for setting in range(1, len(totals)):
            totals[setting] += totals[setting - 1]
        return totals

    @cached_property
    def _first_alike(self) -> Ints:
        """For each setting, the first one that no resample tells from it."""
        seen: dict[bytes, int] = {}
        return np.array([seen.setdefault(row.tobytes(), index) for index, row in enumerate(self._resampled)])

    def cost_per_1000(self, setting: ArrayLike, price: ArrayLike) -> Floats:
        index = np.asarray(setting)
        return self._per_1000(self.handed_off[index], self.units[index], np.asarray(price))

    def _per_1000(self, handed_off: Floats, units: Floats, price: Floats) -> Floats:
        # Rounded, so that a tie at a price such as 1.1 is a tie.
        return np.round(handed_off + price * units / self.scale, 7) * 1000 / self.weight

    def _ends(self, draws: Floats) -> Floats:
        """The outward order statistics at both tails. Sorts `draws` in place."""
        draws.sort(axis=-1)
        outside = int((draws.shape[-1] - 1) * (1 - self.resampling.confidence) / 2)
        return draws[..., [outside, -1 - outside]]

    def difference(self, setting: ArrayLike, other: ArrayLike, price: ArrayLike) -> Band:
        """The cost of `setting` less that of `other`, in hand-offs per 1,000 messages."""
        one, two, prices = np.broadcast_arrays(setting, other, np.asarray(price, float))
        point = self._per_1000(self.handed_off[one] - self.handed_off[two], self.units[one] - self.units[two], prices)
        if (one == two).all():
            return Band.of(point, point, point)
        distinct_prices, price_index = np.unique(prices, return_inverse=True)
        shape = (len(self.units), len(self.units), len(distinct_prices))
        keys = np.ravel_multi_index((self._first_alike[one], self._first_alike[two], price_index), shape)
        distinct, inverse = np.unique(keys, return_inverse=True)
        first, second, at = np.unravel_index(distinct, shape)
        ends = np.zeros((len(distinct), 2))
        unlike = np.flatnonzero(first != second)
        for start in range(0, len(unlike), _ROWS_SORTED):
            rows = unlike[start : start + _ROWS_SORTED]
            gaps = self._resampled[first[rows]]
            gaps -= self._resampled[second[rows]]
            extra = gaps[:, 1] * (distinct_prices[at[rows], None] / self.scale)
            extra += gaps[:, 0]
            ends[rows] = self._ends(extra)
        ends = (np.round(ends, 7) * 1000 / self.weight)[inverse]
        return Band.of(point, np.minimum(ends[..., 0], point), np.maximum(ends[..., 1], point))

    def break_even_ends(self, looser: int, stricter: int) -> tuple[float, float]:
        """The band of the price above which `stricter` is cheaper. It may reach 0 or infinity."""
        handed_off, units = (self._resampled[stricter] - self._resampled[looser]).astype(float)
        prices = np.where(units < 0, ratio(handed_off * self.scale, -units), np.inf)
        low, high = self._ends(np.maximum(prices, 0))
        return float(low), float(high)
