"""Other tools' exports, each as a thin mapping onto the common reader."""

from failcost.inputs.context import Context
from failcost.inputs.exports import (
    braintrust,
    intercom,
    label_studio,
    langfuse,
    langsmith,
    opentelemetry,
    phoenix,
    zendesk,
)
from failcost.inputs.exports.export import Export, ExportRows, Signatures
from failcost.inputs.filters import filtered, refuse_no_rows
from failcost.inputs.formats.table import TextTable
from failcost.inputs.layouts.labels import names_labels
from failcost.inputs.questions import Answer, ask
from failcost.inputs.schemas import TRAFFIC
from failcost.inputs.source import Source

EXPORTS: dict[str, Export] = {
    "langfuse": langfuse.EXPORT,
    "phoenix": phoenix.EXPORT,
    "langsmith": langsmith.EXPORT,
    "braintrust": braintrust.EXPORT,
    "opentelemetry": opentelemetry.EXPORT,
    "zendesk": zendesk.EXPORT,
    "intercom": intercom.EXPORT,
    "label_studio": label_studio.EXPORT,
}


def _looks_like(table: TextTable, signatures: Signatures) -> bool:
    return any(all(table.named(header) for header in headers) for headers in signatures)


def _is_labelled_spans(source: Source, table: TextTable, export: Export) -> bool:
    is_spans = _looks_like(table, export.span_signatures) and not _looks_like(table, export.signatures)
    return source.schema.role == "label" and is_spans and names_labels(source, table)


def _refuse_unnamed_export(source: Source, table: TextTable) -> None:
    """Read as a plain table, an export gives wrong counts: LangSmith's session_id, for one, is the project."""
    is_mapped = "conversation_id" in source.options.columns or source.options.link or table.named("conversation_id")
    if is_mapped and source.schema.role == "log":
        return
    for name, export in EXPORTS.items():
        looks_so = _looks_like(table, export.signatures + export.span_signatures)
        if looks_so and source.schema.name in export.inputs and not _is_labelled_spans(source, table, export):
            raise ask(
                source, f"this looks like an export from {export.title}. Is it?", [Answer("It is", "", format=name)]
            )


def _refuse_default_limit(context: Context, source: Source, table: TextTable, export: Export) -> None:
    options, limit = source.options, export.default_limit(table)
    if not limit or options.complete or options.is_fetched or table.is_reply:
        return
    if context.value(f"select count(*) from (from {table.relation} limit {limit + 1})") == limit:
        raise source.error(
            f"it has exactly {limit:,} rows, which is where {export.title} stops by default. Export again with a "
            "higher limit or in shorter periods, or pull with `server`. If that is all, set complete = true."
        )


def shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    export = EXPORTS.get(source.options.format or "")
    if not export:
        _refuse_unnamed_export(source, table)
    if not export or _is_labelled_spans(source, table, export):
        kept = filtered(source, table)
        refuse_no_rows(context, source, table, kept)
        return ExportRows(source, kept, names_traces=bool(export))
    _refuse_default_limit(context, source, table, export)
    flat = export.flatten(context, source, table)
    kept = filtered(source, flat)
    shaped = export.shape(context, source, kept)
    # A tool's scores may hold no label yet, and a pull of them nothing at all.
    if source.schema in TRAFFIC or not (source.options.server or source.schema.role == "label"):
        refuse_no_rows(context, source, table, shaped.table)
    elif not source.options.server:
        refuse_no_rows(context, source, flat, kept)
    return shaped
