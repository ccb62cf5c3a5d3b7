"""Packs dashboard.toml as a zip that Superset imports: python superset/bundle.py DIR/failcost.duckdb dashboard.zip"""

import argparse
import json
import tomllib
import uuid
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Document = dict[str, Any]
_NO_CACHE = -1
_GRID_WIDTH = 12
_NUMBER_FORMATS = {"cost": ",.2~r", "cost_low": ",.2~r", "cost_high": ",.2~r"}
_SHARES = [name + end for name in ("rate", "recall", "precision") for end in ("", "_low", "_high")]
_SHARES += ["max_rate", "flag_rate", "expected_flag_rate", "judged_share", "break_even_recall"]
_NUMBER_FORMATS |= dict.fromkeys(_SHARES, ".2~p")


def _id(*names: str) -> str:
    """The same on every call, so that a second import updates the first."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, "/".join(("failcost", *names))))


def _column(name: str, chart: Document) -> Document:
    is_number = name in chart.get("y", []) or name in _NUMBER_FORMATS or name.endswith("rank")
    kind = "DATE" if name == "month" else "DOUBLE" if is_number else "VARCHAR"
    return {"column_name": name, "type": kind, "is_dttm": name == "month", "groupby": True, "filterable": True}


def _dataset(name: str, chart: Document) -> Document:
    return {
        "table_name": name,
        "uuid": _id("dataset", name),
        "database_uuid": _id("database"),
        "schema": "main",
        "sql": chart["sql"],
        "cache_timeout": _NO_CACHE,
        "columns": [_column(each, chart) for each in chart.get("columns") or [chart["x"], *chart["y"]]],
        "metrics": [],
    }


def _table(chart: Document) -> Document:
    first = chart["columns"][0]
    formats = {name: {"d3NumberFormat": text, "d3SmallNumberFormat": text} for name, text in _NUMBER_FORMATS.items()}
    return {
        "viz_type": "table",
        "query_mode": "raw",
        "all_columns": chart["columns"],
        "order_by_cols": [json.dumps([first, first != "month"])],
        "column_config": formats,
        "table_timestamp_format": "%Y-%m",
        "show_cell_bars": False,
        "allow_render_html": False,
        "row_limit": 1000,
    }


def _drawing(chart: Document) -> Document:
    metrics = [
        {"expressionType": "SQL", "sqlExpression": f"max({name})", "label": name, "hasCustomLabel": True}
        for name in chart["y"]
    ]
    bars = {"orientation": "horizontal", "show_value": True, "x_axis_sort": chart["y"][0], "x_axis_sort_asc": True}
    lines = {"markerEnabled": True, "x_axis_time_format": "%Y-%m", "time_grain_sqla": "P1M"}
    return {
        "viz_type": f"echarts_timeseries_{chart['kind']}",
        "x_axis": chart["x"],
        "metrics": metrics,
        "groupby": [],
        "y_axis_format": chart["format"],
        "show_legend": len(metrics) > 1,
        "row_limit": 1000,
        **(bars if chart["kind"] == "bar" else lines),
    }


def _layout(charts: dict[str, Document]) -> Document:
    grid: Document = {"type": "GRID", "id": "GRID_ID", "children": []}
    layout = {
        "DASHBOARD_VERSION_KEY": "v2",
        "ROOT_ID": {"type": "ROOT", "id": "ROOT_ID", "children": ["GRID_ID"]},
        "GRID_ID": grid,
    }
    filled = 0
    for number, (name, chart) in enumerate(charts.items(), 1):
        row, cell = f"ROW-{filled // _GRID_WIDTH}", f"CHART-{number}"
        if row not in layout:
            layout[row] = {"type": "ROW", "id": row, "children": [], "meta": {"background": "BACKGROUND_TRANSPARENT"}}
            grid["children"].append(row)
        width = _GRID_WIDTH if chart.get("wide") else _GRID_WIDTH // 2
        meta = {"chartId": number, "uuid": _id("chart", name), "width": width, "height": 44}
        layout[cell] = {"type": "CHART", "id": cell, "children": [], "meta": meta}
        layout[row]["children"].append(cell)
        filled += width
    return layout


def documents(database: Path) -> Iterator[tuple[str, Document]]:
    declared = tomllib.loads(Path(__file__).with_name("dashboard.toml").read_text(encoding="utf-8"))
    charts = {f"failcost_{number}": chart for number, chart in enumerate(declared["charts"], 1)}
    yield "metadata", {"type": "Dashboard"}
    connection = {"database_name": "failcost", "uuid": _id("database"), "sqlalchemy_uri": f"duckdb:///{database}"}
    read_only = {"engine_params": {"connect_args": {"read_only": True}}}
    yield "databases/failcost", {**connection, "expose_in_sqllab": True, "extra": read_only}
    for name, chart in charts.items():
        params = _drawing(chart) if "x" in chart else _table(chart)
        about = {"slice_name": chart["title"], "uuid": _id("chart", name), "dataset_uuid": _id("dataset", name)}
        yield f"datasets/failcost/{name}", _dataset(name, chart)
        yield f"charts/{name}", {**about, "viz_type": params["viz_type"], "params": params}
    about = {"dashboard_title": declared["title"], "slug": "failcost", "uuid": _id("dashboard"), "published": True}
    drawn = [name for chart in charts.values() for name in chart.get("y", [])]
    colours = {name: "#b8c4d6" if name.endswith(("_low", "_high")) else "#1f4e8c" for name in drawn}
    metadata = {"cross_filters_enabled": False, "label_colors": colours}
    yield "dashboards/failcost", {**about, "position": _layout(charts), "metadata": metadata}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="failcost.duckdb, as Superset sees it")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    with zipfile.ZipFile(arguments.output, "w") as bundle:
        for name, document in documents(arguments.database.absolute()):
            # JSON is YAML.
            bundle.writestr(f"failcost/{name}.yaml", json.dumps({**document, "version": "1.0.0"}, indent=1))


if __name__ == "__main__":
    main()
