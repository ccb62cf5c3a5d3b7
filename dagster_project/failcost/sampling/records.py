"""The record of each draw: what was chosen, from what, and how."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from failcost.workspace.folder import Workspace, write_atomically


@dataclass(frozen=True)
class Draw:
    arm: str
    month: str  # YYYY-MM
    seed: int
    population: int  # conversations that could have been chosen
    min_per_intent: int
    conversation_ids: list[str]

    def save(self, workspace: Workspace) -> None:
        path = folder(workspace) / f"{self.arm}-{self.month}.json"
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, json.dumps(asdict(self), indent=1))


def folder(workspace: Workspace) -> Path:
    return workspace.private / "draws"


def recorded_draws(workspace: Workspace) -> list[Draw]:
    return [Draw(**json.loads(path.read_bytes())) for path in sorted(folder(workspace).glob("*.json"))]


def erase_month(workspace: Workspace, month: str) -> None:
    """For `forget`. `month` is YYYY-MM."""
    for path in folder(workspace).glob("*.json"):
        if path.stem.endswith(f"-{month}"):
            path.unlink()
