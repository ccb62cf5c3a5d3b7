"""The code location that `failcost serve` gives to Dagster."""

import os

import dagster as dg

from failcost.cli.options import say
from failcost.cli.process import collect_garbage_rarely
from failcost.orchestration.build import Terminal
from failcost.orchestration.deployment import Deployment
from failcost.orchestration.graph import workspace_definitions

collect_garbage_rarely()
level = "DEBUG" if os.environ.get("FAILCOST_VERBOSE") else "WARNING"
defs = dg.Definitions.merge(
    workspace_definitions(os.environ["FAILCOST_WORKSPACE"], Deployment(), Terminal(say), level),
    dg.Definitions(executor=dg.in_process_executor),
)
