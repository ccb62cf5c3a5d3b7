"""Compares this run's figures with those last published. The list of changes grows from run to run."""

from datetime import datetime

from failcost.workspace.warehouse import Connection


def _banded(*names: str) -> list[str]:
    return [name + end for name in names for end in ("", "_low", "_high")]


RESTATED = {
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


def write_restatements(connection: Connection, figures: str | None, restatements: str | None, now: datetime) -> int:
    """Make the tables `figures` and `restatements`, given those of the last publication. Returns how many are new."""
    connection.execute(f"""
        create or replace table figures as {" union all ".join(_figures(*each) for each in RESTATED.items())};
        create or replace table restatements as
        select timestamp '{now}' as published_at, old.month, old.mode, old.column_name,
            old.figure as was, new.figure as now
        from {figures or "(from figures limit 0)"} as old
        left join figures as new
            on old.month = new.month and old.mode is not distinct from new.mode and old.column_name = new.column_name
        where new.figure is null or abs(new.figure - old.figure) > {_ROUNDING_NOISE} * abs(old.figure)
    """)
    changed = connection.execute("select count(*) from restatements").fetchall()[0][0]
    if restatements:
        connection.execute(f"insert into restatements from {restatements}")
    return changed
