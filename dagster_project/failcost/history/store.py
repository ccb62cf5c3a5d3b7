"""The landed Parquet files: writing them, reading them in SQL, and splitting them. A file never changes."""

import shutil
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from failcost.history.records import InputHistory, LandedFile, Piece
from failcost.inputs.formats.parquet import read_parquet
from failcost.inputs.schemas import CONVERSATIONS
from failcost.text.sql import exact_path, literal
from failcost.workspace.folder import Workspace, commit_file
from failcost.workspace.warehouse import Connection

# Ids are most of a file and hardly compress, so compressing would double the writing time for little.
_PARQUET = "format parquet, compression uncompressed, write_bloom_filter false"
# Where ids and times seldom repeat, DuckDB should soon give up on a dictionary of them.
_FEW_REPEATS = ", dictionary_size_limit 2048"
_COMMITS_AT_ONCE = 16


@dataclass(frozen=True)
class LandedFiles:
    connection: Connection
    workspace: Workspace
    scratch: Path | None = None  # takes new files in place of the workspace, for a dry run

    def path(self, landed: LandedFile) -> Path:
        is_new = self.scratch and (self.scratch / landed.file).exists()
        return (self.scratch if self.scratch and is_new else self.workspace.landed) / landed.file

    def read(self, files: Iterable[LandedFile]) -> str:
        return read_parquet(map(self.path, files))

    def numbered(self, files: Iterable[LandedFile]) -> str:
        """SQL for the rows, each with `piece`, its file's place among `files`, and `position`, its place there."""
        return f"(select *, file_index::bigint as piece, file_row_number as position from {self.read(files)})"

    def _new_path(self, group: str) -> Path:
        path = (self.scratch or self.workspace.landed) / group / f"{uuid.uuid4().hex}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def _describe(self, path: Path, rows: int, time: str | None) -> LandedFile:
        landed = LandedFile(file=f"{path.parent.name}/{path.name}", rows=rows, size_bytes=path.stat().st_size)
        if time and rows:
            # Parquet's own statistics give the span, so no row is read.
            span = f"""
                select min(stats_min_value::timestamp), max(stats_max_value::timestamp)
                from parquet_metadata({exact_path(path)}) where path_in_schema = '{time}'
                having sum(stats_null_count) = 0
            """
            for first, last in self.connection.execute(span).fetchall():
                landed.first, landed.last = first, last
        return landed

    def write(self, group: str, query: str, time: str | None = None, *, in_order: bool = True) -> LandedFile:
        """A new file, which means nothing until a committed catalog names it. `time` is the column that dates it."""
        path = self._new_path(group)
        staged = path.with_suffix(".partial")
        try:
            options = f"{_PARQUET}, use_tmp_file false, preserve_order {in_order}"
            options += _FEW_REPEATS * (group == CONVERSATIONS.name)
            rows = self.connection.execute(f"copy ({query}) to {literal(staged)} ({options})").fetchall()[0][0]
            commit_file(staged, path)
        finally:
            staged.unlink(missing_ok=True)
        return self._describe(path, rows, time)

    def write_parts(self, group: str, table: str, time: str | None) -> dict[int, LandedFile]:
        """Like `write`, with a file for each value of the table's column `part`."""
        time, commits, landed = time or "null", {}, {}
        spans = f"select part, count(*), if(count({time}) = count(*), min({time}), null), max({time}) from {table}"
        # Each commit waits for the disk, so they wait together.
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(_COMMITS_AT_ONCE) as pool:
            self.connection.execute(f"copy {table} to {literal(folder)} ({_PARQUET}, partition_by part)")
            for part, rows, first, last in self.connection.execute(f"{spans} group by part").fetchall():
                path, written = self._new_path(group), list(Path(folder, f"part={part}").iterdir())
                if len(written) == 1:  # DuckDB may start a second file, when it has many open
                    staged = Path(shutil.move(written[0], path.with_suffix(".partial")))
                    commits[part] = pool.submit(commit_file, staged, path), path, rows, first, last
        for part, (commit, path, rows, first, last) in commits.items():
            commit.result()
            landed[part] = self._describe(path, rows, None)
            landed[part].first, landed[part].last = first, first and last
        return landed

    def adopt(self, group: str, written: Path, time: str | None = None) -> LandedFile:
        """Like `write`, for a file that another engine has written."""
        path = self._new_path(group)
        commit_file(written, path)
        rows = self.connection.execute(f"select count(*) from {read_parquet([path])}").fetchall()[0][0]
        return self._describe(path, rows, time)

    def narrowed(self, landed: LandedFile, condition: str, time: str | None) -> LandedFile:
        """A copy with the rows for which `condition` holds. It may name `file_row_number`."""
        return self.write(landed.file.partition("/")[0], f"from {self.read([landed])} where {condition}", time)

    def split(
        self, history: InputHistory, pieces: Sequence[Piece], labels: str, time: str | None
    ) -> dict[str | None, list[Piece]]:
        """Split pieces until the rows of each have one label, and return them by label.

        `labels` is a table of `piece`, `position` and `label`. A row that is not in it has the label None.
        """
        counts: dict[int, dict[str | None, int]] = defaultdict(dict)
        query = f"select piece, label, count(*) from {labels} group by all order by all"
        for index, label, rows in self.connection.execute(query).fetchall():
            counts[index][label] = rows
        by_label = defaultdict(list)
        for index, piece in enumerate(pieces):
            present = [*counts[index], *[None] * (sum(counts[index].values()) < piece.rows)]
            if len(present) == 1:
                by_label[present[0]].append(piece)
                continue
            history.pieces[:] = [each for each in history.pieces if each is not piece]
            positions = f"select position from {labels} where piece = {index}"
            for label in present:
                among = f"not in ({positions})" if label is None else f"in ({positions} and label = {literal(label)})"
                rows = self.narrowed(piece, f"file_row_number {among}", time)
                part = piece.model_copy(update=dict(rows), deep=True)
                history.pieces.append(part)
                by_label[label].append(part)
        return by_label
