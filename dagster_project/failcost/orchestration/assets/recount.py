"""What has to be counted since the last count. Its tables are made together, because they must agree."""

from failcost.orchestration.recount import LOG_COLUMNS, Recount, log_files
from failcost.orchestration.stamps import digest
from failcost.orchestration.steps import Asset, Built, Results, Step, StepRun

_SAMPLED = ["audit", "coding", "draws"]
_PARENTS = [f"raw/{name}" for name in (*LOG_COLUMNS, *_SAMPLED)]


def dbt_variables(run: StepRun) -> dict[str, object]:
    settings = run.build.workspace.settings
    own = {"segments": settings.segments, "handoff_rows_are": settings.input("handoffs").rows_are or "versions"}
    return settings.model_dump(include={"time_zone", "built_in_surfaces"}) | own


def recount(run: StepRun) -> Recount:
    return Recount(run.connection, str(dbt_variables(run)))


def _prepare(run: StepRun) -> Results:
    files = log_files(run.files, run.build.draft.catalog)
    rows = recount(run).prepare(files, [f"raw.{name}" for name in _SAMPLED], from_nothing=run.build.options.force)
    # Labels change which rows these tables hold, but not the counts that come of them.
    yield from (Built(name, {"log rows to count": rows}, content=digest(sorted(files))) for name in run.wanted)


STEP = Step(
    "recount",
    [
        Asset("recount/traffic_cells", _PARENTS, "The traffic as it was last counted.", "recount", ["duckdb"]),
        Asset("recount/cleared_cells", _PARENTS, "What the judges let pass, as last counted.", "recount", ["duckdb"]),
        *(
            Asset(
                f"recount/{log}",
                _PARENTS,
                f"The {log} to take out of the counts, and to put in.",
                "recount",
                ["duckdb"],
            )
            for log in LOG_COLUMNS
        ),
    ],
    _prepare,
)
