"""Processes that load dbt and Great Expectations while the main one loads Dagster. A run works without them too."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass


@dataclass(frozen=True)
class Helpers:
    dbt: Executor | None = None
    suites: Executor | None = None
    # It is needed last, so it waits until Dagster is loaded, and then has the core that dbt leaves idle.
    load_suites: Callable[[], object] = lambda: None
