"""What a file's name says about it."""

import re
from pathlib import PurePath

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
REVIEW_SUFFIX = ".review.jsonl"  # of the files in which the reading page keeps its labels

_NOT_DATA = re.compile(
    r"(?i)(\.|~\$|_success|_metadata|_common_metadata|readme).*|thumbs\.db|desktop\.ini|__macosx|manifests"
    r"|.*(\.(md|crc|tmp|part|partial|crdownload|bak|swp)|~|:zone\.identifier)"
)
# As browsers, Windows and macOS name a second copy.
_COPY_MARK = re.compile(r"(?i)( ?\(\d{1,3}\)|( -)? copy( \d+)?)+(?=(\.\w+)*$)")


def is_data(name: str) -> bool:
    """False for hidden, temporary and lock files, READMEs and folders of manifests."""
    return not _NOT_DATA.fullmatch(name)


def is_gzipped(path: PurePath) -> bool:
    return path.suffix.lower() == ".gz"


def format_suffix(path: PurePath) -> str:
    return PurePath(path.stem if is_gzipped(path) else path.name).suffix.lower()


def without_copy_mark(name: str) -> str:
    return _COPY_MARK.sub("", name)


def copy_number(name: str) -> int:
    """0 for an original."""
    mark = _COPY_MARK.search(name)
    return max(map(int, ["1", *re.findall(r"\d+", mark[0])])) if mark else 0
