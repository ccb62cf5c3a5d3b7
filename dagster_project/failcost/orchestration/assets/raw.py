"""One asset per input, each with a blocking check against its schema."""

import dagster as dg
import pandas as pd

from failcost.errors import FailcostError, InputError
from failcost.history.forgetting import forget_if_requested
from failcost.history.landing import NO_TRAFFIC, has_traffic, load_input
from failcost.history.remarks import remarks, size
from failcost.inputs.files import stray_files
from failcost.inputs.options import check_input_settings
from failcost.orchestration.assets.build import BuildParam, Results
from failcost.orchestration.registry import INPUTS
from failcost.sampling.records import recorded_draws
from failcost.text.formatting import some_of

_CHECK = "fits_schema"
_DRAWS = dg.AssetKey(["raw", "draws"])


@dg.multi_asset(
    specs=[
        *(dg.AssetSpec(["raw", name], description=schema.description) for name, schema in INPUTS.items()),
        dg.AssetSpec(_DRAWS, description="The conversations that `failcost draw` chose."),
    ],
    check_specs=[dg.AssetCheckSpec(_CHECK, asset=["raw", name], blocking=True) for name in INPUTS],
    group_name="inputs",
)
def raw_inputs(build: BuildParam) -> Results:
    connection, say = build.warehouse.connection, build.options.say
    check_input_settings(build.workspace.settings, INPUTS)
    if strays := stray_files(build.workspace, INPUTS):
        say(f"Not read, since no input has such a name: {some_of(strays)}")
    build.catalog.sweep()
    for name, schema in INPUTS.items():
        key = dg.AssetKey(["raw", name])
        try:
            files = load_input(
                connection, build.catalog, schema, land_elsewhere=build.spark.land if build.spark else None
            )
        except InputError as error:
            yield dg.AssetCheckResult(passed=False, asset_key=key, check_name=_CHECK, description=str(error))
            raise
        rows = sum(file.rows for file in files)
        if files:
            say("\n  ".join([f"Read {name}: {size(files)}", *remarks(schema, files)]))
        yield dg.MaterializeResult(asset_key=key, metadata={"dagster/row_count": rows, "files": len(files)})
        yield dg.AssetCheckResult(passed=True, asset_key=key, check_name=_CHECK)

    if forgotten := forget_if_requested(connection, build.catalog):
        say(forgotten)
    if not has_traffic(build.catalog.inputs):
        raise FailcostError(NO_TRAFFIC)

    drawn = [(draw.arm, each) for draw in recorded_draws(build.workspace) for each in draw.conversation_ids]
    connection.register("drawn", pd.DataFrame(drawn, columns=["arm", "conversation_id"]))
    connection.execute("create table raw.draws as select columns(*)::varchar from drawn")
    yield dg.MaterializeResult(asset_key=_DRAWS, metadata={"dagster/row_count": len(drawn)})
