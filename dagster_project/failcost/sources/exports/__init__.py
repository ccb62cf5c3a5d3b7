"""Other tools' exports, each as a thin mapping onto the common reader."""

from failcost.sources.context import Context
from failcost.sources.exports.shaped import Shaped
from failcost.sources.filters import filtered
from failcost.sources.formats.table import TextTable
from failcost.sources.source import Source


def shape(context: Context, source: Source, table: TextTable) -> Shaped:
    return Shaped(source, filtered(source, table))
