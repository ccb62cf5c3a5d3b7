"""A workspace's folders, its lock, and writes that cannot be torn."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from failcost.errors import FailcostError
from failcost.settings import Settings, load_settings

FORMAT_VERSION = 1


def commit_file(staged: Path, target: Path) -> None:
    """Replace `target` so that a reader, or a restart after power loss, sees the old or the new."""
    with staged.open("rb+") as file:
        os.fsync(file.fileno())
    staged.replace(target)


def write_atomically(target: Path, text: str) -> None:
    staged = target.with_name(target.name + ".partial")
    staged.write_text(text, encoding="utf-8")
    commit_file(staged, target)


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, folder: str | Path) -> "Workspace":
        workspace = cls(Path(folder).resolve())
        if not any(p.exists() for p in (workspace.inputs, workspace.settings_file, workspace.publication)):
            raise FailcostError(f"{folder} is not a workspace: it has no inputs/. Make one with `failcost init`.")
        marker = workspace.private / "format"
        if marker.exists() and (stored := int(marker.read_text())) > FORMAT_VERSION:
            raise FailcostError(
                f"{folder} was written by a newer failcost (workspace format {stored}; "
                f"this one reads {FORMAT_VERSION}). Upgrade failcost to open it."
            )
        return workspace

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    @property
    def settings_file(self) -> Path:
        return self.root / "failcost.toml"

    @property
    def inputs(self) -> Path:
        return self.root / "inputs"

    @property
    def publication(self) -> Path:
        return self.root / "failcost.duckdb"

    @property
    def private(self) -> Path:
        return self.root / ".failcost"

    @property
    def build(self) -> Path:
        """Scratch space of the run that holds the lock. Each run starts it empty."""
        return self.private / "build"

    @property
    def warehouse(self) -> Path:
        return self.build / "warehouse.duckdb"

    @property
    def build_published(self) -> Path:
        """Exists once the warehouse beside it is whole, and is the one that was published."""
        return self.build / "published"

    @contextmanager
    def lock(self) -> Iterator[None]:
        """One writer at a time. The operating system frees the lock of a killed process."""
        from filelock import FileLock, Timeout

        self.private.mkdir(exist_ok=True)
        lock = FileLock(self.private / "lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise FailcostError(
                f"Another failcost command is working in {self.root}. Try again when it ends."
            ) from None
        try:
            if not (self.private / "format").exists():
                write_atomically(self.private / "format", f"{FORMAT_VERSION}\n")
            yield
        finally:
            lock.release()
