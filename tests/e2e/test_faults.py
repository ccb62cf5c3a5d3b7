"""Whatever stops a run, the publication is the old one or the new one, and the next run recovers."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from failcost.workspace.folder import FORMAT_VERSION, Workspace
from tests.months import Months
from tests.support import cli

# Each stage is the moment at which a function is first called, or a file is about to take its name.
STAGES = {
    "landing a file": "rename to .parquet",
    "counting": "failcost.orchestration.dbt_project.DbtProject.run",
    "committing the catalog": "rename to catalog.json",
    "publishing": "rename to failcost.duckdb",
    "marking it published": "rename to published.json",
}


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    """From here on no file can grow, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))


def faulty_run(root, stage, fault, report):
    import pkgutil

    from failcost.cli import main

    where = STAGES.get(stage, stage)
    holder, name = (Path, "replace") if where.startswith("rename") else where.rsplit(".", 1)
    holder = pkgutil.resolve_name(holder) if isinstance(holder, str) else holder
    real = getattr(holder, name)

    def interrupted(*arguments, **options):
        if holder is not Path or str(arguments[1]).endswith(where.split()[-1]):
            fault()
        return real(*arguments, **options)

    setattr(holder, name, interrupted)
    os.dup2(report.fileno(), 2)
    sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115
    main(["run", str(root), "--force"])


@pytest.fixture(scope="module")
def run_with():
    """Runs in a real process. They all fork from one that has paid for the imports."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["failcost.definitions", "dbt.cli.main", "great_expectations"])

    def run(space, stage, fault):
        receive, send = context.Pipe(duplex=False)
        process = context.Process(target=faulty_run, args=(space.root, stage, fault, send))
        process.start()
        send.close()
        with receive, open(receive.fileno(), closefd=False) as stream:
            said = stream.read()
        process.join()
        return process.exitcode, said

    return run


@pytest.fixture
def rolled(new_space):
    """June is published. Then every file is overwritten with July, so June lives only in the workspace."""
    space = new_space("""it's a "work" space [1] 100% ü""")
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


def test_a_kill_at_any_stage(rolled, run_with):
    for stage in STAGES:  # each run starts from what the last one left
        status, said = run_with(rolled, stage, kill)
        assert status == -signal.SIGKILL, (stage, said)
        assert published(rolled) == (NEW if stage == "marking it published" else OLD), stage
    assert published(rolled.run()) == NEW
    assert rolled.query("from restatements").empty
    assert not list(rolled.root.rglob("*.partial"))


def test_a_full_disk(rolled, run_with):
    writes = (
        "failcost.history.store.LandedFiles.write",
        "failcost.orchestration.assets.publication.stage_database",
        "failcost.history.catalog.Catalog.commit",
    )
    for stage in writes:
        status, said = run_with(rolled, stage, fill_disk)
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
