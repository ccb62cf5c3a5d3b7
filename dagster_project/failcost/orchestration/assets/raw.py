"""One asset for each input, with a blocking check against its schema."""

import uuid

from failcost.errors import FailcostError, InputError
from failcost.history.catalog import sweep
from failcost.history.records import InputHistory
from failcost.history.remarks import remarks, size
from failcost.history.updating import NO_TRAFFIC, Update, has_traffic
from failcost.inputs.declaration import InputSchema
from failcost.inputs.files import stray_files
from failcost.inputs.options import check_input_settings
from failcost.inputs.schemas import TRAFFIC
from failcost.orchestration import freshness
from failcost.orchestration.draft import Draft
from failcost.orchestration.intake import load_draws
from failcost.orchestration.registry import INPUTS
from failcost.orchestration.stamps import digest
from failcost.orchestration.steps import Asset, Built, Check, Checked, OutOfDateError, Results, Step, StepRun
from failcost.text.formatting import some_of

DRAWS = "raw/draws"
_CHECK = "fits_schema"


def _parents(schema: InputSchema) -> list[str]:
    """The traffic dates the other logs and the labels. A sheet is read with the known modes and the draws."""
    names = [each.name for each in TRAFFIC if schema.role != "table" and schema not in TRAFFIC]
    names += ["modes", "costs", "adjustments", "draws"] * (schema.role == "label")
    return [f"raw/{name}" for name in names + ["routing_intents"] * (schema.name == "routing_predictions")]


def _text_state(schema: InputSchema, history: InputHistory) -> object:
    """A step reads the text of such a table from its sources, so an edit to the text alone must count as a change."""
    is_read_again = schema.role == "table" and not all(column.landed for column in schema.columns)
    return is_read_again and [record.stat or uuid.uuid4() for record in history.present_sources]


def _starting_point(run: StepRun, names: list[str]) -> Draft:
    """The committed catalog, with whatever inputs this run leaves alone as an earlier run landed them."""
    committed = run.build.committed()
    draft = Draft.load(run.connection) or Draft(catalog=committed)
    if not committed.is_migrated:  # or the old format's catalog names files that this one does not
        sweep(run.build.workspace, committed, draft.whole)
    if len(names) == len(INPUTS):
        draft.catalog = committed
    elif run.build.options.has_action or draft.catalog.pending_actions or committed.is_migrated:
        raise OutOfDateError("An undo, a forget or an upgrade bears on every input. Materialize all of them together.")
    else:
        draft.catalog.inputs |= {name: committed.history(name) for name in names}
    return draft


def _land(run: StepRun) -> Results:
    build, workspace = run.build, run.build.workspace
    state = freshness.inputs_state(workspace)  # before anything is read, so that an edit made meanwhile is not missed
    check_input_settings(workspace.settings, INPUTS)
    if strays := stray_files(workspace, INPUTS):
        run.say(f"Not read, since no input has such a name: {some_of(strays)}")
    names = [name for name in INPUTS if f"raw/{name}" in run.wanted]
    draft, at_fault = _starting_point(run, names), []
    draws = load_draws(run.connection, workspace) if DRAWS in run.wanted else ""

    def refuse(schema: InputSchema, error: InputError) -> None:
        at_fault.append(schema.name)
        raise error

    spark = build.spark()
    update = Update(run.files, draft.catalog, build.options, refuse, spark.land if spark else None)
    try:
        update.run(INPUTS[name] for name in names)
    except InputError as error:
        yield from (Checked(f"raw/{name}", _CHECK, False, {}, error.summary) for name in at_fault[:1])
        raise
    if len(names) == len(INPUTS) and not has_traffic(draft.catalog):
        raise FailcostError(NO_TRAFFIC)
    draft.inputs_states |= dict.fromkeys(run.wanted, state)
    build.save(draft)

    if DRAWS in run.wanted:
        yield Built(DRAWS, {"dagster/row_count": build.warehouse.count("raw.draws")}, digest(draws))
    for name in names:
        history = draft.catalog.history(name)
        if history.present_sources or history.in_force:
            run.say("\n  ".join([f"Read {name}: {size(history)}", *remarks(INPUTS[name], draft.catalog)]))
        read = {"files": len(history.present_sources), "rows read": sum(e.rows for e in history.present_sources)}
        in_force = {"dagster/row_count": sum(piece.rows for piece in history.in_force)}
        yield Built(f"raw/{name}", in_force | read, digest(update.views[name], _text_state(INPUTS[name], history)))
        yield Checked(f"raw/{name}", _CHECK, True, read)


STEP = Step(
    "raw_inputs",
    [
        Asset(DRAWS, [], "The conversations that `failcost draw` chose.", "inputs"),
        *(Asset(f"raw/{name}", _parents(schema), schema.description, "inputs") for name, schema in INPUTS.items()),
    ],
    _land,
    [Check(f"raw/{name}", _CHECK, "Every cell of every source fits its column.", blocking=True) for name in INPUTS],
)
