"""Two reviewers, from their sheets to agreement and to the money that hangs on their disputes."""

import krippendorff
import pandas as pd
import pytest

from failcost.errors import FailcostError

FIRST = ["lost", "lost", "lost", "fail", "pass", "pass", "pass", "pass", "rude", "lost"]
SECOND = ["lost", "pass", "rude", "lost", "pass", "pass", "pass", "pass", "rude", "pass"]


def label(number, reviewer, said):
    return f"c/{number * 10},{reviewer},{'pass' if said == 'pass' else 'fail'},{said * (said in ('lost', 'rude'))}\n"


def test_agreement_disputes_and_their_money(space):
    days = [f"2026-06-{n // 10 % 30 + 1:02}" for n in range(1000)]
    space.write("conversations.csv", pd.DataFrame({"id": [f"c/{n}" for n in range(1000)], "started_at": days}))
    space.write("costs.csv", "mode,per_occurrence\nlost,40\nrude,5\n")
    space.configure('trace_url = "https://traces.example/s/{conversation_id}?tab=chat"\n')
    rows = [label(n, "", (FIRST + ["pass"] * 90)[n]) for n in range(100)]
    rows += [label(n, "second", said) for n, said in enumerate(SECOND)] + [label(9, "ruling", "lost")]
    space.write("audit.csv", "conversation_id,reviewer,verdict,modes\n" + "".join(rows))
    verdict, lost = (space.run().row("reviewer_agreement", mode=mode) for mode in ("any", "lost"))

    failed = [[int(said != "pass") for said in each] for each in (FIRST, SECOND)]
    has_it = [[float("nan") if said == "fail" else said == "lost" for said in each] for each in (FIRST, SECOND)]
    assert verdict.alpha == pytest.approx(krippendorff.alpha(failed, level_of_measurement="nominal"))
    assert lost.alpha == pytest.approx(krippendorff.alpha(has_it, level_of_measurement="nominal"))
    assert (verdict.conversations, verdict.agreement, verdict.open_disputes) == (10, 0.8, 1)
    assert (lost.conversations, lost.open_disputes) == (9, 2)
    # Each read stands for 10 conversations: two of lost at $40, and one of rude at $5.
    assert "About $850 of the month's cost hangs" in space.row("alerts", code="reviewers_disagree").message
    assert space.row("mode_cases", conversation_id="c/0").trace_url == "https://traces.example/s/c%2F0?tab=chat"


@pytest.mark.parametrize(
    "address", ["javascript:{conversation_id}", "https://host/s", "https://a:b@c/{conversation_id}"]
)
def test_a_trace_url_is_a_web_address_with_the_id(space, address):
    space.configure(f'trace_url = "{address}"\n')
    with pytest.raises(FailcostError, match="trace_url: give a web address"):
        space.run()
