"""Compares this run's figures with those last published. The list of changes grows from run to run."""

from datetime import datetime

from failcost.history.catalog import utc_now
from failcost.orchestration.steps import Results, Step, StepRun, published_table
from failcost.publish.restatements import RESTATED, write_restatements
from failcost.text.formatting import plural


def _restate(run: StepRun) -> Results:
    # The publication's time is fixed here, where it is first needed.
    now, kept = utc_now(), run.kept("")
    run.connection.execute("create or replace table build.publication_time as select ? as published_at", [now])
    if changed := write_restatements(run.connection, kept.get("figures"), kept.get("restatements"), now):
        run.say(f"Restated {plural(changed, 'figure')}: see the restatements table")
    run.keep({name: f"from {name}" for name in ("figures", "restatements")})
    yield run.described("restatements", now.isoformat())


STEP = Step("restatements", [published_table("restatements", list(RESTATED), "publication", ["duckdb"])], _restate)


def publication_time(run: StepRun) -> datetime:
    return run.connection.execute("from build.publication_time").fetchall()[0][0]
