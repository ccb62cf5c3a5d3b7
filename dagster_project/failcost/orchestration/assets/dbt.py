"""Each dbt model as an asset, and each dbt data test as a check. Only what could have changed is built again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

import dagster as dg

from failcost.orchestration.assets.recount import dbt_variables, recount
from failcost.orchestration.dbt_project import DbtProject, NodeResult
from failcost.orchestration.failures import DbtError
from failcost.orchestration.intake import unmatched_labels
from failcost.orchestration.recount import KEPT_COUNTS, log_files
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
    def name_of(node_id: str) -> str:
        """`source.failcost.raw.audit` is raw/audit, and `model.failcost.reads` is reads."""
        return "/".join(node_id.split(".")[2:])

    assets = {}
    for node in (node for node in manifest["nodes"].values() if node["resource_type"] == "model"):
        columns = [dg.TableColumn(c["name"], c["data_type"] or "?", c["description"]) for c in node["columns"].values()]
        assets[node["name"]] = Asset(
            node["name"],
            sorted(set(map(name_of, node["depends_on"]["nodes"]))),
            f"{node['description']}\n\n```sql\n{node['raw_code']}\n```",
            node["config"]["meta"]["dagster"]["group"],
            ["dbt", "duckdb"],
            {"dagster/column_schema": dg.TableSchema(columns)} if columns else {},
        )
    order = TopologicalSorter({name: asset.parents for name, asset in sorted(assets.items())}).static_order()
    return [assets[name] for name in order if name in assets]


def _downstream(run: StepRun, names: Iterable[str]) -> set[str]:
    found = set(names)
    for asset in run.step.assets:
        found |= {asset.name} if found & set(asset.parents) else set()
    return found


def _build(run: StepRun, project: DbtProject, models: set[str], tests: list[DataTest]) -> dict[str, NodeResult]:
    """Returns each node's result by name."""
    build, variables, results = run.build, dbt_variables(run), dict[str, NodeResult]()

    def dbt(nodes: set[str]) -> None:
        if not nodes:
            return
        command = ["build", "--indirect-selection", "empty", "--select", *sorted(nodes)]
        limit, helper = build.workspace.settings.resources.memory_limit_gb, build.terminal.helpers.dbt
        invoke = partial(project.run, build.warehouse.path, command, variables)
        with build.warehouse.released():
            options = build.options.verbose, limit
            outcome = helper.submit(invoke, *options).result() if helper else invoke(*options)
        results.update({each.name: each for each in outcome})
        for each in (each for each in outcome if each.status == "error"):
            raise DbtError(each.name, each.message)

    if models & set(COUNTED) and (spark := build.spark()) and (new := recount(run).new_files()):
        later = _downstream(run, COUNTED)
        dbt(models - later)
        files = log_files(run.files, build.draft.catalog)
        spark.count(run.connection, files, new, project, variables, [name for name in COUNTED if name in models])
        models = (models & later) - set(COUNTED)
    dbt(models | {test.name for test in tests})
    return results


def step(workspace: Workspace) -> Step:
    project = DbtProject.prepare(workspace)
    manifest = project.read_manifest()
    all_tests = _data_tests(manifest)
    views = {node["name"] for node in manifest["nodes"].values() if node["config"]["materialized"] == "view"}

    def compute(run: StepRun) -> Results:
        # A view holds no rows, so it is as good as new whatever has become of its parents.
        stamps, models = run.build.stamps, set(run.wanted) - run.current - (run.same_settings & views)
        # A test over several models runs when one of them is built, and the others are of the same inputs.
        tests = [t for t in all_tests if t.reads & models and not stamps.out_of_date(t.reads - set(run.wanted))]
        if models:
            run.say("Counting the traffic and joining the labels")
        results = _build(run, project, models, tests)
        for test in (test for test in tests if results[test.name].status == "fail"):
            yield Checked(test.model, test.name, False, {"failing rows": results[test.name].failing_rows})
            raise DbtError(test.name, results[test.name].message)
        # They are kept together, so one that is built alone waits for the other.
        kept = {f"int_{name}" for name in KEPT_COUNTS}
        if kept & models and not stamps.out_of_date(kept - set(run.wanted)):
            recount(run).keep()
        if "label_issues" in models:
            for error in unmatched_labels(run.connection, run.build.workspace, "int_read_facts").values():
                raise error
        sizes = dict(run.connection.execute(_TABLE_SIZES).fetchall())  # counting a view would read the traffic again
        for name in run.wanted:
            metadata = {"dagster/row_count": sizes[name]} if name in sizes else {}
            metadata |= {"seconds": results[name].seconds} if name in results else {}
            yield Built(name, metadata | {"rebuilt": name in models})
            # A model is recorded as built only when its tests have passed.
            for test in (t for t in all_tests if t.model == name and (t in tests or name in run.current)):
                yield Checked(name, test.name, True, {"failing rows": 0, "rows": sizes.get(name)})

    checks = [Check(test.model, test.name, test.description) for test in all_tests]
    return Step("dbt_models", _models(manifest), compute, checks)
