"""Makes views of plain dbt models without dbt, which takes seconds to start. `failcost check` votes with them."""

import jinja2

from failcost.workspace.bundled import dbt_files
from failcost.workspace.warehouse import Connection


def create_model_view(connection: Connection, name: str) -> str:
    """And those of the models that it refers to. They may use `ref` and `source`, and no macro."""
    path = next(path for path in dbt_files() if path.name == f"{name}.sql")
    query = jinja2.Template(path.read_text(encoding="utf-8"), undefined=jinja2.StrictUndefined).render(
        ref=lambda other: create_model_view(connection, other), source=lambda schema, table: f"{schema}.{table}"
    )
    connection.execute(f"create or replace view {name} as {query}")
    return name
