"""The routing study against a NumPy grid search and scikit-learn, and how it grows to a million messages."""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import make_scorer
from sklearn.model_selection import TunedThresholdClassifierCV

from failcost.routing.costs import costs
from failcost.routing.intents import Intents
from failcost.routing.study import load_studies
from failcost.stats.routing import PRICES, best_thresholds
from tests.benchmarks.harness import failcost, report, time_call, time_process
from tests.routing.support import stage
from tests.support import Space

INTENTS, RESAMPLES = 77, 2000


def write_study(root, validation, test, stages, second_decimals=2):
    """A classifier that is right about 92 times in 100. Systems with two stages each add their own second."""
    generator, size = np.random.default_rng(7), validation + test
    true = generator.integers(INTENTS, size=size)

    def predict(confidence):
        wrong = generator.random(size) > confidence
        return (true + wrong * generator.integers(1, 12, size)) % INTENTS

    confidence = generator.beta(3.5, 0.3, size)
    first = pd.DataFrame(
        {
            "message_id": np.arange(size),
            "split": np.repeat(["validation", "test"], [validation, test]),
            "true_intent": true,
            "predicted_intent": predict(confidence),
            "confidence": confidence.round(6),
        }
    )
    space = Space(Path(root))
    for number, count in enumerate(stages):
        rows = first.assign(system=f"system_{number}")
        if count == 2:
            second = (confidence + generator.beta(2, 0.6, size)) / 2
            rows = rows.assign(second_intent=predict(second), second_confidence=second.round(second_decimals))
        space.write(f"routing_predictions/{number}.csv", rows)
    codes = np.arange(INTENTS)
    space.write("routing_intents.csv", pd.DataFrame({"intent": codes, "team": codes // 10, "at_risk": codes % 7 == 0}))
    return space


def grid_search(study):
    """What a careful user writes: matrix products for the grid, and one set of resamples for every interval."""
    validation, test = study.validation_messages.split, study.test_messages.split
    size = len(test)
    draws = np.random.default_rng(0).integers(size, size=(RESAMPLES, size))
    weights = np.array([np.bincount(row, minlength=size) for row in draws]) * 1000 / size
    steps, results = np.append(np.arange(101) / 100, np.inf), {}
    for scenario, severity in enumerate(study.severity):
        for system in range(len(study.systems)):
            c1, c2 = validation.confidence[system], validation.second_confidence[system]
            w1, w2 = severity[validation.kind[system]], severity[validation.second_kind[system]]
            firsts = np.union1d(c1, steps)[::-1]
            seconds = np.array([np.inf]) if np.isnan(c2).all() else np.union1d(c2, steps)[::-1]
            by_first, by_second = c1 >= firsts[:, None], c2 >= seconds[:, None]
            handed_on = 1.0 - by_first
            wrong = (by_first @ w1)[:, None] + handed_on @ (by_second * w2).T
            handed_off = handed_on @ (1.0 - by_second).T
            best = [np.unravel_index((handed_off + p * wrong).round(9).argmin(), wrong.shape) for p in PRICES]
            policies = [[(firsts[i], seconds[j]) for i, j in best]]
            accuracy = (by_first @ (1.0 * (validation.kind[system] == 0))) / np.maximum(by_first.sum(axis=1), 1)
            policies += [[(firsts[accuracy >= target].min(), np.inf)] * len(PRICES) for target in (0.95, 0.98)]

            t1, t2 = np.moveaxis(np.array(policies)[..., None], 2, 0)
            second = np.where(
                test.second_confidence[system] >= t2, PRICES[:, None] * severity[test.second_kind[system]], 1
            )
            cost = np.where(test.confidence[system] >= t1, PRICES[:, None] * severity[test.kind[system]], second)
            resampled = (cost.reshape(-1, size) @ weights.T).reshape(3, len(PRICES), -1)
            if system == 0:
                baseline = resampled
            bands = [np.percentile(resampled - other, [2.5, 97.5], axis=-1) for other in (resampled[0], baseline)]
            results[scenario, system] = cost.mean(axis=-1) * 1000, bands
    return results


class Stored(ClassifierMixin, BaseEstimator):
    """A fitted classifier whose one feature is its confidence."""

    classes_ = np.array([0, 1])

    def fit(self, features, right):
        return self

    def __sklearn_is_fitted__(self):
        return True

    def predict_proba(self, features):
        return np.hstack([1 - features, features])


def tuned_thresholds(confidence, wrong):
    def gain(right, answered, price):
        return -np.where(answered, price * (1 - right), 1).mean()

    return [
        TunedThresholdClassifierCV(Stored(), scoring=make_scorer(gain, price=price), cv="prefit", refit=False)
        .fit(confidence[:, None], 1 - wrong)
        .best_threshold_
        for price in PRICES
    ]


def article_size():
    with tempfile.TemporaryDirectory() as folder:
        warehouse, workspace = stage(write_study(folder, 1003, 3080, [1] + [2] * 8))
        settings = workspace.settings
        with closing(warehouse):
            intents = Intents.load(warehouse.connection)
            studies = [next(load_studies(warehouse.connection, intents, settings)) for _ in range(6)]
    study = studies.pop()
    ours = costs(study).query("policy == 'price'").groupby(["scenario", "system"])["cost_per_1000"].agg(list)
    for (scenario, system), (theirs, _) in grid_search(study).items():
        np.testing.assert_allclose(ours[study.scenarios[scenario], study.systems[system]], theirs[0])
    report(
        "9 systems, 4 scenarios, 65 prices, 4,083 messages, 2,000 resamples",
        time_call(lambda: costs(studies.pop()), 5),
        "NumPy grid search",
        time_call(lambda: grid_search(study), 5),
        "0.1",
    )
    split = study.validation_messages.split
    confidence, wrong = split.confidence[0], (split.kind[0] > 0).astype(int)
    report(
        "One system's thresholds at 65 prices, 1,003 messages",
        time_call(lambda: best_thresholds(confidence, wrong), 9),
        "TunedThresholdClassifierCV, 100 thresholds",
        time_call(lambda: tuned_thresholds(confidence, wrong), 3),
        "0.1",
    )


def growth(stages):
    for size in (10_000, 100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            write_study(folder, size // 4, size - size // 4, stages, second_decimals=6)
            work = f"`failcost run`, {size:,} messages, one system of {stages[0]} stage(s)"
            report(work, time_process(failcost("run", folder)), target="under 2 GB, n log n")


if __name__ == "__main__":
    parts = {"article": article_size, "one-stage": lambda: growth([1]), "two-stage": lambda: growth([2])}
    for name in sys.argv[1:] or parts:
        parts[name]()
