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
    months.add("2024-08", 500).add("2024-08", 23, flag="judge", coding="leak")
    space = months.write(new_space())
    space.write(
        "modes.csv", "mode,kind,max_rate,signed_by\nx,,,\ny,,,\nleak,constraint,0.01,Legal\nrude,constraint,,\n"
    )
    space.write("costs.csv", "mode,per_occurrence,per_handoff,source\nx,10,,Finance\ny,,6,Support\n")
    return space.run()


@pytest.fixture(scope="module")
def report(demo):
    return (demo.root / "report.html").read_text(encoding="utf-8")


def number(text):
    return float(re.sub(r"[$,%]", "", text))


def chart_labels(html, title):
    chart = re.search(rf'<svg class="chart"[^>]*aria-label="{title}.*?</svg>', html, flags=re.S)[0]
    return re.findall(r"<tspan[^>]*>([^<]*)", chart)


def anchor_of(html, mode):
    return re.search(rf'<article id="([\w-]+)">\s*<h3>{mode} ', html)[1]


def test_it_opens_with_the_decision_and_states_the_plans_chance_once(report, demo):
    opening, top = words(report, "decision"), demo.row("run_rates", month="2026-12", rank=1)
    assert "Start with expired_promo, though it is a close call" in opening
    assert "(“Quotes a promotion that has ended”) costs about $" in opening
    low, high = map(number, re.search(r"\$([\d,]+) and \$([\d,]+)", opening).groups())
    assert 0.9 * top.cost_low < low <= top.cost_low
    assert top.cost_high <= high < 1.1 * top.cost_high
    for part in ("3 months from October 2026", "A fix for $15,000", "invented_policy may be over", "release 3.2"):
        assert part in opening
    reason = demo.row("reading_plan", decision="constraint:invented_policy").reason
    assert reason in words(report, "plan")
    assert words(report).count("a chance of") == len(demo.query("from reading_plan where reason like '%a chance of%'"))


def test_the_rankings_differ(report):
    assert re.search(r'aria-label="Modes by count: (\w+)', report)[1] == "preamble"
    names = [label for label in chart_labels(report, "Modes by cost") if "_" in label]
    assert names[:3] == ["expired_promo", "wrong_size_advice", "re_asks"]


def test_a_mode_lists_its_conversations_with_their_links(demo):
    connection = copy_of(demo)
    connection.execute("update mode_cases set trace_url = 'https://traces.example/' || conversation_id")
    article = re.search(r'<article id="mode-1".*?</article>', page(connection), flags=re.S)[0]
    cases = demo.query("from mode_cases where month = '2026-12-01' and mode = 'expired_promo'").conversation_id
    assert len(cases) > 5
    assert all(f'href="https://traces.example/{each}" rel="noreferrer">{each}<' in article for each in cases)


def test_the_arithmetic_on_the_page_gives_the_published_figures(report, demo):
    article = re.search(r'<article id="mode-1".*?</article>', report, flags=re.S)[0]
    rows = [re.findall(r'<td class="n">([^<]*)', row) for row in re.findall(r"<tr><th>.*?</tr>", article, flags=re.S)]
    lines = [list(map(number, row)) for row in rows if row[2]]
    assert sum(number(row[0]) for row in rows) == 68_000
    for conversations, reads, each, cases, occurrences in lines:
        assert (conversations / reads, each * cases) == pytest.approx((each, occurrences), rel=1e-4)
    cost, run_rate = (demo.row(table, month="2026-12", rank=1) for table in ("cost_ranking", "run_rates"))
    assert sum(line[-1] for line in lines) * 40 == pytest.approx(cost.cost, rel=1e-4)
    assert f"$40 = ${cost.cost:,.0f}" in words(article)

    parts, *traffic = re.search(
        r"had (.*) occurrences in (\S+) conversations. At a month's (\S+)", words(article)
    ).groups()
    pooled = sum(map(number, parts.split(" + "))) / number(traffic[0]) * number(traffic[1])
    assert (pooled * 40, number(traffic[1])) == pytest.approx((run_rate.cost, 68_000), rel=1e-4)
    assert f"$15,000 ÷ ${0.9 * run_rate.cost:,.0f} = {run_rate.payback_months:.2f}" in words(article)


def test_a_projected_chain_is_the_worked_example(demo):
    chain = words(page(up_to(copy_of(demo), "2026-06")), "mode-1").replace("\N{MULTIPLICATION SIGN}", "x")
    for step in ("3 of the 50 failures", "8% of 60,000 conversations = 4,800", "x 4,800 = 207.6", "x $40 = $8,304"):
        assert step in chain


def test_a_history_has_its_values_and_its_fix_and_one_wide_band_does_not_set_its_axis(report, demo):
    labels = chart_labels(report, "dead_end by month")
    rates = demo.query("from mode_rates where mode = 'dead_end' order by month")
    shown = [number(labels[place + 1]) / 100 for place, label in enumerate(labels) if label == "2026"]
    assert shown == pytest.approx(rates.rate_of_conversations.tolist(), rel=0.06)
    assert "fixed 1 Nov 2026" in labels
    highest = max(number(label) / 100 for label in labels if label.endswith("%"))
    assert highest < 2 * max(shown) < rates.rate_of_conversations_high.max()


def test_a_fix_shows_the_rates_whose_difference_is_its_change(report, demo):
    check = demo.row("fix_checks", mode="dead_end")
    assert check.rate_after - check.rate_before == pytest.approx(check.rate_change)
    assert check.rate_before == pytest.approx(
        demo.row("mode_rates", month="2026-10", mode="dead_end").rate_of_conversations
    )
    shown = re.search(
        r"dead_end 2026-11-01 (\S+) .*? Oct 2026 (\S+) .*? Nov 2026 to Dec 2026 (\S+)", words(report, "trends")
    )
    figures = [check.rate_before, check.rate_after, check.rate_change]
    assert [number(each) / 100 for each in shown.groups()] == pytest.approx(figures, rel=0.06)


def test_routing_is_in_money_with_its_price_and_flips_marked(report):
    for title, axis in (("What the advised", "Saving, in USD a month"), ("Total cost", "Cost, in USD a month")):
        assert {axis, "Cost of one wrong answer, in USD", "chosen price"} <= set(chart_labels(report, title))
    text = words(report, "routing")
    assert "The chosen price: $36.06 The advice flips at $21.38, $31.31, $62.55" in text
    assert "anywhere from losing $" in text and "(-$" not in text


def test_routing_with_no_price_is_in_hand_offs(demo):
    connection = copy_of(demo)
    connection.execute("update routing_decision set price = null, contact_cost = null; delete from routing_ranges")
    assert "Cost, in hand-offs per 1,000 messages" in chart_labels(page(connection), "Total cost")


def test_every_section_is_there_and_in_the_contents(report):
    contents = re.findall(r'href="#(\w+)"', re.search(r"<nav.*?</nav>", report, flags=re.S)[0])
    assert contents == re.findall(r'<section id="(\w+)"', report) and len(contents) == 10
    assert "wrong_size_advice 0 of 5 0% 0% to 44% none blind spot" in words(report, "evidence")
    assert "Each judge, against its own mode" in words(report, "evidence")
    assert "confirmed" in words(report, "leads") and "failcost draw all" in words(report, "leads")
    assert "Jun 2026 60,000 8% 4.9% to 13%" in words(report, "history")
    assert "The price of preamble is assumed" in words(report, "alerts")
    for part in ("Deploy classifier", "break even", "costliest mix-ups"):
        assert part in words(report, "routing")


@pytest.mark.parametrize("term", ["Mode", "Run rate", "Stratum", "Recall", "Threshold"])
def test_a_term_is_explained_once_before_the_heading_after_its_first_use(report, term):
    body = re.sub(r"(?s)<nav.*?</nav>", "", report[report.index("<h1") :])
    first_use = re.search(rf"(?i)>[^<]*\b{term}", body).end()
    assert body.count(f"<dfn>{term}</dfn>") == 1
    assert not re.search("<h[23]", body[first_use : body.index(f"<dfn>{term}</dfn>")])


def test_the_same_tables_give_the_same_page(demo):
    assert page(copy_of(demo)) == page(copy_of(demo))


def test_a_constraints_cases_in_a_month_with_no_audit_come_first(edges):
    opening = words(page(copy_of(edges)), "decision")
    assert "Look at 23 cases of leak in August 2024 first Reviewers found 23 cases" in opening
    ids = edges.query("from mode_cases where month = '2024-08-01'").conversation_id
    assert len(ids) == 23 and all(each in opening for each in ids)
    assert "within its signed limit" not in opening


def test_the_arithmetic_for_a_list_of_failures_starts_from_those_that_fail(demo):
    connection = copy_of(demo)
    connection.execute("update strata set conversations = conversations * 2")
    article = re.search(r'<article id="mode-1".*?</article>', page(connection), flags=re.S)[0]
    first = re.search(r"<tr><th>.*?that fail, going by the audit.*?</tr>", article, flags=re.S)[0]
    conversations, reads, each, *_ = map(number, re.findall(r'<td class="n">([^<]*)', first))
    assert conversations / reads == pytest.approx(each, rel=1e-3)


def test_a_constraint_has_one_range_and_a_weighted_rate_no_count_beside_it(edges):
    connection = up_to(copy_of(edges), AUDIT_ALONE)
    connection.execute("update constraint_list set rate_at_least = 0.111, rate_at_most = 0.333")
    connection.execute("update monthly_summary set audit_failures = audit_failures + 1")
    html = page(connection)
    assert "11.1% to 33.3%" in words(html, "constraints")
    assert re.search(r"puts it in [\d.]+% of conversations", words(html, "decision"))
    assert ("weighted by their votes" in html, "in the random audit." in html) == (True, False)


def test_an_unsigned_limit_that_is_exceeded_is_the_headline(edges):
    connection = up_to(copy_of(edges), AUDIT_ALONE)
    connection.execute("update constraint_list set status = 'unsigned', signed_by = null, max_rate = 0.04")
    assert re.search(
        "leak is over its limit, which nobody has signed The constraint leak has 20 cases.* about 5 times its limit",
        words(page(connection), "decision"),
    )


@pytest.mark.parametrize(
    ("month", "said"),
    [
        (NO_AUDIT, ["Look at 1 case of leak in January 2024", "There are no rates yet"]),
        (NOTHING_CODED, ["No priced mode has a known cost"]),
        (NO_HANDOFFS, ["Start with x", "The cost of y is unknown and could be the highest"]),
        (
            AUDIT_ALONE,
            ["Bring leak back under the limit first The constraint leak has 20 cases", "it reaches at least 1"],
        ),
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
    assert "{{7*7}}" in words(html, "routing")


@pytest.mark.parametrize(("months", "modes"), [(36, 30), (300, 50)])
def test_a_long_history_stays_small_and_lists_every_mode(demo, months, modes):
    html = page(grown(copy_of(demo), months, modes))
    assert len(html.encode()) < 3_000_000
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
    assert "8 checked, 3 unexpected" in missing
    assert "July 2024" in missing
    assert "not met" not in words(html, "cost_unsourced-cost_ranking-1")
