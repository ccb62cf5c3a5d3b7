"""What one run is told. All of it is Dagster run config, on the workspace's resource."""

from dataclasses import dataclass

import dagster as dg

from failcost.history.updating import Instructions


@dataclass(frozen=True)
class RunOptions(Instructions):
    force: bool = False
    verbose: bool = False
    engine: str | None = None
    spark_master: str | None = None


def _one_of(name: str, *values: str) -> dg.Enum:
    return dg.Enum(name, [dg.EnumValue(value) for value in values])


CONFIG_SCHEMA = {
    name: dg.Field(kind, is_required=False, description=description)
    for name, kind, description in (
        ("force", bool, "Build every table again, and count all traffic again."),
        ("verbose", bool, "Show dbt's and Spark's logs."),
        ("engine", _one_of("FailcostEngine", "duckdb", "spark"), "What counts the traffic. Default: the setting."),
        ("spark_master", str, "Spark's master. Default: the setting."),
        ("missing_rows", _one_of("FailcostAnswer", "keep", "withdraw"), "The answer about rows that a file has lost."),
        ("undo", int, "A version to take back."),
        ("forget_month", str, "A month to erase for good, as YYYY-MM."),
        ("forget_file", str, "A source whose earlier rows are to be erased for good."),
    )
}
