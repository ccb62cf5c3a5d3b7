"""Every published table."""

from failcost.publish.history_tables import RESTATEMENTS
from failcost.publish.judge_tables import JUDGE_TABLES
from failcost.publish.monthly_tables import ALERTS, MONTHLY_TABLES
from failcost.publish.trend_tables import TREND_TABLES
from failcost.routing.tables import ROUTING_TABLES

TABLES = {
    table.name: table
    for table in (*MONTHLY_TABLES, *TREND_TABLES, *JUDGE_TABLES, *ROUTING_TABLES, ALERTS, RESTATEMENTS)
}
