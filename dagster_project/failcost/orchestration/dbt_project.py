"""A parsed copy of the dbt project in the workspace, and dbt invocations on it."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from dbt.cli.main import dbtRunner
from filelock import FileLock

from failcost.workspace.bundled import bundled, dbt_files
from failcost.workspace.folder import Workspace

# Parsing under one name lets dbt reuse its last parse, wherever the warehouse lies. Nothing is opened.
_ANY_WAREHOUSE = Path("warehouse.duckdb")


@dataclass(frozen=True)
class DbtProject:
    """dbt writes under its project folder, so it never runs on the installed copy."""

    folder: Path

    @classmethod
    def prepare(cls, workspace: Workspace) -> "DbtProject":
        """Copy and parse the project, once for each version of it."""
        contents = [(path.relative_to(bundled("dbt_project")).as_posix(), path.read_bytes()) for path in dbt_files()]
        versions = [version(name) for name in ("dbt-core", "dbt-duckdb")]
        project = cls(workspace.private / "dbt" / hashlib.sha256(repr((contents, versions)).encode()).hexdigest()[:16])
        if not project.folder.exists():
            workspace.make_private_folder()
            with FileLock(workspace.private / "dbt.lock"):
                if not project.folder.exists():
                    project._parse(contents)
        return project

    def _parse(self, contents: Sequence[tuple[str, bytes]]) -> None:
        shutil.rmtree(self.folder.parent, ignore_errors=True)
        self.folder.parent.mkdir()
        draft = DbtProject(Path(tempfile.mkdtemp(dir=self.folder.parent)))
        for name, content in contents:
            (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft.folder / name).write_bytes(content)
        draft._invoke(dbtRunner(), _ANY_WAREHOUSE, ["parse"], verbose=False)
        draft.folder.rename(self.folder)

    @cached_property
    def manifest(self) -> Mapping[str, Any]:
        return dict(json.loads((self.folder / "target" / "manifest.json").read_bytes()))

    def run(
        self, warehouse: Path, command: Sequence[str], variables: Mapping[str, object], *, verbose: bool = False
    ) -> list[Any]:
        """Run a dbt command on the warehouse. Returns each node's result, failed or not."""
        manifest = self._invoke(dbtRunner(), _ANY_WAREHOUSE, ["parse", "--no-write-json"], verbose=False)
        options = self._options(warehouse.with_name("dbt"), variables)
        return list(self._invoke(dbtRunner(manifest=manifest), warehouse, [*command, *options], verbose))

    def run_on(self, target: str, command: Sequence[str], variables: Mapping[str, object]) -> list[Any]:
        """Run a dbt command on another target of the profile, which needs a parse of its own."""
        options = ["--target", target, *self._options(Path.cwd() / "dbt", variables)]
        return list(self._invoke(dbtRunner(), _ANY_WAREHOUSE, [*command, *options], verbose=True))

    def _options(self, scratch: Path, variables: Mapping[str, object]) -> list[str]:
        return ["--vars", json.dumps(variables), "--no-write-json", "--target-path", str(scratch)]

    def _invoke(self, runner: Any, warehouse: Path, command: Sequence[str], verbose: bool) -> Any:
        os.environ["FAILCOST_WAREHOUSE"] = str(warehouse)
        folders = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        logs = ["--log-level", "info" if verbose else "none", "--log-level-file", "none"]
        outcome = runner.invoke([*command, *folders, *logs, "--no-send-anonymous-usage-stats"])
        if outcome.exception:
            raise outcome.exception
        return outcome.result
