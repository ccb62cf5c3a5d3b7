"""Other tools' exports, each as a thin mapping onto the common reader."""

from failcost.inputs.context import Context
from failcost.inputs.exports import intercom, label_studio, langfuse, langsmith, opentelemetry, phoenix, zendesk
from failcost.inputs.exports.export import Export, ExportRows
from failcost.inputs.filters import filtered
from failcost.inputs.formats.table import TextTable
from failcost.inputs.source import Source

EXPORTS: dict[str, Export] = {
    "langfuse": langfuse.EXPORT,
    "phoenix": phoenix.EXPORT,
    "langsmith": langsmith.EXPORT,
    "opentelemetry": opentelemetry.EXPORT,
    "zendesk": zendesk.EXPORT,
    "intercom": intercom.EXPORT,
    "label_studio": label_studio.EXPORT,
}


def _refuse_unnamed_export(source: Source, table: TextTable) -> None:
    """Read as a plain table, an export gives wrong counts: LangSmith's session_id, for one, is the project."""
    is_mapped = "conversation_id" in source.options.columns or source.options.link or table.named("conversation_id")
    for name, export in EXPORTS.items():
        looks_so = any(all(table.named(header) for header in headers) for headers in export.signatures)
        if looks_so and source.schema.name in export.inputs and not (is_mapped and source.schema.role == "log"):
            raise source.error(f"this looks like an export from {export.title}. Say so.", setting=f'format = "{name}"')


def shape(context: Context, source: Source, table: TextTable) -> ExportRows:
    if not source.options.format:
        _refuse_unnamed_export(source, table)
        return ExportRows(source, filtered(source, table))
    export = EXPORTS[source.options.format]
    return export.shape(context, source, filtered(source, export.flatten(context, source, table)))
