"""Rows that come again after they were corrected."""

import pytest

from failcost.orchestration.model_views import create_model_view
from tests.history.files import ids, log, time_of

MARCH = ids(3, 20)
pytestmark = pytest.mark.parametrize("reviewer", ["", "first"])


@pytest.fixture
def write(intake, reviewer):
    intake.write("conversations.csv", log(MARCH))

    def sheet(name, failed=(), passed=MARCH, at=""):
        rows = [(each, "pass") for each in passed if each not in failed] + [(each, "fail") for each in failed]
        lines = "".join(f"{each},{verdict},{reviewer},{at}\n" for each, verdict in rows)
        return intake.write(f"audit/{name}.csv", f"conversation_id,verdict,reviewer,labelled_at\n{lines}")

    return sheet


def failures(intake):
    connection = intake.load().last["connection"]
    return connection.execute(f"select sum(failed) from {create_model_view(connection, 'int_labels')}").fetchone()[0]


@pytest.mark.parametrize("copy", ["backup", "march (1)"])
@pytest.mark.parametrize("corrected_in", ["march", "fix"])
def test_a_backup_does_not_overrule_a_correction(intake, write, corrected_in, copy):
    write("march")
    intake.load()
    write(corrected_in, MARCH[:2], MARCH if corrected_in == "march" else ())
    assert failures(intake) == 2
    backup = write(copy)
    error = intake.refusal()
    assert error.file == f"inputs/audit/{copy}.csv"
    assert f"2 conversations, and inputs/audit/{corrected_in}.csv has since" in str(error)
    backup.unlink()
    assert failures(intake) == 2
    write(corrected_in)
    assert failures(intake) == 0


def test_a_removed_sheet_that_is_put_back_does_not_either(intake, write):
    march = write("march")
    intake.load()
    write("fix", MARCH[:2], ())
    intake.load()
    march.unlink()
    intake.load(missing_rows="keep")
    write("march")
    assert "repeats old rows for 2 conversations" in str(intake.refusal())


def test_a_copy_of_the_corrected_sheet_is_harmless(intake, write):
    write("march")
    write("march (1)", MARCH[:2])
    intake.load()
    write("march (2)", MARCH[:3])
    assert failures(intake) == 3
    write("backup", MARCH[:3])
    assert failures(intake) == 3


def test_a_reviewers_times_say_which_row_is_the_older(intake, write, reviewer):
    write("march", at="2026-04-01")
    intake.load()
    write("fix", MARCH[:2], (), at="2026-04-02")
    intake.load()
    write("backup", at="2026-04-01")
    assert failures(intake) == 2 if reviewer else "repeats old rows" in str(intake.refusal())


def test_a_merge_beside_its_originals_does_not_halve_a_correction(intake, write, reviewer):
    march = write("march")
    intake.load()
    fix = write("fix", MARCH[:2], ())
    intake.load().write("audit/all.csv", fix.read_text() + march.read_text().partition("\n")[2])
    assert "repeats old rows" in str(intake.refusal())
    march.unlink()
    fix.unlink()
    assert failures(intake) == 2


def test_an_old_export_does_not_overrule_a_corrected_ticket(intake, write):
    def tickets(name, rows, handed_off):
        lines = "".join(f"{each},t{each},{time_of(each)},{handed_off}\n" for each in rows)
        intake.write(f"handoffs/{name}.csv", f"conversation_id,ticket_id,created_at,handed_off\n{lines}")

    tickets("export", MARCH, "true")
    intake.load()
    tickets("fix", MARCH[:1], "false")
    intake.load()
    tickets("backup", MARCH, "true")
    assert "repeats old rows for 1 conversation," in str(intake.refusal())


@pytest.mark.parametrize(("name", "is_later"), [("march (1)", False), ("march (1)", True), ("fix", True)])
def test_a_correction_that_leaves_the_time_as_it_was_counts(intake, write, name, is_later):
    write("march", at="2026-04-01")
    if is_later:
        intake.load()
    write(name, MARCH[:2], at="2026-04-01")
    assert failures(intake) == 2
