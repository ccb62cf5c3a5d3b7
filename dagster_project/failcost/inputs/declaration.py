"""How an input is declared. One declaration drives reading, checks, templates and docs."""

from dataclasses import dataclass
from typing import Literal

KindName = Literal[
    "id", "text", "name", "names", "category", "time", "date", "amount", "number", "fraction", "boolean", "verdict",
    "choice", "score", "segment",
]  # fmt: skip


@dataclass(frozen=True)
class Column:
    name: str
    kind: KindName
    description: str
    required: bool = False  # the header must be there
    filled: bool = False  # and no cell may be blank
    choices: tuple[str, ...] = ()
    landed: bool = True  # conversation text is read but never stored
    aliases: tuple[str, ...] = ()  # other headers that mean the same
    last_resorts: tuple[str, ...] = ()  # headers that mean it only when no better one is there
    vouches: bool = False  # text whose mere presence backs a figure, so `n/a` must not count as any


@dataclass(frozen=True)
class Constraint:
    """A rule across cells or rows of a small input.

    `violations` is SQL over `raw.<input>` that yields source_file, source_row and problem.
    """

    column: str
    violations: str


@dataclass(frozen=True)
class InputSchema:
    name: str
    role: Literal["log", "label", "table"]  # logs are traffic-sized, and keep no row numbers
    description: str
    columns: tuple[Column, ...]
    constraints: tuple[Constraint, ...] = ()
    needs_one_of: tuple[str, ...] = ()

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @property
    def time_column(self) -> str | None:
        """What dates a log's rows."""
        return next((c.name for c in self.columns if c.kind == "time" and self.role == "log"), None)


def key(
    name: str,
    kind: KindName,
    description: str,
    choices: tuple[str, ...] = (),
    *,
    aliases: tuple[str, ...] = (),
    last_resorts: tuple[str, ...] = (),
) -> Column:
    return Column(name, kind, description, True, True, choices, aliases=aliases, last_resorts=last_resorts)


def row_rule(table: str, column: str, wrong_when: str, problem: str) -> Constraint:
    """`wrong_when` is a SQL condition on one row; `problem` is plain words."""
    quoted = problem.replace("'", "''")
    return Constraint(column, f"select source_file, source_row, '{quoted}' from raw.{table} where {wrong_when}")


def one_row_per(table: str, *keys: str) -> Constraint:
    """Repeated rows are harmless; two different rows for one key are ambiguous."""
    names = ", ".join(keys)
    return Constraint(
        keys[0],
        f"""
        with contents as (
            select *, row(*columns(* exclude (source_file, source_row, source_modified_at))) as content
            from raw.{table}
        )
        select source_file, source_row,
            concat_ws(' ', {names}) || ' has different values in ' || first(source_file) over same_key
            || ', row ' || first(source_row) over same_key || '. Keep one of the two.'
        from contents
        window same_key as (partition by {names} order by source_file, source_row)
        qualify content is distinct from first(content) over same_key
        """,
    )
