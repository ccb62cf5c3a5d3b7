"""Every input of a workspace: the monthly pipeline's, then the routing study's."""

from failcost.inputs.schemas import MONTHLY_INPUTS
from failcost.routing.inputs import ROUTING_INPUTS

INPUTS = MONTHLY_INPUTS | {schema.name: schema for schema in ROUTING_INPUTS}
