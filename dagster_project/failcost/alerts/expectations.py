"""The Great Expectations side of the alerts. Plain data in and out, so that another process can run it."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Bounded:
    """A column whose values are expected to lie between two bounds."""

    column: str
    values: list[float]
    at_least: float | None
    at_most: float | None
    notes: str


@contextmanager
def _without_pyspark() -> Iterator[None]:
    """Great Expectations imports Spark Connect when it can, and that import can end the process."""
    hide = "pyspark" not in sys.modules
    if hide:
        sys.modules["pyspark"] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        if hide:
            del sys.modules["pyspark"]


def start_context() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    with _without_pyspark():
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

    logging.getLogger("great_expectations.data_context.types.base").setLevel(logging.WARNING)  # it names its scratch
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context


def run_suites(suites: dict[str, list[Bounded]]) -> list[dict[str, Any]]:
    """Each suite's validation result, as Great Expectations writes it to JSON."""
    source = start_context().data_sources.add_pandas("failcost")
    import great_expectations as gx
    import pandas as pd

    results = []
    for name, columns in suites.items():
        # Shorter columns are padded with nulls, which expectations skip.
        frame = pd.DataFrame({each.column: pd.Series(each.values, dtype=float) for each in columns})
        expectations = [
            gx.expectations.ExpectColumnValuesToBeBetween(
                column=each.column, min_value=each.at_least, max_value=each.at_most, notes=each.notes
            )
            for each in columns
        ]
        batch = (
            source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name).get_batch({"dataframe": frame})
        )
        results.append(batch.validate(gx.ExpectationSuite(name, expectations), result_format="COMPLETE").to_json_dict())
    return results
