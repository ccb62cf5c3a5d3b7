"""Decides which rows are in force, by applying an input's versions in the order in which they arrived."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from failcost.history.catalog import Catalog
from failcost.history.keys import KEYS, own_time, with_content
from failcost.history.missing_rows import MissingRows
from failcost.history.questions import Question
from failcost.history.records import Answer, InputHistory, Judgement, Piece, State, Version, pieces_by_source
from failcost.history.replacing import refuse_old_copies, refuse_unordered_downloads, same_rows, split_replaced
from failcost.history.store import LandedFiles
from failcost.inputs.declaration import InputSchema
from failcost.inputs.formats.grid import drop_scratch_tables
from failcost.text.sql import literal


@dataclass(frozen=True)
class Retention:
    files: LandedFiles
    catalog: Catalog
    schema: InputSchema
    answer: Answer | None  # for whatever this run has to ask
    questions: list[Question] = field(default_factory=list)  # those with no answer. Their rows are kept meanwhile

    @cached_property
    def history(self) -> InputHistory:
        return self.catalog.history(self.schema.name)

    @cached_property
    def _standing(self) -> list[Version]:
        taken_back, history = self.catalog.taken_back, self.history
        versions = (version for number, version in sorted(history.versions.items()) if number not in taken_back)
        return [version for version in versions if history.last_edit(version).number not in taken_back]

    def _before(self, version: Version, among: Iterable[Version]) -> Version | None:
        earlier = (each for each in among if each.source_id == version.source_id and each.number < version.number)
        return max(earlier, key=lambda each: each.number, default=None)

    def _judge(self, pieces: Iterable[Piece], run: int, state: State, version: Version) -> None:
        for piece in pieces:
            piece.judgements.append(Judgement(run=run, state=state, version=version.number))

    def _split(self, pieces: Sequence[Piece], labels: str) -> dict[str | None, list[Piece]]:
        return self.files.split(self.history, pieces, labels, own_time(self.schema))

    def _replace(self, old: Sequence[Piece], present: Sequence[Piece], run: int, by: Version | None) -> list[Piece]:
        """Returns the pieces of `old` that nothing replaces. The change is `by`'s, or else the newer row's."""
        compared, labels = split_replaced(self.files, self.schema, self.history, old, present)
        files = {piece.file for piece in compared}
        rest = [piece for piece in old if piece.file not in files]
        for label, pieces in (self._split(compared, labels) if compared else {}).items():
            if label is None:
                rest += pieces
            else:
                state, newer = label.split()
                self._judge(pieces, run, cast(State, state), by or self.history.versions[int(newer)])
        return rest

    def _follow_rows(self, left: list[Piece], came: list[Piece], run: int, by: dict[int, Version]) -> list[Piece]:
        """A row that only changed place is no newer for it, so a correction of it stands. Returns `came`, split."""
        of_left, of_came = same_rows(self.files, self.schema, self.history, left, came)
        for state, pieces in self._split(left, of_left).items():
            for piece in pieces if state else ():
                self._judge([piece], run, cast(State, state), by[piece.source_id])
        parts = self._split(came, of_came)
        for number, pieces in parts.items():
            for piece in pieces if number else ():
                piece.judgements[-1] = piece.judgements[-1].model_copy(update={"first_version": int(str(number))})
        return [piece for pieces in parts.values() for piece in pieces]

    def _apply_answers(self, rows: MissingRows, labels: str) -> None:
        version, connection = rows.version, self.files.connection
        asked = f"select month, count_if(is_row) from {labels} group by month having bool_or(label = 'ask') order by 1"
        for month, missing in connection.execute(asked).fetchall():
            if answer := version.answers.get(month, self.answer):
                version.answers[month] = answer
            else:
                before, now = (rows.rows_by_month(pieces).get(month, 0) for pieces in (rows.before, rows.now))
                is_removed = version.change == "removed"
                self.questions.append(
                    Question(self.schema.name, version.source, month, before, now, missing, is_removed)
                )
            state = "withdrawn" if answer == "withdraw" else "kept"
            connection.execute(f"update {labels} set label = '{state}' where is_row and month = {literal(month)}")

    def _judge_missing(self, missing: list[Piece], run: int, version: Version, elsewhere: list[Piece]) -> None:
        if not missing:
            return
        previous = self._before(version, self._standing)
        # The same file under new settings, or a new name, is a better reading of the same rows.
        if version.change in ("reread", "renamed") and previous is self._before(
            version, self.history.versions.values()
        ):
            return self._judge(missing, run, "withdrawn", version)
        others = [piece for piece in elsewhere if piece.source_id != version.source_id]
        held = self.history.held_by
        rows = MissingRows(self.files, self.schema, version, missing, held(previous) or missing, held(version), others)
        if rows.all_stay:
            return self._judge(missing, run, "kept", version)
        labels = rows.labelled()
        self._apply_answers(rows, labels)
        for state, pieces in self._split(missing, labels).items():
            self._judge((piece for piece in pieces if piece.state != state), run, cast(State, state), version)

    def _gone(self, versions: Sequence[Version]) -> dict[int, list[Piece]]:
        """By version, the pieces still judged present that it does not hold."""
        by_source = pieces_by_source(self.history.in_state("present"))
        held = {piece.file for pieces in self.history.held_by_each(versions).values() for piece in pieces}
        return {each.number: [p for p in by_source[each.source_id] if p.file not in held] for each in versions}

    def _apply_run(self, run: int, versions: Sequence[Version]) -> None:
        """Versions that arrived together are applied together: rows may have moved from one file to another."""
        came: list[Piece] = []
        held = self.history.held_by_each(versions)
        for version in versions:
            new = [piece for piece in held[version.number] if piece.state != "present"]
            self._judge(new, run, "present", version)
            came += new
        gone = self._gone(versions)
        if self.schema.role == "table":
            for version in versions:
                self._judge(gone[version.number], run, "withdrawn", version)
            return
        if self.schema.role == "label" and run == self.catalog.this_run:
            refuse_unordered_downloads(self.files, self.schema, self.history, came)
        left = [piece for pieces in gone.values() for piece in pieces]
        if left and came and KEYS[self.schema.name].changed_at:
            came = self._follow_rows(left, came, run, {version.source_id: version for version in versions})
            gone = self._gone(versions)
        if run == self.catalog.this_run and KEYS[self.schema.name].changed_at:
            refuse_old_copies(self.files, self.schema, self.history, came, run)
        leaving = {piece.file for pieces in gone.values() for piece in pieces}
        present = [piece for piece in self.history.in_state("present") if piece.file not in leaving]
        self._replace(self.history.in_state("kept", "waiting"), came, run, None)
        elsewhere = present + self.history.in_state("kept")
        for version in (version for version in versions if gone[version.number]):
            self._judge_missing(self._replace(gone[version.number], present, run, version), run, version, elsewhere)
            drop_scratch_tables(self.files.connection)

    def _judge_waiting(self) -> None:
        waiting = defaultdict(list)
        for piece in self.history.in_state("waiting"):
            if piece.judgements[-1].run < self.catalog.this_run:
                waiting[piece.judgements[-1].version].append(piece)
        for number, pieces in waiting.items():
            self._judge_missing(pieces, self.catalog.this_run, self.history.versions[number], self.history.in_force)

    def _table_counts(self, version: Version) -> Counter[str]:
        """A table's version replaces all its rows, but is counted by those that differ."""
        held = [self.history.held_by(each) for each in (self._before(version, self._standing), version)]
        withdrawn, added = (sum(piece.rows for piece in pieces) for pieces in held)
        if withdrawn and added:
            old, new = (f"select content from {with_content(self.files, self.schema, each)}" for each in held)
            same = self.files.connection.execute(f"select count(*) from ({old} intersect all {new})").fetchall()[0][0]
            withdrawn, added = withdrawn - same, added - same
        changed = min(withdrawn, added)
        return Counter(added=added - changed, changed=changed, withdrawn=withdrawn - changed)

    def _count(self, versions: Iterable[Version]) -> None:
        """A version that is taken back keeps the counts that it had."""
        counts: dict[int, Counter[str]] = defaultdict(Counter)
        for piece in self.history.pieces:
            for each in piece.judgements:
                if each.state != "waiting" or each is piece.judgements[-1]:
                    counts[each.version][each.state] += piece.rows
        for version in versions:
            own = counts[version.number]
            own.update(added=max(own["present"] - own["changed"], 0), kept=own["waiting"])
            own = self._table_counts(version) if self.schema.role == "table" else own
            version.counts = {name: own[name] for name in ("added", "changed", "withdrawn", "kept") if own[name]}

    def apply(self, from_run: int, has_new_traffic: bool) -> None:
        """Judge every version from that run on, again if it was judged before."""
        for piece in self.history.pieces:
            piece.judgements = [each for each in piece.judgements if each.run < from_run]
        by_run = defaultdict(list)
        for version in self._standing:
            by_run[version.run].append(version)
        to_count = [self.history.versions[p.judgements[-1].version] for p in self.history.in_state("waiting")]
        for run in sorted(run for run in by_run if run >= from_run):
            self._apply_run(run, by_run[run])
            to_count += by_run[run]
        if has_new_traffic or from_run < self.catalog.this_run:
            self._judge_waiting()
        self._count(to_count)
        drop_scratch_tables(self.files.connection)
