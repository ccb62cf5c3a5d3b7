"""Works out what a table's columns mean for its input."""

from failcost.inputs.context import Context
from failcost.inputs.formats.table import TextTable
from failcost.inputs.layouts.columns import Layout, plain_layout
from failcost.inputs.layouts.flags import flags_layout
from failcost.inputs.layouts.labels import labels_layout
from failcost.inputs.layouts.messages import messages_layout
from failcost.inputs.layouts.tickets import tickets_layout
from failcost.inputs.source import Source

_SPECIAL = {
    "audit": labels_layout,
    "coding": labels_layout,
    "flags": flags_layout,
    "messages": messages_layout,
    "handoffs": tickets_layout,
}


def layout_of(context: Context, source: Source, table: TextTable) -> Layout:
    return _SPECIAL.get(source.schema.name, plain_layout)(context, source, table)
