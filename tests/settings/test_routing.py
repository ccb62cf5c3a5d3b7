import pytest
from pydantic import ValidationError

from failcost.routing.intents import severities
from failcost.settings.routing import Routing


def test_users_change_one_weight_and_add_scenarios():
    scenarios = Routing(scenarios={"both": {"at_risk": 8}, "ours": {"out_of_scope": 3, "other": 2}}).scenarios
    assert list(scenarios) == ["uniform", "at_risk", "same_team", "both", "ours"]
    assert severities(scenarios["both"]) == [0, 1, 0.2, 8, 8, 1]
    assert severities(scenarios["ours"]) == [0, 2, 2, 2, 2, 3]


def test_money_becomes_prices():
    assert Routing(contact_cost=0.4, wrong_answer_cost=[1.2, 4.8]).believed_prices == (3, 6, 12)
    assert Routing(contact_cost=2, wrong_answer_cost=10).believed_prices == (5, 5, 5)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"scenario": "ours"}, "not one of uniform"),
        ({"wrong_answer_cost": [1, 2]}, "needs contact_cost"),
        ({"contact_cost": 1, "wrong_answer_cost": [3, 2]}, "low end is above"),
        ({"contact_cost": 1, "wrong_answer_cost": 1e9}, "100,000 times contact_cost"),
        ({"scenarios": {"ours": {"risky": 2}}}, "risky"),
    ],
)
def test_bad_settings_are_named(given, message):
    with pytest.raises(ValidationError, match=message):
        Routing(**given)
