"""Which rows of `raw.handoffs` count, by dbt's own rule, and the question that only all the files together raise."""

from failcost.errors import InputError
from failcost.settings import Settings
from failcost.workspace.bundled import dbt_files
from failcost.workspace.warehouse import Connection

_ANY_LEFT_OUT = "from raw.handoffs where handed_off is null limit 1"


def standing_handoffs(rows_are: str | None) -> str:
    import jinja2  # most runs never need it

    macro = next(path for path in dbt_files() if path.name == "standing_handoffs.sql").read_text(encoding="utf-8")
    template = jinja2.Template(macro + "({{ standing_handoffs('raw.handoffs') }})")
    return template.render(var={"handoff_rows_are": rows_are}.get)


def refuse_two_readings(connection: Connection, settings: Settings) -> None:
    """A later row that a filter leaves out may correct its ticket, or may be only what happened to it next."""
    if settings.input("handoffs").rows_are or not connection.execute(_ANY_LEFT_OUT).fetchall():
        return
    counts = (
        f"(select count(distinct conversation_id) from {standing_handoffs(each)})" for each in ("versions", "events")
    )
    ((versions, events),) = connection.execute(f"select {', '.join(counts)}").fetchall()
    if versions != events:
        raise InputError(
            "failcost.toml",
            "some tickets that count have a later row that is left out. Say under [inputs.handoffs] what the rows are. "
            f'With rows_are = "versions", the later row corrects the ticket, and the handoffs are {versions:,}. '
            f'With rows_are = "events", it changes nothing, and they are {events:,}.',
        )
