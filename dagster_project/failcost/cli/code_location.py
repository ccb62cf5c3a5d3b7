"""The code location that `failcost serve` gives to Dagster."""

import os

import dagster as dg

from failcost.cli.options import say
from failcost.cli.process import collect_garbage_rarely
from failcost.definitions import build_definitions
from failcost.orchestration.assets.build import RunOptions

collect_garbage_rarely()
options = RunOptions(say=say, verbose=bool(os.environ.get("FAILCOST_VERBOSE")))
defs = dg.Definitions.merge(
    build_definitions(os.environ["FAILCOST_WORKSPACE"], options, owns_location=True),
    dg.Definitions(executor=dg.in_process_executor),
)
