"""A step builds some assets from the tables of others. Any subset of them can be built, in any process."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import dagster as dg
import pandas as pd

from failcost.errors import FailcostError
from failcost.history.store import LandedFiles
from failcost.orchestration.build import Build
from failcost.orchestration.stamps import Provenance
from failcost.publish.tables import TABLES
from failcost.text.formatting import some_of
from failcost.text.sql import identifier
from failcost.workspace.warehouse import Connection

_PREVIEW_ROWS = 5


class OutOfDateError(FailcostError):
    """Someone built part of the graph. They see the refusal, and nobody else needs to hear of it."""


@dataclass(frozen=True)
class Asset:
    name: str  # its key, with / between the parts
    parents: Sequence[str]
    description: str | None
    group: str | None
    kinds: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Check:
    asset: str
    name: str
    description: str | None
    blocking: bool = False


@dataclass(frozen=True)
class Built:
    asset: str
    metadata: Mapping[str, Any] = field(default_factory=dict)
    also_read: str = ""  # a digest of what it depends on beyond its parents and the settings
    content: str = ""  # see Provenance


@dataclass(frozen=True)
class Checked:
    asset: str
    name: str
    passed: bool
    metadata: Mapping[str, Any]  # what was measured
    description: str | None = None
    severity: dg.AssetCheckSeverity = dg.AssetCheckSeverity.ERROR


Results = Iterator[Built | Checked]


@dataclass(frozen=True)
class Step:
    name: str
    assets: Sequence[Asset]  # parents before children
    compute: Callable[["StepRun"], Results]
    checks: Sequence[Check] = ()
    uses_warehouse: bool = True  # a delivery reads the publication, whatever has been built since


def published_table(name: str, parents: Sequence[str], group: str, kinds: Sequence[str]) -> Asset:
    table = TABLES[name]
    schema = dg.TableSchema([dg.TableColumn(each.name, each.sql_type, each.comment) for each in table.fields])
    return Asset(name, parents, table.comment, group, kinds, {"dagster/column_schema": schema})


def _markdown_cell(value: object) -> str:
    """Users' text must not become a link or an image."""
    text = f"{value:.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return "" if value is None else f"`{re.sub(r'[`|]', ' ', ' '.join(text.split()))}`"


@dataclass
class StepRun:
    """One execution of a step."""

    build: Build
    step: Step
    wanted: Mapping[str, Asset]
    current: set[str] = field(default_factory=set)  # those that were built from the same parents before
    same_settings: set[str] = field(default_factory=set)  # those that were built under these settings before
    _frames: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def connection(self) -> Connection:
        return self.build.warehouse.connection

    @property
    def files(self) -> LandedFiles:
        return self.build.files

    @property
    def outside_parents(self) -> set[str]:
        return {parent for asset in self.wanted.values() for parent in asset.parents} - set(self.wanted)

    def say(self, line: str) -> None:
        self.build.terminal.say(line)

    def require(self, settings: str | None = None) -> None:
        """That all the parents were built from the same inputs and, if they are given, under these settings."""
        if behind := self.build.stamps.out_of_date(self.outside_parents, settings):
            raise OutOfDateError(
                f"{some_of(list(self.wanted), 3)} cannot be built yet, because what lies upstream is missing or out of "
                f"date. Materialize {some_of(behind, 5)} and everything downstream. Nothing was published."
            )

    def start(self) -> None:
        if not self.step.uses_warehouse:
            return
        stamps, expected = self.build.stamps, dict[str, Provenance]()
        self.require()
        for name, asset in self.wanted.items():
            parents = {each: (expected.get(each) or stamps.built[each]).stamp for each in asset.parents}
            expected[name] = Provenance(parents, self.build.settings_digest)
        if not self.build.options.force:
            before = {name: stamps.built[name] for name in self.wanted if name in stamps.built}
            self.same_settings = {name for name, each in before.items() if each.settings == self.build.settings_digest}
            self.current = {name for name, provenance in expected.items() if provenance == before.get(name)}
        self.build.workspace.build_published.unlink(missing_ok=True)
        stamps.withdraw(self.wanted)

    def results(self) -> Results:
        try:
            yield from self.step.compute(self)
        finally:
            if self.step.uses_warehouse:
                self.build.stamps.save()

    def record(self, built: Built) -> str | None:
        if not self.step.uses_warehouse:
            return None
        stamps = self.build.stamps
        parents = {each: stamps.built[each].stamp for each in self.wanted[built.asset].parents}
        provenance = Provenance(parents, self.build.settings_digest, built.also_read, built.content)
        stamps.record({built.asset: provenance})
        return provenance.stamp

    def read(self, table: str) -> pd.DataFrame:
        """A small table that one of the wanted assets has declared as a parent."""
        if not any(table in asset.parents for asset in self.wanted.values()):
            raise RuntimeError(f"the step {self.step.name} reads {table}, which it has not declared")
        if table not in self._frames:
            self._frames[table] = self.build.warehouse.read(table)
        return self._frames[table]

    def described(self, table: str, also_read: str = "") -> Built:
        """Only published tables are previewed: Dagster's history must hold no conversation text."""
        metadata: dict[str, Any] = {"dagster/row_count": self.build.warehouse.count(table)}
        if table in TABLES:
            names = [column.name for column in TABLES[table].fields if column.name != "published_at"]
            order = "month desc" if "month" in names else "1"
            query = f"select {', '.join(map(identifier, names))} from {table} order by {order} limit {_PREVIEW_ROWS}"
            body = (map(_markdown_cell, row) for row in self.connection.execute(query).fetchall())
            lines = [f"| {' | '.join(row)} |" for row in (names, ["---"] * len(names), *body)]
            metadata["preview"] = dg.MetadataValue.md("\n".join(lines))
        return Built(table, metadata, also_read)

    def write(self, table: str, frame: pd.DataFrame, also_read: str = "") -> Built:
        self.build.warehouse.write(table, frame)
        return self.described(table, also_read)

    def kept(self, prefix: str) -> dict[str, str]:
        """SQL for each table of the last publication that `keep` stored under a name that starts so."""
        tables = self.build.draft.catalog.tables
        return {name: self.files.read([table]) for name, table in tables.items() if name.startswith(prefix)}

    def keep(self, tables: Mapping[str, str]) -> None:
        """Store these queries' rows for later runs, in place of what this step asked to keep before.

        They count once the run has published. `forget` erases a table whose name ends in /YYYY-MM with that month.
        """
        draft = self.build.draft
        draft.tables[self.step.name] = {name: self.files.write("history", query) for name, query in tables.items()}
        self.build.save(draft)
