"""Which of a log's roles is the user. The built-in surfaces look at users' turns, and would miss some in silence."""

from dataclasses import replace

from failcost.inputs.cells.words import as_name, one_of
from failcost.inputs.context import Context
from failcost.inputs.formats.table import Cell, TextTable
from failcost.inputs.layouts.values import filled, values_in
from failcost.inputs.questions import Ambiguity, Answer, ask, ask_all
from failcost.inputs.source import Source
from failcost.inputs.turns import ROLES
from failcost.text.formatting import plural
from failcost.text.sql import literal

_SAMPLE_ROWS = 50_000
_MOST_ROLES = 8


def as_role(source: Source, name: str) -> str:
    """SQL from a name to one of the roles, or else to itself."""
    own = {as_name(literal(said)): ROLES[role] for said, role in source.options.roles.items()}
    known = own | {literal(said): role for said, role in ROLES.items()}
    whens = " ".join(f"when {name} = {said} then '{role}'" for said, role in known.items())
    return f"case {whens} else {name} end"


def _could_be_role(said: str) -> bool:
    return len(said) <= 30 and len(said.split()) <= 2


def _ask_about_others(context: Context, source: Source, table: TextTable, cell: Cell, identity: Cell) -> None:
    """A role that mostly speaks in conversations with no user may be another word for one."""
    query = f"""
        with spoken as (
            select {identity.text} as id, {cell.text} as said, count(*) as turns
            from (from {table.relation} limit {_SAMPLE_ROWS}) group by all
        ),
        named as (select said, {as_name("said")} as name from (select distinct said from spoken)),
        roles as (
            select *, {as_role(source, "name")} as role, bool_or(role = 'user') over (partition by id) as has_user
            from spoken join named using (said)
        )
        select lower(min(said)), sum(turns) from roles where not {one_of("role", sorted(set(ROLES.values())))}
        group by name having avg(has_user::int) < 0.5 order by 2 desc, 1 limit {_MOST_ROLES}
    """
    ambiguities = [
        Ambiguity(
            f"{said!r} speaks in conversations that have no user. Who is it?",
            [
                Answer(f"The {role}", plural(turns, "turn"), roles={said: role})
                for role in ("user", "assistant", "system")
            ],
            column=cell.header,
        )
        for said, turns in context.rows(query)
        if _could_be_role(said)
    ]
    if ambiguities:
        raise ask_all(source, ambiguities)


def ask_about_roles(context: Context, source: Source, table: TextTable, cell: Cell, identity: Cell | None) -> None:
    role = as_role(source, "name")
    named = replace(table, relation=f"(select {cell.text} as said, {as_name('said')} as name from {table.relation})")
    if context.value("select " + named.any_row(f"{role} = 'user'")):
        if identity:
            _ask_about_others(context, source, table, cell, identity)
        return
    unknown = Cell(cell.header, "said")
    values = values_in(context, named.without(one_of(role, set(ROLES.values()))), [unknown])[unknown]
    if not all(map(_could_be_role, filled(values))):
        problem = "expected roles such as user and assistant, but found sentences. Name the roles' column with"
        raise source.error(f"{problem} columns.role, and the words' with columns.text.", column=cell.header)
    if filled(values):
        answers = [
            Answer(f"{said!r} is the user", plural(values[said], "turn"), roles={said: "user"})
            for said in filled(values)[:_MOST_ROLES]
        ]
        raise ask(source, "no role here is a user's, such as user or customer. Which is?", answers, column=cell.header)
