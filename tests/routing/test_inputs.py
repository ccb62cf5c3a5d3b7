import pytest

from failcost.errors import InputError
from failcost.routing.inputs import MAX_EXAMPLE_INTENTS, runner_ups
from failcost.text.sql import literal
from failcost.workspace.warehouse import connect
from tests.routing.support import study

GOOD = """\
message_id,split,system,true_intent,predicted_intent,confidence,second_intent,second_confidence,runner_ups,evaluation
1,validation,a,x,x,0.9,,,,
2,test,a,x,y,0.6,,,,
"""


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("3,test,a,x,x,1.2,,,,", r"row 4, column confidence: .*0 to 1.*1\.2"),
        ("3,test,a,x,x,0.5,x,-0.1,,", r"row 4, column second_confidence: .*0 to 1"),
        ("3,train,a,x,x,0.5,,,,", "row 4, column split: .*validation, test"),
        ("3,test,a,x,x,,,,,", "row 4, column confidence: the prediction has no confidence"),
        ("3,test,a,x,x,0.5,x,,,", "row 4, column second_confidence: the second prediction has no confidence"),
        ("1,test,a,x,x,0.9,,,,default", "row 4, column split: message 1 is in both splits.*row 2"),
        ("1,validation,b,y,x,0.9,,,,\n2,test,b,x,x,0.9,,,,", "row 4, .*message 1 has more than one true intent"),
        ("2,test,a,x,y,0.7,,,,", "row 4, .*message 2 has different predictions from system a.*row 3"),
        ("2,test,a,x,,0.6,y,0.6,,", "row 4, .*message 2 has different predictions"),
        ("1,validation,b,x,x,0.9,,,,", "row 3, .*different messages: b has no row for message 2, which a has"),
        ("1,test,a,x,x,0.9,,,,march", "row 4, column split: evaluation march has no validation messages"),
        ("1,validation,a,x,x,0.9,,,,march", "evaluation march has no test messages"),
        ("3,test,a,x,x,0.5,,,y;z,", "row 4, column runner_ups: expected intents with probabilities"),
        ("3,test,a,x,x,0.5,,,y=0.1 z=0.2,", "row 4, column runner_ups: expected intents with probabilities"),
        ('3,test,a,x,x,0.5,,,"y=0,1",', "row 4, column runner_ups: expected intents with probabilities"),
        ("3,test,a,x,x,0.5,,,y=0.1;X=0.2,", "leave out the predicted intent"),
        ("3,test,a,x,x,0.5,,,y=0.4;z=0.4,", "add up to more than 1"),
    ],
)
def test_bad_predictions_are_named(rows, message):
    with pytest.raises(InputError, match=f"routing_predictions.csv.*{message}"):
        study(predictions=f"{GOOD}{rows}\n")


def test_a_list_of_intents_that_misses_most_predictions_is_refused():
    with pytest.raises(InputError, match="most predicted intents, such as x, are not in routing_intents"):
        study(predictions=GOOD, intents="intent,at_risk\nlost_card,true\n")


def test_too_many_intents_to_compare_are_refused():
    with pytest.raises(InputError, match="at most 100,000 examples of 5,000 intents"):
        study(examples="intent,text\n" + "".join(f"i{n},hello\n" for n in range(MAX_EXAMPLE_INTENTS + 1)))


@pytest.mark.parametrize(("name", "listed"), [("Out of scope", {}), ("other", {"intents": "intent\nx\ny\n"})])
def test_a_class_that_may_mean_hand_off_is_asked_about_and_then_counts_as_blank(name, listed):
    def costs(predicted, settings=""):
        rows = f"3,validation,a,{name},{predicted},0.99,,,,\n4,test,a,{name},{predicted},0.99,,,,\n"
        return study(settings, predictions=GOOD + rows, **listed)["costs"]

    with pytest.raises(InputError, match="may mean that it hands the message off"):
        costs(name)
    with pytest.raises(InputError, match="names an intent that no routing input has"):
        costs(name, "routing.hand_off_intents = ['typo']")
    assert costs(name, f"routing.hand_off_intents = ['{name}']").equals(blank := costs(""))
    assert not costs(name, "routing.hand_off_intents = []").equals(blank)


def test_an_unknown_baseline_is_named():
    with pytest.raises(InputError, match=r"has no system 'b'\. It has: a"):
        study("routing.baseline = 'b'", predictions=GOOD)


@pytest.mark.parametrize("separator", ["; ", ", ", ",", " | ", "\n", ";\N{NO-BREAK SPACE}"])
def test_runner_ups_may_be_separated_as_any_list_is(separator):
    cell = literal(separator.join(["Lost card=0.12", "refund, partial: 3e-2", "tier:1=0.01"]))
    found = connect().execute(f"select runner_up, probability from {runner_ups(f'(select {cell} as runner_ups)')}")
    assert found.fetchall() == [("lost_card", 0.12), ("refund_partial", 0.03), ("tier_1", 0.01)]
