"""Reading a draw, through the server."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
import requests

from failcost.workspace.folder import Workspace
from tests.pages import words
from tests.review.serving import TRACE, Reviewer, drawn_ids
from tests.support import cli

AUDIT = {"arm": "audit", "month": "2026-06"}


def stored(space, arm="audit"):
    return [json.loads(line) for line in (space.root / f"inputs/{arm}/2026-06.review.jsonl").read_text().splitlines()]


def test_it_takes_the_draws_order_and_one_that_is_put_off_comes_back(serve, unread):
    first, ids = serve(), drawn_ids(unread)
    met = [first.label(None, notes="ask legal")[0], *(first.label("pass")[0] for _ in range(10))]
    assert "ask legal" in first.get("read", **AUDIT).text
    met += [first.label(None)[0], *(first.label("pass")[0] for _ in range(6))]
    assert met == [*ids[:11], ids[0], *ids[11:], ids[0]]
    assert first.form() is None
    assert "16 of 16 read" in first.get("").text


def test_one_cannot_be_opened_out_of_turn(serve, unread):
    assert serve().form(id=drawn_ids(unread)[9])["conversation_id"] == drawn_ids(unread)[0]


def test_a_run_counts_what_the_page_shows_and_publishes_no_note(serve, unread):
    """The team's own settings for the input would misread the page's file."""
    unread.configure('[inputs.audit]\ncolumns = { verdict = "Grade" }\ntime_zone = "Asia/Tokyo"\n')
    first = serve()
    kept, _ = first.label("fail", "lost", notes="rings 555-0100")
    _, correction = first.label("pass", id=kept)
    corrected, _ = first.label("fail", "lost")
    skipped, _ = first.label(None)
    first.label("pass")
    withdrawn, last = first.label("fail", "rude")
    assert first.post("publish").ok
    assert unread.query("select conversation_id from mode_cases where mode = 'rude'").size == 1

    first.label("fail", "rude", "lost", id=corrected)
    assert first.post("undo", action=correction).ok
    assert first.post("undo", action=last).ok
    before = stored(unread)
    assert first.post("publish").ok
    assert stored(unread) == before and len(before) == 9
    cases = unread.query("select mode, conversation_id from mode_cases")
    assert set(map(tuple, cases.to_numpy())) == {("lost", kept), ("lost", corrected), ("rude", corrected)}
    assert first.listed(mode="lost") == {kept, corrected}
    assert first.form()["conversation_id"] == withdrawn
    assert unread.row("monthly_summary").audit_size == 3
    assert skipped in unread.row("alerts", code="rows_skipped").message
    holders = [path.name for path in unread.root.rglob("*") if path.is_file() and b"555-0100" in path.read_bytes()]
    assert holders == ["2026-06.review.jsonl"]


def test_two_reviewers_share_a_draw_and_overlap_unaided(serve, unread):
    first, second, ids = serve("first"), serve("second"), drawn_ids(unread)
    assert first.label("fail", "rude", notes="a giveaway")[0] == ids[0]
    page = second.get("read", **AUDIT).text
    assert second.form()["conversation_id"] == ids[0]
    assert not any(word in page for word in ("giveaway", "telltale", "first", " checked"))
    assert second.listed() == set() and second.listed(unblind=True) == {ids[0]}
    second.label("pass")
    assert first.form()["conversation_id"] != second.form()["conversation_id"]
    while any(open_ones := [each for each in (first, second) if each.form()]):
        open_ones[len(stored(unread)) % len(open_ones)].label("pass")
    readers = pd.DataFrame(stored(unread)).groupby("conversation_id").reviewer.nunique()
    assert (len(readers), (readers == 2).sum()) == (16, 4)


def test_saves_from_two_servers_at_once_are_all_kept_while_a_run_holds_the_lock(serve, unread):
    servers = [serve("first"), serve("second")]
    saves = [(server, each) for each in drawn_ids(unread) for server in servers]
    with Workspace(unread.root).lock(), ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda s: s[0].post("label", **AUDIT, conversation_id=s[1], verdict="pass"), saves)
        assert all(reply.ok for reply in replies)
    times = [line["labelled_at"] for line in stored(unread)]
    assert len(set(times)) == 32 and times == sorted(times)


def test_a_stale_tab_is_told_before_it_replaces_a_label(serve, unread):
    first = serve()
    stale = first.form()
    first.label("fail", "lost", notes="from the other tab")
    refusal = first.post("label", **stale, verdict="pass")
    assert (refusal.status_code, refusal.json()["notes"]) == (409, "from the other tab")
    assert first.post("label", **stale | {"seen": refusal.json()["seen"]}, verdict="pass").ok
    assert [line["verdict"] for line in stored(unread)] == ["fail", "pass"]


def test_a_save_that_fails_says_so(serve, unread):
    first = serve()
    form = first.form()
    (unread.root / "inputs/audit/.2026-06.review.jsonl.partial").mkdir()
    reply = first.post("label", **form, verdict="pass")
    assert reply.status_code == 400 and "directory" in reply.json()["said"]
    assert first.form() == form


def test_a_worksheet_saved_meanwhile_is_not_read_again_and_its_notes_are_found(serve, unread):
    first, ids = serve(), drawn_ids(unread, "coding")
    assert first.form(arm="coding")["conversation_id"] == ids[0]
    path = unread.root / "inputs/coding/2026-06.csv"
    sheet = pd.read_csv(path, dtype=str)
    sheet.loc[:1, ["verdict", "notes"]] = [["fail", "Slow Reply"], ["pass", None]]
    sheet.to_csv(path, index=False)
    assert first.form(arm="coding")["conversation_id"] == ids[2]
    assert first.listed(words="slow", unblind=True) == {ids[0]}
    sheet.loc[0, "verdict"] = "perhaps"
    sheet.to_csv(path, index=False)
    assert "inputs/coding/2026-06.csv" in first.get("").text
    first.label("pass")


@pytest.mark.parametrize("name", ["good", "none", "a, b", "unclassified", "it gave the user their whole card number"])
def test_a_name_that_a_run_would_misread_is_no_mode(serve, name):
    first = serve()
    assert "cannot be a mode's name" in first.post("name-mode", **first.form(), name=name).json()["said"]


def test_a_new_mode_gets_the_next_key_and_an_alias_is_its_mode(serve):
    first = serve()
    assert first.post("name-mode", **first.form(), name="Mislaid").json()["mode"] == "lost"
    assert first.post("name-mode", **first.form(), name="Too Slow!", description="Dawdles").json()["mode"] == "too_slow"
    assert "3 too_slow Dawdles" in words(serve("second").get("read", **AUDIT).text)


def test_text_stays_text(serve):
    html = serve().get("read", **AUDIT).text
    assert "<strong>late</strong>" in html and 'href="https://shop.example/help"' in html
    assert all(each in words(html) for each in ("2*3*4", "{{7*7}}", "<b>Snaps</b>", "[1]: https://shop.example/terms"))
    assert not any(each in html for each in ("<script>", "<img", 'href="javascript', "style="))


def test_with_no_text_it_works_from_the_link(serve, unread):
    (unread.root / ".failcost/transcripts.sqlite").unlink()
    assert "<strong>late</strong>" in serve().get("read", **AUDIT).text
    (unread.root / "inputs/messages.csv").unlink()
    html = serve().get("read", **AUDIT).text
    assert "Read it in your own tool" in html and f"{TRACE}chat%26" in html


def test_only_the_holder_of_the_link_comes_in(serve, unread):
    first = serve()
    form, origin = first.form() | {"verdict": "pass"}, first.link.removesuffix("/secret/")
    refused = [
        requests.get(f"{origin}/"),
        requests.get(f"{origin}/other/static/page.js"),
        requests.get(first.link, headers={"Host": "rebound.example"}),
        requests.post(f"{first.link}label", json=form),
        requests.post(f"{first.link}label", json=form, headers={"Origin": "http://127.0.0.1:1"}),
    ]
    assert {reply.status_code for reply in refused} == {403}
    assert not list(unread.root.glob("inputs/*/*.jsonl"))
    assert "default-src 'none'" in first.get("").headers["Content-Security-Policy"]


def test_a_shared_page_asks_each_person_their_name(serve, unread):
    visitor = serve(None)
    assert "Who is reading?" in visitor.get("read", **AUDIT).text
    assert not visitor.post("set-name", name="Ruling").ok
    assert visitor.post("set-name", name=" Zoë;  two ").ok
    visitor.label("pass")
    assert stored(unread)[0]["reviewer"] == "Zoë; two"
    assert cli("review", unread.root, "--share", "127.0.0.1", "--reviewer", "first").exit_code == 2


def test_the_command_listens_on_loopback_and_loses_nothing_when_it_is_killed(serve, unread):
    command = [sys.executable, "-m", "failcost", "review", unread.root, "--reviewer", "first"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[1]
            assert Reviewer(link).post("label", **AUDIT, conversation_id=drawn_ids(unread)[0], verdict="pass").ok
        finally:
            server.kill()
    assert link.startswith("http://127.0.0.1:")
    assert serve().form()["conversation_id"] == drawn_ids(unread)[1]


def test_it_starts_without_the_heavy_libraries(unread):
    script = (
        "import sys, failcost.review.server as s; s.Desk(s.Workspace.open(sys.argv[1])).progress('first'); "
        "print(sorted({'pandas', 'dagster', 'dbt', 'great_expectations'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, unread.root], text=True) == "[]\n"


def test_an_overlap_added_after_reading_gets_its_whole_sheet(serve, unread):
    first = serve()
    for _ in range(6):
        first.label("pass", arm="coding")
    assert cli("draw", "coding", unread.root, "--month", "2026-06", "--overlap", 0.5, "--format", "csv").exit_code == 0
    assert len(pd.read_csv(unread.root / "inputs/coding/2026-06-second.csv")) == 3
    assert "Read only the 3" in serve("second").get("").text


def test_a_conversation_in_both_draws_is_not_in_dispute_with_itself(serve, unread):
    assert cli("draw", "coding", unread.root, "--month", "2026-06", "--size", 30, "--format", "csv").exit_code == 0
    first, both = serve(), min(set(drawn_ids(unread)) & set(drawn_ids(unread, "coding")))
    for arm, mode in (("audit", "lost"), ("coding", "rude")):
        assert first.post("label", conversation_id=both, arm=arm, month="2026-06", verdict="fail", modes=[mode]).ok
    assert first.listed("disputes") == set()
    assert first.listed(mode="rude", unblind=True) - first.listed(mode="lost", unblind=True) == {both}


def test_a_conversation_that_comes_again_in_the_other_draw_is_not_ticked_and_keeps_its_mode(serve, unread):
    assert cli("draw", "coding", unread.root, "--month", "2026-06", "--size", 30, "--format", "csv").exit_code == 0
    first, both = serve(), min(set(drawn_ids(unread)) & set(drawn_ids(unread, "coding")))
    audit, coding = ({"conversation_id": both, "arm": arm, "month": "2026-06"} for arm in ("audit", "coding"))
    # Putting it off and undoing that lets it be opened out of turn.
    assert first.post("undo", action=first.post("label", **coding, verdict=None).json()["undo"]).ok
    assert first.post("label", **audit, verdict="fail", modes=["lost"]).ok
    shown = first.get("read", arm="coding", month="2026-06", id=both).text
    assert ("in both draws" in shown, " checked" in shown) == (True, False)
    assert "as fail: lost" in first.post("label", **coding, verdict="fail").json()["said"]
    assert first.listed(mode="lost", unblind=True) == {both}


def test_a_copy_of_the_pages_file_does_not_bring_back_a_label_that_was_undone(serve, unread):
    first = serve()
    _, action = first.label("fail", "lost")
    unread.write("audit/backup.jsonl", (unread.root / "inputs/audit/2026-06.review.jsonl").read_bytes())
    assert first.post("undo", action=action).ok
    assert first.listed(unblind=True) == set()


def test_one_that_is_put_off_keeps_its_ticks_and_stays_unread(serve, unread):
    first = serve()
    later, _ = first.label(None, "lost")
    assert re.search(r'value="lost"[^>]* checked', first.get("read", arm="audit", month="2026-06", id=later).text)
    assert first.listed(unblind=True) == set()
    assert "0 read, 0 with a fail" in cli("check", unread.root).stdout


def test_no_save_or_undo_claims_what_it_did_not_do(serve, unread):
    first, second = serve("first"), serve("second")
    assert "A mode is ticked" in first.post("label", **first.form(), verdict="pass", modes=["lost"]).json()["said"]
    read, replaced = first.label("fail", "lost")
    first.label("pass", id=read)
    assert "replaced since" in first.post("undo", action=replaced).json()["said"]
    assert second.post("correct", conversation_id=read, verdict="fail", modes=["rude"]).ok
    refusal = first.post("label", **first.form(id=read), verdict="fail", modes=["lost"])
    assert (refusal.ok, "has a ruling" in refusal.json()["said"], len(stored(unread))) == (False, True, 3)
