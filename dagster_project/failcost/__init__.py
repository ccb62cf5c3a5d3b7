"""Turns counts of an AI assistant's failures into rates, money and honest bands.

`failcost.stats` works on counts, `failcost.notebook` on data frames, and `failcost.pipeline` runs a workspace.
"""
