"""Real draws and the real models, with each month meeting one thing that happens to teams."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from failcost.errors import InputError
from failcost.sampling.drawing import draw_sample
from failcost.sampling.records import erase_month, folder
from failcost.sampling.selection import Request
from failcost.workspace.folder import Workspace
from tests.months import Months
from tests.support import cli

SIZE = 3000
MONTHS = [f"2025-{number:02}" for number in range(1, 10)]
LATE_FLAGS, LATE_LOGS, TOPPED_UP, NEW_INTENTS, BESIDE, SKIPPED, TAIL, OLD_RECORD, UNREAD_TOP_UP = MONTHS
HALF_LOGGED = (LATE_LOGS, TOPPED_UP, UNREAD_TOP_UP)


def traffic():
    """x is what the first flags catch. In each month's second half y is three times as common."""
    random, number = np.random.default_rng(2), np.tile(np.arange(SIZE), len(MONTHS))
    rows = pd.DataFrame({"month": np.repeat(MONTHS, SIZE), "late": number >= SIZE / 2})
    chance = random.random(len(rows))
    rows["modes"] = np.select([chance < 0.05, chance < np.where(rows.late, 0.14, 0.08)], ["x", "y"], "")
    return rows.assign(
        conversation_id=rows.month + "-" + number.astype(str),
        started_at=pd.to_datetime(rows.month) + pd.to_timedelta(number * 28 // SIZE, "D"),
        intent=np.where(random.random(len(rows)) < np.where(rows.modes == "x", 0.6, 0.1), "rare", "common"),
        flagged=random.random(len(rows)) < np.where(rows.modes == "x", 0.8, 0.05),
        verdict=np.where(rows.modes == "", "pass", "fail"),
    ).set_index("conversation_id", drop=False)


ROWS = traffic()


def draw(space, arm, month, size=None):
    (drawn,) = draw_sample(Workspace.open(space.root), Request(arm, pd.Timestamp(month).date(), size), "csv")
    return drawn.worksheet


def read(sheet, blank=()):
    rows = ROWS.loc[pd.read_csv(sheet).conversation_id, ["conversation_id", "verdict", "modes"]]
    rows.iloc[list(blank), 1:] = ""
    rows.to_csv(sheet, index=False)
    return rows.conversation_id.tolist()


@pytest.fixture(scope="module")
def met(new_space):
    space, late = new_space(), ROWS.late & ROWS.month.isin(HALF_LOGGED)
    log = ROWS[["conversation_id", "started_at", "intent"]]
    space.write("conversations/first.csv", log[~late])
    space.write("flags/judge.csv", ROWS.loc[ROWS.flagged, ["conversation_id"]].assign(surface="judge"))
    space.write("costs.csv", "mode,per_occurrence,source\nx,40,Finance\ny,5,Finance\n")
    space.run()
    blank, ids = {SKIPPED: range(0, 140, 10), TAIL: range(150, 200)}, {}
    for month in MONTHS:
        ids[month] = read(draw(space, "audit", month), blank.get(month, ())), read(draw(space, "coding", month))

    space.write("conversations/late.csv", log[late])
    more = ROWS[(ROWS.month == LATE_FLAGS) & (np.arange(len(ROWS)) % 3 == 0)]
    space.write("flags/retry.csv", more[["conversation_id"]].assign(surface="retry"))
    renamed = log.assign(intent=log.intent.where(ROWS.month != NEW_INTENTS, "other"))
    space.write("conversations/first.csv", renamed[~late])
    picked = ROWS[(ROWS.month == BESIDE) & ROWS.flagged & (ROWS.modes == "x")].drop(
        np.concatenate(ids[BESIDE]), errors="ignore"
    )
    space.write("coding/picked.csv", picked.head(10)[["conversation_id", "verdict"]].assign(modes="z"))
    for arm in ("audit", "coding"):
        path = folder(Workspace.open(space.root)) / f"{arm}-{OLD_RECORD}.json"
        path.write_text(
            json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in ("steps", "unframed")})
        )
    space.run()
    read(draw(space, "audit", TOPPED_UP))
    draw(space, "audit", UNREAD_TOP_UP)
    return space.run(), ids


def by_hand(month, ids, mode, among=None):
    """The stratified total as the month stood when it was drawn."""
    rows = ROWS[ROWS.month == month] if among is None else among
    stratum = rows.intent.where(rows.flagged, "rest")
    sampled = rows.index.isin(np.concatenate(ids))
    return ((rows.modes == mode)[sampled].groupby(stratum[sampled]).mean() * stratum.value_counts()).sum()


@pytest.mark.parametrize("month", [LATE_FLAGS, NEW_INTENTS, OLD_RECORD])
def test_what_happens_after_a_draw_does_not_move_its_figures(met, month):
    space, ids = met
    assert space.row("mode_rates", month=month, mode="x").occurrences == approx(by_hand(month, ids[month], "x"))


@pytest.mark.parametrize("month", [LATE_LOGS, UNREAD_TOP_UP])
def test_figures_say_how_much_of_the_month_they_cover(met, month):
    space, ids = met
    early = ROWS[(ROWS.month == month) & ~ROWS.late]
    assert space.row("monthly_summary", month=month).covered_conversations == SIZE / 2
    assert space.row("mode_rates", month=month, mode="y").occurrences == approx(by_hand(month, ids[month], "y", early))
    assert "50% of the month's traffic" in space.row("alerts", month=month, code="audit_not_as_drawn").message
    assert "cover 1,500 of the 3,000" in " ".join(cli("run", space.root, "--month", month).output.split())


def test_late_traffic_is_measured_by_the_audit_once_that_is_topped_up(met):
    space, _ = met
    strata, rows = space.query(f"from strata where month = '{TOPPED_UP}-01'"), ROWS[ROWS.month == TOPPED_UP]
    assert strata.conversations.tolist()[0] == (rows.late | ~rows.flagged).sum()
    assert (len(strata), strata.conversations.sum()) == (3, SIZE)
    y = space.row("mode_rates", month=TOPPED_UP, mode="y")
    assert y.occurrences_low < (rows.modes == "y").sum() < y.occurrences_high


def test_a_row_beside_a_draw_stands_for_itself(met):
    assert met[0].row("mode_rates", month=BESIDE, mode="z").occurrences == 10
    assert "10 coding conversations" in met[0].row("alerts", code="coding_not_as_drawn").message


def test_skipped_rows_raise_high_ends_and_an_unread_tail_does_not(met):
    space, ids = met
    assert ids[SKIPPED][0][10] in space.row("alerts", code="rows_skipped", month=SKIPPED).message
    skipped, tail = (space.row("monthly_summary", month=month) for month in (SKIPPED, TAIL))
    assert skipped.failure_rate_high > skipped.failure_rate + 0.1
    assert (tail.audit_size, tail.failure_rate) == approx((150, (ROWS.verdict[ids[TAIL][0][:150]] == "fail").mean()))
    assert space.query(f"from alerts where code = 'rows_skipped' and month != '{SKIPPED}-01'").empty


def test_one_sum_rebuilds_every_measured_figure(met, demo):
    for space in (met[0], demo):
        sums = space.query("""
            select occurrences, coalesce(sum(weight), 0) as rebuilt
            from mode_rates join monthly_summary using (month) left join mode_cases using (month, mode)
            where method = 'measured' group by month, mode, occurrences
        """)
        assert len(sums) > 15
        assert sums.rebuilt.tolist() == approx(sums.occurrences.tolist())


def test_a_months_records_can_be_erased_alone(met, tmp_path):
    draws, other = folder(Workspace.open(met[0].root)), Workspace(tmp_path)
    folder(other).mkdir(parents=True)
    for path in draws.iterdir():
        (folder(other) / path.name).touch()
    erase_month(other, OLD_RECORD)
    assert {p.name for p in folder(other).iterdir()} == {p.name for p in draws.iterdir() if OLD_RECORD not in p.name}


def test_a_sheet_of_ones_own_takes_the_logs_and_flags_that_it_was_drawn_from_and_no_others(space):
    rows = {name: pd.DataFrame(each) for name, each in Months().typical("2025-01").rows.items()}
    for name in ("audit", "coding"):
        space.write(f"{name}.csv", rows[name])
    for part in (0, 1):
        for name in ("conversations", "flags"):
            first = rows[name].index % 4 != 3 * (name == "flags")
            space.write(f"{name}/{part}.csv", rows[name][first != bool(part)])
        space.run()
    assert space.row("mode_rates", mode="x").occurrences == approx(60)
    space.write("flags/2.csv", rows["conversations"][::2][["conversation_id"]].assign(surface="retry"))
    assert space.run().row("mode_rates", mode="x").occurrences == approx(60)
    assert "81.8% of the pool" in space.row("alerts", code="intent_unread").message


def test_one_more_month_is_joined_alone_and_gives_the_same_figures(space):
    months = Months()
    for month in MONTHS[:6]:
        months.typical(month)
    held_back = months.rows["coding"][400:]
    del months.rows["coding"][400:]
    months.write(space).run().write("coding/last.csv", pd.DataFrame(held_back))
    assert space.run().query("from mode_rates where mode = 'x'").occurrences.tolist() == approx([60] * 6)
    space.write("modes.csv", "mode,parent\nx,typo\n")
    with pytest.raises(InputError, match="row 2, column parent"):
        space.run()


def test_a_sampled_log_is_scaled_up(space):
    Months().typical("2025-01").write(space).configure("inputs.conversations.sample_rate = 0.1")
    summary = space.run().row("monthly_summary")
    assert (summary.conversations, summary.failure_rate) == approx((20_000, 0.06))
    assert space.row("mode_rates", mode="x").occurrences == approx(600)
    space.write("messages.csv", "conversation_id,sent_at,role,text\nc1,2025-01-02 13:00,user,hello\n")
    with pytest.raises(InputError, match=r"inputs\.messages\.sample_rate"):
        space.run()


@pytest.fixture(scope="module")
def changing(new_space):
    """x is split in March, y is fixed in April, and the logs hold nine days of April."""
    months = Months()
    for month in MONTHS[:4]:
        months.typical(month)
    for row in months.rows["conversations"][6000:]:
        row["started_at"] = f"2025-04-{int(row['conversation_id'][1:]) % 9 + 1:02} 12:00:00"
    for number, row in enumerate([*months.rows["audit"][400:], *months.rows["coding"][160:]]):
        row["modes"] = row["modes"].replace("x", "x;x1" if number % 2 else "x2")
    space = months.write(new_space())
    space.write(
        "modes.csv",
        "mode,parent,tracked_until,fixed_on,fix_cost\nx,,,2025-02-01,\nx1,x,,,\nx2,x,,,\ny,,,2025-04-20,900\nold,,2025-01-31,,\n",
    )
    space.write("costs.csv", "mode,per_occurrence,source\nx,10,F\nx1,10,F\nx2,10,F\ny,90,F\nold,1,F\n")
    return space.run()


def test_a_split_is_no_fall_and_nothing_counts_twice(changing):
    march = changing.query("from cost_ranking where month = '2025-03-01' and mode like 'x%'")
    assert (march["mode"].tolist(), march.cost.sum()) == (["x1", "x2"], approx(600))
    assert changing.query("from mode_rates where mode in ('x1', 'x2') and month < '2025-03-01'").empty
    check = changing.row("fix_checks", mode="x")
    assert (check.direction, check.months_after, check.rate_change) == ("unclear", 3, approx(0))
    changes = changing.query("select cost_changes from monthly_summary").cost_changes.tolist()
    assert changes[1:3] == ["Left the total: old.", "Joined the total: x1 and x2. Left the total: x."]


def test_a_part_of_a_month_is_called_that_and_weighed_by_its_days(changing):
    april, y = (
        changing.row(table, month="2025-04", **key)
        for table, key in (("monthly_summary", {}), ("cost_ranking", {"mode": "y"}))
    )
    assert (april.days_covered, april.days, y.cost, y.cost_pace) == approx((9, 30, 4500, 15_000))
    assert changing.row("quarter_ranking", month="2025-04", mode="y").occurrences == approx(150 / 2.3)
    assert changing.row("run_rates", month="2025-04", mode="x1").occurrences == approx(30)
    assert "This is part of a month" in cli("run", changing.root).output


def test_a_fix_that_has_just_shipped_is_too_early_and_not_recommended_again(changing):
    y = changing.row("cost_ranking", month="2025-04", mode="y")
    assert (y["rank"], y.awaits_reads, pd.isna(y.payback_months)) == (1, True, True)
    assert changing.row("fix_checks", mode="y").direction == "too early"
    assert changing.row("cost_ranking", month="2025-03", mode="y").payback_months == approx(0.2)
    assert "<h1>Start with x" in (changing.root / "report.html").read_text()


def test_reviewers_count_by_their_share_until_a_ruling(space):
    Months().add("2025-01", 50, audit="pass").write(space)
    votes = "c1,fail,x,a\nc2,fail,x,a\nc2,fail,y,b\nc3,fail,x,a\nc3,fail,y,ruling\n"
    space.write("audit/second.csv", "conversation_id,verdict,modes,reviewer\n" + votes)
    rates = space.run().query("from mode_rates").set_index("mode")
    assert rates.occurrences.to_dict() == approx({"x": 1 / 2 + 1 / 3, "y": 1 / 3 + 1})
    summary = space.row("monthly_summary")
    assert (summary.failure_rate_low, summary.failure_rate_high) == approx((1 / 50, 3 / 50))


def test_an_extended_coding_draw_keeps_each_intent_its_own_stratum(space):
    month, rows = MONTHS[0], ROWS[ROWS.month == MONTHS[0]]
    space.write("conversations.csv", rows[["conversation_id", "started_at", "intent"]])
    space.write("flags/judge.csv", rows.loc[rows.flagged, ["conversation_id"]].assign(surface="judge"))
    space.run()
    ids = [read(draw(space, *each)) for each in (("audit", month), ("coding", month, 30))]
    ids.append(read(draw(space.run(), "coding", month, 60)))
    assert space.run().row("mode_rates", mode="x").occurrences == approx(by_hand(month, ids, "x"))
    assert len(space.query("from strata")) == 3
