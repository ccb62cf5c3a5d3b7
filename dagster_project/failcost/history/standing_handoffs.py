"""Which rows of `raw.handoffs` count, by dbt's own rule, and the questions that only all the files together raise."""

from failcost.errors import InputError
from failcost.history.keys import ticket
from failcost.settings import Settings
from failcost.workspace.bundled import dbt_files
from failcost.workspace.warehouse import Connection

_ANY_LEFT_OUT = "from raw.handoffs where handed_off is null limit 1"


def standing_handoffs(rows_are: str | None) -> str:
    import jinja2  # most runs never need it

    macro = next(path for path in dbt_files() if path.name == "standing_handoffs.sql").read_text(encoding="utf-8")
    template = jinja2.Template(macro + "({{ standing_handoffs('raw.handoffs') }})")
    return template.render(var={"handoff_rows_are": rows_are}.get)


def refuse_ties(connection: Connection, settings: Settings) -> None:
    """Two versions of a ticket that disagree, with nothing to say which is newer."""
    if settings.input("handoffs").rows_are == "events":
        return
    query = f"""
        with versions as (select *, {ticket("ticket_id")} as ticket from raw.handoffs where ticket_id is not null),
        newest as (
            from versions semi join (from versions where handed_off is not true) using (conversation_id, ticket)
            qualify rank() over (partition by conversation_id, ticket order by updated_at desc, arrived_in_run desc) = 1
        )
        select ticket, min(source_file) filter (handed_off), min(source_file) filter (handed_off is not true) as other
        from newest group by conversation_id, ticket having bool_or(handed_off) and other is not null
        order by all limit 1
    """
    for name, counting, other in connection.execute(query).fetchall():
        raise InputError(
            other,
            f"ticket {name} is no handoff here and is one in {counting}, and nothing says which row is newer. "
            "Give the rows an updated_at, or add the files one run at a time, oldest first. If one row is enough to "
            'make a handoff, set rows_are = "events" under [inputs.handoffs].',
        )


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
