"""Runs Great Expectations. Plain data goes in and out, so that another process can do it."""

import logging
import os
import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

import pandas as pd

Json = dict[str, Any]
Validation = tuple[Json, pd.DataFrame]  # a suite, and the rows that it judges


def _start_context() -> Any:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")  # it imports pyspark if it can
        import great_expectations as gx
        from great_expectations.data_context.types.base import ProgressBarsConfig

    logging.getLogger("great_expectations.data_context.types.base").setLevel(logging.WARNING)  # it names its scratch
    logging.getLogger("great_expectations.core.expectation_suite").setLevel(logging.CRITICAL)  # a refusal says it
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    return context


def _validate(validations: Sequence[Validation]) -> list[Json]:
    source = _start_context().data_sources.add_pandas("failcost")
    import great_expectations as gx

    batches = source.add_dataframe_asset("table").add_batch_definition_whole_dataframe("whole")
    results = []
    for suite, frame in validations:
        try:
            parsed = gx.ExpectationSuite(suite["name"], suite["expectations"])
            # It leaves out an expectation of a type that it does not know, and would pass the rest.
            known = {each.expectation_type for each in parsed.expectations}
            if unknown := [each["type"] for each in suite["expectations"] if each["type"] not in known]:
                raise ValueError(f"there is no expectation {unknown[0]}.")
            batch = batches.get_batch({"dataframe": frame})
            results.append(batch.validate(parsed, result_format="COMPLETE").to_json_dict())
        except Exception as error:  # it has no one type for a suite that it cannot use
            results.append({"refusal": " ".join(str(error).split())})
    return results


def warm_up() -> None:
    """The library loads much of itself during its first validation."""
    condition = {"type": "nullity", "column": {"name": "x"}, "is_null": False}
    kwargs = {"column": "x", "min_value": 0, "row_condition": condition}
    suite = {"name": "warm_up", "expectations": [{"type": "expect_column_values_to_be_between", "kwargs": kwargs}]}
    _validate([(suite, pd.DataFrame({"x": [1]}))])


def run_suites(validations: Sequence[Validation], helper: Executor | None) -> list[Json]:
    """Each suite's validation result, or its `refusal`. `helper` is a process that has the library loaded already."""
    if not validations:
        return []
    return helper.submit(_validate, validations).result() if helper else _validate(validations)


def crash(outcome: Json) -> str | None:
    """Why an expectation could not be judged, which is not the same as failing it."""
    info = outcome["exception_info"] or {}
    causes = [info] if "raised_exception" in info else list(info.values())
    return next((each["exception_message"] for each in causes if each["raised_exception"]), None)
