"""The workspace's resource: its lock, and its private warehouse. Steps pass everything on through that warehouse."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import duckdb

from failcost.history.catalog import Catalog
from failcost.history.opening import open_catalog
from failcost.history.store import LandedFiles
from failcost.orchestration.draft import Draft
from failcost.orchestration.helpers import Helpers
from failcost.orchestration.options import RunOptions
from failcost.orchestration.registry import INPUTS
from failcost.orchestration.spark.driver import Spark
from failcost.orchestration.stamps import Stamps, digest
from failcost.workspace.bundled import code_digest
from failcost.workspace.folder import BusyError, Workspace, write_atomically
from failcost.workspace.warehouse import Warehouse

_LOCK_WAIT_SECONDS = 3600
_NO_BEARING_ON_TABLES = {"engine", "resources", "spark", "notifications", "postgres", "service"}


@dataclass
class Terminal:
    """Whoever started the run from this process. Dagster's history gets none of what it is told."""

    say: Callable[[str], None] = lambda line: None
    helpers: Helpers = field(default_factory=Helpers)
    failure: Exception | None = None


@dataclass
class Build:
    workspace: Workspace
    options: RunOptions
    terminal: Terminal
    closing: ExitStack = field(default_factory=ExitStack)
    is_discarded: bool = False  # when the run ends

    def _basis(self) -> str:
        """A warehouse is of use only with the code, the folder and the catalog that it was built beside."""
        catalog = self.workspace.catalog
        return digest(code_digest(), self.workspace.root, catalog.exists() and digest(catalog.read_bytes()))

    def mark_basis(self) -> None:
        write_atomically(self.workspace.build / "basis", self._basis())

    def _open(self) -> Warehouse:
        return Warehouse(self.workspace.warehouse, self.workspace.settings.resources.memory_limit_gb)

    @cached_property
    def warehouse(self) -> Warehouse:
        folder, warehouse = self.workspace.build, None
        with suppress(FileNotFoundError, duckdb.Error):  # a damaged one is built again
            warehouse = self._open() if (folder / "basis").read_text() == self._basis() else None
        if not warehouse:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            warehouse = self._open()
            self.mark_basis()
        self.closing.callback(lambda: shutil.rmtree(folder) if self.is_discarded else None)
        self.closing.callback(warehouse.close)
        warehouse.connection.execute(
            "create schema if not exists build; create table if not exists build.draft (j varchar)"
        )
        return warehouse

    @property
    def files(self) -> LandedFiles:
        return LandedFiles(self.warehouse.connection, self.workspace)

    @cached_property
    def stamps(self) -> Stamps:
        return Stamps(self.warehouse)

    @cached_property
    def settings_digest(self) -> str:
        return digest(self.workspace.settings.model_dump_json(exclude=_NO_BEARING_ON_TABLES))

    def committed(self) -> Catalog:
        return open_catalog(self.files, INPUTS)

    @cached_property
    def draft(self) -> Draft:
        """As it was last saved. It is parsed once, since it has a record for every file."""
        return Draft.load(self.warehouse.connection) or Draft(catalog=self.committed())

    def save(self, draft: Draft) -> None:
        draft.save(self.warehouse.connection)
        self.draft = draft

    def spark(self) -> Spark | None:
        settings = self.workspace.settings
        if (self.options.engine or settings.engine) != "spark":
            return None
        return Spark.find(self.workspace, self.options.spark_master or settings.spark.master, self.options.verbose)


@contextmanager
def open_build(root: Path, options: RunOptions, terminal: Terminal) -> Iterator[Build]:
    """Waits for the lock: the schedule, the sensor, a person and Dagster's parallel steps can all come at once."""
    build = Build(Workspace(root), options, terminal)
    with build.closing:
        for tries_left in range(_LOCK_WAIT_SECONDS * 5, -1, -1):
            try:
                build.closing.enter_context(build.workspace.lock())
                break
            except BusyError:
                if not tries_left:
                    raise
                time.sleep(0.2)
        yield build
