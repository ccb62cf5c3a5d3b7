import pytest

from failcost.orchestration.model_views import create_model_view
from tests.inputs.intake import jsonl, offers, workbook

LABELS = "conversation_id, verdict, modes"
EXPECTED = [("c1", "fail", ["asks_again", "dead_end"]), ("c2", "pass", []), ("c3", None, [])]
MODES = 'mode,aliases\nasks_again,\ndead_end,\n"Wrong, but sure",\n'
WORKSHEET = ["conversation_id", "verdict", "modes", "mode_2", "mode_3", "reviewer", "notes", "transcript"]

SHEETS = {
    "list.csv": "conversation_id,verdict,modes\nc1,fail,asks_again;dead_end\nc2,pass,\nc3,,\n",
    "words.csv": 'Conversation ID,Verdict,Failure Modes\nc1,BAD,"Dead End, Asks Again"\nc2,Good.,none\nc3,skip,\n',
    "dashes.csv": "id,PASS/FAIL,mode\nc1,FAIL,asks-again | dead-end\nc2,PASS,n/a\nc3,,-\n",
    "numbered.csv": "conversation_id,verdict,mode 1,mode 2\nc1,,dead_end,asks_again\nc2,,no failure,\nc3,,,\n",
    "failed.csv": "conversation_id,failed,modes\nc1,1,asks_again;dead_end\nc2,0,\nc3,,\n",
    "passed.csv": "conversation_id,Passed?,modes\nc1,no,asks_again;dead_end\nc2,TRUE,pass\nc3,,\n",
    "wide.csv": "conversation_id,Asks Again,dead_end,notes,reviewed\nc1,x,yes,,1\nc2,0,0,fine,1\nc3,,,,\n",
    "wide_verdict.csv": "conversation_id,verdict,asks_again,Mode: Dead end,vip\nc1,fail,1.0,1,\nc2,pass,,,x\nc3,,,,\n",
    "lists.jsonl": jsonl(
        {"conversation_id": "c1", "failed": True, "modes": ["Asks Again", "dead_end"]},
        {"conversation_id": "c2", "failed": False, "modes": []},
        {"conversation_id": "c3"},
    ),
    "drawn.xlsx": workbook(
        {
            "audit": [WORKSHEET, ["c1", "fail", "dead_end", "", "asks_again"], ["c2", "pass"], ["c3"]],
            "lists": [["verdict", "modes"]],
        },
        hidden=["lists"],
    ),
}


@pytest.fixture
def sheet(intake):
    intake.write("modes.csv", MODES)
    return intake


def test_every_layout_gives_the_same_labels(sheet):
    for name, content in SHEETS.items():
        sheet.write(f"audit/{name}", content)
    found = sheet.load().rows("audit", f"source_file, {LABELS}")
    assert found == [(f"inputs/audit/{name}", *row) for name in sorted(SHEETS) for row in EXPECTED]


def test_with_no_verdict_a_word_for_nothing_is_a_pass(sheet):
    cells = ["none", "N/A", "-", "No failure", "pass", "", "fail", '"wrong, but sure; a, b"']
    content = "conversation_id,modes\n" + "".join(f"c{i},{cell}\n" for i, cell in enumerate(cells))
    assert [row[1:] for row in sheet.read("coding.csv", content, LABELS)] == [
        *[("pass", [])] * 5,
        (None, []),
        ("fail", []),
        ("fail", ["a", "b", "wrong_but_sure"]),
    ]


def test_a_row_for_each_mode(sheet):
    content = "conversation_id,mode,present\nc1,asks_again,1\nc1,dead_end,1\nc1,rude,0\nc2,asks_again,0\nc2,rude,0\n"
    assert sheet.read("audit.csv", content, LABELS) == EXPECTED[:2]

    def merge(book):
        book.worksheets()[0].merge_range("A2:A3", "c1")

    book = workbook({"a": [["conversation_id", "mode"], ["", "asks_again"], ["", "dead_end"]]}, edit=merge)
    assert sheet.read("coding.xlsx", book, "conversation_id, modes") == [("c1", ["asks_again"]), ("c1", ["dead_end"])]


def test_an_id_in_two_columns_and_a_column_for_each_reviewer(sheet):
    content = "doc,seg,ann,bo,modes\n42,22,fail,pass,dead_end\n42,23,pass,,\n"
    settings = 'columns = { conversation_id = ["doc", "seg"], verdict = ["ann", "bo"] }'
    assert sheet.read("audit.csv", content, f"{LABELS}, reviewer", settings) == [
        ("42_22", "fail", ["dead_end"], "ann"),
        ("42_22", "pass", [], "bo"),
        ("42_23", "pass", [], "ann"),
    ]
    assert "row 4, column doc + seg" in str(sheet.refusal("audit.csv", content + "42,,,,\n"))


def test_a_drawn_worksheet_ignores_the_settings_for_other_sheets(sheet):
    settings = 'sheet = "mine"\ncolumns.conversation_id = "ref"\nkeep.round = 2'
    assert sheet.read("audit/2026-06.xlsx", SHEETS["drawn.xlsx"], LABELS, settings) == EXPECTED
    unread = ",".join(WORKSHEET) + "\n'-c9,,,,,,,'=hello\n"
    assert sheet.read("coding/2026-06.csv", unread, LABELS) == [("-c9", None, [])]


@pytest.mark.parametrize(
    ("columns", "rows", "answers", "verdicts"),
    [
        ("verdict", "1 0 0", ["1 of 3 fail"], "fail pass pass"),
        ("verdict", "1 0 0", ["2 of 3 fail"], "pass fail fail"),
        ("verdict", "meh fine fine ?", ["A pass", "Not read", "A fail"], "fail pass pass None"),
        ("verdict,judge verdict", "pass,fail", ["0 of 1"], "pass"),
        ("verdict,failed", "pass,1", ["It is 'failed': 1 of 1"], "fail"),
        ("dead_end", "x  ", ["1 of 3 fail"], "fail pass pass"),
        ("failed", "x  ", ["1 of 1 fail"], "fail None None"),
        ("modes", "rude  ", ["1 of 3 fail"], "fail pass pass"),
        ("status,dead_end", "fail, fail,1 pass,", ["'status': 2 of 3"], "fail fail pass"),
        ("dead_end", "yes no unsure", ["same as no"], "fail pass pass"),
    ],
)
def test_each_reading_of_an_ambiguous_sheet_gives_what_it_says(sheet, columns, rows, answers, verdicts):
    content = f"conversation_id,{columns}\n" + "".join(f"c{i},{row}\n" for i, row in enumerate(rows.split(" ")))
    error = sheet.refusal("audit.csv", content)
    assert error.setting is None
    assert [str(row[1]) for row in sheet.answer(error, *answers).load().rows("audit", LABELS)] == verdicts.split()


@pytest.mark.parametrize("settings", ["", '[inputs.audit]\nmode_columns = ["Correct?", "rude"]'])
def test_the_verdict_is_asked_for_first_and_good_news_is_no_mode(intake, settings):
    intake.configure(settings)
    error = intake.refusal("audit.csv", "conversation_id,Correct?,rude\nc1,Y,\nc2,N,x\nc3,Y,\n")
    assert offers(error)[0][:2] == [
        "In 'Correct?', 'y' is a pass, 'n' is a fail: 1 of 3 fail",
        "In 'Correct?', 'y' is a fail, 'n' is a pass: 2 of 3 fail",
    ]
    found = intake.answer(error, "1 of 3", "A mark is").load().rows("audit", LABELS)
    assert found == [("c1", "pass", []), ("c2", "fail", ["rude"]), ("c3", "pass", [])]


def test_a_sheet_of_criteria_fails_where_one_is_not_met(intake):
    content = "conversation_id,correct,rude\nc1,yes,no\nc2,no,no\nc3,yes,yes\n"
    intake.answer(intake.refusal("audit.csv", content), "There is none")
    found = intake.answer(intake.refusal(), "good news", "A mark is").load().rows("audit", LABELS)
    assert found == [("c1", "pass", []), ("c2", "fail", ["not_correct"]), ("c3", "fail", ["rude"])]


def test_a_column_with_a_stray_word_among_its_ticks_is_not_passed_over(intake):
    error = intake.refusal(
        "audit.csv", "conversation_id,verdict,side effect\nc1,pass,No\nc2,fail,Yes\nc3,fail,Unsure\n"
    )
    intake.answer(intake.answer(error, "A mark is").refusal(), "same as no")
    assert intake.load().rows("audit", "modes") == [[], [], ["side_effect"]]


def test_spans_with_a_verdict_beside_each_are_a_sheet(intake):
    content = "label,span_kind,parent_id,context.trace_id\nPASS,CHAIN,,c1\nFAIL,CHAIN,,c2\n"
    found = intake.follow(intake.refusal("audit.csv", content)).rows("audit", "conversation_id, verdict")
    assert found == [("c1", "pass"), ("c2", "fail")]


def test_ids_whose_last_digits_became_zeros(sheet):
    content = "conversation_id,verdict\n1234567890123450000,pass\n9876543210987650000,fail\n"
    assert "rounded 1234567890123450000" in str(sheet.refusal("audit.csv", content))


def test_a_second_download_overrules_the_first(sheet):
    sheet.configure('[inputs.audit]\nkeep.reviewer = ["*", ""]')
    sheet.write("audit.csv", "conversation_id,verdict,reviewer\nc1,fail,\nc2,fail,\nc3,fail,ann\n")
    sheet.write("audit (1).csv", "conversation_id,verdict,reviewer\nc1,pass,\nc2,,\nc3,pass,bo\n")
    assert [row for row in sheet.load().rows("audit", "conversation_id, verdict") if row[1]] == [
        ("c1", "pass"),
        ("c2", "fail"),
        ("c3", "fail"),
        ("c3", "pass"),
    ]


def test_a_second_download_of_losses_doubles_none(intake):
    intake.write("adjustments.csv", "mode,amount\na,40\na,40\n")
    intake.write("adjustments - Copy.csv", "mode,amount\na,40\na,40\na,100\nTotal,180\n")
    assert intake.load().rows("adjustments", "amount") == [40, 40, 100]


def test_a_reviewer_is_one_person_however_their_accents_are_stored(intake):
    sheet = "conversation_id,verdict,reviewer\nc1,pass,Zo\xeb\nc2,pass,Zoe\u0308\n"
    assert intake.read("audit.csv", sheet, "reviewer") == ["Zo\xeb"] * 2


def test_a_reviewers_rows_for_each_mode_add_up_whatever_the_case_of_their_name(intake):
    sheet = "conversation_id,mode,present,reviewer\nc1,dead_end,1,Ann\nc1,asks_again,0,ann\n"
    assert intake.read("coding.csv", sheet, LABELS) == [("c1", "fail", ["dead_end"])]


def test_a_kept_label_is_corrected_by_its_reviewer_however_their_accents_are_stored(intake):
    intake.write("conversations.csv", "conversation_id,started_at\nc1,2026-06-01\n")
    first = intake.write("audit/first.csv", "conversation_id,verdict,reviewer\nc1,pass,Zoe\u0308\n")
    intake.load()
    first.unlink()
    intake.load().write("audit/second.csv", "conversation_id,verdict,reviewer\nc1,fail,Zo\xeb\n")
    connection = intake.load().last["connection"]
    votes = connection.execute(f"select voter, failed from {create_model_view(connection, 'int_votes')}")
    assert votes.fetchall() == [("zo\xeb", True)]
