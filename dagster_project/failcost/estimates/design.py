"""How each month's reads were chosen, and from that the strata in which they stand for other conversations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from failcost.estimates.draws import DrawnArm
from failcost.estimates.sheets import SheetSample
from failcost.estimates.study import AUDIT, CODING, Study, numbers
from failcost.stats.bands import Bools, Floats, Ints, ratio
from failcost.stats.significance import fewer_p_value, more_failures_p_value
from failcost.stats.strata import Matrix, Strata, incidence

_READS_THAT_HOLD_A_PASS = 10


@dataclass(frozen=True)
class Partition:
    """Cells sorted into strata. A read that no sample chose is in a stratum of such reads, and stands for itself."""

    strata: Strata
    of_cell: Ints  # -1 where no sample reaches it
    example: Ints  # by stratum: one of its cells, or -1 for the reads that stand for themselves


def _distinct(*keys: Floats | Ints | Bools) -> Ints:
    codes = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        own, values = pd.factorize(key)
        codes = pd.factorize(codes * len(values) + own)[0]
    return codes


@dataclass(frozen=True)
class Design:
    """Arrays of reads are named for reads, and the others are by month unless they say otherwise."""

    study: Study

    @cached_property
    def audit_draw(self) -> DrawnArm:
        return DrawnArm(self.study, AUDIT)

    @cached_property
    def coding_draw(self) -> DrawnArm:
        return DrawnArm(self.study, CODING)

    @cached_property
    def _offered_audit(self) -> SheetSample:
        return SheetSample.of(self.study, AUDIT, self.audit_draw.without_frame)

    @cached_property
    def copied(self) -> Bools:
        """Reads on both sheets, in months with more of them than chance allows."""
        study = self.study
        audit, coding = self._offered_audit.sampled | self.audit_draw.sampled, study.on_sheet(CODING)
        share = ratio(study.count(audit), study.size(self._offered_audit.frame | (self.audit_draw.cutoff > 0)), 0.0)
        p_value = fewer_p_value(study.count(coding & ~audit), study.count(coding), 1 - share)
        return audit & coding & self._offered_audit.rejects(p_value)[study.read_month]

    @cached_property
    def perhaps_audit(self) -> Bools:
        """Copied reads that no draw chose for the audit. Nothing records on which sheet they began."""
        return self.copied & ~self.audit_draw.chosen

    @cached_property
    def _own_audit(self) -> SheetSample:
        """Copied reads are left out where the audit's share of flagged reads fits better without them."""
        whole, flagged = self._offered_audit, self.study.cell_flagged
        rest = whole.without(self.perhaps_audit)
        fits_better = (rest.p_value_of(flagged) > whole.p_value_of(flagged)) & (rest.size > 0)
        return whole.without(self.perhaps_audit & fits_better[self.study.read_month])

    @cached_property
    def audit_p_values(self) -> dict[str, Floats]:
        """The tests of an audit sheet that has no recorded frame."""
        study, sheet = self.study, self._own_audit
        failures, drawn = study.count(study.audit_failed * sheet.sampled), self.audit_draw.sampled & ~sheet.sampled
        # With no flags to test against, a list of failures would pass as an audit in which everything failed.
        no_pass = (failures == sheet.size) & (sheet.size >= _READS_THAT_HOLD_A_PASS)
        no_pass &= (study.size(study.cell_flagged) == 0) & (sheet.size < study.size(sheet.frame))
        beside_draw = more_failures_p_value(
            failures, sheet.size, study.count(study.audit_failed * drawn), study.count(drawn)
        )
        return {
            "flags": sheet.p_value_of(study.cell_flagged),
            "days": sheet.days_p_value,
            "failures": np.where(no_pass, 0, beside_draw),
        }

    @cached_property
    def audit_sheet(self) -> SheetSample:
        sheet = self._own_audit
        return sheet.only_in(~sheet.rejects(np.min(list(self.audit_p_values.values()), axis=0)))

    @cached_property
    def in_audit(self) -> Bools:
        return self.audit_draw.sampled | self.audit_sheet.sampled

    @cached_property
    def audited_cells(self) -> Bools:
        return (self.audit_draw.cutoff > 0) | self.audit_sheet.covers

    @cached_property
    def covered_cells(self) -> Bools:
        return self.audited_cells

    @cached_property
    def has_rates(self) -> Bools:
        """Months with an audit that could be random."""
        return self.study.count(self.in_audit & self.study.is_read) > 0

    @cached_property
    def covered(self) -> Floats:
        """The conversations that the figures are about: those that the audit could have chosen."""
        return np.rint(self.study.size(self.covered_cells) / self.study.sample_rate)

    @cached_property
    def audit_failures(self) -> Floats:
        return self.study.count(self.study.audit_failed * self.in_audit)

    @cached_property
    def coded(self) -> Bools:
        """Months whose reads say in which ways all traffic fails, and not only the pool.

        A mode on a read that is in both samples does not show that the audit was given modes.
        """
        study, sampled = self.study, self.in_audit | self.in_coding
        of_all_traffic = np.where(self.steered[study.read_month], sampled, self.in_audit & ~self.in_coding)
        lacking = np.where(study.count(study.coded * sampled)[study.read_month] > 0, self.in_audit, sampled)
        return (study.count(study.coded * of_all_traffic) > 0) | (study.count(study.uncoded * lacking) == 0)

    @cached_property
    def steered(self) -> Bools:
        """Months in which `draw all` spread both arms over all traffic."""
        return self.study.size(self.coding_draw.steered_cutoff > 0) > 0

    @cached_property
    def measured(self) -> Bools:
        return self.coded & ((self.audit_failures > 0) | self.steered)

    @cached_property
    def census(self) -> Bools:
        return self.study.count(self.in_audit & self.study.is_read) >= np.maximum(self.covered, 1)

    @cached_property
    def offered_coding(self) -> SheetSample:
        rows = self.coding_draw.without_frame & ~(self.copied & self.in_audit & ~self.census[self.study.read_month])
        return SheetSample.of(self.study, CODING, rows)

    @cached_property
    def _own_coding(self) -> SheetSample:
        return self.offered_coding.narrowed()

    @cached_property
    def declared_sheet(self) -> np.ndarray:
        """What the settings say that the coding sheet lists. Blank where they do not."""
        settings, months = self.study.settings, self.study.months.to_numpy("datetime64[M]").astype(str)
        return np.array([settings.coding_sheet_in(month) or "" for month in months], str)

    @cached_property
    def _is_list(self) -> Bools:
        """Whether a sheet with no recorded frame is taken to list failures only.

        That reading is right for both kinds of sheet, and only wider. So it is used for any sheet that could be a list.
        """
        study, sheet = self.study, self._own_coding
        failures = study.count(study.failed * sheet.sampled)
        audit = self.in_audit & sheet.frame[study.read_cell] & ~sheet.sampled
        p_value = more_failures_p_value(failures, sheet.size, study.count(study.failed * audit), study.count(audit))
        could_be = (2 * failures > sheet.size) | sheet.rejects(p_value)
        whole_pool = sheet.size >= study.size(sheet.frame)
        could_be &= ~whole_pool & (study.count(self.coding_draw.unframed) == 0)
        return np.where(self.declared_sheet == "", could_be, self.declared_sheet == "failures_only")

    @cached_property
    def coding_p_value(self) -> Floats:
        """Failures need not be spread over days and surfaces as the pool is, so a list is not tested."""
        study, sheet, steps = self.study, self._own_coding, self.study.draw_steps
        p_value = np.where(self._is_list, 1, np.minimum(sheet.days_p_value, sheet.surfaces_p_value))
        # An old record has no frame, but it does say how large the pool was.
        old = steps[(steps["arm"] == CODING) & (steps["step"] == 0)]
        drawn_from = old.set_index("month")["population"].reindex(study.months)
        unreached = 1 - ratio(numbers(drawn_from), study.size(sheet.frame))
        outgrown = unreached > study.settings.thresholds.pool_max_unread_share
        return np.where(outgrown & (study.count(self.coding_draw.unframed) > 0), 0, p_value)

    @cached_property
    def coding_sheet(self) -> SheetSample:
        study, sheet = self.study, self._own_coding
        redundant = self._is_list & (study.count(self.coding_draw.sampled) > 0)
        sheet = sheet.only_in(~sheet.rejects(self.coding_p_value) & ~redundant)
        return sheet.without(self._is_list[study.read_month] & (study.failed == 0))

    @cached_property
    def failures_only(self) -> Bools:
        return self._is_list & (self.coding_sheet.size > 0)

    @cached_property
    def in_coding(self) -> Bools:
        return self.coding_draw.sampled | self.coding_sheet.sampled

    @cached_property
    def pool_cells(self) -> Bools:
        return (self.coding_draw.cutoff > 0) | self.coding_sheet.covers

    @cached_property
    def cell_intent(self) -> pd.Series:
        """The intent under which the coding sample covers each cell."""
        return self.coding_draw.stratum.fillna(self.coding_sheet.intent)

    @cached_property
    def skipped(self) -> Bools:
        """On a sheet that is said to list failures only, a blank row is a pass."""
        blank_is_pass = (self.declared_sheet == "failures_only")[self.study.read_month]
        return (self.audit_draw.skipped & self.in_audit) | (self.coding_draw.skipped & ~blank_is_pass)

    @cached_property
    def looks(self) -> Floats:
        """How often each month's reads could be looked at: once, and once more each time that a draw followed."""
        steps = self.study.draw_steps
        later = steps[steps["after_reads"] > 0].groupby("month")["after_reads"].nunique()
        return 1 + np.nan_to_num(numbers(later.reindex(self.study.months)))

    def _partition(self, cells: Bools, keys: Ints, sampled: Bools, alone: Bools | None = None) -> Partition:
        study, months = self.study, len(self.study.months)
        _, first, codes = np.unique(_distinct(study.cell_month, keys)[cells], return_index=True, return_inverse=True)
        example, of_cell = np.flatnonzero(cells)[first], np.full(len(cells), -1)
        of_cell[cells] = codes
        month, home = study.cell_month[example], of_cell[study.read_cell]
        size = np.bincount(codes, study.cell_size[cells], len(first)) / study.sample_rate[month]
        stratum = np.where(sampled, home, -1)
        if alone is not None:
            size -= np.bincount(home[alone & (home >= 0)], minlength=len(first))
            own_month, own, count = np.unique(study.read_month[alone], return_inverse=True, return_counts=True)
            stratum[alone] = len(first) + own
            month, size, example = np.r_[month, own_month], np.r_[size, count], np.r_[example, -1 + 0 * own_month]
        return Partition(Strata.of(months, stratum, month, size), of_cell, example)

    @cached_property
    def _audit_chance(self) -> Ints:
        return _distinct(self.audit_draw.cutoff, self.audit_sheet.covers)

    @cached_property
    def _coding_chance(self) -> Ints:
        return _distinct(self.coding_draw.cutoff, np.where(self.coding_sheet.covers, self.coding_sheet.stratum, -1))

    def _joined_to_nearest(self, keys: Ints, cells: Bools, sampled: Bools) -> Ints:
        """Draws that cross each other leave slivers with no read. Each joins the stratum whose chance is nearest."""
        study = self.study
        code = _distinct(study.cell_month, keys)
        has_reads = np.bincount(code[study.read_cell], sampled, len(code))[code] > 0
        slivers = cells & ~has_reads & (self.coding_draw.cutoff > 0)
        if not slivers.any():
            return keys
        chance = self.audit_draw.cutoff + self.audit_sheet.chance + self.coding_draw.cutoff + self.coding_sheet.chance
        table = pd.DataFrame({"month": study.cell_month, "chance": np.log(chance + 1e-300), "key": keys})
        empty, read = (table[rows].sort_values(["chance", "key"]) for rows in (slivers, cells & has_reads))
        nearest = pd.merge_asof(empty, read, on="chance", by="month", direction="nearest", suffixes=("_own", ""))
        joined = keys.copy()
        joined[empty.index] = nearest["key"].fillna(nearest["key_own"])
        return joined

    def audit_strata(self, reads: Bools) -> Strata:
        """The audit alone, from these of its reads."""
        return self._partition(self.covered_cells, self._audit_chance, reads).strata

    @cached_property
    def coding(self) -> Partition:
        """The coding sample alone."""
        return self._partition(self.pool_cells, self._coding_chance, self.in_coding)

    @cached_property
    def partition(self) -> Partition:
        """Both arms together: conversations that had the same chance of being read, over all the month's samples."""
        study, month = self.study, self.study.read_month
        pool = self.pool_cells & self.covered_cells & ~(self.census & self.coded)[study.cell_month]
        in_pool = pool[study.read_cell]
        on_list = in_pool & self.failures_only[month]
        # An audit without modes would only blur what the coding sheet saw. A steered sheet is no sample without it.
        joins = self.in_audit & (self.coded | self.steered)[month]
        sampled = np.where(in_pool, self.in_coding | joins, self.in_audit)
        sampled &= self.covered_cells[study.read_cell] & (~on_list | (study.failed > 0) | self.skipped)
        alone = ~sampled & ((study.coded > 0) | (study.is_read & ~self.in_audit & ~on_list))
        # A later draw in traffic that no audit covers would add its cases to a figure that is about other traffic.
        alone &= self.covered_cells[study.read_cell] | ~self.coding_draw.sampled
        chance = _distinct(self._audit_chance, np.where(pool, self._coding_chance, -1))
        chance = self._joined_to_nearest(chance, self.covered_cells, sampled)
        parts = self._partition(self.covered_cells, chance, sampled, alone)

        plain, stratum_in_pool = parts.strata, np.append(pool, False)[parts.example]
        checks = self.in_audit & on_list
        strata = Strata(
            *(plain.months, plain.stratum, plain.month, plain.conversations),
            in_pool=stratum_in_pool,
            listed=stratum_in_pool & self.failures_only[plain.month] & (plain.reads > 0),
            precision_failures=study.count(((study.failed > 0) | self.skipped) & checks),
            precision_reads=study.count(checks),
        )
        return Partition(strata, parts.of_cell, parts.example)

    @property
    def strata(self) -> Strata:
        return self.partition.strata

    def groups_with(self, cells: Bools) -> Floats:
        """Groups x months x kinds, from cells x kinds: 1 where the group has a cell of the kind."""
        of_strata = incidence(self.partition.of_cell, np.arange(len(cells)), (len(self.strata.month), len(cells)))
        return self.strata.holding(Matrix(of_strata @ Matrix(cells)))

    def in_strata(self, by_cell: Floats) -> Floats:
        """A count of logged conversations by cell, as all traffic by stratum."""
        of_cell = self.partition.of_cell
        logged = np.bincount(of_cell[of_cell >= 0], by_cell[of_cell >= 0], len(self.strata.month))
        return np.asarray(logged / self.study.sample_rate[self.strata.month])
