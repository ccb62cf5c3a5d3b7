"""Processes that load dbt and Great Expectations while the main one loads Dagster. A run works without them too."""

from concurrent.futures import Executor
from dataclasses import dataclass


@dataclass(frozen=True)
class Helpers:
    dbt: Executor | None = None
    suites: Executor | None = None
