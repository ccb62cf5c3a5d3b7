from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from pytest import approx

from failcost.alerts.rules import Facts
from failcost.alerts.suites import validate
from failcost.demo.routing import SETTINGS, write_routing_study
from failcost.errors import InputError
from failcost.routing.alerts import routing_splits_differ
from failcost.routing.sentences import decision_sentences
from failcost.settings import Settings
from failcost.stats.routing import accuracy_threshold, best_thresholds
from tests.routing.support import one, study

MONEY = "[routing]\ncontact_cost = 1\nwrong_answer_cost = [4, 9]\nmonthly_messages = 1000\n"
INTENTS = "intent\na\nb\n"


def router(name, *, skill=1.0, test_skill=None, outside=(0, 0), seed=0):
    """500 messages a split. It is right with the chance of its confidence times `skill`."""
    random, parts = np.random.default_rng(seed), []
    for split, sharp, unknown in zip(("validation", "test"), (skill, test_skill or skill), outside, strict=True):
        confidence = random.beta(5, 1, 500).round(3)
        rows = pd.DataFrame({"message_id": [f"{split}{n}" for n in range(500)], "split": split, "system": name})
        rows["true_intent"] = np.where(rows.index < unknown, "other", "a")
        parts.append(
            rows.assign(
                predicted_intent=np.where(random.random(500) < confidence * sharp, "a", "b"), confidence=confidence
            )
        )
    return pd.concat(parts)


def said(tables):
    ranges = list(tables["ranges"].query("scenario == 'uniform'").itertuples())
    return " ".join(decision_sentences(one(tables["decision"], scenario="uniform"), ranges))


@pytest.mark.parametrize("settings", [MONEY, ""])
def test_names_decide_nothing(settings):
    def under(names):
        rows = pd.concat(router(name, skill=0.96 + n / 50, seed=n) for n, name in enumerate(names))
        decision = study(settings, predictions=rows)["decision"].drop(columns="systems_in_range")
        return decision.assign(system=decision.system.map(names.index), baseline=decision.baseline.map(names.index))

    assert_frame_equal(under("abc"), under("cab"))


def test_it_says_when_handing_everything_off_is_cheaper_and_that_the_splits_differ():
    tables = study(MONEY, predictions=router("r", test_skill=0.6))
    row = one(tables["decision"], scenario="uniform")
    assert row.saving_per_1000_over_handing_off == approx((row.automated - 6 * row.wrong) * 2)
    assert "Hand every message to a person: that was cheaper on test" in said(tables)
    assert "does not flip" not in said(tables)
    facts = Facts(lambda name: tables["checklist"], Settings(), date.min)
    (message,) = validate(facts, [routing_splits_differ]).alerts.message
    assert message.startswith("Accuracy on messages in scope is 8")


def test_no_flip_is_claimed_only_when_both_bands_agree():
    rows = router("r", seed=3)
    claims = []
    for costs in ("[1.1, 1.3]", "[2, 2.5]", "[3, 4]", "[5, 6]", "[10, 12]", "[60, 90]"):
        tables = study(MONEY.replace("[4, 9]", costs), predictions=rows)
        row = one(tables["decision"], scenario="uniform")
        if not row.flips and row.saving_per_1000_high > 0 <= row.saving_per_1000_over_handing_off:
            agree = min(row.saving_per_1000_at_low_price_low, row.saving_per_1000_at_high_price_low) > 0
            claims.append((agree, "does not flip" in said(tables)))
    assert set(claims) == {(True, True), (False, False)}


def test_a_flip_gives_each_range_in_money_and_the_second_stage_is_scored_when_it_is_sure(tmp_path):
    write_routing_study(tmp_path)
    inputs = {name: pd.read_csv(tmp_path / f"routing_{name}.csv") for name in ("predictions", "intents")}
    tables = study(SETTINGS, **inputs)
    ranges = tables["ranges"].query("scenario == 'uniform'")
    assert [20, *ranges.wrong_answer_cost_to] == approx([*ranges.wrong_answer_cost_from, 65])
    assert ranges.system.unique().tolist() == ["classifier_then_llm", "classifier"]
    assert "a wrong answer: use classifier, and answer at a confidence of" in said(tables)

    key = {"scenario": "uniform", "system": "classifier_then_llm", "price": 5}
    threshold = one(tables["costs"], policy="price", **key).threshold
    sure = inputs["predictions"].query(f"split == 'test' and confidence < {threshold} and second_confidence >= 0.9")
    stage = one(tables["second_stage"], **key)
    assert stage.high_confidence_messages == len(sure) > 0
    assert stage.accuracy_at_high_confidence == approx((sure.second_intent == sure.true_intent).mean())


def test_weighting_to_the_true_share_out_of_scope_is_like_having_that_share():
    rows = router("r", outside=(50, 50)).assign(evaluation="Web Chat")
    copies = rows[rows.true_intent == "other"].assign(message_id=lambda each: each.message_id + "copy")
    own = f'[routing.evaluations."web chat"]\nout_of_scope_share = {100 / 550}\nmonthly_messages = 7000\n'
    weighted = study(MONEY + own, predictions=rows, intents=INTENTS)["costs"]
    doubled = study(MONEY, predictions=pd.concat([rows, copies]), intents=INTENTS)["costs"]
    assert_frame_equal(weighted[["threshold", "cost_per_1000"]], doubled[["threshold", "cost_per_1000"]])
    assert weighted.monthly_cost.tolist() == approx((doubled.monthly_cost * 7).tolist())
    with pytest.raises(InputError, match="has no message out of scope"):
        study(MONEY + "out_of_scope_share = 0.1", predictions=router("r"), intents=INTENTS)
    with pytest.raises(InputError, match="no such evaluation"):
        study(MONEY + own, predictions=router("r"))


def test_weights_in_the_search_equal_repeated_messages():
    random = np.random.default_rng(1)
    first, second = random.random((2, 80)).round(1)
    (wrong, also_wrong), weights = random.random((2, 80)) > [first, second], random.integers(1, 4, 80)
    weighted = best_thresholds(first, wrong, second_confidence=second, second_wrong=also_wrong, weights=weights)
    a, b, c, d = (np.repeat(each, weights) for each in (first, wrong, second, also_wrong))
    np.testing.assert_equal(vars(weighted), vars(best_thresholds(a, b, second_confidence=c, second_wrong=d)))
    assert accuracy_threshold(first, wrong, 0.8, weights=weights) == accuracy_threshold(a, b, 0.8)
