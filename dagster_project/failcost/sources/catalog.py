"""The record of which landed Parquet file holds each source file's rows."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from failcost.workspace import Workspace, write_atomically


@dataclass(frozen=True)
class Landed:
    source: str  # relative to the workspace
    fingerprint: str
    rows: int
    modified_at: float


@dataclass
class Catalog:
    """Changes stay in memory until `commit`, so a failed run leaves the record as it was."""

    workspace: Workspace
    inputs: dict[str, list[Landed]] = field(default_factory=dict)

    @classmethod
    def load(cls, workspace: Workspace) -> "Catalog":
        path = workspace.private / "catalog.json"
        stored = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
        return cls(workspace, {name: [Landed(**entry) for entry in entries] for name, entries in stored.items()})

    def parquet(self, name: str, fingerprint: str) -> Path:
        return self.workspace.private / "landed" / name / f"{fingerprint}.parquet"

    def commit(self) -> None:
        stored = {name: [asdict(entry) for entry in entries] for name, entries in self.inputs.items()}
        write_atomically(self.workspace.private / "catalog.json", json.dumps(stored, indent=1))
        needed = {self.parquet(name, e.fingerprint) for name, entries in self.inputs.items() for e in entries}
        for path in set((self.workspace.private / "landed").glob("*/*")) - needed:
            path.unlink()
