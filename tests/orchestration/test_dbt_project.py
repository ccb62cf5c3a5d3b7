from contextlib import closing

import duckdb
import pytest

from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.failures import DbtError, explained
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect
from tests.months import Months


@pytest.fixture(scope="module")
def workspace(new_space):
    return Workspace.open(Months().typical("2026-01").write(new_space()).run().root)


@pytest.fixture
def project(workspace):
    return DbtProject.prepare(workspace)


def test_the_unit_tests_pass(project, workspace):
    results = project.run(workspace.warehouse, ["test", "--resource-type", "unit_test"], {})
    assert len(results) >= 5
    assert {result.name: result.message for result in results if result.status != "pass"} == {}


def test_a_model_that_runs_out_of_memory_names_the_setting(workspace):
    with closing(connect()) as connection, pytest.raises(duckdb.OutOfMemoryException) as raised:
        connection.execute("set memory_limit = '5MB'; select list(n) from range(9999999) as each(n)")
    assert "resources.memory_limit_gb" in str(explained(DbtError("a_model", str(raised.value)), workspace))


def test_each_kind_of_data_test_fails_on_bad_rows(project, workspace):
    with closing(connect(workspace.warehouse)) as connection:
        connection.execute("insert into pool_counts from pool_counts; delete from reads where audit_failed > 0")
    results = project.run(workspace.warehouse, ["test", "--exclude-resource-type", "unit_test"], {})
    failed = {result.name for result in results if result.status == "fail"}
    assert failed == {"pool_counts_grain", "pool_adds_up", "no_label_is_lost"}


def test_every_model_is_described_and_every_mart_has_a_contract(project):
    models = [node for node in project.read_manifest()["nodes"].values() if node["resource_type"] == "model"]
    marts = [model for model in models if model["path"].startswith("marts")]
    assert all(model["description"] for model in models)
    assert marts
    assert all(
        mart["contract"]["enforced"] and all(c["description"] for c in mart["columns"].values()) for mart in marts
    )
