"""Compares this run's figures with those last published. The list of changes grows from run to run."""

import dagster as dg

from failcost.inputs.formats.parquet import read_parquet
from failcost.orchestration.assets.build import Build, BuildParam
from failcost.publish.history_tables import RESTATEMENTS
from failcost.text.formatting import plural


def _banded(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


_FIGURES = {
    "monthly_summary": [
        *("conversations", "nominated", "handoffs", "audit_size", "audit_failures", "coded_reads", "coded_failures"),
        *_banded("failure_rate", "cost"),
    ],
    "mode_rates": _banded("occurrences", "rate_of_conversations"),
    "cost_ranking": ["rank", *_banded("escalations", "cost")],
}
_ROUNDING_NOISE = 1e-9


def _figures(table: str, names: list[str]) -> str:
    mode = "null" if table == "monthly_summary" else "mode"
    values = ", ".join(f'"{name}"::double' for name in names)
    pairs = f"unnest({names}) as column_name, unnest([{values}]) as figure"
    return f"from (select month::date as month, {mode}::varchar as mode, {pairs} from {table}) where not isnan(figure)"


def _stored(build: Build, name: str, otherwise: str) -> str:
    file = build.catalog.history.get(name)
    return read_parquet([build.catalog.path(file)]) if file else f"(from {otherwise} limit 0)"


@dg.asset(deps=list(_FIGURES), description=RESTATEMENTS.comment, group_name="publication", kinds={"duckdb"})
def restatements(build: BuildParam) -> dg.MaterializeResult[None]:
    connection, catalog = build.warehouse.connection, build.catalog
    connection.execute(
        f"create temp table figures as {' union all '.join(_figures(*each) for each in _FIGURES.items())}"
    )
    connection.execute(f"""
        create table restatements as
        select timestamp '{build.started_at}' as published_at, old.month, old.mode, old.column_name,
            old.figure as was, new.figure as now
        from {_stored(build, "figures", "figures")} as old
        left join figures as new
            on old.month = new.month and old.mode is not distinct from new.mode and old.column_name = new.column_name
        where new.figure is null or abs(new.figure - old.figure) > {_ROUNDING_NOISE} * abs(old.figure)
    """)
    if changed := build.warehouse.count("restatements"):
        build.options.say(f"Restated {plural(changed, 'figure')}: see the restatements table")
    connection.execute(f"insert into restatements from {_stored(build, 'restatements', 'restatements')}")
    for name in ("figures", "restatements"):
        catalog.history[name] = catalog.store(connection, "history", f"from {name}")[0]
    return dg.MaterializeResult(metadata={"dagster/row_count": build.warehouse.count("restatements"), "new": changed})
