"""The `keep` and `drop` settings, and what happens when nothing is left."""

from failcost.inputs.cells.words import matches
from failcost.inputs.context import Context
from failcost.inputs.formats.table import TextTable
from failcost.inputs.source import Source, toml
from failcost.text.formatting import plural, some_of


def filtered(source: Source, table: TextTable) -> TextTable:
    for verb, filters, negation in (("keep", source.options.keep, "not"), ("drop", source.options.drop, "")):
        for name, patterns in filters.items():
            if not (cell := table.find(name)):
                problem = f"`{verb}` names this column, but the file has: {some_of(table.headers, 40)}."
                if source.options.format == "langfuse" and "queue" in name.lower():
                    problem += " Only Langfuse's API names a score's queue: pull it with `server`, or filter on `name`."
                raise source.error(problem, column=name)
            table = table.without(f"{negation} {matches(cell.text, patterns)}", f"by {verb}.{name} = {toml(patterns)}")
    return table


def refuse_no_rows(context: Context, source: Source, before: TextTable, after: TextTable) -> None:
    """One file among many may well give nothing. A source on its own that does has been misunderstood."""
    if not source.is_alone or after.relation == before.relation or context.value(f"select {after.any_row()}"):
        return
    if context.value(f"select {before.any_row()}"):
        counts = ((context.value(query), why) for why, query in after.skipped.items())
        reasons = "; ".join(f"{plural(rows, 'row')} {why}" for rows, why in counts if rows)
        left_out = f" Left out: {reasons}." * bool(reasons)
        raise source.error(f"it gives no {source.schema.name}.{left_out} Correct its settings, or remove it.")
