"""One workspace in which each month is an edge case."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import optimize, stats

from failcost.publish.tables import TABLES
from tests.months import Months
from tests.pages import copy_of, page, up_to

TYPICAL, NO_POOL, NO_CODING, NO_FAILURE, CENSUS, MANY_INTENTS = (f"2024-{n:02}" for n in range(1, 7))
NO_AUDIT, HAND_PICKED, NOTHING_CODED, STRAY_PASS, NO_HANDOFFS, PARTLY_CODED = (f"2024-{n:02}" for n in range(7, 13))
ONLY_FAILURES = "2025-01"


@pytest.fixture(scope="module")
def edges(new_space):
    months = Months().typical(TYPICAL).typical(NO_HANDOFFS, handoff=False)
    months.add(NO_POOL, 900).add(NO_POOL, 95, audit="pass").add(NO_POOL, 5, audit="x")
    months.add(NO_CODING, 810).add(NO_CODING, 90, flag="judge").add(NO_CODING, 89, audit="pass")
    months.add(NO_CODING, 1, audit="x").add(NO_CODING, 4, flag="judge", audit="x").add(
        NO_CODING, 6, flag="judge", audit="pass"
    )
    months.add(NO_FAILURE, 800).add(NO_FAILURE, 100, audit="pass").add(NO_FAILURE, 10, flag="judge")
    months.add(NO_FAILURE, 5, flag="judge", coding="x").add(NO_FAILURE, 5, flag="judge", coding="pass")
    months.add(CENSUS, 40, audit="pass").add(CENSUS, 3, audit="x", handoff=True).add(CENSUS, 1, audit="leak")
    months.add(CENSUS, 6, flag="judge", audit="x;y", coding="x;y", handoff=True)
    for intent in range(40):
        months.add(MANY_INTENTS, 8 - (intent < 20), flag="judge", intent=f"i{intent}")
    for intent in range(25):
        months.add(MANY_INTENTS, 2, flag="judge", intent=f"i{intent}", coding="x" if intent % 2 else "pass")
    months.add(MANY_INTENTS, 9000).add(MANY_INTENTS, 99, audit="pass").add(MANY_INTENTS, 1, audit="y")
    months.add(NO_AUDIT, 900).add(NO_AUDIT, 40, flag="judge", coding="x").add(NO_AUDIT, 1, flag="judge", coding="leak")
    months.add(HAND_PICKED, 1900).add(HAND_PICKED, 60, flag="judge", audit="x").add(HAND_PICKED, 60, audit="pass")
    months.add(NOTHING_CODED, 900).add(NOTHING_CODED, 92, audit="pass").add(NOTHING_CODED, 8, audit="fail")
    months.add(STRAY_PASS, 1620).add(STRAY_PASS, 130, flag="judge").add(STRAY_PASS, 180, audit="pass")
    months.add(STRAY_PASS, 5, flag="judge", audit="x").add(STRAY_PASS, 15, flag="judge", audit="pass")
    months.add(STRAY_PASS, 49, flag="judge", coding="x").add(STRAY_PASS, 1, flag="judge", coding="pass")
    months.add(PARTLY_CODED, 900).add(PARTLY_CODED, 90, audit="pass").add(PARTLY_CODED, 8, audit="x")
    months.add(PARTLY_CODED, 2, audit="fail")
    months.add(ONLY_FAILURES, 900).add(ONLY_FAILURES, 15, audit="x")
    space = months.write(new_space())
    space.write(
        "modes.csv",
        "mode,kind,level,max_rate,signed_by\nx,,,,\ny,,,,\nunseen,,9,,\nleak,constraint,,0.01,Legal\nrude,constraint,,,\n",
    )
    space.write("costs.csv", "mode,per_occurrence,per_handoff,source\nx,10,4,Finance\ny,,6,Support\nleak,1000,,Legal\n")
    return space.run()


def ends(row, name):
    return row[name + "_low"], row[name], row[name + "_high"]


def codes(space, month):
    return set(space.query(f"select code from alerts where month = '{month}-01'").code)


def test_a_measured_month_is_a_stratified_total_with_the_score_interval(edges):
    size, reads, cases = np.array([[200, 1800], [100, 180], [20, 2]])
    variance = (size**2 * (1 - reads / size) * cases * (reads - cases) / reads**3).sum()
    n, k = reads / (1 - reads / size), cases / (1 - reads / size)

    def total(multiplier):
        a = multiplier * size
        return size @ ((a - n + np.sqrt((a - n) ** 2 + 4 * a * k)) / (2 * a))

    high = total(optimize.brentq(lambda x: x * (total(x) - 60) - stats.chi2.ppf(0.95, 1), 1e-6, 10))
    low = stats.gamma.ppf(0.025, 60**2 / variance, scale=variance / 60)
    assert ends(edges.row("mode_rates", month=TYPICAL, mode="x"), "occurrences") == approx((low, 60, high))


def test_the_failure_rate_comes_from_the_audit_alone(edges):
    month = edges.row("monthly_summary", month=TYPICAL)
    assert month.failure_rate == approx(12 / 200)
    assert month.combined_failure_rate == approx((200 * 45 / 100 + 20) / 2000)


def test_recall_and_precision_of_a_surface(edges):
    judge = edges.row("surface_recall", month=TYPICAL, surface="judge")
    assert (judge.flagged, judge.caught, judge.caught_alone, judge.recall, judge.precision) == approx(
        (200, 10, 10, 10 / 12, 0.5)
    )


def test_escalations_never_exceed_the_handoffs_that_exist(edges):
    y = edges.row("cost_ranking", month=TYPICAL, mode="y")
    assert y.escalations == approx(10)  # 10 of 100 pool reads would give 20, but the pool has only 10
    assert y.escalations_high <= 30


@pytest.mark.parametrize("month", [NO_POOL, NO_CODING])
def test_the_audit_alone_carries_a_month_with_no_pool_or_no_sheet(edges, month):
    row = edges.row("mode_rates", month=month, mode="x")
    assert (row.occurrences, row.basis) == (approx(50), "estimate")
    assert pd.isna(edges.row("mode_projection", month=month, mode="x").weighted_share)


def test_an_audit_with_no_failure_does_not_deny_the_cases_read(edges):
    row = edges.row("mode_rates", month=NO_FAILURE, mode="x")
    assert (row.occurrences, row.basis) == (approx(10), "floor")
    assert 5 <= row.occurrences_low < 10 < row.occurrences_high


def test_a_census_has_no_width_and_splits_shared_handoffs(edges):
    assert ends(edges.row("mode_rates", month=CENSUS, mode="x"), "occurrences") == approx((9, 9, 9))
    assert ends(edges.row("mode_rates", month=CENSUS, mode="unseen"), "occurrences") == (0, 0, 0)
    assert ends(edges.row("cost_ranking", month=CENSUS, mode="x"), "escalations") == approx((6, 6, 6))
    assert ends(edges.row("monthly_summary", month=CENSUS), "cost") == approx((9 * 10 + 6 * 4 + 3 * 6,) * 3)


def test_forty_intents_with_fifty_reads(edges):
    weights = edges.query(f"from design_weights where month = '{MANY_INTENTS}-01'")
    assert (len(weights), weights.weight.isna().sum(), (weights.weight * weights.reads).sum()) == approx((40, 15, 50))
    x = edges.row("mode_rates", month=MANY_INTENTS, mode="x")
    assert x.occurrences == approx(10 * 9 + 2 * 10)  # the other intents are left to the audit, which met no case
    assert "intent_unread" in codes(edges, MANY_INTENTS)


def test_a_mode_that_nobody_saw_has_an_upper_bound(edges):
    row = edges.row("ordinal_list", month=TYPICAL, mode="unseen")
    assert (row.occurrences_low, row.occurrences, row.level) == (0, 0, "9")
    assert 30 < row.occurrences_high < 40
    assert "wrong answer" in row.consequence


@pytest.mark.parametrize(
    ("month", "code"),
    [(NO_AUDIT, "audit_missing"), (HAND_PICKED, "audit_not_random"), (ONLY_FAILURES, "audit_not_random")],
)
def test_an_absent_or_hand_picked_audit_gives_no_rates(edges, month, code):
    summary = edges.row("monthly_summary", month=month)
    assert summary[["failure_rate", "failure_rate_high", "combined_failure_rate", "cost", "method"]].isna().all()
    for table in ("mode_rates", "cost_ranking", "ordinal_list", "mode_trends", "quarter_ranking"):
        assert edges.query(f"from {table} where month = '{month}-01'").empty
    assert edges.row("alerts", month=month, code=code).severity == "error"


def test_a_constraint_is_listed_from_its_first_case_and_never_priced(edges):
    row = edges.row("constraint_list", month=NO_AUDIT, mode="leak")
    assert (row.cases_read, row.status) == (1, "undecided")
    assert edges.query("from cost_ranking where mode = 'leak'").empty
    assert edges.row("constraint_list", month=CENSUS, mode="leak").status == "breached"
    assert edges.row("constraint_list", month=CENSUS, mode="rude").status == "unsigned"
    assert {"constraint_breached", "constraint_unsigned"} <= codes(edges, CENSUS)


def test_with_nothing_coded_a_mode_is_unknown_and_not_zero(edges):
    row = edges.row("mode_rates", month=NOTHING_CODED, mode="x")
    assert pd.isna(row.occurrences)
    assert row.occurrences_low == 0
    assert row.occurrences_high > 80


def test_one_stray_pass_does_not_make_a_sheet_of_failures_a_sheet_of_all_reads(edges):
    assert edges.row("monthly_summary", month=STRAY_PASS).coding_sheet == "failures_only"
    assert edges.row("alerts", code="coding_sheet_undeclared", month=STRAY_PASS).severity == "info"
    # A quarter of the flagged audit reads failed, which gives 50, but 54 cases were read.
    assert edges.row("mode_rates", month=STRAY_PASS, mode="x").occurrences == approx(54)


def test_without_handoffs_a_cost_per_handoff_is_unknown(edges):
    row = edges.row("cost_ranking", month=NO_HANDOFFS, mode="y")
    assert row[["escalations", "cost", "cost_high", "rank"]].isna().all()
    assert pd.isna(edges.row("monthly_summary", month=NO_HANDOFFS).cost)
    assert "handoffs_unmatched" in codes(edges, NO_HANDOFFS)


def test_uncoded_failures_are_unclassified_and_shared_out(edges):
    rates = edges.query(f"from mode_rates where month = '{PARTLY_CODED}-01'").set_index("mode")
    assert rates.occurrences[["x", "unclassified", "unseen"]].tolist() == approx([100, 20, 0])
    assert rates.shared_occurrences[["x", "unclassified", "unseen"]].tolist() == approx([20, 0, 0])
    assert rates.occurrences_high["unseen"] == approx(rates.occurrences_high["unclassified"])
    assert edges.query(f"from mode_rates where mode = 'unclassified' and month = '{TYPICAL}-01'").empty


def test_the_report_adds_a_modes_share_of_the_uncoded_failures(edges):
    html = page(up_to(copy_of(edges), PARTLY_CODED))
    assert "With its own 80, that makes 100." in html
    assert "no failure has a mode" not in html


def test_a_small_audit_says_how_many_more_to_read(edges):
    assert (
        "Read about 100 more audit conversations" in edges.row("alerts", month=NO_POOL, code="audit_too_small").message
    )
    assert "audit_too_small" not in codes(edges, CENSUS) | codes(edges, TYPICAL)


def test_surface_and_volume_alerts(edges):
    assert edges.row("alerts", month=NO_POOL, code="surface_silent").subject == "judge"
    assert edges.row("alerts", month=NO_POOL, code="volume_jump").subject == "conversations"
    assert "coding_too_small" in codes(edges, NO_CODING)
    assert codes(edges, TYPICAL) == {"blind_spot", "constraint_unsigned"}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_keys_are_unique_and_points_lie_in_their_bands(edges, demo, table):
    for space in (edges, demo):
        rows = space.query(f"from {table.name}")
        assert not rows.duplicated([field.name for field in table.key]).any()
        for name in (column.removesuffix("_low") for column in rows if column.endswith("_low")):
            if name in rows:
                low, point, high = ends(rows, name)
                assert not ((low > point + 1e-9) | (point > high + 1e-9)).any(), name
        for field in (field for field in table.fields if field.sql_type == "double"):
            assert space.query(f'from {table.name} where not isfinite("{field.name}")').empty
