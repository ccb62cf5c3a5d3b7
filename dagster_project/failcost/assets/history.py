"""The history assets."""

import dagster as dg

HISTORY_ASSETS: list[dg.AssetsDefinition] = []
