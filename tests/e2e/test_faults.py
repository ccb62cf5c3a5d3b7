"""Whatever stops a run, the publication is the old one or the new one, and the next run recovers."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys

import pytest

from failcost.workspace.folder import FORMAT_VERSION, Workspace
from tests.faults import fill_disk, kill, run_with
from tests.months import Months
from tests.support import Space, cli

# Each stage is the moment at which a function is first called, or a file is about to take its name.
STAGES = {
    "landing a file": "rename to .parquet",
    "counting": "failcost.orchestration.dbt_project.DbtProject.run",
    "committing the catalog": "rename to catalog.json",
    "publishing": "rename to failcost.duckdb",
    "marking it published": "rename to published.json",
}


@pytest.fixture
def rolled(new_space):
    """June is published. Then every file is overwritten with July, so June lives only in the workspace."""
    space = new_space("""it's a "work" space [1] 100% ü #2?""")
    months = Months().typical("2026-06")
    months.write(space).run()
    june = {name: len(rows) for name, rows in months.rows.items()}
    months.typical("2026-07")
    for name, rows in months.rows.items():
        del rows[: june[name]]
    return months.write(space)


def published(space):
    return space.query(
        "select month(month), conversations, nominated, audit_failures from monthly_summary"
    ).values.tolist()


OLD, NEW = [[6, 2000, 200, 12]], [[6, 2000, 200, 12], [7, 2000, 200, 12]]


def test_a_kill_at_any_stage(rolled):
    for stage in STAGES:  # each run starts from what the last one left
        status, said = run_with(kill, STAGES[stage], "run", rolled.root, "--force")
        assert status == -signal.SIGKILL, (stage, said)
        assert published(rolled) == (NEW if stage == "marking it published" else OLD), stage
    assert published(rolled.run()) == NEW
    assert rolled.query("from restatements").empty
    assert not list(rolled.root.rglob("*.partial"))
    assert list(rolled.root.parent.iterdir()) == [rolled.root]
    moved = Space(rolled.root.rename(rolled.root.with_name("plain")))
    assert published(moved.run()) == NEW


def test_a_killed_forget_is_finished_by_running_it_again(rolled):
    assert cli("draw", "audit", rolled.root, "--month", "2026-06", "--size", 5).exit_code == 0
    shutil.rmtree(rolled.root / "inputs/audit")
    forget = ["forget", rolled.root, "--month", "2026-06", "--yes"]
    assert run_with(kill, "rename to failcost.duckdb", *forget)[0] == -signal.SIGKILL
    assert published(rolled) == NEW
    assert cli(*forget).exit_code == 0
    assert published(rolled) == NEW[1:]
    assert not list(rolled.root.glob(".failcost/draws/**/*2026-06*"))


def test_a_dead_clients_log_is_not_replayed_and_permissions_stay(rolled):
    client = "import duckdb, os; c = duckdb.connect('failcost.duckdb'); c.sql('truncate alerts'); os._exit(0)"
    plain = Space(rolled.root.rename(rolled.root.with_name("plain")))
    database, report = plain.root / "failcost.duckdb", plain.root / "report.html"
    subprocess.run([sys.executable, "-c", client], cwd=plain.root, check=True)
    assert (plain.root / "failcost.duckdb.wal").exists()
    database.chmod(0o640)
    report.chmod(0o604)
    assert published(plain.run()) == NEW
    assert len(plain.query("from alerts")) > 0
    assert [path.stat().st_mode & 0o777 for path in (database, report, plain.root / ".failcost")] == [
        0o640,
        0o604,
        0o700,
    ]


def test_a_cell_that_speaks_of_a_full_disk_is_a_bad_cell(space):
    space.write("conversations.csv", "conversation_id,started_at\na,File too large\n")
    assert "row 2, column started_at" in cli("run", space.root).stderr


def test_a_full_disk(rolled):
    writes = (
        "failcost.history.store.LandedFiles.write",
        "failcost.orchestration.assets.publication.stage_database",
        "failcost.history.catalog.Catalog.commit",
    )
    for stage in writes:
        status, said = run_with(fill_disk, stage, "run", rolled.root, "--force")
        assert (status, published(rolled)) == (1, OLD), (stage, said)
        assert "Is the disk full?" in said
    assert published(rolled.run()) == NEW


def hold(root, held, release):
    with Workspace.open(root).lock():
        held.set()
        release.wait(60)


def test_a_second_run_a_cut_off_file_and_another_host_zone(rolled):
    context = multiprocessing.get_context("forkserver")
    held, release = context.Event(), context.Event()
    other = context.Process(target=hold, args=(rolled.root, held, release))
    other.start()
    try:
        assert held.wait(60)
        second = cli("run", rolled.root)
        assert (second.exit_code, "Another failcost command" in second.output) == (1, True)
        assert cli("check", rolled.root).exit_code == 0
    finally:
        release.set()
        other.join()

    log = rolled.root / "inputs/conversations.csv"
    whole = log.read_text().replace("12:00:00", "00:30:00")
    log.write_text(whole[:-8])
    cut = cli("run", rolled.root)
    assert (cut.exit_code, "row 2001: the file ends in the middle" in cut.output, published(rolled)) == (1, True, OLD)

    log.write_text(whole)
    command = [sys.executable, "-m", "failcost", "run", rolled.root]
    subprocess.run(command, env=os.environ | {"TZ": "Pacific/Kiritimati"}, check=True)
    assert published(rolled) == NEW


def test_a_newer_workspace_is_refused(space):
    (space.root / ".failcost/format").write_text(f"{FORMAT_VERSION + 1}\n")
    for command in (["run"], ["check"], ["forget", "--month", "2026-06"]):
        result = cli(*command, space.root)
        assert (result.exit_code, "written by a newer failcost" in result.output) == (1, True)
