"""Each dbt model as an asset, and each dbt data test as a check. A model whose parents are the same is not rebuilt."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from dagster_dbt import build_dbt_asset_specs

from failcost.orchestration.assets.recount import dbt_variables, recount
from failcost.orchestration.dbt_project import DbtProject
from failcost.orchestration.failures import DbtError
from failcost.orchestration.intake import unmatched_labels
from failcost.orchestration.recount import log_files
from failcost.orchestration.spark.driver import COUNTED
from failcost.orchestration.steps import Asset, Built, Check, Checked, Results, Step, StepRun
from failcost.workspace.folder import Workspace

_TABLE_SIZES = "select table_name, estimated_size from duckdb_tables() where schema_name = 'main' and not temporary"


@dataclass(frozen=True)
class DataTest:
    name: str
    model: str
    reads: set[str]
    description: str


def _data_tests(manifest: Mapping[str, Any]) -> list[DataTest]:
    tests = []
    for node in (node for node in manifest["nodes"].values() if node["resource_type"] == "test"):
        reads = {parent.rpartition(".")[2] for parent in node["depends_on"]["nodes"]}
        attached = node.get("attached_node") or node["config"]["meta"]["dagster"]["ref"]["name"]
        description = node["description"] or f"The dbt test {node['name']} finds no row."
        tests.append(DataTest(node["name"], attached.rpartition(".")[2], reads, description))
    return tests


def _models(manifest: Mapping[str, Any]) -> list[Asset]:
    assets = {}
    for spec in build_dbt_asset_specs(manifest=manifest):
        name, parents = spec.key.to_user_string(), [dep.asset_key.to_user_string() for dep in spec.deps]
        shown = {key: value for key, value in spec.metadata.items() if key == "dagster/column_schema"}
        assets[name] = Asset(name, parents, spec.description, spec.group_name, ["dbt", "duckdb"], shown)
    order = TopologicalSorter({name: asset.parents for name, asset in sorted(assets.items())}).static_order()
    return [assets[name] for name in order if name in assets]


def _downstream(run: StepRun, names: Iterable[str]) -> set[str]:
    found = set(names)
    for asset in run.step.assets:
        found |= {asset.name} if found & set(asset.parents) else set()
    return found


def _build(run: StepRun, project: DbtProject, models: set[str], tests: list[DataTest]) -> dict[str, Any]:
    """Returns each node's result by name."""
    build, variables, results = run.build, dbt_variables(run), {}

    def dbt(nodes: set[str]) -> None:
        command = ["build", "--indirect-selection", "empty", "--select", *sorted(nodes)]
        for each in (
            project.run(build.warehouse.path, command, variables, verbose=build.options.verbose) if nodes else ()
        ):
            results[each.node.name] = each
        for name, each in results.items():
            if str(each.status) == "error":
                raise DbtError(name, each.message)

    if models & set(COUNTED) and (spark := build.spark()):
        later = _downstream(run, COUNTED)
        dbt(models - later)
        with build.draft() as draft:
            files = log_files(run.files, draft.catalog)
        spark.count(run.connection, files, project, variables, [name for name in COUNTED if name in models])
        models = (models & later) - set(COUNTED)
    dbt(models | {test.name for test in tests})
    return results


def step(workspace: Workspace) -> Step:
    project = DbtProject.prepare(workspace)
    all_tests = _data_tests(project.manifest)

    def compute(run: StepRun) -> Results:
        stamps, models = run.build.stamps, set(run.wanted) - run.current
        # A test over several models runs when one of them is built, and the others are of the same inputs.
        tests = [t for t in all_tests if t.reads & models and not stamps.out_of_date(t.reads - set(run.wanted))]
        if models:
            run.say("Counting the traffic and joining the labels")
        results = _build(run, project, models, tests)
        for test in (test for test in tests if str(results[test.name].status) == "fail"):
            yield Checked(test.model, test.name, False, {"failing rows": results[test.name].failures})
            raise DbtError(test.name, results[test.name].message)
        if "int_traffic_cells" in models:
            recount(run).keep()
        if "label_issues" in models:
            for error in unmatched_labels(run.connection, run.build.workspace, "int_read_facts").values():
                raise error
        sizes = dict(run.connection.execute(_TABLE_SIZES).fetchall())  # counting a view would read the traffic again
        for name in run.wanted:
            metadata = {"dagster/row_count": sizes[name]} if name in sizes else {}
            metadata |= {"seconds": results[name].execution_time} if name in results else {}
            yield Built(name, metadata | {"rebuilt": name in models})
            # A model is recorded as built only when its tests have passed.
            for test in (t for t in all_tests if t.model == name and (t in tests or name in run.current)):
                yield Checked(name, test.name, True, {"failing rows": 0, "rows": sizes.get(name)})

    checks = [Check(test.model, test.name, test.description) for test in all_tests]
    return Step("dbt_models", _models(project.manifest), compute, checks)
