"""The demo's figures, from conversation-level rows."""

import pytest
from pytest import approx


def test_june_traffic_and_audit(demo):
    june = demo.row("monthly_summary", month="2026-06")
    assert (june.conversations, june.nominated, june.audit_size, june.audit_failures) == (60_000, 4_000, 200, 16)
    assert (june.failure_rate_low, june.failure_rate, june.failure_rate_high) == approx((0.05, 0.08, 0.126), abs=5e-4)
    assert (june.failing_conversations, june.method) == (approx(4_800), "projected")


@pytest.mark.parametrize(
    ("mode", "point", "low", "high"),
    [("preamble", 1632, 1077, 2297), ("expired_promo", 288, 99, 778), ("invented_policy", 96, 17, 504)],
)
def test_unweighted_occurrences(demo, mode, point, low, high):
    row = demo.row("mode_projection", month="2026-06", mode=mode)
    assert row.unweighted_occurrences == approx(point)
    assert (round(row.unweighted_occurrences_low), round(row.unweighted_occurrences_high)) == (low, high)


def test_design_weights_sum_to_the_reads(demo):
    weights = demo.query("from design_weights where month = '2026-06-01'").set_index("intent")
    assert weights.weight[["promotions", "returns", "order_status"]].tolist() == approx([0.53125, 1.1, 1.21])
    assert (weights.weight * weights.reads).sum() == approx(50)


def test_the_rare_mode_costs_most(demo):
    key = {"month": "2026-06", "mode": "expired_promo"}
    workings, rate, cost = (demo.row(table, **key) for table in ("mode_projection", "mode_rates", "cost_ranking"))
    assert (workings.weighted_share, workings.unweighted_cost) == approx((0.04325, 11_520))
    assert (rate.occurrences, rate.basis) == (approx(207.6), "projection")
    assert rate.floor_occurrences == approx(4_000 * 10 / 13 * 0.04325)
    assert (cost.cost, cost["rank"]) == (approx(8_304), 1)


def test_a_price_of_zero_is_ranked_and_marked_assumed(demo):
    preamble = demo.row("cost_ranking", month="2026-06", mode="preamble")
    assert (preamble.cost, preamble["rank"], preamble.cost_assumed) == (0, 3, True)


def test_re_asks_is_priced_through_its_handoffs(demo):
    # Two of its escalations are in order_status and one is in returns.
    escalations = (2 * 1.21 + 1.1) / 50 * 4_800
    row = demo.row("cost_ranking", month="2026-06", mode="re_asks")
    assert (row.escalations, row.cost) == approx((escalations, escalations * 6.5))
    assert (row.cost_low, row.cost_high) == approx((row.escalations_low * 4, row.escalations_high * 9))


def test_the_same_count_in_september_is_a_lower_rate(demo):
    assert demo.row("mode_projection", month="2026-09", mode="expired_promo").unweighted_occurrences == approx(266.4)


def test_coded_audits_measure_the_mode_that_the_surfaces_miss(demo):
    key = {"month": "2026-10", "mode": "wrong_size_advice"}
    assert demo.row("monthly_summary", month="2026-10").method == "measured"
    assert demo.row("mode_projection", **key).projected_occurrences == 0
    assert demo.row("mode_rates", **key).occurrences == approx(57_800 * 5 / 373)
    assert demo.row("mode_rates", **key).basis == "estimate"
    assert demo.row("mode_recall", **key, surface="any").blind_spot


def test_each_mode_is_on_exactly_one_list(demo):
    lists = " union all ".join(
        f"select month, mode from {name}" for name in ("cost_ranking", "ordinal_list", "constraint_list")
    )
    assert demo.query(f"from ({lists}) order by all").equals(
        demo.query("select month, mode from mode_rates order by all")
    )


def test_the_kind_of_coding_sheet_is_declared_from_a_month_on(demo):
    kinds = demo.query("select coding_sheet from monthly_summary order by month").coding_sheet
    assert kinds.tolist() == ["failures_only"] * 2 + ["all_reads"] * 3
    assert demo.query("from alerts where code = 'coding_sheet_undeclared'").empty
