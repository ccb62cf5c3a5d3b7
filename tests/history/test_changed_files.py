"""What counts after a file changes or goes."""

import gzip
import os

import pytest

from failcost.errors import FailcostError
from failcost.history import landing
from failcost.history.store import LandedFiles
from failcost.orchestration.model_views import create_model_view
from tests.history.files import asks, count, failures, ids, last_version, listed, log, sheet, time_of

MARCH, APRIL = ids(3, 560), ids(4, 560)


@pytest.fixture
def logged(intake):
    intake.write("conversations/march.csv", log(MARCH))
    intake.write("conversations/april.csv", log(APRIL))
    return intake


def test_a_sheet_overwritten_with_the_next_month_and_one_late_read(logged):
    logged.write("audit.csv", sheet(MARCH[:100] + APRIL[:1]))
    logged.load().write("audit.csv", sheet(APRIL[:100] + MARCH[100:101]))
    assert asks(logged) == [("audit.csv", "2026-03", 100)]
    assert count(logged.load(missing_rows="keep"), "audit", 3) == 101


def test_undated_flags_overwritten_before_their_log_arrives(intake):
    intake.write("conversations/march.csv", log(MARCH))
    intake.write("flags.csv", listed(MARCH[::4]))
    intake.load().write("flags.csv", listed([MARCH[201], MARCH[555], *APRIL[::4]]))
    assert asks(intake) == [("flags.csv", "2026-03", 140)]
    intake.load(missing_rows="keep").write("conversations/april.csv", log(APRIL))
    assert (count(intake.load(), "flags", 3), count(intake, "flags", 4)) == (142, 140)


def test_rows_that_no_log_dates_yet_are_judged_when_it_arrives(intake):
    intake.write("conversations/march.csv", log(MARCH))
    intake.write("flags.csv", listed(APRIL[:100]))
    intake.write("handoffs.csv", listed(APRIL[:100]))
    intake.load().write("flags.csv", listed(APRIL[:40] + APRIL[45:100]))
    intake.write("handoffs.csv", listed(APRIL[:10]))
    intake.load().write("conversations/april.csv", log(APRIL))
    assert asks(intake) == [("handoffs.csv", "2026-04", 90)]
    assert (count(intake.load(missing_rows="keep"), "flags"), count(intake, "handoffs")) == (95, 100)


def test_a_corrected_id_leaves_nothing_behind(logged):
    logged.write("audit.csv", sheet([*MARCH[:9], "typo"]))
    logged.load().write("audit.csv", sheet(MARCH[:10]))
    assert logged.load().rows("audit", "conversation_id") == MARCH[:10]


@pytest.mark.parametrize("mistaken", [MARCH[:12], MARCH[200:212]], ids=["the same ids", "other ids"])
def test_forgetting_a_misplaced_sheet_gives_back_the_kept_reads(logged, mistaken):
    real = logged.write("audit/march.csv", sheet(MARCH[:100]))
    logged.load()
    real.unlink()
    wrong = logged.load().write("audit/wrong.csv", sheet(failed=mistaken))
    assert failures(logged.load()) == 12
    wrong.unlink()
    assert asks(logged) == [("audit/wrong.csv", "2026-03", 12)]
    logged.load(forget_file="inputs/audit/wrong.csv")
    assert (count(logged, "audit"), failures(logged)) == (100, 0)


def test_a_staging_log_over_a_month_asks_and_can_be_undone(intake):
    intake.write("conversations.csv", log(MARCH))
    intake.load().write("conversations.csv", log(each + "s" for each in ids(3, 28)))
    assert asks(intake) == [("conversations.csv", "2026-03", 560)]
    assert count(intake.load(missing_rows="withdraw"), "conversations") == 28
    assert intake.load(undo=last_version(intake)).rows("conversations", "conversation_id") == MARCH
    assert count(intake.load(), "conversations") == 560  # the file is still there, and is not taken in again
    undo = last_version(intake)
    assert count(intake.load(undo=undo), "conversations") == 28
    intake.load(undo=last_version(intake)).write("conversations.csv", log(MARCH))
    assert intake.load().rows("conversations", "conversation_id") == MARCH


def test_forgetting_a_file_spares_the_rows_that_an_undo_brought_back(intake):
    intake.write("conversations.csv", log(MARCH))
    intake.load().write("conversations.csv", log(MARCH[::20]))
    intake.load(missing_rows="withdraw").load(undo=last_version(intake))
    with pytest.raises(FailcostError, match="Nothing is stored"):
        intake.load(forget_file="inputs/conversations.csv")


def test_an_answer_can_be_changed(intake):
    intake.write("conversations.csv", log(MARCH))
    intake.load().write("conversations.csv", log(MARCH[::3]))
    intake.load(missing_rows="withdraw").load(undo=last_version(intake))
    assert count(intake.load(undo=last_version(intake), missing_rows="keep"), "conversations") == 560


def test_a_corrected_download_still_counts_when_both_files_are_gone(logged):
    first = logged.write("audit.csv", sheet(MARCH[20:100], MARCH[:20]))
    second = logged.load().write("audit (1).csv", sheet(MARCH[10:100], MARCH[:10]))
    assert failures(logged.load()) == 10
    first.unlink()
    second.unlink()
    assert (count(logged.load(), "audit"), failures(logged)) == (100, 10)


def test_downloads_whose_names_and_times_disagree_are_refused(logged):
    logged.write("audit (1).csv", sheet(MARCH[:10]))
    logged.write("audit.csv", sheet(MARCH[1:10], MARCH[:1]))
    assert "Remove the one that is out of date" in str(logged.refusal())


def test_one_edit_judges_a_month_again_and_adds_the_next(logged):
    logged.write("flags.csv", listed(MARCH[::2]))
    logged.load().write("flags.csv", listed(MARCH[::5] + APRIL[::5]))
    assert asks(logged) == [("flags.csv", "2026-03", 224)]
    assert count(logged.load(missing_rows="withdraw"), "flags", 3) == 112


def test_a_month_exported_again_without_its_bots_and_with_one_more_day(intake):
    june = ids(6, 3000, days=30)
    intake.write("conversations.csv", log(june))
    people = [each for number, each in enumerate(june) if number % 5 >= 3]
    intake.load().write("conversations.csv", log(people + ids(7, 40, days=1)))
    assert asks(intake) == [("conversations.csv", "2026-06", 1800)]
    intake.configure('[inputs.conversations]\nmissing_rows = "withdraw"')
    assert count(intake.load(), "conversations", 6) == 1200


def test_merged_files_are_not_brought_back_by_their_originals(logged):
    flags = MARCH[::4]
    originals = [
        logged.write("flags/judge/1.csv", listed(flags[:70])),
        logged.write("flags/judge/2.csv", listed(flags[70:])),
    ]
    logged.load().write("flags/judge/3.csv", listed(flags))
    logged.load()
    for path in originals:
        path.unlink()
    assert count(logged.load(), "flags") == 140
    logged.write("flags/judge/3.csv", listed(flags[::2]))
    assert asks(logged) == [("flags/judge/3.csv", "2026-03", 70)]
    assert count(logged.load(missing_rows="withdraw"), "flags") == 70


@pytest.mark.parametrize(
    "name, time, says", [("handoffs", "created_at", "handed_off"), ("flags", "flagged_at", "flagged")]
)
def test_the_first_and_last_rows_corrected_to_false(logged, name, time, says):
    for wrong in ((), (0, 9)):
        rows = "".join(f"{each},{time_of(each)},{n not in wrong}\n" for n, each in enumerate(MARCH[::56]))
        logged.write(f"{name}.csv", f"conversation_id,{time},{says}\n{rows}")
        assert count(logged.load(), name) == 10 - len(wrong)


@pytest.mark.parametrize("april_sheet", ["audit/march.csv", "audit/april.csv"])
def test_the_next_sheet_carries_corrections(logged, april_sheet):
    logged.write("audit/march.csv", sheet(MARCH[10:100], MARCH[:10]))
    logged.load().write(april_sheet, sheet(APRIL[:100] + MARCH[:5]))
    if april_sheet == "audit/march.csv":
        assert asks(logged) == [(april_sheet, "2026-03", 95)]
    assert (failures(logged.load(missing_rows="keep")), count(logged, "audit", 3)) == (5, 100)


WEEK = ids(6, 28, days=7)
LATER = ids(6, 12, days=3, first_day=8)
NEVER_ASKS = {
    "a row is deleted": (WEEK[:5] + WEEK[6:], None),
    "the first and last rows are deleted": (WEEK[1:-1], None),
    "it rolls on": (WEEK[12:] + LATER, WEEK + LATER),
    "it rolls on to the middle of a day": (WEEK[14:] + LATER, WEEK + LATER),
    "it is overwritten with the next month": (ids(7, 28), WEEK + ids(7, 28)),
    "it is emptied": ([], WEEK),
    "its rows are sorted another way": (WEEK[::-1], WEEK),
}


@pytest.mark.parametrize("edit", NEVER_ASKS)
def test_ordinary_edits_never_ask(intake, edit):
    new, expected = NEVER_ASKS[edit]
    messages = "".join(f"{each},{time_of(each)},user,\n" for each in WEEK + LATER + ids(7, 28))
    intake.write("messages.csv", f"conversation_id,sent_at,role,text\n{messages}")
    for rows in (WEEK, new):
        intake.write("conversations.csv", log(rows))
        intake.write("flags.csv", listed(rows))  # dated by their conversations
        intake.load()
    assert intake.rows("conversations", "conversation_id") == sorted(expected or new)
    assert intake.rows("flags", "conversation_id") == sorted(expected or new)


def test_a_file_that_is_cut_off_asks(intake):
    intake.write("conversations.csv", log(MARCH))
    intake.load().write("conversations.csv", log(MARCH[:500]))
    assert asks(intake) == [("conversations.csv", "2026-03", 60)]


def test_a_sparse_file_asks_when_it_loses_its_last_rows_and_not_for_one_in_the_middle(intake):
    sparse = ids(3, 10)
    intake.write("conversations.csv", log(sparse))
    intake.load().write("conversations.csv", log(sparse[:8]))
    assert asks(intake) == [("conversations.csv", "2026-03", 2)]
    intake.write("conversations.csv", log(sparse[:4] + sparse[5:]))
    assert count(intake.load(), "conversations") == 9


def test_a_window_that_cuts_a_conversation_in_two_leaves_its_start(intake):
    rows = "conversation_id,started_at\n{}long,2026-07-01 00:01\nb,2026-07-02\n{}"
    intake.write("conversations.csv", rows.format("a,2026-06-30 10:00\nlong,2026-06-30 23:59\n", ""))
    intake.load().write("conversations.csv", rows.format("", "c,2026-07-03\n"))
    assert intake.load().rows("conversations", "conversation_id, month(started_at)")[-2:] == [("long", 6), ("long", 7)]


def test_a_corrected_time_or_setting_leaves_no_old_row(intake):
    intake.write("conversations.csv", log(WEEK).replace("2026-06-01 00", "2025-06-01 00"))
    intake.load().write("conversations.csv", log(WEEK + LATER))
    assert intake.load().rows("conversations", "conversation_id") == WEEK + LATER
    intake.configure('[inputs.conversations]\ntime_zone = "America/Denver"\ndrop.conversation_id = "0601*"')
    assert intake.load().rows("conversations", "conversation_id") == WEEK[4:] + LATER


def test_a_removed_log_stays_and_a_moved_one_is_not_doubled(intake):
    first = intake.write("conversations/a.csv", log(WEEK))
    flags = intake.write("flags/old name.csv", listed(WEEK))
    intake.load()
    first = first.rename(first.with_name("b.csv"))
    flags.rename(flags.with_name("new name.csv"))
    assert intake.load().rows("flags", "surface") == ["new_name"] * 28
    first.unlink()
    assert intake.load().rows("conversations", "conversation_id") == WEEK
    intake.write("conversations/archive/june.csv.gz", gzip.compress(log(WEEK + LATER).encode()))
    assert intake.load().rows("conversations", "conversation_id") == WEEK + LATER


def test_a_removed_sheet_stays_unless_another_has_read_its_month(logged):
    both = logged.write("audit/both.csv", sheet(MARCH[:10] + APRIL[:10]))
    logged.write("audit/april.csv", sheet(APRIL[10:13], unread=MARCH[:3]))
    logged.load()
    both.unlink()
    assert asks(logged) == [("audit/both.csv", "2026-04", 10)]
    assert (count(logged.load(missing_rows="withdraw"), "audit", 3), count(logged, "audit", 4)) == (13, 3)


def test_a_filled_sheet_overwritten_by_its_blank_form_asks(logged):
    logged.write("audit.csv", sheet(MARCH[:50]))
    logged.load().write("audit.csv", sheet(unread=MARCH[:50]))
    assert asks(logged) == [("audit.csv", "2026-03", 50)]


def test_a_row_added_below_another_overrules_it_whatever_was_deleted_above(logged):
    rows = "conversation_id,verdict,reviewer\n" + "".join(f"{each},fail,r1\n" for each in MARCH[:9])
    logged.write("audit.csv", rows)
    logged.load().write(
        "audit.csv", "".join(rows.splitlines(True)[n] for n in (0, *range(4, 10))) + f"{MARCH[8]},pass,r1\n"
    )
    last = [
        row[1:] for row in logged.load().rows("audit", "conversation_id, source_row, verdict") if row[0] == MARCH[8]
    ]
    assert max(last)[1] == "pass"


def test_a_table_is_replaced_whole_and_its_versions_can_be_taken_back(intake):
    costs = intake.write("costs.csv", "mode,per_occurrence\na,4\nb,5\n")
    intake.load().write("costs.csv", "mode,per_occurrence\na,40\nb,5\n")
    edit = last_version(intake.load())
    assert intake.last["catalog"].history("costs").versions[edit].counts == {"changed": 1}
    assert intake.load(undo=edit).rows("costs", "per_occurrence") == [4, 5]
    costs.unlink()
    assert intake.load().rows("costs", "mode") == []


def test_a_new_month_reads_no_old_file_and_a_touched_one_is_no_version(intake, monkeypatch):
    for month in (5, 6):
        intake.write(f"conversations/{month}.csv", log(ids(month, 2)))
    (intake.load().root / "inputs/conversations/5.csv").unlink()
    before = {piece.file for piece in intake.load().pieces("conversations")}
    compared, numbered = [], LandedFiles.numbered
    monkeypatch.setattr(LandedFiles, "numbered", lambda self, files: compared.append(files) or numbered(self, files))
    intake.write("conversations/7.csv", log(ids(7, 2)))
    version = last_version(intake.load())
    assert compared == []

    os.utime(intake.root / "inputs/conversations/6.csv")
    assert before < {piece.file for piece in intake.load().pieces("conversations")}
    assert last_version(intake) == version


def test_a_change_to_a_reader_lands_files_again(intake, monkeypatch):
    intake.write("conversations.csv", log(WEEK))
    read, real = [], landing.read
    monkeypatch.setattr(landing, "read", lambda context, source, use: read.append(source) or real(context, source, use))
    intake.load().load()
    assert len(read) == 1
    monkeypatch.setattr(landing, "code_digest", lambda layer: f"another {layer}")
    intake.load()
    assert len(read) == 2


@pytest.mark.parametrize("reviewer", ["", "first"])
@pytest.mark.parametrize(
    "files",
    [
        {"march": None, "april": None, "spring": ("march", "april")},
        {"march": None, "renamed": ("march", "late")},
        {"march": None, "fix": None, "all": ("march", "fix")},
        {"march": ("march", "fix"), "fix": None},
        {"march": None, "fix": ("fix", "march")},
    ],
    ids=["merged", "renamed and extended", "merged with the fix", "the fix appended", "appended to the fix"],
)
def test_a_correction_stands_when_the_rows_that_it_corrects_move(logged, files, reviewer):
    rows = {"march": MARCH[:50], "april": APRIL[:50], "fix": MARCH[:2], "late": MARCH[50:51]}

    def write(name, parts):
        lines = [f"{each},{'fail' if part == 'fix' else 'pass'},{reviewer}\n" for part in parts for each in rows[part]]
        logged.write(f"audit/{name}.csv", "conversation_id,verdict,reviewer\n" + "".join(lines))

    for name in ("march", "april", "fix"):
        write(name, [name])
        logged.load()
    for name, parts in files.items():
        write(name, parts) if parts else (logged.root / f"inputs/audit/{name}.csv").unlink()
    connection = logged.load().last["connection"]
    votes = connection.execute(f"select conversation_id, failed from {create_model_view(connection, 'int_votes')}")
    assert sorted(row for row in votes.fetchall() if row[0] in MARCH[:2]) == [(each, True) for each in MARCH[:2]]


@pytest.mark.parametrize("reviewer", ["", "first"])
def test_a_second_mode_on_a_row_of_its_own_joins_the_first(logged, reviewer):
    text = f"conversation_id,verdict,reviewer,modes\n{MARCH[0]},fail,{reviewer},a\n"
    logged.write("audit.csv", text)
    logged.load().write("audit.csv", f"{text}{MARCH[0]},fail,{reviewer},b\n")
    assert logged.load().rows("audit", "modes") == [["a"], ["b"]]


def test_a_verdict_that_is_changed_back_by_a_third_row(logged):
    text = sheet(MARCH[:9])
    for verdict, failed in (("fail", 1), ("pass", 0)):
        logged.write("audit.csv", text)
        logged.load().write("audit.csv", text := f"{text}{MARCH[0]},{verdict}\n")
        assert failures(logged.load()) == failed


@pytest.mark.parametrize("change", ["a new export", "a new time zone"])
def test_a_corrected_ticket_stays_the_newer_one(logged, change):
    def tickets(rows, handed_off):
        lines = "".join(f"{each},t{each},{time_of(each)},{handed_off}\n" for each in rows)
        return f"conversation_id,ticket_id,created_at,handed_off\n{lines}"

    export = logged.write("handoffs/export.csv", tickets(MARCH[:14], "true"))
    logged.load().write("handoffs/fix.csv", tickets(MARCH[:1], "false"))
    logged.load()
    if change == "a new export":
        export.unlink()
        logged.write("handoffs/july.csv", tickets(MARCH[:14] + APRIL[:1], "true"))
    else:
        logged.configure('time_zone = "Europe/Berlin"')
    rows = logged.load().rows("handoffs", "conversation_id, handed_off, arrived_in_run")
    assert [row[1:] for row in rows if row[0] == MARCH[0]] == [(False, 2), (True, 1)]


@pytest.mark.parametrize("order", ["undo, rename", "rename, undo", "undo, reread"])
def test_an_undone_log_stays_out_until_it_is_edited(logged, order):
    path = logged.load().write("conversations/staging.csv", log(ids(5, 28)))
    version = last_version(logged.load())
    for step in order.split(", "):
        if step == "rename":
            path = path.rename(path.with_name("staging-old.csv"))
        elif step == "reread":
            logged.configure('time_zone = "Europe/Berlin"')
        logged.load(undo=version if step == "undo" else None)
    assert count(logged, "conversations", 5) == 0
    logged.write(f"conversations/{path.name}", log(ids(5, 29)))
    assert count(logged.load(), "conversations", 5) == 29


def test_filling_in_a_sheet_withdraws_nothing(logged):
    logged.write("audit.csv", sheet(unread=MARCH[:30]))
    logged.load().write("audit.csv", sheet(MARCH[:30]))
    version = last_version(logged.load())
    assert logged.last["catalog"].history("audit").versions[version].counts == {"added": 30}


def test_an_edit_between_ids_that_duckdb_hashes_alike_is_seen(intake):
    for name in ("case_noa_part_na", "case_non_part_nj"):
        text = "id,date\n" + "".join(f"{each},2026-06-01\n" for each in ("a", "b", name))
        assert intake.read("conversations.csv", text, "conversation_id") == ["a", "b", name]
