"""A column that is not read may say that rows are unread, overrule a verdict, or name what is flagged."""

import pytest

from tests.inputs.intake import jsonl, offers
from tests.inputs.test_doubts import sheet

COUNTS = "count(verdict), count_if(verdict = 'fail')"
DAY = "2026-07-02"


def prefilled(header, read, unread):
    return sheet(f"verdict,{header}", (12, "fail", read), (48, "pass", read), (40, "pass", unread))


UNREAD = {
    "to do": prefilled("Status", "Done", "To do"),
    "emoji": prefilled("Wo", "✅ Done", "⏳ To do"),
    "numbered": prefilled("Wo", "3. Done", "1. To do (Ann)"),
    "note": prefilled("notes", "see turn 3", "Not reviewed yet"),
    "long note": prefilled("notes", "", "Not read yet: " + "much too long " * 9),
    "stage": prefilled("Status", "Fertig", "Offen"),
    "stage by its values": prefilled("Workflow", "Done", "New"),
    "unsigned": prefilled("reviewer", "Ann", ""),
    "initials": prefilled("Wer", "AL", ""),
    "unticked": prefilled("Gelesen", "TRUE", "FALSE"),
    "boxes": sheet("rude,Reviewer,Reviewed at", (12, "Yes", "Ann", DAY), (48, "No", "Ann", DAY), (40, "No", "", "")),
    "box of passes": sheet("Passed,Reviewer", (12, "No", "Ann"), (48, "Yes", "Ann"), (40, "No", "")),
    "modes": sheet("modes,Visto", (12, "rude", "AL"), (48, "none", "AL"), (40, "none", "")),
}


@pytest.mark.parametrize("name", UNREAD)
def test_rows_that_nobody_read_are_left_out(intake, name):
    intake.write("modes.csv", "mode\nrude\n")
    error = intake.refusal("audit.csv", UNREAD[name])
    assert offers(error)[0] == ["Leave them out: 60 of 100 stay", "They were read: 100 of 100 stay"]
    assert intake.answer(error, "Leave").load().rows("audit", COUNTS) == [(60, 12)]


@pytest.mark.parametrize("header", ["Reviewed", "Gelesen"])
def test_blank_boxes_are_passes_only_on_rows_that_were_read(intake, header):
    intake.write("modes.csv", "mode\nrude\n")
    content = sheet(f"rude,{header}", (21, "checked", "checked"), (49, "", "checked"), (30, "", ""))
    intake.answer(intake.refusal("audit.csv", content), "70 of 100", "21 of 70")
    assert intake.load().rows("audit", COUNTS) == [(70, 21)]


def test_unsigned_rows_that_were_read_leave_the_others_their_reviewer(intake):
    intake.write("modes.csv", "mode\nrude\n")
    intake.answer(intake.refusal("audit.csv", UNREAD["boxes"]), "They were read").load()
    assert intake.rows("audit", f"{COUNTS}, count(reviewer), count(labelled_at)") == [(100, 12, 60, 60)]


@pytest.mark.parametrize(
    ("header", "on_fails", "on_most_passes", "on_three_passes"),
    [
        ("reviewer", "Ann", "", ""),
        ("notes", "todo: tell Bo", "pending refund", "todo: tell Bo"),
        ("intent", "failed payment", "incorrect charge", ""),
        ("intent", "refund", "bad-address", "failed_login"),
        ("channel", "web", "app", "app"),
        ("notes", "Good, but wrong", "", "bad"),
        ("Severity", "high", "", "low"),
        ("Fix status", "To do", "", ""),
        ("Second look", "fail", "", "pass"),
    ],
)
def test_an_ordinary_sheet_raises_no_question(intake, header, on_fails, on_most_passes, on_three_passes):
    groups = (20, "fail", "rude", on_fails), (77, "pass", "", on_most_passes), (3, "pass", "", on_three_passes)
    assert intake.read("audit.csv", sheet(f"verdict,modes,{header}", *groups), COUNTS) == [(100, 20)]


@pytest.mark.parametrize(("header", "read", "unread"), [("reviewer", "Ann", ""), ("Status", "✅ Done", "⏳ To do")])
def test_a_few_unread_passes_are_doubted(intake, header, read, unread):
    content = sheet(f"verdict,{header}", (18, "fail", read), (80, "pass", read), (2, "pass", unread))
    assert intake.answer(intake.refusal("audit.csv", content), "Leave").load().rows("audit", COUNTS) == [(98, 18)]


def test_a_drawn_worksheet_need_not_be_signed_on_every_row(intake):
    groups = [
        (n, verdict, "", "", "", "", by) for n, verdict, by in ((9, "fail", "A"), (9, "pass", "A"), (30, "pass", ""))
    ]
    assert intake.read("audit.csv", sheet("verdict,modes,mode_2,mode_3,notes,reviewer", *groups), COUNTS) == [(48, 9)]


@pytest.mark.parametrize("more", ["", ",mode_2,mode_3,notes"], ids=["own sheet", "worksheet"])
@pytest.mark.parametrize(("answer", "failed"), [("overrules where it has a verdict: 5 of 20", 5), ("6 of 20", 6)])
def test_a_second_verdict_overrules_or_is_ignored(intake, more, answer, failed):
    groups = [(3, "fail", "rude", "pass"), (3, "fail", "rude", ""), (2, "pass", "", "Fail"), (12, "pass", "", "")]
    content = sheet(f"verdict,modes,QA override{more}", *((*each, *[""] * more.count(",")) for each in groups))
    intake.answer(intake.refusal("audit.csv", content), answer).load()
    assert intake.rows("audit", f"{COUNTS}, sum(len(modes))") == [(20, failed, 3 if failed == 5 else 6)]
    intake.write("audit/other.csv", "conversation_id,verdict\nd1,fail\n")
    assert intake.load().rows("audit", COUNTS) == [(21, failed + 1)]


def test_a_second_verdict_may_give_its_reason_or_only_agree(intake):
    reasons = [(1, "pass", f"Fail - missed price {n}") for n in range(15)]
    content = sheet("verdict,Second review", *reasons, (5, "fail", "agree"), (70, "pass", "agree"), (10, "pass", ""))
    intake.answer(intake.refusal("audit.csv", content), "20 of 100", "No verdict")
    assert intake.load().rows("audit", COUNTS) == [(100, 20)]


def test_a_second_verdict_overrules_a_box(intake):
    content = sheet("Passed,Final", (4, "No", ""), (2, "No", "pass"), (14, "Yes", ""))
    assert intake.answer(intake.refusal("audit.csv", content), "4 of 20").load().rows("audit", COUNTS) == [(20, 4)]


@pytest.mark.parametrize(("header", "fail", "passes"), [("failed", 1, 0), ("passed", "no", "yes")])
def test_a_second_verdict_in_the_first_ones_ticks_overrules(intake, header, fail, passes):
    content = sheet(f"{header},{header}_final", (20, fail, fail), (5, passes, fail), (75, passes, passes))
    intake.answer(intake.refusal("audit.csv", content), "overrules")
    assert intake.load().rows("audit", COUNTS) == [(100, 25)]


def test_a_rare_tick_is_no_second_verdict(intake):
    content = sheet("failed,vip", (18, 1, 0), (2, 1, 1), (5, 0, 1), (75, 0, 0))
    assert intake.read("audit.csv", content, COUNTS) == [(100, 20)]


def test_an_answer_says_which_earlier_line_it_replaces(intake):
    content = sheet("label,Corrected label", (20, "fail", ""), (5, "pass", "Fail"), (75, "pass", ""))
    first, second = (each.lines_of(each.answers[0]) for each in intake.refusal("audit.csv", content).ambiguities)
    replaced = [line.split(" = ")[0] for line in second if "# replaces" in line]
    assert replaced == ["columns.verdict"]
    pasted = "\n".join([*(line for line in first if line.split(" = ")[0] not in replaced), *second])
    assert intake.read("audit.csv", content, COUNTS, pasted) == [(100, 25)]


def test_an_answer_says_how_it_joins_the_settings_that_are_there(intake):
    intake.configure('[inputs.audit]\ncolumns = { verdict = "label" }')
    error = intake.refusal("audit.csv", sheet("label,QA", (2, "fail", ""), (1, "pass", "Fail")))
    assert '"label"]  # replaces' in str(error)
    assert "inside the braces" in error.advice


JUDGED = sheet("verdict,score", (4, "fail", 0.9), (8, "pass", 0.9), (8, "pass", 0.6))
REASONED = sheet("verdict", (3, "fail"), (2, "FAIL: rude"), (1, "Failed"), (14, "pass"))
GRADED = sheet("score", *((4, f"{n}/5") for n in range(1, 6)))
FAILS = 'cutoffs.flagged.equals = ["fail"]'


@pytest.mark.parametrize(
    ("content", "settings", "answers", "count"),
    [
        (JUDGED, "", ["'verdict'", "4 of 20"], 4),
        (JUDGED, FAILS, ["'verdict'"], 4),
        (REASONED, FAILS, ["too: 6 of 20"], 6),
        (REASONED, FAILS, ["letter: 3 of 20"], 3),
        (GRADED, "", ["'1/5', '2/5': 8 of 20"], 8),
    ],
    ids=range(5),
)
def test_which_scores_are_flags(intake, content, settings, answers, count):
    intake.configure(f"[inputs.flags]\n{settings}")
    assert intake.answer(intake.refusal("flags.csv", content), *answers).load().rows("flags", "count(*)") == [count]


def test_grades_under_a_cut_off_for_numbers_are_refused_with_a_remedy(intake):
    intake.configure("[inputs.flags]\ncutoffs.flagged.at_most = 2")
    assert "`equals`" in str(intake.refusal("flags.csv", GRADED))


LISTS = [["tone", "loop"], ["Tone"], [], None]


@pytest.mark.parametrize("header", ["flags", "surface"])
@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_list_of_surfaces_gives_a_flag_for_each(intake, header, suffix):
    records = jsonl(*({"conversation_id": f"c{i}", header: names} for i, names in enumerate(LISTS)))
    content = records if suffix == "jsonl" else sheet(header, *((1, names) for names in LISTS))
    intake.answer(intake.refusal(f"flags.{suffix}", content), "Each name").load()
    assert intake.rows("flags", "conversation_id, surface") == [("c0", "loop"), ("c0", "tone"), ("c1", "tone")]


@pytest.mark.parametrize("header", ["surface", "flags", "issues"])
@pytest.mark.parametrize("both", ["tone, loop", "Tone;loop", "tone"])
def test_a_cell_may_name_several_surfaces_or_none(intake, header, both):
    content = sheet(header, (5000, "tone"), (3, both), (2, "loop"), (4, "none"), (1, "No issues"))
    intake.answer(intake.refusal("flags.csv", content), "2 surfaces, on 5,005 of 5,010").load()
    counts = "count_if(surface = 'tone'), count_if(surface = 'loop'), count(distinct surface)"
    assert intake.rows("flags", counts) == [(5003, 2 if both == "tone" else 5, 2)]


def test_a_surfaces_name_may_have_a_comma(intake):
    error = intake.refusal("flags.csv", sheet("surface", (1, "Tone (1, 2)"), (1, "slow, very")))
    assert error.row == 3
    assert intake.answer(error, "whole").load().rows("flags", "surface") == ["slow_very", "tone_1_2"]


def test_a_sentence_in_a_list_of_surfaces_is_refused(intake):
    intake.configure("[inputs.flags]\nlists_surfaces = true")
    assert "sentence" in str(intake.refusal("flags.csv", sheet("surface", (1, "tone; " + "my card was stolen " * 5))))


def test_customers_names_are_no_surfaces(intake):
    error = intake.refusal("flags/thumbs_down.csv", sheet("name", *((1, f"Jane Zebra{n}") for n in range(6))))
    assert "zebra" not in str(error).lower()
    assert intake.answer(error, "something else").load().rows("flags", "surface") == ["thumbs_down"] * 6


def test_names_that_repeat_are_surfaces(intake):
    content = sheet("name", *((2, f"judge {n}") for n in range(6)))
    assert intake.read("flags.csv", content, "count(distinct surface)") == [6]
