"""Notices stored files that are lost or cut short. A source that still holds their rows gives them back."""

from collections.abc import Iterable
from typing import TypeVar

from failcost.errors import FailcostError
from failcost.history.differences import Difference
from failcost.history.records import InputHistory, LandedFile, Piece
from failcost.history.store import LandedFiles

File = TypeVar("File", bound=LandedFile)


def damaged(files: LandedFiles, landed: Iterable[File]) -> list[File]:
    def size(each: File) -> int | None:
        try:
            return files.path(each).stat().st_size
        except FileNotFoundError:
            return None

    return [each for each in landed if size(each) != each.size_bytes]


def lost(files: LandedFiles, landed: LandedFile, held: str, otherwise: str) -> FailcostError:
    return FailcostError(
        f"{files.path(landed)} is missing or cut short. It held {held}. Restore that file from a backup of "
        f".failcost/. With no backup, {otherwise}."
    )


def _lost_rows(files: LandedFiles, landed: LandedFile, source: str) -> FailcostError:
    otherwise = f"`failcost forget --file {source}` erases all that is stored of its earlier versions"
    return lost(files, landed, f"{landed.rows:,} rows that came from {source}", otherwise)


def restore_piece(files: LandedFiles, history: InputHistory, pieces: list[Piece], found: Difference) -> None:
    """Put the rows that a source seems to have gained in place of its damaged pieces, if that is all they are."""
    oldest = min(pieces, key=lambda piece: piece.since)
    if found.left or not found.added or found.added.rows != sum(piece.rows for piece in pieces):
        raise _lost_rows(files, oldest, history.source_of(oldest))
    history.pieces[:] = [piece for piece in history.pieces if piece not in pieces]
    history.pieces.append(oldest.model_copy(update=dict(found.added)))


def refuse_damage(files: LandedFiles, history: InputHistory) -> None:
    """Call it after landing, which has restored what it could."""
    for piece in damaged(files, history.pieces):
        raise _lost_rows(files, piece, history.source_of(piece))
    for record in history.sources.values():
        for links in damaged(files, record.all_links):
            raise _lost_rows(files, links, record.source)
