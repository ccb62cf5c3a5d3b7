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
# The UI has no sign-in, so it offers nothing that cannot be taken back.
deployment = Deployment(refused_options=("forget_month", "forget_file"))
defs = dg.Definitions.merge(
    workspace_definitions(os.environ["FAILCOST_WORKSPACE"], deployment, Terminal(say), level),
    dg.Definitions(executor=dg.in_process_executor),
)
