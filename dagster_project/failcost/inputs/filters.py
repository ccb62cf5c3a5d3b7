"""The `keep` and `drop` settings, and what happens when nothing is left."""

from dataclasses import replace

from failcost.inputs.cells.words import matches
from failcost.inputs.context import Context
from failcost.inputs.formats.table import TextTable
from failcost.inputs.source import Source, toml
from failcost.text.formatting import plural, some_of

LEFT_OUT_HEADER = "failcost left out"


def set_aside(table: TextTable, condition: str, why: str) -> TextTable:
    """Marks the tickets that are left out. They stay, since each may be a newer version of one that counted."""
    before = f"{table.text(LEFT_OUT_HEADER)} is not null"
    marked = {LEFT_OUT_HEADER: f"if({before} or coalesce({condition}, false), 'yes', null)"}
    return table.noting(f"({condition}) and not ({before})", why).with_cells(marked)


def kept_rows(table: TextTable) -> TextTable:
    """Less those that are set aside."""
    if not (mark := table.find(LEFT_OUT_HEADER)):
        return table
    return replace(table.without(f"{mark.text} is not null"), cells=tuple(c for c in table.cells if c != mark))


def filtered(source: Source, table: TextTable) -> TextTable:
    leave_out = set_aside if source.schema.name == "handoffs" else TextTable.without
    for verb, filters, negation in (("keep", source.options.keep, "not"), ("drop", source.options.drop, "")):
        for name, patterns in filters.items():
            if not (cell := table.find(name)):
                problem = f"`{verb}` names this column, but the file has: {some_of(kept_rows(table).headers, 40)}."
                if source.options.format == "langfuse" and "queue" in name.lower():
                    problem += " Only Langfuse's API names a score's queue: pull it with `server`, or filter on `name`."
                raise source.error(problem, column=name)
            table = leave_out(
                table, f"{negation} {matches(cell.text, patterns)}", f"by {verb}.{name} = {toml(patterns)}"
            )
    return table


def refuse_no_rows(context: Context, source: Source, before: TextTable, after: TextTable) -> None:
    """One file among many may well give nothing. A source on its own that does has been misunderstood."""
    before, after = kept_rows(before), kept_rows(after)
    if not source.is_alone or after.relation == before.relation or context.value(f"select {after.any_row()}"):
        return
    if context.value(f"select {before.any_row()}"):
        counts = {why: rows for why, query in after.skipped.items() if (rows := context.value(query))}
        is_further_tickets = source.schema.name == "handoffs" and source.entry is not None
        if is_further_tickets and counts and all(why.startswith("by drop.") for why in counts):
            return  # they may all be corrections of another source's
        reasons = "; ".join(f"{plural(rows, 'row')} {why}" for why, rows in counts.items())
        left_out = f" Left out: {reasons}." * bool(reasons)
        raise source.error(f"it gives no {source.schema.name}.{left_out} Correct its settings, or remove it.")
