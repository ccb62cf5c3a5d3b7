"""A parsed copy of the dbt project in the workspace, and dbt invocations on it.

dbt takes seconds to import, so only the process that invokes it does.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from failcost.workspace.bundled import bundled, dbt_files
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import Warehouse

# Parsing under one name lets dbt reuse its last parse, wherever the warehouse lies. Nothing is opened.
_ANY_WAREHOUSE = Path("warehouse.duckdb")


class NodeResult(NamedTuple):
    name: str
    status: str
    seconds: float
    message: str | None
    failing_rows: int | None


def _results(outcome: Any) -> list[NodeResult]:
    return [NodeResult(r.node.name, str(r.status), r.execution_time, r.message, r.failures) for r in outcome]


@dataclass(frozen=True)
class DbtProject:
    """dbt writes under its project folder, so it never runs on the installed copy. Copies of one version are equal."""

    digest: str
    folder: Path = field(compare=False)

    @classmethod
    def prepare(cls, workspace: Workspace) -> "DbtProject":
        """Copy and parse the project, once for each version of it."""
        contents = [(path.relative_to(bundled("dbt_project")).as_posix(), path.read_bytes()) for path in dbt_files()]
        digest = hashlib.sha256(repr((contents, version("dbt-core"), version("dbt-duckdb"))).encode()).hexdigest()[:16]
        project = cls(digest, workspace.private / "dbt" / digest)
        if not project.folder.exists():
            workspace.make_private_folder()
            with FileLock(workspace.private / "dbt.lock"):
                if not project.folder.exists():
                    project._copy(contents)
        return project

    def _copy(self, contents: Sequence[tuple[str, bytes]]) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        self.folder.parent.mkdir()
        draft = DbtProject(self.digest, Path(tempfile.mkdtemp(dir=self.folder.parent)))
        for name, content in contents:
            (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft.folder / name).write_bytes(content)
        draft._invoke(["parse"])
        draft.folder.rename(self.folder)

    def read_manifest(self) -> Mapping[str, Any]:
        return dict(json.loads((self.folder / "target" / "manifest.json").read_bytes()))

    def run(
        self,
        warehouse: Path,
        command: Sequence[str],
        variables: Mapping[str, object],
        verbose: bool = False,
        memory_limit_gb: float | None = None,
    ) -> list[NodeResult]:
        """Run a dbt command on the warehouse. Returns each node's result, failed or not."""
        options = self._options(warehouse.with_name("dbt"), variables)
        # dbt's connections share this one's database, and so its time zone and its limit on memory.
        with closing(Warehouse(warehouse, memory_limit_gb)):
            return _results(self._invoke([*command, *options], warehouse, _parsed(self), verbose))

    def run_on(self, target: str, command: Sequence[str], variables: Mapping[str, object]) -> list[NodeResult]:
        """Run a dbt command on another target of the profile, which needs a parse of its own."""
        options = ["--target", target, *self._options(Path.cwd() / "dbt", variables)]
        return _results(self._invoke([*command, *options], verbose=True))

    def _options(self, scratch: Path, variables: Mapping[str, object]) -> list[str]:
        return ["--vars", json.dumps(variables), "--no-write-json", "--target-path", str(scratch)]

    def _invoke(
        self, command: Sequence[str], warehouse: Path = _ANY_WAREHOUSE, parsed: Any = None, verbose: bool = False
    ) -> Any:
        from dbt.cli.main import dbtRunner

        os.environ["FAILCOST_WAREHOUSE"] = str(warehouse)
        folders = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        logs = ["--log-level", "info" if verbose else "none", "--log-level-file", "none"]
        outcome = dbtRunner(manifest=parsed).invoke([*command, *folders, *logs, "--no-send-anonymous-usage-stats"])
        if outcome.exception:
            raise outcome.exception
        return outcome.result


@cache
def _parsed(project: DbtProject) -> Any:
    return project._invoke(["parse", "--no-write-json"])


def load_dbt(root: Path) -> None:
    """All that can be done before the warehouse is ready for dbt."""
    _parsed(DbtProject.prepare(Workspace(root)))
