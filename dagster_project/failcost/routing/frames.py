"""Every routing table's rows, from the staged inputs."""

from collections.abc import Iterator

import pandas as pd

from failcost.routing import costs, mixups
from failcost.routing.checklist import checklist
from failcost.routing.decision import decision, ranges
from failcost.routing.intents import Intents
from failcost.routing.study import load_studies
from failcost.settings import Settings
from failcost.workspace.warehouse import Connection

_FRAMES = {
    "routing_costs": costs.costs,
    "routing_break_even": costs.break_even,
    "routing_winners": costs.winners,
    "routing_second_stage": costs.second_stage,
    "routing_decision": decision,
    "routing_ranges": ranges,
    "routing_mixups": mixups.mixups,
    "routing_checklist": checklist,
}


def routing_frames(connection: Connection, settings: Settings) -> Iterator[tuple[str, pd.DataFrame]]:
    """A table's name and one evaluation's rows. A frame leaves out the columns that are unknown."""
    intents = Intents.load(connection)
    pairs = mixups.similar_pairs(connection)
    study = None
    for study in load_studies(connection, intents, settings):
        for table, frame_of in _FRAMES.items():
            yield table, frame_of(study).assign(evaluation=study.name)
        if pairs:
            yield "routing_similar_intents", mixups.similar_intents(pairs, intents, study).assign(evaluation=study.name)
    if pairs and study is None:
        yield "routing_similar_intents", mixups.similar_intents(pairs, intents, None).assign(evaluation="default")
