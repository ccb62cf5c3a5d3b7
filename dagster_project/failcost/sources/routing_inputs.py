"""The inputs of a routing study."""

from failcost.sources.schema import InputSchema

ROUTING_INPUTS: tuple[InputSchema, ...] = ()
