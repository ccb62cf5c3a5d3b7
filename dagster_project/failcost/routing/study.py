"""One evaluation: every policy chosen on validation, then scored on both splits."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from failcost.errors import InputError
from failcost.inputs.cells.words import as_name
from failcost.routing.intents import RIGHT, Intents, severities
from failcost.routing.messages import Split, load_kind_probabilities, load_split
from failcost.settings import Settings
from failcost.stats.bands import Bools, Floats, Ints
from failcost.stats.routing import PRICES, accuracy_threshold, best_thresholds
from failcost.stats.routing.bootstrap import Resampling, Scores
from failcost.stats.routing.exact import as_units
from failcost.workspace.warehouse import Connection

POLICIES = ("price", "target_95", "target_98", "expected_cost")
PRICE, TARGET_95, TARGET_98, EXPECTED_COST = range(4)
_ACCURACIES = (0.95, 0.98)
_WEIGHT_STEPS = 1000  # weights are whole numbers, so that ties stay exact


class Setting(NamedTuple):
    """A way to run one system, priced under one scenario. Infinity is "never"."""

    system: int
    scenario: int
    threshold: float = np.inf
    second_threshold: float = np.inf
    expected_at_price: float = np.nan  # set when it answers by expected cost instead


@dataclass(frozen=True)
class Messages:
    """One split, with the probabilities of the systems that give runner-ups."""

    split: Split
    kind_probabilities: dict[int, Floats]
    weights: Ints


@dataclass(frozen=True)
class Scored:
    """Every setting on one split. The scores are weighted, and the counts are not."""

    scores: Scores
    wrong: Ints
    handed_off: Ints


@dataclass(frozen=True)
class RoutingStudy:
    name: str
    systems: list[str]
    intents: Intents
    validation_messages: Messages
    test_messages: Messages
    named_baseline: int | None
    options: Settings

    @cached_property
    def scenarios(self) -> list[str]:
        return list(self.options.routing.scenarios)

    @cached_property
    def severity(self) -> Floats:
        """Scenarios by kinds."""
        return np.array([severities(scenario) for scenario in self.options.routing.scenarios.values()], float)

    @cached_property
    def prices(self) -> Floats:
        """The published prices, and the believed ones among them."""
        return np.union1d(PRICES, self.options.routing.believed_prices or [])

    @cached_property
    def _place(self) -> Ints:
        """An order of the systems that comes from their predictions, so that names decide no tie and no resample."""
        split = self.validation_messages.split
        said = np.sort(np.nan_to_num(split.confidence) + 2 * split.kind + 100 * np.nan_to_num(split.second_confidence))
        return np.argsort([hashlib.sha256(each.tobytes()).hexdigest() for each in said], kind="stable").argsort()

    @property
    def _answering_nothing(self) -> Setting:
        return Setting(int(self._place.argmin()), 0)

    @cached_property
    def _choices(self) -> tuple[list[Setting], Ints]:
        split, weights = self.validation_messages.split, self.validation_messages.weights
        distinct = {self._answering_nothing: 0}
        index = np.zeros((len(POLICIES), len(self.systems), len(self.scenarios), len(self.prices)), np.int64)
        for system, (confidence, kind) in enumerate(zip(split.confidence, split.kind, strict=True)):
            best = best_thresholds(
                confidence,
                self.severity[:, kind],
                self.prices,
                second_confidence=split.second_confidence[system],
                second_wrong=self.severity[:, split.second_kind[system]],
                weights=weights,
            )
            targets = [accuracy_threshold(confidence, kind != RIGHT, each, weights=weights) for each in _ACCURACIES]
            for scenario in range(len(self.scenarios)):
                pairs = zip(best.first[scenario].tolist(), best.second[scenario].tolist(), strict=True)
                priced = expected = [Setting(system, scenario, *pair) for pair in pairs]
                if system in self.validation_messages.kind_probabilities:
                    expected = [Setting(system, scenario, expected_at_price=price) for price in self.prices]
                fixed = [[Setting(system, scenario, threshold)] for threshold in targets]
                for policy, settings in enumerate([priced, *fixed, expected]):
                    index[policy, system, scenario] = [distinct.setdefault(each, len(distinct)) for each in settings]
        # Scoring costs what changes between neighbours, so thresholds run up one scenario and down the next.
        ordered = sorted(distinct, key=lambda s: (self._place[s.system], s.scenario, s.threshold * (-1) ** s.scenario))
        return ordered, np.argsort([distinct[each] for each in ordered])[index]

    @property
    def settings(self) -> list[Setting]:
        return self._choices[0]

    @property
    def setting(self) -> Ints:
        """Places in `settings`, by policy, system, scenario and price.

        A system with no runner-ups repeats its `price` policy under `expected_cost`.
        """
        return self._choices[1]

    @property
    def handing_off(self) -> int:
        """The place in `settings` of answering nothing."""
        return self.settings.index(self._answering_nothing)

    @cached_property
    def thresholds(self) -> Floats:
        """The first and the second threshold of each setting, as published: NaN is "never"."""
        pairs = np.array([(each.threshold, each.second_threshold) for each in self.settings]).T
        return np.where(np.isinf(pairs), np.nan, pairs)

    def answers(self, setting: Setting, messages: Messages) -> tuple[Bools, Bools]:
        """Which messages the first stage answers, and which the second."""
        split, system = messages.split, setting.system
        if np.isnan(setting.expected_at_price):
            first = split.confidence[system] >= setting.threshold
        else:
            expected_severity = messages.kind_probabilities[system] @ self.severity[setting.scenario]
            first = expected_severity * setting.expected_at_price < 1 - 1e-9  # a tie is handed off
        return first, ~first & (split.second_confidence[system] >= setting.second_threshold)

    def _score(self, messages: Messages) -> Scored:
        units, scale = as_units(self.severity)
        counts, weights = [], messages.weights
        is_weighted = (weights != 1).any()

        def outcomes() -> Iterator[tuple[Bools | Ints, Ints]]:
            split = messages.split
            for setting in self.settings:
                first, second = self.answers(setting, messages)
                kind = split.kind[setting.system] * first + split.second_kind[setting.system] * second
                handed_off, severity = ~(first | second), units[setting.scenario].take(kind)
                counts.append((np.count_nonzero(kind), np.count_nonzero(handed_off)))
                yield (handed_off * weights, severity * weights) if is_weighted else (handed_off, severity)

        routing = self.options.routing
        resampling = Resampling(routing.resamples, routing.seed, self.options.confidence)
        scores = Scores(outcomes(), scale, resampling, int(weights.sum()))
        return Scored(scores, *np.array(counts).T)

    @cached_property
    def validation(self) -> Scored:
        return self._score(self.validation_messages)

    @cached_property
    def test(self) -> Scored:
        return self._score(self.test_messages)

    @cached_property
    def recommended_policy(self) -> Ints:
        """By system, scenario and price: `expected_cost` only where it is cheaper on validation."""
        costs = self.validation.scores.cost_per_1000(self.setting, self.prices)
        return np.where(costs[EXPECTED_COST] < costs[PRICE], EXPECTED_COST, PRICE)

    @cached_property
    def recommended_setting(self) -> Ints:
        """By system, scenario and price."""
        return np.take_along_axis(self.setting, self.recommended_policy[None], axis=0)[0]

    @cached_property
    def by_merit(self) -> Ints:
        """The systems, cheapest on validation first: at the believed price, and then over all prices."""
        routing = self.options.routing
        settings = self.recommended_setting[:, self.scenarios.index(routing.scenario)]
        cost = self.validation.scores.cost_per_1000(settings, self.prices)
        believed = [cost[:, self.prices.searchsorted(routing.believed_prices[1])]] if routing.believed_prices else []
        return np.lexsort([self._place, cost.mean(axis=1), *believed])

    @cached_property
    def baseline(self) -> int:
        """The named system, or else the best one that has no second stage, or else the best."""
        has_second = np.isfinite(self.validation_messages.split.second_confidence).sum(axis=1) > 0
        best = int(self.by_merit[has_second[self.by_merit].argmin()])
        return best if self.named_baseline is None else self.named_baseline

    @cached_property
    def recommended_system(self) -> Ints:
        """By scenario and price: the cheapest that validation tells from the baseline, or else the baseline.

        A second stage can always be switched off, so on validation it never costs more. Merely being
        cheapest there would recommend noise.
        """
        settings = self.recommended_setting
        extra = self.validation.scores.difference(settings, settings[self.baseline], self.prices)
        clear = np.where(extra.high < 0, extra.point, 0)
        return np.where(clear.min(axis=0) < 0, self.by_merit[clear[self.by_merit].argmin(axis=0)], self.baseline)


def _as_name(connection: Connection, text: str) -> str:
    return str(connection.execute(f"select {as_name('$name')}", {"name": text}).fetchall()[0][0])


def _weights(outside: Bools, share: float | None, where: str) -> Ints:
    """Whole numbers under which the out-of-scope messages are `share` of all."""
    if share is None or (share == 0 and not outside.any()):
        return np.ones(len(outside), np.int64)
    if outside.all() or not outside.any():
        kind = "in" if outside.all() else "out of"
        raise InputError("failcost.toml", f"routing.out_of_scope_share: {where} has no message {kind} scope to weight.")
    ratio = Fraction(share / (1 - share) * (~outside).sum() / outside.sum()).limit_denominator(_WEIGHT_STEPS)
    return np.where(outside, ratio.numerator, ratio.denominator)


def _own_options(connection: Connection, options: Settings, evaluations: list[str]) -> dict[str, Settings]:
    own = dict.fromkeys(evaluations, options)
    for written, changes in options.routing.evaluations.items():
        if (name := _as_name(connection, written)) not in own:
            problem = f"routing.evaluations.{written}: there is no such evaluation. There are: {', '.join(own)}."
            raise InputError("failcost.toml", problem)
        routing = options.routing.model_copy(update=changes.model_dump(exclude_none=True))
        own[name] = options.model_copy(update={"routing": routing})
    return own


def _baseline(connection: Connection, wanted: str | None, evaluation: str, systems: list[str]) -> int | None:
    if wanted is None:
        return None
    name = _as_name(connection, wanted)
    if name not in systems:
        problem = f"routing.baseline: evaluation {evaluation} has no system {wanted!r}. It has: {', '.join(systems)}."
        raise InputError("failcost.toml", problem)
    return systems.index(name)


def load_studies(connection: Connection, intents: Intents, options: Settings) -> Iterator[RoutingStudy]:
    """One at a time, so that memory holds one evaluation."""
    evaluations = connection.execute(
        """
        select evaluation, list(system order by system), list(has_runner_ups order by system)
        from (
            select evaluation, system, count(runner_ups) > 0 as has_runner_ups
            from stg_routing_predictions where split = 'validation' group by all
        )
        group by evaluation order by evaluation
        """
    ).fetchall()
    own = _own_options(connection, options, [name for name, _, _ in evaluations]) if evaluations else {}
    for name, systems, has_runner_ups in evaluations:
        both = []
        for part in ("validation", "test"):
            split = load_split(connection, intents, name, part, len(systems))
            probabilities = {
                system: load_kind_probabilities(
                    connection, intents, split, system, {"evaluation": name, "split": part, "system": systems[system]}
                )
                for system in np.flatnonzero(has_runner_ups).tolist()
            }
            share, where = own[name].routing.out_of_scope_share, f"the {part} split of {name}"
            both.append(Messages(split, probabilities, _weights(~intents.in_scope[split.true], share, where)))
        baseline = _baseline(connection, options.routing.baseline, name, systems)
        yield RoutingStudy(name, systems, intents, both[0], both[1], baseline, own[name])
