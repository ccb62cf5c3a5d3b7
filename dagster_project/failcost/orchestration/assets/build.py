"""The resource that every asset shares: one run's lock, warehouse and catalog."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cached_property

import dagster as dg
import pandas as pd

from failcost.estimates.estimates import Estimates
from failcost.estimates.study import Study
from failcost.history.catalog import Catalog
from failcost.orchestration import freshness
from failcost.orchestration.spark.driver import Spark
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse

STUDY_MARTS = ("traffic_counts", "pool_counts", "reads", "read_modes", "mode_months")


@dataclass(frozen=True)
class RunOptions:
    say: Callable[[str], None] = lambda line: None
    verbose: bool = False
    helper: Executor | None = None
    engine: str | None = None  # None means the setting, as it does for spark_master
    spark_master: str | None = None
    force: bool = False


@dataclass(frozen=True)
class Build:
    workspace: Workspace
    options: RunOptions
    warehouse: Warehouse
    catalog: Catalog
    inputs_state: str
    started_at: datetime  # UTC
    today: date

    @cached_property
    def spark(self) -> Spark | None:
        settings = self.workspace.settings
        if (self.options.engine or settings.engine) != "spark":
            return None
        return Spark.find(self.workspace, self.options.spark_master or settings.spark.master, self.options.verbose)

    @cached_property
    def estimates(self) -> Estimates:
        """Computed once a run, on first use by an asset downstream of the marts."""
        marts = {name: self.warehouse.read(name) for name in STUDY_MARTS}
        return Estimates(Study(**marts, settings=self.workspace.settings))

    def write(self, table: str, frame: pd.DataFrame) -> dg.MaterializeResult[None]:
        self.warehouse.write(table, frame)
        return dg.MaterializeResult(asset_key=table, metadata={"dagster/row_count": len(frame)})


@contextmanager
def start_build(workspace: Workspace, options: RunOptions) -> Iterator[Build]:
    """Every run builds from nothing, so whatever a killed run left behind cannot reach a publication."""
    with workspace.lock():
        state = freshness.inputs_state(workspace)
        workspace = Workspace.open(workspace.root)  # a daemon outlives edits to the settings
        shutil.rmtree(workspace.build, ignore_errors=True)
        workspace.build.mkdir()
        with closing(Warehouse(workspace.warehouse, workspace.settings.resources.memory_limit_gb)) as warehouse:
            now = datetime.now(UTC).replace(tzinfo=None)
            yield Build(workspace, options, warehouse, Catalog.load(workspace), state, now, freshness.today(workspace))


BuildParam = dg.ResourceParam[Build]
Results = Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]
