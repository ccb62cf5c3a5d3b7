"""The Dagster definitions of a workspace. The command line, the schedule and your own deployment run the same job."""

from pathlib import Path

import dagster as dg

from failcost.orchestration.build import Terminal
from failcost.orchestration.deployment import Deployment
from failcost.orchestration.graph import workspace_definitions


def build_definitions(folder: str | Path, *, name: str = "failcost", key_prefix: str | None = None) -> dg.Definitions:
    """The assets, job, schedule, sensors and resource of a workspace.

    `name` starts the name of every op, job, schedule, sensor and resource, and `key_prefix` every asset key.
    """
    return workspace_definitions(folder, Deployment(name, key_prefix), Terminal())
