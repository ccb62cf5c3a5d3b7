"""Whose turn it is to read what: a draw's progress, and the next conversation for a reviewer."""

import hashlib
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from failcost.inputs.formats.names import REVIEW_SUFFIX
from failcost.review.store import RULING, Journal, Place
from failcost.review.votes import Votes
from failcost.sampling.records import PLAIN, STEERED, Draw

READS_UNTIL_IT_RETURNS = 10
_CLAIM_SECONDS = 600
_UNSIGNED = ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Claims:
    """What each reviewer has on screen, so that two of them do not read the same conversation. It is only a hint."""

    folder: Path

    def claim(self, reviewer: str, conversation_id: str) -> None:
        self.folder.mkdir(exist_ok=True)
        (path := self.folder / _digest(reviewer.lower())).touch()
        with path.open("r+") as file:  # truncating it would wait for the disk, and every digest is as long
            file.write(_digest(conversation_id))

    def release(self, reviewer: str) -> None:
        # Emptied and not deleted, since another server may be listing the folder.
        self.claim(reviewer, "")

    def of_others(self, reviewer: str) -> Counter[str]:
        others = (path for path in self.folder.glob("*") if path.name != _digest(reviewer.lower()))
        return Counter(path.read_text() for path in others if time.time() - path.stat().st_mtime < _CLAIM_SECONDS)


@dataclass(frozen=True)
class Progress:
    """Of one draw, as one reviewer sees it."""

    draw: Draw
    votes: Votes
    journal: Journal
    reviewer: str

    @property
    def place(self) -> Place:
        return Place(self.draw.arm, self.draw.month)

    @cached_property
    def readers(self) -> dict[str, set[str]]:
        """Of each conversation that has been read. The journal is newer than the votes, so it speaks for its file."""
        found, own_file = defaultdict(set), f"inputs/{self.draw.arm}/{self.draw.month}{REVIEW_SUFFIX}"
        stored = {each.key for each in self.journal.entries}
        for conversation_id in self.draw.conversation_ids:
            for vote in self.votes.by_conversation.get(conversation_id, ()):
                is_stored = vote.source_file == own_file and (conversation_id, vote.voter) in stored
                if vote.arm == self.draw.arm and not is_stored:
                    found[conversation_id].add(vote.voter if vote.is_signed else _UNSIGNED)
        for conversation_id, reviewer in self.journal.labels:
            found[conversation_id].add(reviewer)
        return dict(found)

    @cached_property
    def _overlap(self) -> set[str]:
        return set(self.draw.overlap_ids)

    def lacking(self, conversation_id: str) -> int:
        """How many more people have to read it."""
        readers = self.readers.get(conversation_id, set())
        return 0 if RULING in readers else 1 + (conversation_id in self._overlap) - len(readers)

    @cached_property
    def read(self) -> int:
        return sum(each in self.readers for each in self.draw.conversation_ids)

    @property
    def read_twice(self) -> int:
        return sum(self.lacking(each) <= 0 for each in self._overlap)

    @cached_property
    def due(self) -> list[str]:
        """In the draw's order, but a lead's own reads do not wait behind those of the whole month."""
        me, of_month = self.reviewer.lower(), set(self.draw.ids_of(PLAIN, STEERED))
        ids = sorted(self.draw.conversation_ids, key=lambda each: each in of_month)
        return [each for each in ids if self.lacking(each) > 0 and me not in self.readers.get(each, ())]

    @cached_property
    def second_reads(self) -> list[str]:
        return [each for each in self.due if each in self._overlap]

    @cached_property
    def visited(self) -> list[str]:
        """What the reviewer has labelled or put off, in the order in which they met it."""
        own = (each for each in self.journal.standing if each.key[1] == self.reviewer.lower() and not each.event.mode)
        return list(dict.fromkeys(each.conversation_id for each in own))

    @cached_property
    def put_off(self) -> dict[str, int]:
        """Those still unread, longest waiting first, each with how many the reviewer has read since."""
        since, reads = dict[str, int](), 0
        for each in (each for each in self.journal.standing if each.key[1] == self.reviewer.lower()):
            reads += each.event.kind == "label"
            if each.event.kind == "put off":
                since.pop(each.conversation_id, None)
                since[each.conversation_id] = reads
        due = set(self.due)
        return {each: reads - then for each, then in since.items() if each in due}

    @property
    def last_action(self) -> str | None:
        own = (each for each in reversed(self.journal.standing) if each.key[1] == self.reviewer.lower())
        return next((each.event.action for each in own), None)

    def next(self, claimed: Counter[str], *, only_second: bool = False) -> str | None:
        due = self.second_reads if only_second else self.due
        waiting = [each for each in self.put_off if not only_second or each in self._overlap]
        returning = [each for each in waiting if self.put_off[each] >= READS_UNTIL_IT_RETURNS]
        order = [*returning, *(each for each in due if each not in self.put_off), *waiting]
        free = (each for each in order if claimed[_digest(each)] < self.lacking(each))
        return next(free, order[0] if order else None)
