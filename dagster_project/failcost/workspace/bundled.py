"""Finds the dbt project and the seeds, in the wheel or in a checkout."""

from pathlib import Path


def bundled(folder: str) -> Path:
    package = Path(__file__).parents[1]
    packaged = package / "_bundled" / folder
    return packaged if packaged.is_dir() else package.parents[1] / folder
