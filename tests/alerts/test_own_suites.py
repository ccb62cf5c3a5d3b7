import json
import re

import great_expectations as gx
import pytest

from failcost.definitions import build_definitions
from failcost.orchestration.freshness import is_current
from failcost.workspace.folder import Workspace
from tests.months import Months
from tests.support import REPOSITORY, cli


def save(space, name, content):
    path = space.root / "suites" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def test_failures_become_alerts_and_checks(space):
    Months().typical("2026-01").typical("2026-02", x_cases=60).write(space)
    space.write("costs.csv", "mode,per_occurrence,source\nx,60,finance\ny,1,finance\n")
    documented = re.search(r"```json\n(.*?)```", (REPOSITORY / "docs/alerts.md").read_text(), re.S)[1]
    budget = save(space, "cost_ranking.budget.json", documented)
    made = gx.ExpectationSuite(
        "made by the library",
        [
            gx.expectations.ExpectTableRowCountToBeBetween(min_value=3),
            gx.expectations.ExpectColumnValuesToBeBetween(column="audit_size", min_value=100),
            gx.expectations.ExpectColumnValuesToBeBetween(column="month", min_value="2026-01-01"),
        ],
    )
    save(space, "monthly_summary.json", made.to_json_dict())
    never = gx.expectations.ExpectColumnValuesToNotBeInSet(column="code", value_set=["audit_missing"])
    save(space, "alerts.json", gx.ExpectationSuite("on alerts", [never]).to_json_dict())
    assert cli("check", space.root).exit_code == 0

    result = build_definitions(space.root).resolve_job_def("failcost_monthly").execute_in_process()
    checks = {each.check_name: each for each in result.get_asset_check_evaluations() if "suite_" in each.check_name}
    assert {name: check.passed for name, check in checks.items()} == {
        "suite_alerts": True,
        "suite_cost_ranking_budget": False,
        "suite_monthly_summary": False,
    }
    assert checks["suite_monthly_summary"].metadata["2: audit_size"].value == "200, in 2 of 2 rows"
    over = space.row("alerts", code="suite_cost_ranking_budget")
    assert (over.month.month, over.severity) == (2, "warning")
    assert over.message.startswith("Not met: No mode costs more than 5,000 a month. It fails on 1 row: x ")
    short = space.row("alerts", code="suite_monthly_summary")
    assert (short.severity, "It found 2 " in short.message) == ("error", True)
    assert cli("validations", space.root).exit_code == 0

    assert is_current(Workspace.open(space.root))
    budget.unlink()
    assert not is_current(Workspace.open(space.root))


def one(kind, **kwargs):
    return {"expectations": [{"type": kind, "kwargs": kwargs}]}


@pytest.mark.parametrize(
    "name, content, problem",
    [
        ("costs.json", one("expect_column_to_exist", column="cost"), "named after the published table"),
        ("alerts.json", '{"expectations": [', "row 1, column 19: this is not JSON"),
        ("alerts.json", {"expectations": []}, "has none"),
        ("alerts.json", one("expect_miracles"), "cannot read this suite"),
        ("alerts.json", one("expect_column_values_to_be_between", column="code", minimum=1), "cannot read this suite"),
        ("alerts.json", one("expect_column_values_to_not_be_null", column="cots"), "expectation 1 cannot be run"),
    ],
)
def test_a_suite_that_cannot_be_run_is_refused(space, name, content, problem):
    Months().add("2026-01", 31).write(space)
    save(space, name, content)
    result = cli("check", space.root)
    assert (result.exit_code, problem in " ".join(result.output.split())) == (1, True)
