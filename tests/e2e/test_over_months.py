"""Trends, fixes, aliases, prices that change, and labels that do not fit."""

import pandas as pd
import pytest
from pytest import approx

from tests.months import Months


@pytest.fixture(scope="module")
def year(new_space):
    months = Months()
    for month, cases in (("2025-01", 55), ("2025-02", 55), ("2025-03", 30), ("2025-04", 0), ("2025-06", 0)):
        months.typical(month, x_cases=cases)
    months.add("2025-06", 2000)
    for row in months.rows["coding"][:80]:
        row["modes"] = row["modes"].replace("x", "Old Name")
    months.add("2025-06", 1, coding="y").add("2025-06", 1, flag="judge", coding="typo")
    months.rows["coding"].append({"conversation_id": "nowhere", "verdict": "fail", "modes": "y"})
    space = months.write(new_space())
    space.configure('coding_sheet = "all_reads"')
    space.write("audit/second.csv", "conversation_id,verdict,modes,reviewer\nc1720,pass,y,r2\n")
    space.write(
        "modes.csv",
        "mode,aliases,tracked_from,fix_cost,expected_reduction,fixed_on\nx,old_name,,4200,0.5,2025-03-15\ny,,,,,\nnew,,2025-03-01,,,\n",
    )
    space.write(
        "costs.csv",
        "mode,per_occurrence,per_occurrence_low,per_occurrence_high,source,valid_from\n"
        "old_name,10,5,20,Finance,\nx,30,,,Finance,2025-02-02\n",
    )
    space.write("adjustments.csv", "mode,amount\n" + "y,1\n" * 9 + "y,41\n")
    return space.run()


def test_an_alias_keeps_labels_and_prices_under_the_current_name(year):
    assert year.row("cost_ranking", month="2025-01", mode="x").cost == approx(
        10 * year.row("mode_rates", month="2025-01", mode="x").occurrences
    )
    assert year.row("mode_rates", month="2025-02", mode="x").occurrences == approx(130)
    assert year.query("from mode_rates where mode = 'old_name'").empty


def test_a_month_takes_the_price_in_force_on_its_first_day(year):
    assert year.query("select per_occurrence from cost_ranking where mode = 'x'").per_occurrence.tolist() == [
        10,
        10,
        30,
        30,
        30,
    ]


def test_a_mode_has_no_rows_before_it_was_tracked(year):
    assert year.query("select min(month) as first from mode_rates where mode = 'new'")["first"][0] == pd.Timestamp(
        "2025-03"
    )


def test_adjustments_give_the_price_and_show_a_heavy_tail(year):
    y = year.row("cost_ranking", month="2025-02", mode="y")
    assert (y.per_occurrence, y.heavy_tail, y.cost_assumed, y.cost) == (5, True, False, approx(250))
    assert y.break_even_cost == approx(1300 / 50)


def test_payback_runs_against_the_cost(year):
    x = year.row("cost_ranking", month="2025-02", mode="x")
    assert (x.payback_months, x.payback_months_low) == approx((4200 / 650, 4200 / (x.cost_high * 0.5)))


def test_a_quarter_narrows_the_counts_but_not_the_price(year):
    quarter, month = (year.row(table, month="2025-02", mode="x") for table in ("quarter_ranking", "mode_rates"))
    assert quarter.months == 2
    assert quarter.occurrences_high < month.occurrences_high
    assert (quarter.cost_low, quarter.cost_high) == approx((5 * quarter.occurrences_low, 20 * quarter.occurrences_high))
    assert year.row("quarter_ranking", month="2025-06", mode="x").months == 2


def test_a_trend_skips_a_gap_and_its_parts_sum_to_the_change(year):
    trend = year.row("mode_trends", month="2025-06", mode="x")
    then, now = (year.row("mode_rates", month=month, mode="x").occurrences for month in ("2025-04", "2025-06"))
    assert (trend.previous_month, trend.direction) == (pd.Timestamp("2025-04"), "unclear")
    assert trend.from_share + trend.from_failure_rate + trend.from_volume == approx(now - then)
    assert trend.from_volume > 0


def test_a_fix_check_leaves_out_the_month_in_which_it_shipped(year):
    check = year.row("fix_checks", mode="x")
    assert (check.months_before, check.months_after, check.direction) == (2, 2, "fell")
    assert check.caught_rate_change == approx(-0.055, abs=0.001)


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("unknown_conversation", "failcost check"),
        ("coding_outside_pool", "c12000"),
        ("unknown_mode", "typo"),
        ("mode_on_pass", "c1720"),
        ("reviewers_disagree", "c1720 (inputs/audit.csv, inputs/audit/second.csv)"),
    ],
)
def test_labels_that_do_not_fit_are_named(year, code, named):
    assert named in year.row("alerts", code=code).message


def test_a_change_in_what_the_flags_catch_is_no_trend(space):
    months = Months()
    for month, flag, mode in (("2025-01", "judge", "x"), ("2025-02", "judge", "y")):
        months.add(month, 1000).add(month, 150, audit="pass").add(month, 50, audit="fail")
        months.add(month, 40, flag=flag, coding=mode).add(month, 8, flag=flag, audit="fail")
    trend = months.write(space).run().row("mode_trends", mode="x")
    assert (trend.compared, trend.direction) == ("projected", "unclear")


def test_months_follow_the_workspace_time_zone(space):
    space.configure('time_zone = "America/New_York"')
    space.write(
        "conversations.csv",
        "conversation_id,started_at\na,2026-07-01T03:59:00Z\nb,2026-07-01 00:01:00\nc,2026-07-01T04:00:00Z\n",
    )
    assert space.run().query("from monthly_summary").conversations.tolist() == [1, 2]


def test_a_mode_that_is_not_yet_tracked_counts_for_no_other(space):
    Months().typical("2026-01").write(space)
    space.write("modes.csv", "mode,kind,tracked_from\nx,,2026-05-01\nz,constraint,\n")
    assert space.run().row("constraint_list", mode="z").cases_read == 0
    assert set(space.query("from mode_rates")["mode"]) == {"y", "z"}


def test_a_pool_that_outgrew_its_coding_sample_is_named_and_gives_the_same_figure(space):
    Months().typical("2026-01").write(space)
    turns = "".join(f"c{n},2026-01-31 23:0{turn},user,where is it\n" for n in range(200, 400) for turn in (1, 2))
    space.write("messages.csv", "conversation_id,sent_at,role,text\n" + turns)
    space.configure("thresholds.audit_random_p_value = 1e-9")
    assert "50% of the pool" in space.run().row("alerts", code="surface_unread").message
    assert space.row("mode_rates", mode="x").occurrences == approx(60)
