"""Every routing table's rows, from the staged inputs."""

from collections.abc import Iterator

import pandas as pd

from failcost.inputs.context import Context
from failcost.inputs.files import sources_of
from failcost.inputs.formats.grid import drop_scratch_tables
from failcost.inputs.reader import rows_where
from failcost.routing import costs, mixups
from failcost.routing.checklist import checklist
from failcost.routing.decision import decision, ranges
from failcost.routing.inputs import ROUTING_EXAMPLES
from failcost.routing.intents import Intents
from failcost.routing.study import load_studies
from failcost.workspace.folder import Workspace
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


def _examples(connection: Connection, workspace: Workspace) -> str:
    """SQL for the training messages. Text is never stored, so it is read from the sources again."""
    context = Context(connection, workspace.settings)
    tables = [rows_where(context, source, "true") for source in sources_of(workspace, ROUTING_EXAMPLES)]
    rows = [f"select intent, text from {table}" for table in tables]
    return " union all ".join(rows) or "select '' as intent, '' as text where false"


def routing_frames(connection: Connection, workspace: Workspace) -> Iterator[tuple[str, pd.DataFrame]]:
    """A table's name and one evaluation's rows. A frame leaves out the columns that are unknown."""
    intents = Intents.load(connection, workspace.settings.routing.hand_off_intents)
    pairs = mixups.similar_pairs(connection, _examples(connection, workspace))
    drop_scratch_tables(connection)
    study = None
    for study in load_studies(connection, intents, workspace.settings):
        for table, frame_of in _FRAMES.items():
            yield table, frame_of(study).assign(evaluation=study.name)
        if pairs:
            yield "routing_similar_intents", mixups.similar_intents(pairs, intents, study).assign(evaluation=study.name)
    if pairs and study is None:
        yield "routing_similar_intents", mixups.similar_intents(pairs, intents, None).assign(evaluation="default")
