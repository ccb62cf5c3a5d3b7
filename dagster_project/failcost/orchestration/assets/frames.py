"""Who each sample could have chosen, joined to the traffic. The tables are made together, because they must agree."""

from failcost.orchestration.stamps import digest
from failcost.orchestration.steps import Asset, Results, Step, StepRun
from failcost.sampling.frames import FrameJoin
from failcost.sampling.records import SHEET_FRAMES

_PARENTS = [
    *("reads", "read_segments", "raw/draws"),
    *("int_traffic_cells", "int_conversation_facts", "int_period_facts", "int_segment_values"),
]
TABLES = {
    "frame_cells": "The traffic of each month that has reads, counted by the frames that hold it.",
    "frame_strata": "The frames and strata behind each signature of frame_cells.",
    "frame_segments": "The same traffic, counted by signature and segment.",
    "read_cells": "The cell of each conversation that a sheet or a draw names.",
    "draw_steps": "Each time that a draw was made or extended.",
    "draw_rows": "The conversations that each draw chose, in reading order.",
}


def _join(run: StepRun) -> Results:
    run.wanted = {asset.name: asset for asset in run.step.assets}
    run.build.stamps.withdraw(run.wanted)
    published = run.kept(SHEET_FRAMES).get(SHEET_FRAMES)
    FrameJoin(run.connection, run.build.workspace).run(published, from_nothing=run.build.options.force)
    run.keep({SHEET_FRAMES: f"from {SHEET_FRAMES} order by all"})
    state = digest(run.connection.execute("from frame_states order by all").fetchall())
    yield from (run.described(name, state) for name in run.wanted)


STEP = Step("frames", [Asset(name, _PARENTS, text, "frames", ["duckdb"]) for name, text in TABLES.items()], _join)
