"""Finds failcost's own files, in the wheel or in a checkout, and tells when they have changed."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_DBT_FILES = ("dbt_project.yml", "profiles.yml", "macros/**/*", "models/**/*", "tests/**/*")


def bundled(folder: str) -> Path:
    packaged = PACKAGE / "_bundled" / folder
    return packaged if packaged.is_dir() else PACKAGE.parents[1] / folder


def dbt_files() -> list[Path]:
    return sorted(path for pattern in _DBT_FILES for path in bundled("dbt_project").glob(pattern) if path.is_file())


@cache
def code_digest(layer: str = "") -> str:
    """Of one layer's source or, by default, of all the source and the dbt project."""
    files = [*sorted((PACKAGE / layer).rglob("*.py")), *([] if layer else dbt_files())]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()[:16]
