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
from dbt.contracts.graph.manifest import Manifest
from dbt.parser.manifest import extended_mashumuro_decoder

from failcost.workspace.bundled import bundled
from failcost.workspace.folder import Workspace

_SOURCES = ("dbt_project.yml", "profiles.yml", "macros/**/*", "models/**/*", "tests/**/*")


@dataclass(frozen=True)
class DbtProject:
    """dbt writes under its project folder, so it never runs on the installed copy."""

    folder: Path
    warehouse: Path

    @classmethod
    def prepare(cls, workspace: Workspace) -> "DbtProject":
        """Copy and parse the project, once for each version of it."""
        source = bundled("dbt_project")
        files = sorted(p.relative_to(source) for pattern in _SOURCES for p in source.glob(pattern) if p.is_file())
        contents = [(file.as_posix(), (source / file).read_bytes()) for file in files]
        digest = hashlib.sha256(repr((contents, version("dbt-core"), version("dbt-duckdb"))).encode())
        project = cls(workspace.private / "dbt" / digest.hexdigest()[:16], workspace.warehouse)
        if not project.folder.exists():
            with workspace.lock():
                shutil.rmtree(project.folder.parent, ignore_errors=True)
                project.folder.parent.mkdir()
                draft = cls(Path(tempfile.mkdtemp(dir=project.folder.parent)), project.warehouse)
                for name, content in contents:
                    (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
                    (draft.folder / name).write_bytes(content)
                draft._invoke(dbtRunner(), ["parse"], verbose=False)
                draft.folder.rename(project.folder)
        return project

    @cached_property
    def manifest(self) -> Mapping[str, Any]:
        return dict(json.loads((self.folder / "target" / "manifest.json").read_bytes()))

    def run(self, command: Sequence[str], variables: Mapping[str, object], *, verbose: bool = False) -> list[Any]:
        """Run a dbt command on the saved manifest. Returns each node's result, failed or not."""
        saved = (self.folder / "target" / "partial_parse.msgpack").read_bytes()
        manifest = Manifest.from_msgpack(saved, decoder=extended_mashumuro_decoder)
        manifest.build_flat_graph()
        return list(self._invoke(dbtRunner(manifest=manifest), [*command, *self._options(variables)], verbose))

    def run_on(self, target: str, command: Sequence[str], variables: Mapping[str, object]) -> list[Any]:
        """Run a dbt command on another target of the profile, which needs a parse of its own."""
        return list(self._invoke(dbtRunner(), [*command, "--target", target, *self._options(variables)], verbose=True))

    def _options(self, variables: Mapping[str, object]) -> list[str]:
        return [
            "--vars",
            json.dumps(variables),
            "--no-write-json",
            "--target-path",
            str(self.warehouse.with_name("dbt")),
        ]

    def _invoke(self, runner: Any, command: Sequence[str], verbose: bool) -> Any:
        os.environ["FAILCOST_WAREHOUSE"] = str(self.warehouse)
        folders = ["--project-dir", str(self.folder), "--profiles-dir", str(self.folder)]
        logs = ["--log-level", "info" if verbose else "none", "--log-level-file", "none"]
        outcome = runner.invoke([*command, *folders, *logs, "--no-send-anonymous-usage-stats"])
        if outcome.exception:
            raise outcome.exception
        return outcome.result
