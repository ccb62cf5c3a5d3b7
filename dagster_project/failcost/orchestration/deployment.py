"""Makes Dagster's definitions of the steps, under the names that they have in a deployment."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from failcost.errors import FailcostError
from failcost.orchestration.build import Build, Terminal, open_build
from failcost.orchestration.failures import cause_to_store, explained
from failcost.orchestration.options import CONFIG_SCHEMA, RunOptions
from failcost.orchestration.steps import Built, OutOfDateError, Step, StepRun

NOTIFIES = "notifies"  # in a failure's metadata: the deployment whose targets are to hear of it

DagsterResults = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]


def _failure(error: Exception, terminal: Terminal, name: str) -> dg.Failure:
    terminal.failure = error
    metadata: dict[str, str] = {NOTIFIES: "nobody" if isinstance(error, OutOfDateError) else name}
    if not isinstance(error, FailcostError):
        metadata["traceback"] = "".join(traceback.format_tb(error.__traceback__))
    return dg.Failure(cause_to_store(error), metadata, allow_retries=not isinstance(error, FailcostError))


@dataclass(frozen=True)
class Deployment:
    name: str = "failcost"
    key_prefix: str | None = None
    refused_options: tuple[str, ...] = ()

    @property
    def job(self) -> str:
        return f"{self.name}_monthly"

    @property
    def resource_key(self) -> str:
        return f"{self.name}_build"

    def key(self, asset: str) -> dg.AssetKey:
        return dg.AssetKey([*filter(None, [self.key_prefix]), *asset.split("/")])

    def resource(self, root: Path, terminal: Terminal) -> dg.ResourceDefinition:
        schema = {name: option for name, option in CONFIG_SCHEMA.items() if name not in self.refused_options}

        @dg.resource(config_schema=schema, description=f"The workspace {root}.")
        def build(context: dg.InitResourceContext) -> Iterator[Build]:
            with open_build(root, RunOptions(**context.resource_config), terminal) as opened:
                yield opened

        return build

    def _execute(self, step: Step, context: dg.AssetExecutionContext, build: Build) -> DagsterResults:
        assets, checks = context.selected_asset_keys, context.selected_asset_check_keys
        # A check measures its asset as it is built, so asking for the check alone builds the asset too.
        chosen = assets | {check.asset_key for check in checks}
        run = StepRun(build, step, {asset.name: asset for asset in step.assets if self.key(asset.name) in chosen})
        run.start()
        for result in run.results():
            key = self.key(result.asset)
            if isinstance(result, Built):
                stamp = run.record(result)
                if key in assets:
                    version = dg.DataVersion(stamp) if stamp else None
                    yield dg.MaterializeResult(asset_key=key, metadata=result.metadata, data_version=version)
            elif dg.AssetCheckKey(key, result.name) in checks:
                yield dg.AssetCheckResult(
                    asset_key=key,
                    check_name=result.name,
                    passed=result.passed,
                    metadata=result.metadata,
                    description=result.description,
                    severity=result.severity,
                )

    def assets(self, step: Step) -> dg.AssetsDefinition:
        @dg.multi_asset(
            name=f"{self.name}_{step.name}",
            specs=[
                dg.AssetSpec(
                    self.key(asset.name),
                    deps=[self.key(parent) for parent in asset.parents],
                    description=asset.description,
                    group_name=asset.group,
                    kinds=set(asset.kinds),
                    metadata=asset.metadata,
                    skippable=True,
                )
                for asset in step.assets
            ],
            check_specs=[
                dg.AssetCheckSpec(c.name, asset=self.key(c.asset), description=c.description, blocking=c.blocking)
                for c in step.checks
            ],
            can_subset=True,
            required_resource_keys={self.resource_key},
        )
        def execute(context: dg.AssetExecutionContext) -> DagsterResults:
            build: Build = getattr(context.resources, self.resource_key)
            try:
                yield from self._execute(step, context, build)
                return
            except Exception as error:
                failure = _failure(explained(error, build.workspace), build.terminal, self.name)
            # Raised out here, or Dagster would store the error behind it, which can quote a conversation.
            raise failure

        return execute
