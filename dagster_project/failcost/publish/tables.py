"""Every published table."""

from failcost.publish.history_tables import HISTORY_TABLES
from failcost.publish.monthly_tables import ALERTS, MONTHLY_TABLES
from failcost.publish.routing_tables import ROUTING_TABLES

TABLES = {table.name: table for table in (*MONTHLY_TABLES, *ROUTING_TABLES, ALERTS, *HISTORY_TABLES)}
