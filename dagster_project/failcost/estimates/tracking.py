"""In which months people looked for each mode, and across which months it means the same thing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from failcost.estimates.study import Study, places
from failcost.stats.bands import Bools, Floats, Ints


def _first(months: Bools) -> Floats:
    """By mode: the index of its first such month, or infinity."""
    return np.asarray(np.where(months, np.arange(len(months))[:, None], np.inf).min(axis=0, initial=np.inf))


@dataclass(frozen=True)
class Tracking:
    """Arrays are months x modes, or by mode. Months are named by their index."""

    study: Study

    @cached_property
    def seen(self) -> Bools:
        return self.study.cases(self.study.is_read) > 0

    @cached_property
    def _declared(self) -> Bools:
        return self.study.grid(np.ones(len(self.study.mode_months), bool), False)

    @cached_property
    def _parent(self) -> Ints:
        return places(self.study.modes, self.study.of_modes("parent"))

    @cached_property
    def _dated(self) -> Bools:
        return self.study.of_modes("tracked_from").notna().to_numpy()

    @cached_property
    def _own_start(self) -> Floats:
        return np.where(self._dated, _first(self._declared), _first(self.seen))

    @cached_property
    def split(self) -> Floats:
        """The first month of any mode that was split from this one."""
        split, is_child = np.full(len(self._parent), np.inf), self._parent >= 0
        np.minimum.at(split, self._parent[is_child], self._own_start[is_child])
        return split

    @cached_property
    def start(self) -> Floats:
        """From when it is known that people looked: `tracked_from`, its parent's split, or else its first case."""
        return np.where((self._parent >= 0) & ~self._dated, self.split[self._parent], self._own_start)

    @cached_property
    def _month(self) -> Ints:
        return np.arange(len(self.study.months))[:, None]

    @cached_property
    def looked_for(self) -> Bools:
        return np.asarray(self._declared & ((self._parent < 0) | (self._month >= self.start)))

    @cached_property
    def listed(self) -> Bools:
        """After a split, the parent has a row only in a month in which reviewers still used it."""
        return np.asarray(self.looked_for & (self.seen | (self._month < self.split)))

    @cached_property
    def family(self) -> Bools:
        """Modes x modes: the first is the second, or was split from it."""
        family, ancestor = np.eye(len(self._parent), dtype=bool), self._parent
        for _ in range(len(ancestor)):
            if not (known := ancestor >= 0).any():
                break
            family[known, ancestor[known]] = True
            ancestor = np.where(known, self._parent[ancestor], -1)
        return family

    def same_side(self, earlier: Ints, boundary: Floats) -> Bools:
        """Whether each month and its `earlier` one lie on the same side of each mode's boundary."""
        return np.asarray((self._month < boundary) | (earlier[..., None] >= boundary))

    @cached_property
    def _fixed_on(self) -> np.ndarray:
        return self.study.of_modes("fixed_on").astype("datetime64[us]").to_numpy("datetime64[D]")

    def _months_until(self, day: np.ndarray) -> Floats:
        later = np.searchsorted(self.study.months.to_numpy("datetime64[D]"), day)
        return np.where(np.isnat(self._fixed_on), np.inf, later)

    @cached_property
    def fix_month(self) -> Floats:
        """The first month that is not wholly before the fix. Infinity with no fix."""
        return self._months_until(self._fixed_on.astype("datetime64[M]").astype("datetime64[D]"))

    @cached_property
    def after_fix(self) -> Floats:
        """The first month that is wholly after it."""
        return self._months_until(self._fixed_on)
