"""A workspace's folders, its lock, and writes that cannot be torn."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from failcost.errors import FailcostError
from failcost.settings import Settings, load_settings

FORMAT_VERSION = 3
START_AGAIN = "move .failcost/ and failcost.duckdb out of the workspace to start again from the files in inputs/"


class BusyError(FailcostError):
    """Another process holds the workspace's lock."""


def lost_history(path: Path, fault: str) -> FailcostError:
    return FailcostError(
        f"{path} is {fault}. It holds this workspace's history: its draws, its restatements, and any months that are "
        f"no longer in inputs/. Restore it from a backup. With no backup, {START_AGAIN}."
    )


def commit_file(staged: Path, target: Path) -> None:
    """Replace `target` so that a reader, or a restart after power loss, sees the old or the new.

    The new file keeps the permissions and the group that the user gave the old one.
    """
    with staged.open("rb+") as file:
        if target.exists():
            with suppress(PermissionError):  # only a member can give a file to a group
                shutil.chown(staged, group=target.stat().st_gid)
            shutil.copymode(target, staged)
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
        if (stored := workspace._stored_format()) and stored > FORMAT_VERSION:
            raise FailcostError(
                f"{folder} was written by a newer failcost (workspace format {stored}; "
                f"this one reads {FORMAT_VERSION}). Upgrade failcost to open it."
            )
        return workspace

    def _stored_format(self) -> int | None:
        # Someone who may only read the publication cannot look into the private folder.
        with suppress(FileNotFoundError, PermissionError, ValueError):
            return int((self.private / "format").read_text())
        return None

    def mark_format(self) -> None:
        """From now on an older failcost refuses the workspace."""
        if self._stored_format() != FORMAT_VERSION:
            write_atomically(self.private / "format", f"{FORMAT_VERSION}\n")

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
    def suites(self) -> Path:
        return self.root / "suites"

    @property
    def catalog(self) -> Path:
        return self.private / "catalog.json"

    @property
    def landed(self) -> Path:
        return self.private / "landed"

    @property
    def published_mark(self) -> Path:
        return self.private / "published.json"

    @property
    def build(self) -> Path:
        """The warehouse and what is staged beside it. All of it can be built again."""
        return self.private / "build"

    @property
    def warehouse(self) -> Path:
        return self.build / "warehouse.duckdb"

    @property
    def build_published(self) -> Path:
        """Exists once the warehouse beside it is whole, and is the one that was published."""
        return self.build / "published"

    def make_private_folder(self) -> None:
        """Only its owner may read it."""
        if self.publication.is_file() and not self.private.exists():
            raise lost_history(self.private, "missing")
        self.private.mkdir(0o700, exist_ok=True)
        if self.private.stat().st_mode & 0o077:
            self.private.chmod(0o700)

    @contextmanager
    def lock(self) -> Iterator[None]:
        """One writer at a time. The operating system frees the lock of a killed process."""
        from filelock import FileLock, Timeout

        self.make_private_folder()
        lock = FileLock(self.private / "lock", is_singleton=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise BusyError(f"Another failcost command is working in {self.root}. Try again when it ends.") from None
        try:
            yield
        finally:
            lock.release()
