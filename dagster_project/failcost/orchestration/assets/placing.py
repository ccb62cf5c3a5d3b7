"""Gives the assets the names that they have in a deployment, and the row counts and previews that its UI shows."""

import inspect
import re
from collections.abc import Iterator, Sequence
from typing import Any

import dagster as dg

from failcost.orchestration.assets.build import Build, Results
from failcost.publish.tables import TABLES
from failcost.text.sql import identifier

_PREVIEW_ROWS = 5


def _cell(value: object) -> str:
    """In Markdown, where users' text must not become a link or an image."""
    text = f"{value:.6g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
    return "" if value is None else f"`{re.sub(r'[`|]', ' ', ' '.join(text.split()))}`"


def _described(build: Build, table: str) -> dict[str, Any]:
    """Only published tables are previewed: Dagster's history must hold no conversation text."""
    connection = build.warehouse.connection
    if table not in TABLES:
        return {}
    fields = [field.name for field in TABLES[table].fields if field.name != "published_at"]
    newest = "month desc" if "month" in fields else "1"
    query = f"select {', '.join(map(identifier, fields))} from {table} order by {newest} limit {_PREVIEW_ROWS}"
    rows = [fields, ["---"] * len(fields), *(map(_cell, row) for row in connection.execute(query).fetchall())]
    return {"preview": dg.MetadataValue.md("\n".join(f"| {' | '.join(row)} |" for row in rows))}


def _row_counts(build: Build) -> dict[str, int | None]:
    """None for a view, because counting one would read the traffic again."""
    relations = """
        select table_name, estimated_size from duckdb_tables() where schema_name = 'main' and not temporary
        union all select view_name, null from duckdb_views() where schema_name = 'main' and not internal
    """
    return dict(build.warehouse.connection.execute(relations).fetchall())


def place(assets: dg.AssetsDefinition, name: str, key_prefix: Sequence[str]) -> dg.AssetsDefinition:
    """The same step, with `name` before its op and its resource, and `key_prefix` before its assets' keys."""
    compute = assets.op.compute_fn.decorated_fn  # type: ignore[union-attr]
    takes_context, resource = "context" in inspect.signature(compute).parameters, f"{name}_build"
    keys = {key: key.with_prefix(key_prefix) for key in (*assets.keys, *assets.dependency_keys)}

    def placed_spec(spec: dg.AssetSpec) -> dg.AssetSpec:
        columns = {}
        if table := TABLES.get(spec.key.to_user_string()):
            described = [dg.TableColumn(field.name, field.sql_type, field.comment) for field in table.fields]
            columns = {"dagster/column_schema": dg.TableSchema(described)}
        deps = [keys[dep.asset_key] for dep in spec.deps]
        return spec.replace_attributes(key=keys[spec.key], deps=deps, metadata={**spec.metadata, **columns})

    def placed_check(spec: dg.AssetCheckSpec) -> dg.AssetCheckSpec:
        return dg.AssetCheckSpec(
            spec.name,
            asset=keys[spec.asset_key],
            description=spec.description,
            additional_deps=[keys[dep.asset_key] for dep in spec.additional_deps],
            blocking=spec.blocking,
            metadata=spec.metadata,
        )

    @dg.multi_asset(
        name=f"{name}_{assets.op.name}",
        specs=[placed_spec(spec) for spec in assets.specs],
        check_specs=[placed_check(spec) for spec in assets.check_specs],
        can_subset=assets.can_subset,
        required_resource_keys={resource},
    )
    def step(context: dg.AssetExecutionContext) -> Results:
        build: Build = getattr(context.resources, resource)
        results = compute(context, build) if takes_context else compute(build)
        counts: dict[str, int | None] = {}
        for result in results if isinstance(results, Iterator) else [results]:
            # A step that names no key has one asset. One that asked its context has the placed key already.
            key = result.asset_key or next(iter(assets.keys))
            result = result._replace(asset_key=keys.get(key, key))
            if isinstance(result, dg.MaterializeResult):
                table = "/".join(result.asset_key.path[len(key_prefix) :])  # type: ignore[union-attr]
                metadata = {**(result.metadata or {}), **_described(build, table)}
                if "dagster/row_count" not in metadata and takes_context:
                    counts = counts if table in counts else _row_counts(build)
                    metadata |= {"dagster/row_count": counts[table]} if counts.get(table) is not None else {}
                result = result._replace(metadata=metadata)
            yield result

    return step
