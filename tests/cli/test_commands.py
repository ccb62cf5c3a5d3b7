import csv
import io
import json

import pytest

from tests.months import Months
from tests.support import cli


def test_a_run_ends_with_the_ranking_then_constraints_then_alerts(demo):
    shown = cli("run", demo.root, "--month", "2026-06").stdout
    top = next(line for line in shown.splitlines() if line.startswith("expired_promo"))
    assert {"0.35%", "208", "133", "$8,304", "projection"} <= set(top.split())
    assert "1,797 (674 to 3,816) of the failures have no mode" in shown
    assert (
        shown.index("expired_promo") < shown.index("preamble") < shown.index("invented_policy") < shown.index("Alerts")
    )


def test_strict_exits_with_3_on_alerts(demo):
    assert (cli("run", demo.root).exit_code, cli("run", demo.root, "--strict").exit_code) == (0, 3)


def test_a_month_still_in_its_grace_period_passes_strict(space):
    space.configure("[thresholds]\naudit_grace_days = 36500")
    Months().add("2026-01", 31).write(space)
    assert cli("run", space.root, "--strict").exit_code == 0
    assert space.row("alerts", code="audit_missing").severity == "info"


def test_strict_sees_an_earlier_month_unless_one_is_named(space):
    Months().add("2026-01", 31).add("2026-02", 28, audit="pass").write(space)
    assert cli("run", space.root, "--strict").exit_code == 3
    assert cli("run", space.root, "--strict", "--month", "2026-02").exit_code == 0


def test_bad_input_names_its_cell_and_leaves_the_publication(space):
    Months().typical("2026-01").write(space).run()
    published = (space.root / "failcost.duckdb").read_bytes()
    for content, message in (
        ("c1,pass\nc2,perhaps\n", "inputs/audit.csv, row 3, column verdict"),
        ("X-1,pass\nX-2,fail\nc3,pass\n", "The sheet has 'X-1', and the logs have 'c0'"),
    ):
        space.write("audit.csv", "conversation_id,verdict\n" + content)
        result = cli("run", space.root, "--missing-rows", "withdraw")
        assert result.exit_code == 1
        assert message in result.stderr
        assert "Traceback" not in result.output
        assert (space.root / "failcost.duckdb").read_bytes() == published


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("confidance = 0.9", "confidance: there is no such setting"),
        ('time_zone = "Mars"', "'Mars' is not a time zone"),
        ('[plan]\ncurrency = "EUR"', "plan.currency: move this line above the first [section]"),
        ('[levels]\n1 = "Mild"\ntime_zone = "Asia/Tokyo"', "levels: move time_zone above the first [section]"),
        ('currency =\N{NO-BREAK SPACE}"EUR"', "line 1 has a no-break space"),
        ("\ncurrency = “EUR”", "line 2 has a left double quotation mark"),
    ],
)
def test_a_wrong_setting_is_named(space, toml, message):
    space.configure(toml)
    result = cli("run", space.root)
    assert result.exit_code == 1
    assert message in result.stderr


def test_init_writes_templates_and_never_overwrites(tmp_path):
    assert cli("init", tmp_path).exit_code == 0
    log = tmp_path / "inputs" / "conversations.csv"
    assert log.read_text(encoding="utf-8-sig").startswith("conversation_id,started_at")
    log.write_text("mine")
    assert cli("init", tmp_path).exit_code == 0
    assert log.read_text() == "mine"


def test_check_names_the_empty_templates_once_and_says_where_months_end(tmp_path):
    cli("init", tmp_path)
    (tmp_path / "inputs" / "conversations.csv").write_text("conversation_id,started_at\nc1,2026-06-01\n")
    said = " ".join(cli("check", tmp_path).stdout.split())
    assert "empty flags, handoffs, modes, costs, audit, coding" in said
    assert "0 rows" not in said
    assert "Months end in UTC, and prices are in USD" in said


def test_plan_asks_for_a_draw_and_then_for_its_reads(space):
    Months().add("2026-01", 31).write(space)
    draw = f"draw all {space.root} --month 2026-01"
    assert f"failcost {draw}" in cli("plan", space.root).stdout
    cli(*draw.split())
    said = cli("plan", space.root).stdout
    assert f"failcost review {space.root}" in said
    assert draw not in said


def test_the_demo_refuses_a_workspace_of_yours(space):
    result = cli("demo", space.root)
    assert result.exit_code == 1
    assert "already holds a workspace" in result.stderr


def test_sql_formats(demo):
    query = "select month, conversations, '=1+1' as note, null as nothing from monthly_summary limit 1"
    as_json, as_csv, as_table = (
        cli("sql", demo.root, query, "--format", name).stdout for name in ("json", "csv", "table")
    )
    assert json.loads(as_json) == [{"month": "2026-06-01", "conversations": 60000, "note": "=1+1", "nothing": None}]
    assert list(csv.reader(io.StringIO(as_csv)))[1] == ["2026-06-01", "60000", "'=1+1", ""]
    assert as_table.splitlines()[-1].split() == ["2026-06-01", "60000", "=1+1", "NULL"]


def test_sql_cannot_change_the_publication(demo):
    result = cli("sql", demo.root, "drop table alerts")
    assert result.exit_code == 1
    assert "read-only" in result.stderr


def test_project_prints_the_chain():
    shown = cli(
        *["project", "--count", "3", "--sample", "50", "--audit", "16/200", "--conversations", "60000", "--cost", "40"]
    ).stdout
    for figure in ("0.48%", "288", "99 to 778", "$11,520", "$3,958 to $31,137"):
        assert figure in shown


def test_project_shows_the_step_that_design_weights_make():
    strata = [f"--stratum={each}" for each in ("0/25/2420", "1/10/880", "0/11/530", "2/4/170")]
    shown = cli("project", *strata, "--audit", "16/200", "--conversations", "60000", "--cost", "40").stdout
    assert shown.index("288") < shown.index("207.6") < shown.index("$8,304")
    assert cli("project", *strata, "--count", 4, "--audit", "16/200", "--conversations", 60000).exit_code == 2


@pytest.mark.parametrize(("count", "audit"), [(51, "16/200"), (3, "200/16"), (3, "8%"), (3, "0/0")])
def test_project_refuses_impossible_counts(count, audit):
    assert cli("project", "--count", count, "--sample", 50, "--audit", audit, "--conversations", 60000).exit_code == 2


def test_plan_says_what_to_read_and_what_is_not_worth_reading(demo):
    row = demo.row("reading_plan", decision="constraint:invented_policy")
    assert f"--month 2026-12 --size {row.audit_reads:.0f}" in cli("plan", demo.root).stdout
    assert row.worth_it
    assert not demo.row("reading_plan", decision="top_rank").worth_it
