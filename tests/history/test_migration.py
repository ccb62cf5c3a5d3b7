"""A workspace that a release wrote opens whole. The write.py beside each archive says what is in it."""

import json
import shutil
import signal
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from failcost.workspace.folder import FORMAT_VERSION
from tests.faults import kill, run_with
from tests.listeners import Webhook, listening
from tests.support import cli

COUNTS = """
    select month(month), conversations, nominated, coalesce(handoffs, 0), audit_size, audit_failures, coded_reads
    from monthly_summary
"""
RELEASED = [[6, 2000, 200, 30, 200, 13, 80], [7, 124, 0, 0, 30, 3, 0], [8, 124, 0, 0, 0, 0, 0]]


def unpacked(space, number):
    with tarfile.open(Path(__file__).parent / f"format_{number}/workspace.tar.gz") as archive:
        archive.extractall(space.root, filter="data")
    return space


@pytest.fixture
def old(space):
    return unpacked(space, 1)


def stored(space):
    paths = [*space.root.glob(".failcost/landed/*/*"), *space.root.glob(".failcost/draws/*")]
    return {path: path.read_bytes() for path in [*paths, space.root / ".failcost/catalog.json"]}


def test_months_draws_restatements_and_deliveries_carry_over(old, monkeypatch):
    assert old.query(COUNTS).values.tolist() == RELEASED
    restated, alerts = old.query("from restatements"), old.query("from alerts")
    before, draw = stored(old), json.loads((old.root / ".failcost/draws/audit-2026-08.json").read_bytes())
    assert [cli(command, old.root).exit_code for command in ("check", "history")] == [0, 0]
    assert stored(old) == before

    with listening(Webhook) as hook:
        monkeypatch.setenv("ALERTS_URL", f"json://{hook.address}")
        old.run()
    assert old.query(COUNTS).values.tolist() == RELEASED
    assert len(restated) > 0
    assert old.query("from restatements").head(len(restated)).equals(restated)
    assert "cost_unsourced" in alerts["code"].tolist()
    assert not any("cost_unsourced" in each["message"] for each in hook.received)
    assert (old.root / ".failcost/format").read_text() == f"{FORMAT_VERSION}\n"

    assert cli("draw", "audit", old.root, "--month", "2026-08", "--size", 25, "--format", "csv").exit_code == 0
    added = (old.root / "inputs/audit/2026-08-2.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    assert len({line.split(",")[0] for line in added} | set(draw["conversation_ids"])) == 25


def test_a_failed_or_killed_migration_leaves_format_1_whole(old):
    before = stored(old)
    bad = old.write("adjustments.csv", "mode,amount\nx,much\n")
    assert [cli("run", old.root).exit_code for _ in range(2)] == [1, 1]
    assert (old.root / ".failcost/format").read_text() == "1\n"
    bad.unlink()
    assert run_with(kill, "rename to catalog.json", "run", old.root)[0] == -signal.SIGKILL
    assert stored(old).items() >= before.items()
    assert run_with(kill, "rename to failcost.duckdb", "run", old.root)[0] == -signal.SIGKILL
    assert old.run().query(COUNTS).values.tolist() == RELEASED


def test_lost_kept_rows_are_named(old):
    shutil.rmtree(old.root / ".failcost/landed/flags")
    assert "It held rows that are no longer in inputs/flags.csv" in cli("check", old.root).output


def test_format_3_weighs_its_reads_by_the_frames_that_it_recorded(space):
    queries = [
        f"{COUNTS} order by all",
        "select month, conversations, reads, weight from strata order by all",
        "select month, mode, cost from cost_ranking order by all",
        "select month, value, occurrences from segment_rates where segment = 'release' order by all",
    ]
    released, frames = list(map(unpacked(space, 3).query, queries)), set(space.root.glob(".failcost/draws/*"))
    assert space.row("monthly_summary", month="2026-07").steered
    assert all(len(table) >= 2 for table in released)
    for now, then in zip(map(space.run().query, queries), released, strict=True):
        pd.testing.assert_frame_equal(now, then)
    assert set(space.root.glob(".failcost/draws/*")) == frames
