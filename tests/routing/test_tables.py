from datetime import date

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.pairwise import cosine_similarity

from failcost.alerts.rules import Facts
from failcost.alerts.suites import validate
from failcost.demo.routing import SETTINGS, write_routing_study
from failcost.routing import alerts as routing
from failcost.routing.checklist import band_width
from failcost.routing.sentences import decision_sentences
from failcost.routing.tables import ROUTING_TABLES
from failcost.settings import Settings
from tests.routing.support import one, study

HEADER = "message_id,split,system,true_intent,predicted_intent,confidence,runner_ups\n"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("routing")
    write_routing_study(folder)
    return {name: pd.read_csv(folder / f"routing_{name}.csv") for name in ("predictions", "intents", "examples")}


@pytest.fixture(scope="module")
def tables(inputs):
    return study(SETTINGS, **inputs)


def in_both_splits(*rows):
    return HEADER + "".join(f"{s}{n},{s},a,{row}\n" for s in ("validation", "test") for n, row in enumerate(rows))


def rescore(inputs, setting, price):
    """Each test message's cost in the scenario `both`, one message at a time."""
    intents = inputs["intents"].set_index("intent").to_dict("index")

    def cost(true, answer):
        if true not in intents:
            return price
        same_team = intents[true]["team"] == intents[answer]["team"]
        return 0 if true == answer else price * (5 if intents[true]["at_risk"] else 0.2 if same_team else 1)

    def message_cost(row):
        if setting.policy == "expected_cost":
            listed = {name: float(p) for name, p in (entry.split("=") for entry in row.runner_ups.split("; "))}
            others = [cost(name, row.predicted_intent) for name in intents if name != row.predicted_intent]
            expected = sum(p * cost(name, row.predicted_intent) for name, p in listed.items())
            answers = (
                expected + (1 - row.confidence - sum(listed.values())) * sum(others) / len(others)
                < price / setting.price
            )
        else:
            answers = row.confidence >= setting.threshold
        if answers:
            return cost(row.true_intent, row.predicted_intent)
        return cost(row.true_intent, row.second_intent) if row.second_confidence >= setting.second_threshold else 1

    rows = inputs["predictions"].query("split == 'test' and system == @setting.system")
    return np.array([message_cost(row) for row in rows.itertuples()])


@pytest.mark.parametrize("price", [1, 5, 50])
def test_costs_equal_scoring_each_message_in_turn(inputs, tables, price):
    rows = tables["costs"].query("scenario == 'both' and price == @price")
    assert len(rows) == 7
    costs = {(row.system, row.policy): rescore(inputs, row, price) * 1000 for row in rows.itertuples()}
    for row in rows.itertuples():
        own = costs[row.system, row.policy]
        assert row.cost_per_1000 == pytest.approx(own.mean())
        assert row.monthly_cost == pytest.approx(own.mean() * 60 * 6.5)
        assert row.versus_baseline == pytest.approx(own.mean() - costs["classifier", row.policy].mean())
        extra = own - costs[row.system, "price"]
        assert row.versus_price_policy == pytest.approx(extra.mean())
        width = row.versus_price_policy_high - row.versus_price_policy_low
        assert width == pytest.approx(3.92 * extra.std() / len(extra) ** 0.5, rel=0.2)


def test_the_decision_is_the_saving_in_money(inputs, tables):
    row = one(tables["decision"], scenario="both")
    target = one(tables["costs"], scenario="both", system=row.system, policy="target_95", price=1)
    assert (row.price_low, row.price_high) == pytest.approx((20 / 6.5, 10))
    for at, price in (("", row.price), ("_at_low_price", row.price_low), ("_at_high_price", row.price_high)):
        saving = (rescore(inputs, target, price) - rescore(inputs, row, price)).mean() * 60_000 * 6.5
        assert row[f"monthly_saving{at}_low"] < row[f"monthly_saving{at}"] == pytest.approx(saving)
    for row in tables["decision"].itertuples():
        assert row.saving_flips == (row.monthly_saving_at_low_price * row.monthly_saving_at_high_price < 0)
        assert ("flips inside" in decision_sentences(row)[-1]) == row.flips


def test_changing_test_rows_moves_no_choice(inputs, tables):
    changed = inputs["predictions"].copy()
    is_test = changed["split"] == "test"
    changed.loc[is_test, ["true_intent", "confidence", "second_confidence"]] = ["promo_code", 0.123, 0.987]
    changed.loc[is_test, ["second_intent", "runner_ups"]] = ["promo_code", None]
    after = study(SETTINGS, predictions=changed[changed["message_id"] < "m2500"], intents=inputs["intents"])
    assert not after["costs"]["wrong"].equals(tables["costs"]["wrong"])
    for table, columns in {
        "costs": ["threshold", "second_threshold", "validation_errors", "recommended"],
        "winners": ["policy", "recommended", "flips_in_range"],
        "decision": ["system", "baseline", "policy", "threshold", "second_threshold", "target_threshold"],
    }.items():
        assert_frame_equal(after[table][columns], tables[table][columns])


def test_row_order_files_repeats_and_spelling_change_nothing(inputs, tables):
    rows = inputs["predictions"].sample(frac=1, random_state=0)
    rows["true_intent"] = rows["true_intent"].str.replace("_", " ").str.title()
    intents = inputs["intents"][::-1].assign(intent=lambda frame: frame["intent"].str.upper())
    after = study(SETTINGS, predictions=[rows[:4000], rows[3000:]], intents=intents, examples=inputs["examples"][::-1])
    for name, table in tables.items():
        assert len(table)
        assert_frame_equal(after[name], table, check_exact=True)


def test_keys_are_unique_and_filled(tables):
    for table in ROUTING_TABLES:
        keys = tables[table.name.removeprefix("routing_")][[field.name for field in table.key]]
        assert not keys.duplicated().any() and keys.notna().all(axis=None)


def test_expected_cost_is_recommended_only_where_validation_says_that_it_wins(tables):
    rows = tables["costs"].query("system == 'classifier'").set_index(["policy", "scenario", "price"]).sort_index()
    wins = rows.loc["expected_cost", "validation_cost_per_1000"] < rows.loc["price", "validation_cost_per_1000"]
    assert wins.any() and not wins.all()
    assert rows.loc["expected_cost", "recommended"].equals(wins)
    assert rows.loc["price", "recommended"].equals(~wins)


def test_the_second_stage_adds_up(inputs, tables):
    key = {"scenario": "uniform", "system": "classifier_then_llm"}
    stages = tables["second_stage"].query("scenario == 'uniform'")
    row = stages[stages["answered"] > 10].iloc[-1]
    setting = one(tables["costs"], **key, policy="price", price=row.price)
    handed_on = inputs["predictions"].query("split == 'test' and system == @row.system")
    handed_on = handed_on[~(handed_on["confidence"] >= setting.threshold)]
    answered = handed_on[handed_on["second_confidence"] >= row.second_threshold]
    assert (row.handed_on, row.answered) == (len(handed_on), len(answered))
    assert row.accuracy == pytest.approx((answered["second_intent"] == answered["true_intent"]).mean())
    assert row.saving_per_1000 == pytest.approx(row.answered * row.price * (row.accuracy - row.required_accuracy) / 2)
    assert row.last_price_used == stages[stages["used"]]["price"].max()
    assert stages[~stages["used"]][["accuracy", "accuracy_low", "accuracy_high"]].isna().all(axis=None)


def test_winners_say_when_they_cannot_be_told_apart():
    def system(name, wrong):
        return [
            (f"{split}{n}", split, name, "x", "y" if n in wrong else "x", 0.9)
            for split in ("validation", "test")
            for n in range(200)
        ]

    rows = [*system("a_old", range(40)), *system("b_best", range(5)), *system("c_close", range(3, 9))]
    frame = pd.DataFrame(rows, columns=HEADER.split(",")[:-1])
    for baseline, recommended in (("A old", "b_best"), ("c_close", "c_close")):
        winners = study(f"routing.baseline = '{baseline}'", predictions=frame)["winners"]
        winners = winners.query("scenario == 'uniform' and price == 2")
        assert winners["verdict"].tolist() == ["costlier", "cheapest", "cannot be told apart"]
        assert winners[winners["recommended"]]["system"].tolist() == [recommended]


def test_out_of_scope_answers_are_wrong_and_blanks_are_never_answered():
    predictions = in_both_splits(*["x,x,0.5,"] * 3, "weather,weather,0.9,", "x,,1,", "x,,,")
    listed, unlisted = study(predictions=predictions, intents="intent\nx\n"), study(predictions=predictions)
    for tables, wrong in ((listed, 1), (unlisted, 0)):
        row = one(tables["costs"], scenario="both", policy="price", price=1)
        assert (row.automated, row.wrong, row.handed_off) == (4, wrong, 2)
        assert one(tables["checklist"], item="out_of_scope").messages == wrong
    assert one(listed["mixups"], scenario="uniform").out_of_scope


def test_mixups_are_ranked_by_cost_and_blank_teams_are_not_one_team():
    tables = study(
        predictions=in_both_splits(*["a,b,0.5,"] * 3, "risky,a,0.5,", "a,risky,0.5,", "c,d,0.5,"),
        intents="intent,team,at_risk\na,t,\nb,t,\nrisky,t,true\nc,,\nd,,\n",
    )
    rows = tables["mixups"].query("scenario == 'both'").sort_values("rank")
    assert rows[["true_intent", "predicted_intent", "cost"]].to_numpy().tolist() == [
        ["risky", "a", 5],
        ["c", "d", 1],
        ["a", "b", 0.6],
        ["a", "risky", 0.2],
    ]


def test_an_expected_cost_of_exactly_one_hand_off_is_handed_off():
    costs = study(predictions=in_both_splits("x,x,0.8,y: 0.2;", "x,x,0.81,Y=0.1; z=0.09"))["costs"]
    assert one(costs, scenario="uniform", policy="expected_cost", price=5).automated == 1


def test_evaluations_are_kept_apart(inputs, tables):
    rows = inputs["predictions"]
    parts = [rows.assign(evaluation="june"), rows.query("system == 'classifier'")[::2]]
    costs = study(SETTINGS, predictions=parts, intents=inputs["intents"])["costs"]
    june = costs.query("evaluation == 'june'").assign(evaluation="default").reset_index(drop=True)
    assert_frame_equal(june, tables["costs"])
    assert set(costs.query("evaluation == 'default'")["messages"]) == {1000}


def test_similarity_equals_the_cosine_of_mean_vectors(inputs, tables):
    examples = inputs["examples"]
    vectors = [
        TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, sublinear_tf=True).fit_transform(examples["text"])
        for analyzer, lengths in (("word", (1, 2)), ("char_wb", (2, 5)))
    ]
    means = pd.DataFrame(np.hstack([each.toarray() for each in vectors])).groupby(examples["intent"]).mean()
    cosines = pd.DataFrame(cosine_similarity(means), means.index, means.index)
    pairs = tables["similar_intents"]
    assert len(pairs) == 36 and pairs["similarity"].is_monotonic_decreasing
    assert pairs["similarity"].tolist() == pytest.approx(
        [cosines[p.intent][p.other_intent] for p in pairs.itertuples()]
    )


def test_examples_alone_are_compared_even_without_words():
    pairs = study(examples="intent,text\na,👍\nb,👍\nc,?\n")["similar_intents"]
    assert pairs.loc[0, ["intent", "other_intent", "similarity"]].tolist() == ["a", "b", 1]
    assert pairs["errors"].isna().all()


def test_band_widths_are_34_19_and_6_points():
    assert (band_width(np.array([13, 40, 400]), 0.95) * 100).round().tolist() == [34, 19, 6]


def test_a_sound_evaluation_set_raises_no_alert_until_the_minimums_rise(tables):
    def codes(**minimums):
        facts = Facts(lambda name: tables["checklist"], Settings(routing=minimums), date(2027, 1, 1))
        return validate(facts, routing.RULES).alerts["code"].tolist()

    assert codes(min_validation_errors=3) == []
    raised = codes(min_validation_errors=500, min_messages_per_intent=500, min_out_of_scope_messages=500)
    assert raised == [rule.code for rule in routing.RULES[:3]]


def test_a_router_that_is_always_wrong_is_told_to_hand_off():
    tables = study("[routing]\ncontact_cost = 2\nwrong_answer_cost = 9", predictions=in_both_splits("x,y,0.9,"))
    sentences = decision_sentences(next(tables["decision"].itertuples()))
    assert sentences[1].startswith("Hand every message to a person")
    assert sentences[2] == "Against the 95% accuracy target (threshold never), it costs the same."


def test_many_intents_with_rare_and_common_words_are_compared_exactly():
    words = np.random.default_rng(0).zipf(1.3, (120, 6))
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    pairs = study(examples=pd.DataFrame({"intent": range(120), "text": texts}))["similar_intents"]
    cosines = sum(
        cosine_similarity(TfidfVectorizer(analyzer=kind, ngram_range=lengths, sublinear_tf=True).fit_transform(texts))
        for kind, lengths in (("word", (1, 2)), ("char_wb", (2, 5)))
    )
    expected = cosines[pairs["intent"].astype(int), pairs["other_intent"].astype(int)] / 2
    assert pairs["similarity"].to_numpy() == pytest.approx(expected)
