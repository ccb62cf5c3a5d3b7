"""A quarter with judges and segments, through the real draws and models. A release doubles a mode and more."""

import shlex

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from failcost.errors import FailcostError
from failcost.notebook import read_table
from failcost.sampling.drawing import draw_sample
from failcost.sampling.records import recorded_draws
from failcost.sampling.selection import Request
from failcost.workspace.folder import Workspace
from tests.months import Months
from tests.support import cli

SIZE, MONTHS = 12_000, ["2025-01", "2025-02", "2025-03"]
MODES = """mode,judge,kind,max_rate,signed_by
refund,,,,
rude,tone_check,,,
lost,no_such_judge,constraint,0.01,Legal
"""
BAD, BIASED = "2.0 (it's new)", "voice"


def traffic():
    """`refund` is dear, and its judge good. `rude`'s judge sees a half, then a tenth, and dislikes voice."""
    random, number = np.random.default_rng(3), np.tile(np.arange(SIZE), len(MONTHS))
    rows = pd.DataFrame({"month": np.repeat(MONTHS, SIZE), "channel": random.choice(["app", BIASED], len(number))})
    rows["started_at"] = pd.to_datetime(rows.month) + pd.to_timedelta(number * 28 // SIZE, "D")
    rows["release"] = np.where(rows.started_at.between("2025-03-10", "2025-03-16"), BAD, "1.0")
    refund = random.random(len(rows)) < np.where(rows.release == BAD, 0.12, 0.02)
    rude = random.random(len(rows)) < 0.04

    def score(case, false_alarms):
        return (random.random(len(rows)) < np.where(case, 0.9, false_alarms)) * 0.5 + random.integers(
            50, size=len(rows)
        ) / 100

    seen = random.random(len(rows)) < np.where(rows.month == MONTHS[-1], 0.3, 0.9)
    return rows.assign(
        conversation_id=rows.month + "-" + number.astype(str),
        intent=random.choice(["pay", "ship"], len(rows)),
        modes=(pd.Series(np.where(refund, "refund;", "")) + np.where(rude, "rude", "")).str.strip(";"),
        verdict=np.where(refund | rude, "fail", "pass"),
        refund=score(refund, 0.01),
        tone_check=np.where(seen, score(rude, np.where(rows.channel == BIASED, 0.15, 0.01)), np.nan),
    ).set_index("conversation_id", drop=False)


ROWS = traffic()


def read_sheets(space):
    for sheet in space.root.glob("inputs/*/2025-*.csv"):
        ROWS.loc[pd.read_csv(sheet).conversation_id, ["conversation_id", "verdict", "modes"]].to_csv(sheet, index=False)
    return space.run()


def draw(space, month, arm="all", **request):
    return draw_sample(Workspace.open(space.root), Request(arm, pd.Timestamp(month).date(), **request), "csv")


def follow(space, command):
    for each in command.split(" && "):
        assert cli(*shlex.split(each)[1:], space.root, "--format", "csv").exit_code == 0


@pytest.fixture(scope="module")
def story(new_space):
    """The workspace at the end, and tables from along the way."""
    space, seen = new_space(), {}
    space.configure(
        '[inputs.conversations]\nsegments = ["release", "channel"]\n[inputs.flags.cutoffs]\n"*" = { at_least = 0.5 }\n'
    )
    space.write("conversations.csv", ROWS[["conversation_id", "started_at", "intent", "release", "channel"]])
    space.write("flags.csv", ROWS[["conversation_id", "refund", "tone_check"]])
    space.write("modes.csv", MODES)
    space.write("costs.csv", "mode,per_occurrence,source\nrefund,40,Finance\nrude,2,Finance\n")
    space.run()
    for month in MONTHS[:2]:
        draw(space, month, size=400)
        read_sheets(space)
    seen["unread leads"] = space.query("from leads where month = '2025-03-01'")
    # Of two draws for leads, the first is left unread for now.
    unread = draw(space, MONTHS[2], where=("week", "2025-03-10"), size=60)[0].worksheet
    unread = unread.rename(unread.with_name("later.csv"))
    seen["waiting"] = space.run().row("leads", value="2025-03-10").command
    follow(space, space.row("leads", month=MONTHS[2], value=BAD).command)
    follow(space, f"failcost draw all --month {MONTHS[1]} --where 'Channel= Voice' --size 160")
    read_sheets(space)
    seen |= {name: space.query(f"from {name} where month = '2025-03-01'") for name in ("leads", "mode_rates", "alerts")}
    unread.rename(unread.with_name("2025-03-late.csv"))
    draw(space, MONTHS[2])
    return read_sheets(space), seen


def test_a_running_month_has_leads_that_are_not_priced(story):
    leads = story[1]["unread leads"]
    assert set(zip(leads.surface, leads.value, leads["mode"], strict=True)) == {
        ("refund", BAD, "refund"),
        ("refund", "2025-03-10", "refund"),
        ("tone_check", BIASED, "rude"),
    }
    bad, flagged = leads[leads.value == BAD].iloc[0], ROWS.refund >= 0.5
    assert bad.flag_rate == approx(flagged[ROWS.release == BAD].mean())
    assert bad.expected_flag_rate == approx(flagged[(ROWS.release != BAD) & (ROWS.month > MONTHS[0])].mean(), rel=0.02)
    assert (leads.status == "unconfirmed").all()
    assert story[1]["waiting"] == "failcost review"
    assert leads[["cost", "excess_occurrences"]].isna().all(axis=None)


def test_its_command_confirms_a_lead_and_gives_the_month_no_rates(story):
    bad = story[1]["leads"].set_index("value").loc[BAD]
    cost = 40 * ROWS[ROWS.release == BAD].modes.str.contains("refund").sum()
    assert (bad.status, pd.isna(bad.command)) == ("confirmed", True)
    assert bad.cost_low < cost < bad.cost_high
    assert story[1]["mode_rates"].empty
    codes = set(story[1]["alerts"].code)
    assert "lead_confirmed" in codes
    assert not codes & {"rows_skipped", "coding_outside_pool", "coding_not_as_drawn", "intent_unread"}


def test_reads_refute_a_biased_judge(story):
    assert story[0].row("leads", month=MONTHS[1], value=BIASED).status == "refuted"


def test_draw_all_spends_its_budget_where_it_buys_most(story):
    space = story[0]
    draws = {(each.arm, each.month): each for each in recorded_draws(Workspace.open(space.root))}
    audit, coding = draws["audit", MONTHS[2]].conversation_ids, draws["coding", MONTHS[2]].ids_of(("all", "", ""))
    assert (len(audit) + len(coding), len(audit) >= 100) == (250, True)
    first, second = (
        [*draws["audit", m].conversation_ids, *draws["coding", m].ids_of(("all", "", ""))] for m in MONTHS[:2]
    )
    flagged = [(ROWS.refund[ids] >= 0.5).mean() / (ROWS.refund[:SIZE] >= 0.5).mean() for ids in (first, second)]
    assert flagged[0] < 2 < 2.5 < flagged[1]
    assert not any(each.worksheet for each in draw(space, MONTHS[2]))
    with pytest.raises(FailcostError, match="--size 250 or more"):
        draw(space, MONTHS[2], size=200)


@pytest.mark.parametrize(
    ("where", "problem"),
    [(("model", "a"), "segments are: channel, intent, release, week"), (("channel", "fax"), "It has: ")],
)
def test_a_segment_that_the_month_lacks_is_refused(story, where, problem):
    with pytest.raises(FailcostError, match=problem):
        draw(story[0], MONTHS[2], where=where)


def test_crossing_draws_give_bands_that_hold_and_weights_that_add_up(story):
    space = story[0]
    for month, rows in ROWS.groupby("month"):
        for mode in ("refund", "rude"):
            rate = space.row("mode_rates", month=month, mode=mode)
            assert rate.occurrences_low < rows.modes.str.contains(mode).sum() < rate.occurrences_high
    strata = space.query("select sum(conversations) as size, min(reads) as fewest from strata group by month")
    assert (strata["size"] == SIZE).all()
    assert (strata.fewest > 0).all()
    assert space.query("from alerts where code like '%_too_small'").empty
    assert space.query("from strata where description like 'Read outside%'").empty


def test_segments_add_up_to_the_month_and_to_their_own_cases(story):
    space = story[0]
    sums = space.query("""
        select sum(parts.occurrences) - any_value(whole.occurrences), sum(parts.cost) - any_value(costs.cost),
            sum(conversations) - 12000
        from segment_rates as parts join mode_rates as whole using (month, mode)
        join cost_ranking as costs using (month, mode) group by month, mode, segment
    """)
    assert sums.shape == (3 * 2 * 4, 3)
    assert np.abs(sums.to_numpy(float)).max() < 1e-6
    part = space.row("segment_rates", month=MONTHS[2], value=BAD, mode="refund")
    cases = space.query("from mode_cases join read_segments using (month, conversation_id) where mode = 'refund'")
    assert part.occurrences == approx(cases[cases.value == BAD].weight.sum())
    assert part.rate_of_conversations_low < 0.12 < part.rate_of_conversations_high
    assert part.conversations == (ROWS.release == BAD).sum()


def test_each_judge_is_scored_against_its_own_mode_on_what_it_saw(story):
    space = story[0]
    for judge, mode in (("refund", "refund"), ("tone_check", "rude")):
        row, seen = space.row("judge_quality", month=MONTHS[2], judge=judge), ROWS[ROWS[judge].notna()]
        flagged, case = seen[judge] >= 0.5, seen.modes.str.contains(mode)
        truth = {"recall": flagged[case], "precision": case[flagged], "false_positive_rate": flagged[~case]}
        for name, rows in truth.items():
            assert row[f"pooled_{name}_low"] < rows.mean() < row[f"pooled_{name}_high"]
        assert row.judged_share == approx((seen.month == MONTHS[2]).sum() / SIZE)
        reads = read_table(space.root, "judge_reads").query("judge == @judge")
        weight = reads.groupby("outcome").weight.sum()
        assert row.pooled_precision == approx(weight["hit"] / (weight["hit"] + weight["false alarm"]))
        assert reads.score.tolist() == approx(ROWS.loc[reads.conversation_id, judge].tolist())
    assert space.query("from mode_recall where surface != 'any' and blind_spot").empty


def test_alerts_name_a_judge_that_sees_less_and_one_that_never_ran(story):
    assert story[0].row("alerts", code="judge_coverage_shifted").subject == "tone_check"
    assert "no_such_judge" in story[0].row("alerts", code="judge_missing", month=MONTHS[0]).message


def test_the_terminal_shows_them_and_the_plan_extends_the_same_draw(story):
    said = " ".join(cli("run", story[0].root).stdout.split())
    assert all(part in said for part in ("Reads confirm it", "Where a mode is worst", "tone_check (rude)"))
    step = story[0].query("from reading_plan where worth_it").iloc[0]
    size = 250 + step.audit_reads + step.coding_reads
    assert f"draw all {story[0].root} --month 2025-03 --size {size}" in cli("plan", story[0].root).stdout


def test_the_demo_finds_and_confirms_its_bad_release(demo):
    lead = demo.row("leads", segment="release")
    assert (lead.value, lead["mode"], lead.status) == ("3.2", "expired_promo", "confirmed")
    assert lead.cost == approx(demo.row("segment_rates", month="2026-12", value="3.2", mode="expired_promo").cost)


def test_a_drawn_row_that_has_left_the_logs_is_not_waited_for(space):
    rows = ROWS[ROWS.month > MONTHS[0]]
    space.configure('[inputs.flags.cutoffs]\n"*" = { at_least = 0.5 }\n')
    space.write("conversations.csv", rows[["conversation_id", "started_at"]])
    space.write("flags.csv", rows[["conversation_id", "refund"]])
    sheet = draw(space.run(), MONTHS[2], where=("week", "2025-03-10"), size=10)[0].worksheet
    *read, gone = pd.read_csv(sheet).conversation_id
    ROWS.loc[read, ["conversation_id", "verdict", "modes"]].to_csv(sheet, index=False)
    space.write("conversations.csv", rows.drop(gone)[["conversation_id", "started_at"]])
    assert space.run().row("leads", value="2025-03-10").command.startswith("failcost draw all")


def test_alerts_name_a_segment_that_a_file_lacks_and_each_sheet_once(space):
    rows = ROWS[:300]
    space.configure('[inputs.conversations]\nsegments = ["channel"]\n')
    space.write("conversations/new.csv", rows[:260][["conversation_id", "started_at", "channel"]])
    space.write("conversations/old.csv", rows[260:][["conversation_id", "started_at"]])
    for reviewer, count in (("first", 2), ("second", 1)):
        space.write(
            f"audit/{reviewer}.csv", rows[:count][["conversation_id"]].assign(verdict="fail", reviewer=reviewer)
        )
    assert "The channel of 40 conversations" in space.run().row("alerts", code="segment_not_recorded").message
    message = space.row("alerts", code="audit_not_coded").message
    assert (message.count("first.csv"), message.count("second.csv")) == (1, 1)


def test_a_list_of_flags_has_a_recall_only_if_it_is_said_to_have_seen_all(space):
    months = Months().typical("2026-06", flag="y").add("2026-06", 5, audit="y").write(space)
    row = months.run().row("judge_quality", judge="y")
    assert row[["judged_share", "recall", "pooled_recall", "false_positive_rate", "misses_read"]].isna().all()
    assert row.precision == approx(25 / 100)
    assert 'judged_all = ["y"]' in space.row("alerts", code="judge_coverage_unknown").message

    space.configure('[inputs.flags]\njudged_all = ["Y"]\n[inputs.conversations]\nsegments = ["channel"]\n')
    space.write("conversations/web.csv", "id,started_at,channel\nweb,2026-06-01,web\n")
    row = space.run().row("judge_quality", judge="y")
    caught, missed = 200 * 25 / 100, 1805 * 5 / 185
    assert (row.judged_share, row.misses_read, row.recall) == (1, 5, approx(caught / (caught + missed)))
    assert "The channel of 2,005 conversations" in space.row("alerts", code="segment_not_recorded").message
