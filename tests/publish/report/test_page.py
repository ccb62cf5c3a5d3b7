import re

import pytest

from tests.months import Months
from tests.pages import HOSTILE, copy_of, grown, having, hostile, page, up_to, words
from tests.support import cli

NO_AUDIT, NOTHING_CODED, NO_HANDOFFS, AUDIT_ALONE, CENSUS, NO_FAILURE, UNREAD = (f"2024-{n:02}" for n in range(1, 8))


@pytest.fixture(scope="module")
def edges(new_space):
    months = Months().add(NO_AUDIT, 90).add(NO_AUDIT, 1, flag="judge", coding="leak")
    months.add(NOTHING_CODED, 900).add(NOTHING_CODED, 92, audit="pass").add(NOTHING_CODED, 8, audit="fail")
    months.typical(NO_HANDOFFS, handoff=False)
    months.add(AUDIT_ALONE, 900).add(AUDIT_ALONE, 80, audit="pass").add(AUDIT_ALONE, 20, audit="leak", handoff=True)
    months.add(CENSUS, 400, audit="pass").add(CENSUS, 123, audit="x").add(CENSUS, 2, audit="y", handoff=True)
    months.add(NO_FAILURE, 900, handoff=True).add(NO_FAILURE, 100, audit="pass").add(UNREAD, 50)
    space = months.write(new_space())
    space.write(
        "modes.csv", "mode,kind,max_rate,signed_by\nx,,,\ny,,,\nleak,constraint,0.01,Legal\nrude,constraint,,\n"
    )
    space.write("costs.csv", "mode,per_occurrence,per_handoff,source\nx,10,,Finance\ny,,6,Support\n")
    return space.run()


@pytest.fixture(scope="module")
def report(demo):
    return (demo.root / "report.html").read_text(encoding="utf-8")


def test_it_opens_with_the_decision(report, demo):
    opening, top = words(report, "decision"), demo.row("run_rates", month="2026-12", rank=1)
    assert "Start with expired_promo, though it is a close call" in opening
    assert "(“Quotes a promotion that has ended”) costs about $" in opening
    low, high = (float(end.replace(",", "")) for end in re.search(r"\$([\d,]+) and \$([\d,]+)", opening).groups())
    assert 0.9 * top.cost_low < low <= top.cost_low
    assert top.cost_high <= high < 1.1 * top.cost_high
    for part in (
        "3 months from October 2026",
        "No flagged read had wrong_size_advice",
        "invented_policy may be over",
    ):
        assert part in opening
    assert demo.row("reading_plan", decision="constraint:invented_policy").reason in opening


def test_the_two_rankings_differ_and_mark_floors(report, demo):
    by_count, by_cost = re.findall(r'<svg class="chart".*?</svg>', report, flags=re.S)[:2]
    assert re.search(r'class="name[^>]*>(\w+)', by_count)[1] == "preamble"
    assert re.findall(r'class="name[^>]*>(\w+)', by_cost)[:3] == ["expired_promo", "wrong_size_advice", "re_asks"]
    bars = re.findall(r'class="(bar[^"]*)" y="[\d.]+" width="([\d.]+)"', by_cost)
    costs = demo.query("from cost_ranking where month = '2026-12-01' and cost > 0 order by rank")
    assert ["floor" in style for style, _ in bars] == (costs["basis"] != "estimate").tolist()
    widths = [float(width) / float(bars[0][1]) for _, width in bars]
    assert widths == pytest.approx((costs["cost"] / costs["cost"][0]).tolist(), abs=0.005)


def test_a_measured_chain_shows_what_the_surfaces_missed(report):
    chain = words(report, "mode-2")
    assert "0 of 60 failures read from the pool, and 5 of 23 failures in the random audit" in chain
    assert "5 audit cases had no flag: about 850 of the other 63,450" in chain
    assert "1.3% of all 68,000 conversations" in chain
    assert "$12 for each occurrence. Source: Finance: shipping and handling of one return" in chain


def test_a_projected_chain_is_the_worked_example(demo):
    chain = words(page(up_to(copy_of(demo), "2026-06")), "mode-1")
    for step in ("3 of 50 failures", "4.3% (", "8% of conversations failing, or about 4,800", "210 (", "Cost $8,300 ("):
        assert step in chain


def test_every_section_is_there(report):
    assert "wrong_size_advice 0 of 5 0% 0% to 44% none blind spot" in words(report, "recall")
    assert "dead_end fell fewer flagged cases -1" in words(report, "trends")
    assert "Jun 2026 60,000 8% 4.9% to 13%" in words(report, "history")
    assert "The price of preamble is assumed" in words(report, "alerts")
    for part in ("Deploy classifier", "break even", "costliest mix-ups", "Your range of prices"):
        assert part in words(report, "routing-1")


@pytest.mark.parametrize(
    ("month", "said"),
    [
        (NO_AUDIT, ["There are no rates yet", "leak has no rate to hold against its limit of 1%", "(1 case read)"]),
        (NOTHING_CODED, ["No priced mode has a known cost"]),
        (NO_HANDOFFS, ["Start with x", "The cost of y is unknown and could be the highest"]),
        (AUDIT_ALONE, ["Bring leak back under the limit first", "it reaches at least 1"]),
        (
            CENSUS,
            ["Fix x first x costs $1,230 a month.", "y, at $12 a month. The reads show that it costs less than x"],
        ),
        (NO_FAILURE, ["No mode has a cost to act on yet", "x could still cost up to $"]),
        (UNREAD, ["June 2024", "There are no rates yet for July 2024"]),
    ],
)
def test_a_month_at_an_edge_says_what_is_known(edges, month, said):
    connection = up_to(copy_of(edges), month)
    connection.execute("delete from run_rates")  # so that the month stands alone
    html = page(connection)
    for part in said:
        assert part in words(html, "decision")
    assert not re.search(r"\b(None|nan|inf)\b(?! has been given)", words(html))


def test_routing_alone(demo):
    connection = copy_of(demo)
    for table in having("month") + having("mode"):
        connection.execute(f"delete from {table}")
    text = words(page(connection))
    assert text.index("When to answer, and when to hand off") < text.index("Deploy classifier")
    assert "Month by month" not in text


def test_users_text_stays_text(demo):
    connection = hostile(copy_of(demo))
    html = page(connection, {HOSTILE + "re_asks": HOSTILE})
    assert not re.search("<script|<img|\u202e", html)
    assert "<script>alert(1)</script>" in words(html, "decision")
    assert "{{7*7}}" in words(html, "routing-1")


@pytest.mark.parametrize(("months", "modes"), [(36, 30), (300, 50)])
def test_a_long_history_stays_small_and_lists_every_mode(demo, months, modes):
    html = page(grown(copy_of(demo), months, modes))
    assert len(html.encode()) < 1_000_000
    assert html.count("<article") == modes
    assert words(html, "history").count("measured") == months


def test_a_deleted_report_is_written_again_and_a_failed_one_changes_nothing(edges, monkeypatch):
    database = (edges.root / "failcost.duckdb").read_bytes()
    (edges.root / "report.html").unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("failcost.orchestration.assets.publication.render_report", lambda *_: 1 / 0)
        edges.run()
    assert (edges.root / "failcost.duckdb").read_bytes() == database
    assert (edges.run().root / "report.html").exists()


def test_validation_results_are_browsable(edges):
    assert cli("validations", edges.root).exit_code == 0
    html = (edges.root / "validations.html").read_text(encoding="utf-8")
    missing = words(html, "audit_missing-monthly_summary-0")
    assert "not met" in missing
    assert "expect_column_values_to_be_between" in missing
    assert "7 checked, 2 unexpected" in missing
    assert "July 2024" in missing
    assert "not met" not in words(html, "cost_unsourced-cost_ranking-1")
