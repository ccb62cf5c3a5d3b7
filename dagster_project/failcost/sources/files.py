"""Which files make up an input."""

from pathlib import Path

from failcost.errors import InputError
from failcost.workspace import Workspace

SUFFIXES = (".csv", ".jsonl", ".parquet")


def input_files(workspace: Workspace, name: str) -> list[Path]:
    """`inputs/NAME.<ext>` and every file under `inputs/NAME/`, less hidden and editor lock files."""
    found = [*workspace.inputs.glob(f"{name}.*"), *(workspace.inputs / name).rglob("*")]
    files = sorted(p for p in found if p.is_file() and not p.name.startswith((".", "~$")))
    for path in files:
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(display_name(workspace, path), f"failcost reads only {', '.join(SUFFIXES)} files.")
    return files


def display_name(workspace: Workspace, path: Path) -> str:
    return path.relative_to(workspace.root).as_posix()
