"""The Spark engine, on a cluster of two executor processes. `make test-services` builds its environment."""

import re
import shutil
import subprocess
from importlib.util import find_spec
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from pyarrow.parquet import read_metadata

from failcost.demo import judges
from failcost.publish.tables import TABLES
from tests.benchmarks.traffic import forget_runs, write_months
from tests.landing import stored_catalog
from tests.orchestration.test_judges_and_segments import SETTINGS, add_late_files, built, check_counts, write_month
from tests.support import REPOSITORY, cli

CLUSTER = "local-cluster[2,1,1024]"
ZONE = 'time_zone = "America/Los_Angeles"\n'
PYTHON = REPOSITORY / ".venv-spark" / "bin" / "python"


def run_on_spark(space, master=CLUSTER, force=True, **options):
    command = [
        PYTHON,
        "-m",
        "failcost",
        "run",
        space.root,
        *["--force"] * force,
        "--engine",
        "spark",
        "--master",
        master,
    ]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


@pytest.fixture(scope="module")
def on_duckdb(demo, new_space):
    space = new_space("it's a `team` [1] {a,b} 50%")
    shutil.copytree(demo.root / "inputs", space.root / "inputs", dirs_exist_ok=True)
    space.configure(ZONE + judges.SETTINGS)
    space.write(
        "messages.csv",
        "conversation_id,sent_at,role,text,intent\nm1,2026-10-05 10:00,user,where is it,\n"
        "m1,2026-10-05 10:01,user,where is it,größe\nm1,2026-10-05 10:01,bot,here,zeta\n"
        "c2611-00009,2026-10-31 10:00,user,hi,\n",
    )
    space.write("handoffs/o'clock é.csv", "conversation_id\nm1\nnobody\n")
    return space.run()


@pytest.mark.services
def test_spark_publishes_what_duckdb_does(on_duckdb, tmp_path):
    def published():
        names = [name for name in TABLES if name != "restatements"]
        return {name: on_duckdb.query(f"from {name}").drop(columns="published_at", errors="ignore") for name in names}

    expected = published()
    events = {"enabled": "true", "compress": "false", "dir": tmp_path}
    logging = "".join(f'spark.conf."spark.eventLog.{k}" = "{v}"\n' for k, v in events.items())
    on_duckdb.configure(ZONE + logging + judges.SETTINGS)
    done = run_on_spark(on_duckdb)
    assert done.returncode == 0, done.stderr
    assert "pyspark" not in done.stderr + done.stdout
    for name, table in published().items():
        pd.testing.assert_frame_equal(table, expected[name], obj=name)
    log = "".join(path.read_text() for path in tmp_path.rglob("events_*"))
    assert set(re.findall(r'SparkListenerTaskEnd.*?"Executor ID":"(\w+)"', log)) == {"0", "1"}


@pytest.mark.services
def test_spark_counts_only_what_changed_with_judges_and_segments(space):
    space.configure(SETTINGS)
    for month in range(1, 7):
        write_month(space, month)
    space.run()
    add_late_files(space)
    done = run_on_spark(space, "local[2]", force=False)
    assert done.returncode == 0, done.stderr
    assert (space.root / ".failcost/build/spark/int_cleared_cells.parquet").exists()
    assert built(space, "from build.unchanged_rows limit 1")
    check_counts(space)


@pytest.mark.services
def test_executors_land_large_parquet_logs_as_the_common_reader_does(space):
    write_months(space.root, range(2), 500_000, suffix="parquet")
    odd = pd.DataFrame({"conversation_id": ["12", "34"], "intent": ["Intent 1", None]})
    odd["started_at"] = pd.Timestamp("2000-01-31 23:30", tz="America/New_York")
    logs = space.root / "inputs/conversations"
    odd.to_parquet(logs / "zoned.parquet")
    odd.assign(conversation_id=[" 12 ", "56.0"]).to_parquet(logs / "untidy.parquet")

    def landed():
        history = stored_catalog(space.root).history("conversations")
        files = [(space.root / ".failcost/landed" / piece.file, history.source_of(piece)) for piece in history.in_force]
        digest = "select count(*), sum(hash(conversation_id, started_at, intent)) from read_parquet(?)"
        rows = {source: duckdb.execute(digest, [str(path)]).fetchall() for path, source in files}
        by_spark = {Path(source).stem for path, source in files if "parquet-mr" in read_metadata(path).created_by}
        return rows, space.query("select * exclude (published_at) from monthly_summary"), by_spark

    done = run_on_spark(space)
    assert done.returncode == 0, done.stderr
    rows, summary, by_spark = landed()
    assert by_spark == {"2000-01", "2000-02", "zoned"}
    forget_runs(space.root)
    space.run()
    assert landed()[0] == rows
    pd.testing.assert_frame_equal(landed()[1], summary)


@pytest.mark.services
def test_a_failed_job_changes_nothing(on_duckdb):
    kept = [on_duckdb.root / "failcost.duckdb", on_duckdb.root / ".failcost/catalog.json"]
    before = [path.read_bytes() for path in kept]
    on_duckdb.configure(ZONE + judges.SETTINGS + '[spark.conf]\n"spark.driver.maxResultSize" = "40k"')
    done = run_on_spark(on_duckdb)
    assert done.returncode == 1
    assert "maxResultSize" in done.stderr
    assert "Traceback" not in done.stderr
    assert [path.read_bytes() for path in kept] == before


@pytest.mark.services
def test_missing_java_is_named(on_duckdb, monkeypatch, tmp_path):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert "needs Java" in run_on_spark(on_duckdb).stderr


@pytest.mark.skipif(find_spec("pyspark") is not None, reason="the spark extra is installed")
def test_a_missing_extra_is_named(space):
    space.write("conversations.csv", "conversation_id,started_at\na,2026-01-01\n")
    result = cli("run", space.root, "--engine", "spark")
    assert result.exit_code == 1
    assert "needs the spark extra" in result.stderr
