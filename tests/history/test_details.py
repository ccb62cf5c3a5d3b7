"""Stored rows gain scores and segments without becoming other rows. format_2/write.py says what its workspace holds."""

import os
import tarfile
from pathlib import Path

import pytest

from failcost.inputs.segments import value_of
from tests.history.files import last_version
from tests.history.format_2.write import log, scores
from tests.inputs.intake import Intake
from tests.support import cli

DECLARED = '[inputs.conversations]\nsegments = ["release"]\n[inputs.flags.cutoffs]\njudge = { below = 0.5 }\n'
RELEASE = f"coalesce({value_of('segments', 'release')}, 'not recorded')"
COUNTS = "select month(month), conversations, nominated, audit_size, audit_failures from monthly_summary"


@pytest.fixture
def old(space):
    with tarfile.open(Path(__file__).parent / "format_2/workspace.tar.gz") as archive:
        archive.extractall(space.root, filter="data")
    return Intake(space.root)


def counted(intake, query):
    return intake.last["connection"].execute(f"{query} group by all order by all").fetchall()


def new_counts(intake, name, after):
    return [each.counts for each in intake.last["catalog"].history(name).versions.values() if each.number > after]


def test_format_2_publishes_the_same_figures(old):
    released, catalog = old.query(COUNTS).values.tolist(), (old.root / ".failcost/catalog.json").read_bytes()
    assert released == [[6, 120, 30, 20, 4], [7, 112, 23, 20, 4]]
    assert [cli(command, old.root).exit_code for command in ("check", "history")] == [0, 0]
    assert (old.root / ".failcost/catalog.json").read_bytes() == catalog
    assert old.run().query(COUNTS).values.tolist() == released
    assert (old.root / ".failcost/format").read_text() == "3\n"


def test_format_2_gains_what_its_files_still_hold_and_no_version(old):
    old.configure(DECLARED)
    assert last_version(old.load()) == 14
    months = counted(old, f"select month(started_at), {RELEASE}, count(*) from raw.conversations")
    assert months == [(6, "not recorded", 120), (7, "not recorded", 40), (7, "v0", 16), (7, "v1", 56)]
    july = "select flagged, score, count(*) from raw.flags where source_file = 'inputs/flags/july.csv'"
    assert counted(old, july) == [(False, 0.7, 20), (False, 0.9, 20), (True, 0.2, 20), (None, None, 20)]
    # The edit that was taken back stays so, and the rows that it replaced have no file to give their scores.
    assert counted(old, "select score, count(*) from raw.flags where flagged and source_file like '%undone%'") == [
        (None, 2)
    ]
    assert "c7-1-1" in old.rows("flags", "conversation_id")


def test_a_file_that_rolled_during_the_upgrade_has_no_changed_rows(old):
    old.configure(DECLARED)
    old.write("conversations/rolling.csv", log(7, range(20, 32)))
    old.write("flags/july.csv", scores(7, range(1, 21)) + "c7-30-0,judge,0.3\n")
    old.load()
    assert new_counts(old, "conversations", 14) == [{"added": 12, "kept": 36}]
    assert new_counts(old, "flags", 14) == [{"added": 1}]


def test_declaring_and_dropping_segments_is_no_version_and_an_edited_value_is(intake):
    text = log(7, range(1, 21)).replace("\n", ",app\n").replace("release,app", "release,channel")
    path = intake.write("conversations.csv", text)
    intake.load()
    for names, stored in (('["release"]', "\nrelease=v0"), ('["channel", "release"]', "\nchannel=app\nrelease=v0")):
        intake.configure(f"[inputs.conversations]\nsegments = {names}")
        assert intake.load().rows("conversations", "segments")[0] == stored
    assert last_version(intake) == 1

    intake.configure('[inputs.conversations]\nsegments = ["release"]')
    path.write_text(text.replace("v0", "v9", 1))
    os.utime(path)
    assert new_counts(intake.load(), "conversations", 1) == [{"changed": 1}]
    assert "v9" not in intake.load(undo=2).rows("conversations", RELEASE)
