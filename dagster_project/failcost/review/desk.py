"""What the pages know of a workspace. It follows the files, so a new draw or a saved sheet needs no restart."""

from collections.abc import Callable
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

import duckdb

from failcost.errors import FailcostError
from failcost.review.chat import Transcripts
from failcost.review.modes import OfferedMode, offered_modes
from failcost.review.notes import Note, sheet_notes
from failcost.review.store import LabelStore, Place
from failcost.review.turns import Claims, Progress
from failcost.review.votes import Ballot, Votes, logged_months, sheets_state, state_of
from failcost.sampling.records import Draw, recorded_draws
from failcost.workspace.folder import Workspace

T = TypeVar("T")


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        workspace.make_private_folder()
        self.root: Path = workspace.root
        self.store = LabelStore(workspace)
        self.claims = Claims(workspace.private / "claims")
        self.transcripts = Transcripts()
        self._known: dict[str, tuple[object, Any]] = {}
        self._refreshing = RLock()
        self._sheets_state = sheets_state(workspace)

    def look_at_the_files(self) -> "Desk":
        """Once for each request."""
        self._sheets_state = sheets_state(self.workspace)
        return self

    def _cached(self, name: str, state: object, find: Callable[[], T]) -> T:
        if (known := self._known.get(name)) and known[0] == state:
            return known[1]
        with self._refreshing:
            if not ((known := self._known.get(name)) and known[0] == state):
                known = self._known[name] = state, find()
            return known[1]

    @property
    def workspace(self) -> Workspace:
        workspace = Workspace(self.root)
        return self._cached("workspace", state_of([workspace.settings_file]), lambda: workspace)

    def _of_sheets(self, name: str, find: Callable[[], T]) -> T:
        def found() -> T:
            before = state_of([self.workspace.catalog])
            try:
                return find()
            except (FailcostError, duckdb.Error, OSError):
                # A run that published meanwhile may have swept away files that the old catalog named.
                if state_of([self.workspace.catalog]) == before:
                    raise
                return find()

        return self._cached(name, self._sheets_state, found)

    def _ballot(self) -> Ballot:
        return self._of_sheets("ballot", lambda: Ballot(self.workspace))

    def sheet_votes(self) -> Votes:
        """Up to date but for the page's own labels, which reading takes from the store."""
        ballot = self._ballot()
        return self._cached("sheet votes", ballot, ballot.count)

    def votes(self) -> Votes:
        ballot, stored = self._ballot(), state_of(map(self.store.path, self.store.places()))
        return self._cached("votes", (ballot, stored), lambda: ballot.count(self.store))

    def draws(self) -> list[Draw]:
        return self._of_sheets("draws", lambda: recorded_draws(self.workspace))

    def months(self) -> dict[str, str]:
        """Of every conversation that is drawn or labelled. Only a team's own sheets need a search of the traffic."""

        def find() -> dict[str, str]:
            drawn = {each: draw.month for draw in self.draws() for each in draw.conversation_ids}
            others = [each for each in self.sheet_votes().by_conversation if each not in drawn]
            return drawn | logged_months(self.workspace, others)

        return self._of_sheets("months", find)

    def progress(self, reviewer: str) -> list[Progress]:
        """Newest month first, and its audit before its coding draw."""
        votes, draws = self.sheet_votes(), sorted(self.draws(), key=lambda draw: draw.month, reverse=True)
        return [Progress(draw, votes, self.store.journal(Place(draw.arm, draw.month)), reviewer) for draw in draws]

    def progress_of(self, place: Place, reviewer: str) -> Progress:
        for each in self.progress(reviewer):
            if each.place == place:
                return each
        raise FailcostError(f"There is no {place.arm} draw of {place.month}.")

    def modes(self, month: str | None = None) -> list[OfferedMode]:
        entries = (entry for place in self.store.places() for entry in self.store.journal(place).standing)
        return offered_modes(self.sheet_votes(), entries, month)

    def notes(self) -> dict[str, list[Note]]:
        on_sheets = self._of_sheets("notes", lambda: sheet_notes(self.workspace))
        notes = {conversation_id: list(each) for conversation_id, each in on_sheets.items()}
        for place in self.store.places():
            for entry in self.store.journal(place).labels.values():
                if entry.notes:
                    author = f"{entry.event.by}, ruling" if entry.event.by else entry.reviewer
                    notes.setdefault(entry.conversation_id, []).append(Note(author, entry.notes))
        return notes
