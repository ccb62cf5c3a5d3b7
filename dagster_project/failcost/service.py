"""The code location that `failcost serve` gives to Dagster."""

import os

import dagster as dg

from failcost.assets.build import RunOptions
from failcost.cli.options import say
from failcost.cli.process import collect_garbage_rarely
from failcost.definitions import build_definitions

collect_garbage_rarely()
defs = dg.Definitions.merge(
    build_definitions(os.environ["FAILCOST_WORKSPACE"], RunOptions(say=say), owns_location=True),
    dg.Definitions(
        executor=dg.in_process_executor,
        loggers={"console": dg.colored_console_logger.configured({"log_level": os.environ["FAILCOST_LOG_LEVEL"]})},
    ),
)
