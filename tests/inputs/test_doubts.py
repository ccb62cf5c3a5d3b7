"""Files that look plain, and would give a wrong figure or show a customer's words if they were read as they look."""

import csv
import io
import json
import re

import numpy as np
import pytest

from tests.inputs.intake import jsonl, offers
from tests.inputs.servers import Reply, serving

TIME = "2026-06-10T10:00:00Z"
ROWS = [{"id": f"c{i}", "created_at": TIME} for i in range(5)]
SENTENCE = "Customer said my name is Jane Zebra and that my card was charged twice"


def sheet(headers, *groups):
    """Each group is a number of rows and their cells, which follow the id."""
    text, rows = io.StringIO(), [cells for count, *cells in groups for _ in range(count)]
    csv.writer(text).writerows([["conversation_id", *headers.split(",")], *([f"c{i}", *r] for i, r in enumerate(rows))])
    return text.getvalue()


@pytest.mark.parametrize(
    "paging",
    [
        {"total": 100, "offset": 0, "limit": 5},
        {"pagination": {"totalCount": 6}},
        {"offset": "itrAbc/rec1"},
        {"LastEvaluatedKey": {"id": "c4"}},
        {"nextRecordsUrl": "/q/1"},
        {"NextToken": "abc"},
        {"links": {"info": {"hasNextPage": True}}},
        {"meta": {"pagination": {"page": 1, "pageCount": 3}}},
        {"current_page": 1, "last_page": 2},
        {"page": 1, "pages": 2},
        {"number": 0, "last": False},
        {"total": {"value": 137}},
        {"numFound": 137},
    ],
)
def test_a_saved_page_is_not_the_whole(intake, paging):
    assert "one page of a longer" in str(intake.refusal("conversations.json", json.dumps({"data": ROWS} | paging)))
    whole = {"data": ROWS, "total": 5, "offset": 0, "done": True, "NextToken": None}
    assert intake.read("conversations.json", json.dumps(whole), "count(*)") == [5]


HUNDRED = [{"id": f"c{i}", "created_at": TIME} for i in range(100)]


@pytest.mark.parametrize(
    "around",
    [
        {"all_count": 250},
        {"page": 0, "nbPages": 3},
        {"limit": 100, "count": 100},
        {"total_pages": 3},
    ],
)
def test_a_round_number_of_rows_is_doubted_unless_the_reply_says_that_it_ends(new_intake, around):
    def saved(rows, **more):
        return json.dumps({"data": rows, "took": 3} | more)

    assert "exactly 100 rows" in str(new_intake().refusal("conversations.json", saved(HUNDRED, **around)))
    assert new_intake().read("conversations.json", saved(HUNDRED, **around), "count(*)", "complete = true") == [100]


@pytest.mark.parametrize("end", [{}, {"next": None}, {"has_more": False}, {"total": 100}, {"page": 1, "pages": 1}])
def test_a_round_number_of_rows_can_be_the_whole(intake, end):
    assert intake.read("conversations.json", json.dumps({"data": HUNDRED} | end), "count(*)") == [100]


def test_stray_quotes_do_not_swallow_the_rows_between_them(new_intake):
    head = "conversation_id\tnotes\tverdict\nc0\tfine\tpass\n"
    stray = head + 'c1\t"where is it\tfail\nc2\tfine\tpass\nc3\twants 27"\tfail\n'
    assert "row 3: a cell starts with a quote" in str(new_intake().refusal("audit.tsv", stray))
    assert new_intake().read("audit.tsv", head + 'c1\t"def f():\n\treturn"\tfail\n', "count(*)") == [2]


def pages(request):
    at = int(request.query.get("offset", "0").removeprefix("itr/"))
    rows, page, cursor = ROWS[at : at + 2], int(request.query.get("page", 1)), int(request.query.get("cursor", 0))
    return {
        "/total": Reply({"data": rows, "total": 5, "offset": at}),
        "/airtable": Reply({"records": rows} | ({"offset": f"itr/{at + 2}"} if at < 3 else {})),
        "/whole": Reply(ROWS, headers={"Content-Range": "0-4/5", "X-Total-Count": 5}),
        "/numbered": Reply({"data": ROWS[2 * page - 2 : 2 * page], "meta": {"page": page, "total_pages": 3}}),
        "/sized": Reply({"data": ROWS[2 * page - 2 : 2 * page], "meta": {"page": page, "total": 5}}),
        "/twice": Reply({"data": ROWS[2 * page - 2 : 2 * page], "page": page, "pages": 3, "filters": {"page": 3}}),
        "/cursor": Reply(ROWS[cursor : cursor + 3], headers={"X-Next-Cursor": "" if cursor else "3"}),
        "/relay": Reply({"data": {"chats": {"nodes": rows, "pageInfo": {"hasNextPage": True}}}}),
        "/wordpress": Reply(rows, headers={"X-WP-Total": 5}),
        "/range": Reply(rows, headers={"Content-Range": "0-1/5"}),
        "/counted": Reply(rows, headers={"X-Total-Count": 5}),
        "/round": Reply(HUNDRED),
        "/ended": Reply(HUNDRED, headers={"X-Next-Page": ""}),
        "/cosmos": Reply({"Documents": rows}, headers={"x-ms-continuation": "abc"}),
        "/first": Reply({"data": rows, "next": "/second"}),
        "/second": Reply({"ok": False, "error": "ratelimited"}),
        "/deaf": Reply({"results": rows, "has_more": True, "next_cursor": "2"}),
    }[request.path]


def test_a_reply_is_followed_to_its_end_or_refused(new_intake):
    def fetching(path):
        intake = new_intake()
        intake.configure(f'[inputs.conversations]\nurl = "{server.address}/{path}"')
        return intake

    with serving(pages) as server:
        for path in ("total", "airtable", "whole", "numbered", "cursor", "sized"):
            assert fetching(path).load().rows("conversations", "count(distinct conversation_id)") == [5]
        for path in ("range", "counted", "deaf", "relay", "wordpress", "twice", "round", "cosmos"):
            assert "save every page as a file" in str(fetching(path).refusal())
        assert fetching("ended").load().rows("conversations", "count(*)") == [100]
        assert "page 2 of the reply has an error" in str(fetching("first").refusal())


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("costs.csv", "mode,per_occurrence,currency\na,1,usd\nb,1200,JPY\n", "row 3, column currency: JPY is not"),
        ("costs.csv", "mode,per_occurrence,Currency\na,1,euros\n", "euros is not"),
        ("costs.csv", "mode,per_occurrence (€)\na,40\n", "says €"),
        ("costs.csv", "mode,per_handoff [eur]\na,40\n", "says eur"),
        ("adjustments.csv", "mode,amount (cents)\na,4000\n", "says cents"),
    ],
)
def test_money_in_another_unit(intake, file, content, cause):
    assert cause in str(intake.refusal(file, content))


def test_money_in_the_workspaces_own_unit(intake):
    content = "mode,per_occurrence ($),per_handoff (USD),currency\na,1,2,US dollars\nb,3,,\nc,,,JPY\n"
    assert intake.read("costs.csv", content, "per_occurrence, per_handoff")[:2] == [(1, 2), (3, None)]


@pytest.mark.parametrize(
    ("content", "answers", "read", "failed"),
    [
        (sheet("Passed", (15, "x"), (5, "")), ["5 of 20 fail"], 20, 5),
        (sheet("Passed", (15, "x"), (5, "")), ["0 of 15 fail"], 15, 0),
        (sheet("verdict,Mode: Helpful", (4, "fail", "no"), (16, "pass", "yes")), ["good news"], 20, 4),
        (sheet("verdict,Mode: On topic", (4, "fail", "no"), (16, "pass", "yes")), ["good news"], 20, 4),
        (sheet("rude,Reviewed", (2, "Yes", "Yes"), (3, "No", "Yes"), (4, "No", "No")), ["5 of 9"], 5, 2),
        (sheet("rude,Status", (2, "Yes", "Done"), (3, "No", "Done"), (4, "No", "Not started")), ["5 of 9"], 5, 2),
        (sheet("rude,Status", (2, "Yes", "Done"), (4, "No", "Not started")), ["6 of 6"], 6, 2),
        (sheet("modes", (2, "slow"), (3, "Looks good"), (1, "fine"), (4, "TBD")), ["A pass", "A pass", "Not"], 6, 2),
        (sheet("modes", (2, "fine"), (3, "none")), ["A failure mode"], 5, 2),
        (sheet("modes", (2, "slow"), (9, "Spot on")), ["A pass"], 11, 2),
        (sheet("modes", (2, "slow"), (9, "alles paletti"), (3, "none")), ["A pass"], 14, 2),
        (sheet("verdict,modes", (2, "fail", "slow"), (1, "pass", "nailed it")), ["A pass"], 3, 2),
        (sheet("verdict,modes", (2, "fail", "rude"), (1, "pass", "slow")), ["A failure mode"], 3, 3),
        (sheet("label,human_label", (2, "fail", "fail"), (3, "fail", "pass")), ["It is 'human_label'"], 5, 2),
        (sheet("rude,Status", (2, "Yes", "Fertig"), (3, "No", "Fertig"), (4, "No", "Offen")), ["5 of 9"], 5, 2),
        (sheet("outcome,Correct?", (2, "ok", "no"), (8, "ok", "yes")), ["2 of 10 fail"], 10, 2),
        (sheet("Quality,modes", (2, "low", ""), (8, "high", "none")), ["'Quality'", "A pass", "A fail"], 10, 2),
        (sheet("verdict,modes", (2, "fail", "rude"), (1, "", "duplicate"), (5, "pass", "")), ["Not read"], 7, 2),
        (sheet("verdict,Failure type", (2, "fail", "rude"), (5, "pass", "")), ["modes count"], 7, 2),
    ],
    ids=range(19),
)
def test_a_label_sheet(intake, content, answers, read, failed):
    intake.write("modes.csv", "mode\nrude\n")
    intake.answer(intake.refusal("audit.csv", content), *answers).load()
    assert intake.rows("audit", "count(verdict), count_if(verdict = 'fail' or len(modes) > 0)") == [(read, failed)]


@pytest.mark.parametrize(("header", "mode"), [("Secondary failure mode", "vague"), ("Also", "Slow")])
def test_a_further_column_of_modes_is_asked_about(intake, header, mode):
    content = sheet(
        f"verdict,Failure mode,{header}", (2, "fail", "rude", mode), (1, "fail", "slow", ""), (5, "pass", "", "")
    )
    intake.answer(intake.refusal("audit.csv", content), "modes count").load()
    assert intake.rows("audit", "sum(len(modes))") == [5]


def test_a_column_of_modes_may_be_added_to_a_drawn_worksheet(intake):
    content = sheet(
        "verdict,modes,mode_2,mode_3,notes,Also",
        (1, "fail", "a1", "b1", "", "", ""),
        (1, "fail", "b1", "", "", "", "a1"),
    )
    assert (
        intake.answer(intake.refusal("audit.csv", content), "modes count").load().rows("audit", "modes")
        == [["a1", "b1"]] * 2
    )


@pytest.mark.parametrize("name", ["conversations", "messages"])
@pytest.mark.parametrize("place", ["metadata.session_id", "sessionUuid"])
def test_a_requests_id_is_not_taken_for_its_conversations(intake, name, place):
    def request(n):
        own = {"metadata": {"session_id": f"s{n // 3}"}} if "." in place else {place: f"s{n // 3}"}
        return {"id": f"r{n}", "timestamp": TIME, "messages": [{"role": "user", "content": f"turn {n}"}]} | own

    error = intake.refusal(f"{name}.jsonl", jsonl(*map(request, range(6))))
    assert offers(error) == [["It is 'id': 6 conversations", f"It is {place!r}: 2 conversations"]]
    assert intake.answer(error, place).load().rows(name, "distinct conversation_id") == ["s0", "s1"]


@pytest.mark.parametrize(
    ("content", "answers"),
    [
        (sheet("event", (2, "dislike"), (18, "like")), ["'dislike' is a flag"]),
        (sheet("surface,status", (2, "judge", "open"), (18, "judge", "dismissed")), ["a score", "'open' is a flag"]),
        (sheet("toxic,invented", (2, "N", "flagged"), (18, "N", "clean")), ["'flagged' is a flag"]),
    ],
    ids=range(3),
)
def test_a_column_of_two_words_may_say_which_rows_are_flags(intake, content, answers):
    intake.answer(intake.refusal("flags.csv", content), *answers).load()
    assert intake.rows("flags", "distinct conversation_id") == ["c0", "c1"]


def test_two_judges_are_not_taken_for_one(intake):
    content = sheet("evaluator,flagged", (2, "tone", "true"), (1, "facts", "true"), (5, "facts", "false"))
    intake.answer(intake.refusal("flags.csv", content), "'evaluator'").load()
    assert intake.rows("flags", "distinct surface") == ["facts", "tone"]


def test_the_time_and_id_that_could_order_a_tickets_versions_are_asked_about(intake):
    content = sheet("id,handed_off,Zuletzt geändert", (1, "t7", "true", TIME))
    intake.answer(intake.refusal("handoffs.csv", content), "Zuletzt", "'id'").load()
    assert intake.rows("handoffs", "ticket_id, day(updated_at)") == [("t7", 10)]


def test_known_modes_may_be_joined_by_a_slash_or_have_notions_link(intake):
    intake.write("modes.csv", "mode\nrude\nslow\nq\na\nq&a\n")
    cells = ["Rude / slow", "Rude (https://notes.example/Rude-1a?pvs=21), Slow", "Q&A", "rude/new"]
    content = sheet("verdict,modes", *((1, "fail", cell) for cell in cells))
    assert intake.read("audit.csv", content, "conversation_id, modes") == [
        ("c0", ["rude", "slow"]),
        ("c1", ["rude", "slow"]),
        ("c2", ["q_a"]),
        ("c3", ["rude_new"]),
    ]


def test_an_answer_that_is_pasted_where_it_says_leaves_other_sheets_alone(intake):
    intake.write("audit/begun.csv", sheet("verdict", (1, "fail"), (1, "pass"), (8, "")))
    error = intake.refusal("audit/ticked.csv", sheet("failed", (2, "x"), (8, "")))
    section, path = re.search(r"under a new (\S+) with (path = \S+)\.", error.advice).groups()
    intake.configure("\n".join([section, path, *error.ambiguities[0].answers[0].lines]))
    assert intake.load().rows("audit", "count(verdict)") == [12]


def test_a_word_among_the_modes_is_explained_as_it_is_typed(intake):
    content = sheet("modes", (1, "slow"), (1, "Looks good"))
    found = intake.read("audit.csv", content, "verdict, modes", 'verdicts."Looks good" = "pass"')
    assert found == [("fail", ["slow"]), ("pass", [])]


def test_a_quoted_mode_keeps_its_comma(intake):
    content = sheet("verdict,modes", (1, "fail", '"Slow, vague answer",Rude'))
    assert intake.read("audit.csv", content, "modes") == [["rude", "slow_vague_answer"]]


@pytest.mark.parametrize(
    ("content", "answer", "count"),
    [
        (sheet("Escalated to human?", (4, "Yes"), (16, "No")), "4 of 20", 4),
        (sheet("Deflected", (16, "Yes"), (4, "No")), "4 of 20", 4),
        (sheet("resolved_by", (4, "agent"), (16, "bot")), "4 of 20", 4),
        (sheet("vip", (4, "Yes"), (16, "No")), "Every row", 20),
    ],
    ids=range(4),
)
def test_tickets_that_may_not_be_handoffs(intake, content, answer, count):
    assert intake.answer(intake.refusal("handoffs.csv", content), answer).load().rows("handoffs", "count(*)") == [count]


def test_a_tickets_status_raises_no_question(intake):
    content = sheet("status,priority", (2, "open", "high"), (3, "solved", "low"))
    assert intake.read("handoffs.csv", content, "count(*)") == [5]


@pytest.mark.parametrize(
    ("content", "settings", "answer", "count"),
    [
        (sheet("toxic,on_topic", (3, 1, 1), (1, 0, 0), (16, 0, 1)), "", "False is a flag: 1 of 20", 4),
        (sheet("failed,thumbs_down", (3, 1, 0), (5, 0, 1), (12, 0, 0)), "", "8 of 20", 8),
        (sheet("failed,thumbs_down", (3, 1, 0), (5, 0, 1), (12, 0, 0)), "", "3 of 20", 3),
        (sheet("output", (4, '{"pass": false}'), (16, '{"pass": true}')), "", "4 of 20", 4),
        (sheet("score", (4, '{"pass": false}'), (16, '{"pass": true}')), "", "4 of 20", 4),
        (sheet("score", (4, "FAILED"), (16, "PASSED")), 'cutoffs.flagged = { equals = ["fail"] }', "4 of 20", 4),
    ],
    ids=range(6),
)
def test_flags(intake, content, settings, answer, count):
    intake.configure(f"[inputs.flags]\n{settings}")
    intake.answer(intake.refusal("flags.csv", content), answer).load()
    assert intake.rows("flags", "count(distinct conversation_id)") == [count]


def test_a_day_on_which_a_cut_off_flags_nothing(intake):
    content = sheet("score", (3, "correct"))
    assert intake.read("flags.csv", content, "count(*)", 'cutoffs.flagged.equals = ["incorrect", "fail"]') == [0]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("audit.csv", sheet("verdict,failure_mode", (1, "fail", SENTENCE))),
        ("audit.csv", sheet("verdict,reviewer", (1, "fail", SENTENCE))),
        ("flags.csv", sheet("surface", (1, SENTENCE))),
        ("conversations.csv", sheet("started_at,intent", (1, TIME, SENTENCE))),
        ("messages.csv", sheet("sent_at,role,text", (1, TIME, "I am Jane Zebra", "user"))),
        ("messages.csv", f"conversation_id,sent_at,role,text,intent\nc1,{TIME},user,hello, I am Jane Zebra\n"),
        ("messages.jsonl", jsonl({"conversation_id": "c1", "sent_at": TIME, "I am Jane Zebra": "Hello there"})),
        ("messages.json", json.dumps({key: [{"role": "user", "content": "hi"}] for key in ("Refund Zebra", "A b")})),
    ],
    ids=range(8),
)
def test_words_are_neither_stored_nor_shown_as_names(intake, file, content):
    assert "zebra" not in str(intake.refusal(file, content)).lower()


def test_a_long_name_that_is_declared_or_joined_is_a_mode(intake):
    intake.write("modes.csv", "mode\nAsks for what it was told before\n")
    content = sheet("verdict,modes", (1, "fail", "Asks for what it was told before; says_it_did_what_it_did_not"))
    assert intake.read("audit.csv", content, "len(modes)") == [2]


def test_a_second_word_for_the_user(intake):
    turns = [("c1", "user"), ("c1", "agent"), ("c2", "Visitor"), ("c2", "bot")]
    content = "conversation_id,sent_at,role,text\n" + "".join(f"{c},{TIME},{role},hi\n" for c, role in turns)
    error = intake.refusal("messages.csv", content)
    assert [each[0] for each in offers(error)] == ["The user: 1 turn"]
    assert [role for _, role, _ in intake.answer(error, "user").texts()] == ["agent", "user", "assistant", "user"]


def test_a_log_of_requests_has_its_replies(intake):
    said = [{"role": role, "content": str(i)} for i, role in enumerate(["user", "assistant"] * 2)]
    calls = [{"request": {"messages": said[:n]}, "response": {"choices": [{"message": said[n]}]}} for n in (1, 3)]
    intake.write("messages.jsonl", jsonl(*({"session_id": "c1", "timestamp": TIME, "model": "m"} | c for c in calls)))
    assert [row[1:] for row in intake.texts()] == [("assistant", "1"), ("assistant", "3"), ("user", "0"), ("user", "2")]
    assert intake.load().entries("messages")[0].unused == ["model"]


def test_messages_that_numpy_printed(intake):
    said = np.array([{"role": "user", "content": "it's } {" * n} for n in (1, 9)], dtype=object)
    intake.write("messages.csv", sheet("timestamp,messages", (1, TIME, str(said))))
    assert [text for *_, text in intake.texts()] == ["it's } {", "it's } {" * 9]


def test_a_list_with_keys_of_its_own_is_shown(intake):
    error = intake.refusal("messages.jsonl", jsonl(*(row | {"log": [{"who": "user", "words": "hi"}]} for row in ROWS)))
    assert ("log.who, log.words" in str(error), 'role = "log.KEY"' in str(error)) == (True, True)


@pytest.mark.parametrize("column, whole", [("tracked_from", "2026-05-01"), ("tracked_until", "2026-05-31")])
def test_a_mode_is_tracked_for_whole_months(intake, column, whole):
    error = intake.refusal("modes.csv", f"mode,{column}\na,{whole}\nb,2026-06-03\n")
    assert (error.row, error.column) == (3, column)
