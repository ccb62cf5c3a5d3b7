"""How many conversations have each mode, and how many of those reach a person, as months x modes arrays."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from failcost.estimates.design import Design
from failcost.estimates.study import Study, numbers
from failcost.estimates.tracking import Tracking
from failcost.stats.bands import Band, Bools, Floats, ratio
from failcost.stats.intervals import wilson_at
from failcost.stats.money import Prices, fit_to_handoffs
from failcost.stats.projection import Projection, weighted_share
from failcost.stats.score import Tally
from failcost.stats.sharing import shared_out
from failcost.stats.strata import Matrix, ReadValues, column
from failcost.workspace.tables import UNCLASSIFIED

UNANIMOUS = 1 - 1e-9


@dataclass(frozen=True)
class Counts:
    """Months without rates are computed like the others, then left out by `rated`."""

    study: Study

    @property
    def confidence(self) -> float:
        return self.study.settings.confidence

    @cached_property
    def design(self) -> Design:
        return Design(self.study)

    @cached_property
    def tracking(self) -> Tracking:
        return Tracking(self.study)

    @property
    def has_rates(self) -> Bools:
        return self.design.has_rates

    @cached_property
    def named(self) -> Bools:
        return np.asarray(self.study.modes != UNCLASSIFIED)

    @cached_property
    def tracked(self) -> Bools:
        """Modes that were looked for. `unclassified` has a row only where it has cases."""
        return self.tracking.listed & (self.named | (self.tally.point > 0))

    @cached_property
    def rated(self) -> Bools:
        return self.tracked & self.has_rates[:, None]

    @cached_property
    def per_conversation(self) -> Floats:
        return ratio(1, self.design.covered, 0.0)[:, None]

    @cached_property
    def share_of_days(self) -> Floats:
        traffic = self.study.traffic_counts
        return numbers(traffic["days_covered"]) / numbers(traffic["days"])

    @cached_property
    def share_of_month(self) -> Floats:
        """How much of a whole month's traffic the figures are about."""
        return self.share_of_days * self.design.covered / self.study.traffic("conversations")

    def pace(self, figure: Band) -> Band:
        """Months x modes: what a whole month would come to, if the rest of it were like the part."""
        return figure.times(ratio(1, self.share_of_month)[:, None])

    @cached_property
    def _shares_out(self) -> Bools:
        """By month. Once `unclassified` has a price, to share it out as well would count it twice."""
        prices = np.fmax(self.study.attribute("per_occurrence"), self.study.attribute("per_handoff"))
        return np.isnan(prices[:, self.study.modes.get_loc(UNCLASSIFIED)])

    def share_out(self, cases: Matrix, among: Floats | Bools | float = 1.0) -> Matrix:
        """What the uncoded failures among these reads are expected to have. Hand-picked failures are no guide."""
        study, design = self.study, self.design
        coded = study.coded * among * (design.in_audit | design.in_coding)
        return shared_out(design.strata, cases, coded, study.uncoded * among * self._shares_out[study.read_month])

    @cached_property
    def shared(self) -> Matrix:
        """Reads x modes: each mode's share of the failures that have none."""
        return self.share_out(self.study.occurring)

    def values(self, shares: Matrix, shared: Matrix, unsure: Floats, most: Floats | float = 1.0) -> ReadValues:
        """`shared` counts towards the point alone. `unsure` is what each read could add to any named mode, and counts
        towards high ends alone.

        Where reviewers disagree, either may be right: the low end has no such case, and the high end has it whole.
        """
        low = high = shares
        if (votes := self.study.occurring).data.min(initial=1) < UNANIMOUS:
            low, high = Matrix(shares.multiply(votes >= UNANIMOUS)), Matrix(shares.multiply(votes.power(-1)))
        if unsure.any():
            high = Matrix(high + column(unsure) @ Matrix(self.named[None] * 1.0))
        return ReadValues(Matrix(shares + shared) if shared.nnz else shares, low, high, np.asarray(most))

    @cached_property
    def unsure(self) -> Floats:
        """By read: a failure with no mode, or a row that was skipped."""
        return (np.ceil(self.study.uncoded) + self.design.skipped) * (self.design.strata.stratum >= 0)

    @cached_property
    def occurring(self) -> ReadValues:
        return self.values(self.study.occurring, self.shared, self.unsure)

    @cached_property
    def with_splits(self) -> ReadValues:
        """Each mode together with those that were split from it."""
        family = self.tracking.family
        if family.sum() == len(family):
            return self.occurring
        return self.occurring.changed(
            lambda shares: Matrix(Matrix(shares @ Matrix(family * 1.0)).minimum(1)), self.occurring.most
        )

    @cached_property
    def tally(self) -> Tally:
        return self.design.strata.tally(self.occurring)

    def _band(self, values: ReadValues, tally: Tally, confidence: Floats | float, most: Floats | None = None) -> Band:
        """No end is below the cases that were read, or above what the reads and the logs leave possible."""
        strata = self.design.strata
        unread = strata.by_month(np.maximum(strata.conversations - strata.reads, 0))[:, None]
        possible = np.minimum(unread + strata.count(values.high), np.inf if most is None else most)
        return tally.count_band(confidence).within(strata.count(values.low), possible)

    def direct(self, confidence: Floats | float) -> Band:
        """From the weighted reads, with no assumption about the surfaces."""
        return self._band(self.occurring, self.tally, confidence)

    def _share(self, values: Matrix) -> Projection:
        """Of the failures that have a mode."""
        coding, failures = self.design.coding.strata, column(self.study.coded)
        coded, values = coding.count(failures), Matrix(values.multiply(self.named[None] * 1.0))
        known = (coded > 0) & self.named
        sums = coding.total(values), coding.total(failures), coding.total(failures, coding.weight**2)
        return Projection(
            failure_rate=self.failure_rate[:, None],
            unweighted_share=wilson_at(ratio(coding.count(values), coded), coded, self.confidence).where(known),
            weighted_share=weighted_share(*sums, self.confidence).where(known),
            conversations=self.design.covered[:, None],
            confidence=self.confidence,
        )

    @cached_property
    def projection(self) -> Projection:
        return self._share(self.study.occurring)

    @cached_property
    def escalation_projection(self) -> Projection:
        return self._share(self._handoff_shares)

    @cached_property
    def is_projected(self) -> Bools:
        """A projection of zero would deny cases that were read, so it gives way to the direct estimate."""
        return (~self.design.coded & self._shares_out)[:, None] & (self.projection.occurrences.point > 0)

    @cached_property
    def has_no_modes(self) -> Bools:
        """Months whose samples have failures, and no mode on any of them."""
        return ~self.design.coded & (self.study.count(self.study.coded * self.design.in_coding) == 0)

    def _published(self, direct: Band, projected: Floats) -> Band:
        """The point is unknown where failures have no mode and nothing says how they divide."""
        point = np.where(self.is_projected, np.maximum(projected, direct.low), direct.point)
        point = np.where(self.has_no_modes[:, None] & self.named, np.nan, point)
        return replace(direct.covering(Band.exact(point)), point=point)

    @cached_property
    def occurrences(self) -> Band:
        return self._published(self.direct(self.confidence), self.projection.occurrences.point)

    @cached_property
    def rate_of_conversations(self) -> Band:
        return self.occurrences.times(self.per_conversation)

    def _where_any(self, by_stratum: Floats) -> Floats:
        return (self.design.strata.by_group(by_stratum) > 0)[:, :, None].astype(float)

    def _without_remainder(self, published: Band, values: ReadValues) -> Band:
        if not self.study.uncoded.any():
            return published
        is_uncoded = column(self.study.uncoded > 0) @ Matrix(self.named[None] * 1.0)
        as_shared = Matrix(values.high + (values.point - values.high).multiply(is_uncoded))
        strata = self.design.strata
        tally = strata.tally(replace(values, high=as_shared))
        # Only the coded failures show how they divide, so the sample counts as that much smaller.
        coded_share = ratio(strata.total(column(self.study.coded)), strata.total(column(self.study.failed)), 1.0)
        high = replace(tally, unread=ratio(tally.unread, coded_share, 0.0)).high(self.confidence)
        high = np.where(coded_share > 0, high, np.inf)
        return replace(published, high=np.fmin(published.high, np.fmax(high, published.point)))

    @cached_property
    def coded_occurrences(self) -> Band:
        """With the high end that holds if the failures without a mode divide as the others do."""
        return self._without_remainder(self.occurrences, self.occurring)

    def _caught(self, values: ReadValues, by_cell: Floats) -> tuple[ReadValues, Floats]:
        flagged, held = self.study.flagged, self.design.in_strata(by_cell * self.study.cell_flagged)
        return values.among(flagged, self._where_any(held)), self.design.strata.by_month(held)[:, None]

    @cached_property
    def has_floor(self) -> Bools:
        return (self.has_rates & ~self.has_no_modes & (self.study.count(self.design.in_coding) > 0))[:, None]

    @cached_property
    def floor_tally(self) -> Tally:
        return self.design.strata.tally(self._caught(self.occurring, self.study.cell_size)[0])

    @cached_property
    def floor(self) -> Band:
        """What the flags caught. Unknown with no coding sample, or no mode on any failure."""
        values, pool = self._caught(self.occurring, self.study.cell_size)
        return self._band(values, self.floor_tally, self.confidence, pool).where(self.has_floor)

    def failing(self, failed: Floats) -> ReadValues:
        high = (failed > 0) | self.design.skipped
        return ReadValues(column(failed), column(failed >= UNANIMOUS), column(high), np.ones(1))

    @cached_property
    def failure_rate(self) -> Band:
        """By month. From the audit alone it is Wilson's interval. A steered month has moved reads out of the audit."""
        design = self.design

        def rate(reads: Bools) -> Band:
            tally = design.audit_strata(reads).tally(self.failing(self.study.audit_failed))
            plain = replace(tally, unread=(tally.unread > 0).astype(float))
            return plain.band(self.confidence).times(self.per_conversation).within(0, 1)[:, 0]

        band = rate(design.in_audit)
        if design.perhaps_audit.any():
            other = design.in_audit ^ design.perhaps_audit
            band = band.covering(rate(other).where(self.study.count(other) > 0))
        if design.steered.any():
            band = self.combined_failure_rate.where(design.steered, band)
        return band.where(self.has_rates)

    @cached_property
    def combined_failure_rate(self) -> Band:
        values = self.failing(self.study.failed)
        failing = self._band(values, self.design.strata.tally(values), self.confidence)
        return failing.times(self.per_conversation)[:, 0].where(self.has_rates)

    @cached_property
    def handoffs_known(self) -> Bools:
        """A log that holds a share of the traffic can match only that share of all handoffs."""
        matched = (1 - numbers(self.study.traffic_counts["unmatched_share_of_handoffs"])) / self.study.sample_rate
        return (1 - matched <= self.study.settings.thresholds.max_unmatched_share) & (matched > 0)

    @cached_property
    def _handed_off(self) -> Floats:
        return numbers(self.study.reads["handed_off"])

    @cached_property
    def _handoffs(self) -> Floats:
        """By stratum."""
        return self.design.in_strata(numbers(self.study.frame_cells["handoffs"]))

    @cached_property
    def _handoff_shares(self) -> Matrix:
        return self.study.shares("share_of_handoff", self.study.uncoded * self._handed_off)

    @cached_property
    def escalated(self) -> ReadValues:
        shared = self.share_out(self._handoff_shares, self._handed_off)
        return self.values(
            self._handoff_shares, shared, self.unsure * self._handed_off, self._where_any(self._handoffs)
        )

    @cached_property
    def escalations(self) -> Band:
        """Neither the pool nor the rest can hold more than the handoffs that the logs have there."""
        strata, values = self.design.strata, self.escalated
        handoffs = strata.by_month(self._handoffs)[:, None]
        point = sum(
            np.minimum(strata.total(values.point, strata.weight * part), strata.by_month(held)[:, None])
            for part in (strata.in_pool, ~strata.in_pool)
            for held in [np.maximum(self._handoffs, strata.reads * (strata.weight == 1)) * part]
        )
        direct = self._band(values, strata.tally(values), self.confidence, handoffs)
        direct = replace(direct, point=np.minimum(np.minimum(point, self.tally.point), handoffs))
        band = self._published(direct, np.minimum(self.escalation_projection.occurrences.point, handoffs))
        shared = self.tracked & ~np.isnan(self.study.prices.per_handoff.point)
        return fit_to_handoffs(band, shared, handoffs).where(self.handoffs_known[:, None])

    @cached_property
    def coded_escalations(self) -> Band:
        band = self._without_remainder(self.escalations, self.escalated)
        return band.where(self.handoffs_known[:, None])

    @cached_property
    def floor_escalations(self) -> Band:
        values, handoffs = self._caught(self.escalated, numbers(self.study.frame_cells["handoffs"]))
        band = self._band(values, self.design.strata.tally(values), self.confidence, handoffs)
        return band.where(self.has_floor & self.handoffs_known[:, None])

    def priced(self, prices: Prices) -> ReadValues:
        """What each read costs in each mode, at the prices of its month."""
        month = self.study.read_month

        def at(end: str) -> Matrix:
            parts = []
            for values, price in ((self.occurring, prices.per_occurrence), (self.escalated, prices.per_handoff)):
                cells = getattr(values, end).tocoo()
                amounts = cells.data * np.nan_to_num(getattr(price, end))[month[cells.row], cells.col]
                parts.append(Matrix((amounts, (cells.row, cells.col)), cells.shape))
            return Matrix(parts[0] + parts[1])

        most = np.nan_to_num(prices.per_occurrence.high) + np.nan_to_num(prices.per_handoff.high) * self.escalated.most
        return ReadValues(at("point"), at("low"), at("high"), most)
