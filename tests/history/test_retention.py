"""What stays when a file changes or goes. An id such as `0605-09` is a conversation of 5 June at 09:00."""

import gzip

import pytest

from failcost.history import landing, pieces


def ids(days, hours=(9, 15), month=6):
    return [f"{month:02}{day:02}-{hour:02}" for day in days for hour in hours]


def log(rows):
    return "conversation_id,started_at\n" + "".join(f"{i},2026-{i[:2]}-{i[2:4]} {i[5:]}:00:00\n" for i in rows)


def listed(rows, rest="", header=""):
    return f"conversation_id{header}\n" + "".join(f"{each}{rest}\n" for each in rows)


def sheet(rows, verdict="pass"):
    return listed(rows, f",{verdict}", ",verdict")


def stored(intake, name="conversations"):
    return intake.load().rows(name, "conversation_id")


WEEK = ids(range(1, 8))
EDITS = {
    "a row is deleted": (WEEK[:3] + WEEK[4:], None),
    "the first and last rows are deleted": (WEEK[1:-1], None),
    "a whole day is deleted": (WEEK[:4] + WEEK[6:], None),
    "it rolls on": (ids(range(4, 11)), ids(range(1, 11))),
    "it rolls on, less a row": (ids([4, 6, 7, 8]) + ids([5], [9]), ids([1, 2, 3, 4, 6, 7, 8]) + ids([5], [9])),
    "it rolls on to the middle of a day": (ids(range(4, 11))[1:], ids(range(1, 11))),
    "it rolls on by hours": (WEEK[1:] + ids([7], [20]), WEEK + ids([7], [20])),
    "it rolls on, with a straggler": (WEEK[:1] + ids(range(6, 11)), ids(range(1, 11))),
    "it is cut off": (WEEK[:5], WEEK),
    "it is emptied": ([], WEEK),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_log_replaces_the_span_that_it_covers(intake, edit):
    new, expected = EDITS[edit]
    everything = ids(range(1, 11), (9, 15, 20))
    intake.write(
        "messages.csv", log(everything).replace("started_at", "sent_at,role,text").replace(":00\n", ":00,user,\n")
    )
    for rows in (WEEK, new):
        intake.write("conversations.csv", log(rows))
        intake.write("flags.csv", listed(rows))  # dated by their conversations
        intake.load()
    assert intake.rows("conversations", "conversation_id") == sorted(expected or new)
    assert intake.rows("flags", "conversation_id") == sorted(expected or new)


def test_a_daily_rolling_export_loses_nothing(intake):
    everything = ids(range(1, 9), (3, 9, 15, 21))
    for end in range(10, len(everything) + 1, 4):
        intake.write(
            "messages.csv",
            log(everything[end - 10 : end]).replace("started_at", "sent_at,role,text").replace(":00\n", ":00,bot,\n"),
        )
        intake.load()
    assert intake.rows("messages", "conversation_id") == everything[:30]


def test_a_corrected_time_or_setting_leaves_no_old_row(intake):
    intake.write("conversations.csv", log(WEEK).replace("2026-06-01 09", "2025-06-01 09"))
    intake.load().write("conversations.csv", log(WEEK))
    assert stored(intake) == WEEK
    intake.configure('[inputs.conversations]\ntime_zone = "America/Denver"\ndrop.conversation_id = "0601*"')
    assert stored(intake) == WEEK[2:]


def test_a_removed_log_stays_and_a_moved_one_is_not_doubled(intake):
    first = intake.write("conversations/a.csv", log(WEEK))
    flags = intake.write("flags/old name.csv", listed(WEEK))
    intake.load()
    first = first.rename(first.with_name("b.csv"))
    flags.rename(flags.with_name("new name.csv"))
    assert intake.load().rows("flags", "surface") == ["new_name"] * 14
    assert stored(intake) == WEEK

    first.unlink()
    assert stored(intake) == WEEK
    intake.write("conversations/archive/june.csv.gz", gzip.compress(log(ids(range(1, 9))).encode()))
    assert stored(intake) == ids(range(1, 9))
    intake.write("conversations/archive/june.csv.gz", gzip.compress(log(ids([1, 8])).encode()))
    assert stored(intake) == ids([1, 8])


def test_labels_are_replaced_by_whole_months(intake):
    june, july = ids(range(1, 21)), ids(range(1, 21), month=7)
    intake.write("conversations.csv", log(june + july))
    intake.write("audit.csv", sheet(june))
    intake.load().write("audit.csv", sheet(june[10:15]))
    assert stored(intake, "audit") == june[10:15]
    intake.write("audit.csv", sheet([june[0], *july]))  # one stray row does not stand for June
    assert stored(intake, "audit") == [june[0], *june[10:15], *july]


def test_removed_labels_stay_only_for_months_that_no_file_has_read(intake):
    june, july = ids(range(1, 11)), ids(range(1, 11), month=7)
    intake.write("conversations.csv", log(june + july))
    both = intake.write("audit/both.csv", sheet(june + july))
    intake.load()
    both.unlink()
    intake.write("audit/drawn.csv", sheet(june[:3], ""))
    intake.write("audit/july.csv", sheet(july[:3]))
    assert intake.load().rows("audit", "conversation_id") == sorted(june + june[:3] + july[:3])
    intake.write("audit/drawn.csv", sheet(june[:3], "fail"))
    assert stored(intake, "audit") == june[:3] + july[:3]


def test_a_removed_table_is_gone(intake):
    costs = intake.write("costs.csv", "mode,per_occurrence\na,4\n")
    intake.load()
    costs.unlink()
    assert intake.load().rows("costs", "mode") == []
    assert not list((intake.root / ".failcost/landed").glob("*/*"))


def test_a_new_month_reads_and_rewrites_no_old_file(intake, monkeypatch):
    for month in (5, 6):
        intake.write(f"conversations/{month}.csv", log(ids([1, 30], month=month)))
        intake.write(f"flags/{month}.csv", listed(ids([1, 30], month=month)))
    intake.load()
    for name in ("conversations", "flags"):
        (intake.root / f"inputs/{name}/5.csv").unlink()
    catalog = intake.load().last["catalog"]
    before = catalog.landed_files("conversations") + catalog.landed_files("flags")

    opened, read, files = [], landing.read, pieces.Pieces.files
    monkeypatch.setattr(
        landing, "read", lambda context, source, use: opened.append(source.name) or read(context, source, use)
    )
    monkeypatch.setattr(
        pieces.Pieces, "files", lambda self, entries: opened.extend(e.source for e in entries) or files(self, entries)
    )
    intake.write("conversations/7.csv", log(ids([1], month=7)))
    intake.write("flags/7.csv", listed(ids([1], month=7)))
    intake.load()
    assert opened == ["inputs/conversations/7.csv", "inputs/flags/7.csv"]

    (intake.root / "inputs/conversations/6.csv").touch()  # read again, and found to be the same
    catalog = intake.load().last["catalog"]
    assert set(before) < set(catalog.landed_files("conversations") + catalog.landed_files("flags"))
