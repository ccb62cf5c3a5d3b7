"""How a published table is declared. The declaration gives its types, comments and docs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TableColumn:
    name: str
    sql_type: str
    comment: str


@dataclass(frozen=True)
class Table:
    name: str
    comment: str
    key: tuple[TableColumn, ...]
    values: tuple[TableColumn, ...]

    @property
    def fields(self) -> tuple[TableColumn, ...]:
        return self.key + self.values


def text(name: str, comment: str) -> TableColumn:
    return TableColumn(name, "varchar", comment)


def count(name: str, comment: str) -> TableColumn:
    return TableColumn(name, "bigint", comment)


def number(name: str, comment: str) -> TableColumn:
    return TableColumn(name, "double", comment)


def yes_no(name: str, comment: str) -> TableColumn:
    return TableColumn(name, "boolean", comment)


def day(name: str, comment: str) -> TableColumn:
    return TableColumn(name, "date", comment)


def band(name: str, comment: str) -> tuple[TableColumn, ...]:
    return (
        number(name, comment),
        number(f"{name}_low", f"The low end of the band of {name}."),
        number(f"{name}_high", f"The high end of the band of {name}."),
    )


UNCLASSIFIED = "unclassified"  # the mode of a failure that has none yet
MONTH = day("month", "The first day of the month in which the conversations started.")
MODE = text("mode", "The failure mode, under its current name.")
PUBLISHED_AT = TableColumn("published_at", "timestamp", "When the run published, in UTC.")
