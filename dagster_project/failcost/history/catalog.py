"""The catalog: the one file that says what a workspace has stored. Replacing it is what commits a run."""

import uuid
from datetime import UTC, datetime

from pydantic import BaseModel, Field

from failcost.history.records import Action, InputHistory, LandedFile
from failcost.workspace.folder import FORMAT_VERSION, Workspace, write_atomically


def utc_now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


class Catalog(BaseModel):
    format: int = FORMAT_VERSION
    workspace_id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    run: int = 0  # how many runs have been committed
    last_number: int = 0  # of the versions and actions
    inputs: dict[str, InputHistory] = {}
    actions: list[Action] = []
    tables: dict[str, LandedFile] = {}  # what else outlives a run. A name that ends in /YYYY-MM belongs to that month
    is_migrated: bool = Field(False, exclude=True)  # the stored one is still of an older format

    def history(self, name: str) -> InputHistory:
        return self.inputs.setdefault(name, InputHistory())

    def next_number(self) -> int:
        self.last_number += 1
        return self.last_number

    @property
    def this_run(self) -> int:
        return self.run + 1

    @property
    def pending_actions(self) -> list[Action]:
        return [action for action in self.actions if action.run == self.this_run]

    @property
    def taken_back(self) -> dict[int, int]:
        """Each version or undo that does not count, with the undo that took it back."""
        undone: dict[int, int] = {}
        for action in reversed(self.actions):
            if action.undoes and action.number not in undone:
                undone[action.undoes] = action.number
        return undone

    @property
    def files(self) -> list[LandedFile]:
        files = list(self.tables.values())
        for history in self.inputs.values():
            files += [*history.pieces, *(file for each in history.sources.values() for file in each.all_links)]
        return files

    def commit(self, workspace: Workspace) -> None:
        """Until now this run's files meant nothing. Afterwards, those that it no longer names are deleted."""
        self.run = self.this_run
        workspace.mark_format()
        write_atomically(workspace.catalog, self.model_dump_json(exclude_none=True))
        sweep(workspace, self)


def sweep(workspace: Workspace, *catalogs: Catalog) -> None:
    """Delete the landed files that none of these names. One of them must be the committed catalog."""
    named = {each.file for catalog in catalogs for each in catalog.files}
    for path in list(workspace.landed.glob("*/*")):
        if f"{path.parent.name}/{path.name}" not in named:
            path.unlink()
