"""What has been read: disputes, rulings, and notes that become modes."""

import shutil

import pytest

from failcost.demo.transcripts import draw_unread
from failcost.review.desk import Desk
from failcost.sampling.kept_transcripts import kept
from failcost.workspace.folder import Workspace
from tests.pages import words
from tests.review.serving import drawn_ids, serving
from tests.support import Space, cli


def test_a_ruling_settles_a_dispute_and_leaves_agreement_as_it_was(serve, unread):
    first, second = serve("first"), serve("second")
    disputed, _ = first.label("fail", "lost", notes="no parcel")
    second.label("pass", notes="it came")
    assert first.listed("disputes") == {disputed}
    shown = words(first.get("conversation", id=disputed).text)
    assert all(each in shown for each in ("first audit fail lost", "second audit pass", "no parcel", "it came"))
    assert "dispute" in first.post("give-mode", conversation_ids=[disputed], name="rude").json()["said"]

    ruling = first.post("correct", **first.form("conversation", id=disputed), verdict="fail", modes=["rude"]).json()
    assert first.listed("disputes") == set()
    assert first.post("publish").ok
    assert unread.query("select mode, share_of_votes from mode_cases").to_numpy().tolist() == [["rude", 1]]
    agreement = unread.row("reviewer_agreement", mode="any")
    assert (agreement.conversations, agreement.agreement, agreement.open_disputes) == (1, 0, 0)
    assert first.post("undo", action=ruling["undo"]).ok
    assert first.listed("disputes") == {disputed}


@pytest.mark.parametrize("has_run", [False, True])
def test_a_sheet_corrected_after_a_ruling_opens_the_dispute_again(serve, unread, has_run):
    first, read = serve("first"), drawn_ids(unread)[0]

    def save(name, said):
        unread.write(f"audit/{name}.csv", f"conversation_id,verdict,modes,reviewer\n{read},{said},second\n")

    def rule():
        assert first.post("correct", **first.form("conversation", id=read), verdict="fail", modes=["rude"]).ok
        assert first.listed("disputes") == set()

    save("own", "fail,lost")
    rule()
    if has_run:
        unread.run()
        save("own (1)", "fail,lost")
        assert first.listed("disputes") == set()
    save("own (1)" if has_run else "own", "pass,")
    assert first.listed("disputes") == {read}
    assert unread.run().query("select mode, share_of_votes from mode_cases").to_numpy().tolist() == [["rude", 0.5]]
    assert read in unread.row("alerts", code="reviewers_disagree").message
    rule()
    assert unread.run().row("mode_cases", mode="rude").share_of_votes == 1


def test_notes_become_a_mode_without_a_second_vote(serve, unread):
    first, second = serve("first"), serve("second")
    first.label("pass")
    own, _ = first.label("fail", "lost", notes="Very slow to answer")
    second.label("pass")
    others, _ = second.label("pass", notes="slow, but right")
    assert first.listed(words="SLOW", unblind=True) == {own, others}

    given = first.post("give-mode", conversation_ids=[own, others], name="Too slow").json()
    assert first.listed(mode="too_slow", unblind=True) == {own, others}
    assert first.listed(mode="lost", words="slow") == {own}
    assert first.listed("disputes") == set()
    assert first.post("undo", action=given["undo"]).ok
    assert first.listed(verdict="fail", unblind=True) == {own}
    assert "too_slow" not in first.get("browse").text


def test_one_that_nobody_has_read_cannot_be_ruled_on(serve, unread):
    assert "has not been read" in serve().get("conversation", id=drawn_ids(unread)[3]).text


def test_reads_are_narrowed_by_segment_and_by_where_a_judge_disagrees(demo, tmp_path):
    def published(query):
        return set(demo.query(f"select conversation_id from {query} and month = '2026-12-01'").conversation_id)

    with serving(Space(shutil.copytree(demo.root, tmp_path / "demo")), "first") as first:
        misses = first.listed(month="2026-12", judge="miss by re_asks")
        assert misses and misses == published("judge_reads where judge = 're_asks' and is_case and not flagged")
        found = first.listed(month="2026-12", segment="release=3.2", mode="expired_promo")
        cases = published("mode_cases where mode = 'expired_promo'")
        assert set() < found == cases & published("read_segments where value = '3.2'") < cases
        assert "SPRING30" in first.get("conversation", id=min(found)).text


def test_the_demo_comes_with_unread_draws_that_have_their_text(demo, tmp_path):
    workspace = Workspace(shutil.copytree(demo.root, tmp_path / "demo"))
    draw_unread(workspace.root)
    assert cli("draw", "all", workspace.root, "--month", "2026-11", "--size", 250).exit_code == 0
    ids = [each for progress in Desk(workspace).progress("first") for each in progress.due]
    assert len(ids) > 300 and [each for each in ids if not kept(workspace, each)] == []
