"""The published history tables."""

from failcost.publish.schema import Table

HISTORY_TABLES: tuple[Table, ...] = ()
