"""The routing assets."""

import dagster as dg

ROUTING_ASSETS: list[dg.AssetsDefinition] = []
