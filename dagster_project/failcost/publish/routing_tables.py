"""The published routing tables."""

from failcost.publish.schema import Table

ROUTING_TABLES: tuple[Table, ...] = ()
