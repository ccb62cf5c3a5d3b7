import tomllib

from click.testing import CliRunner

from failcost.cli import main
from tests.support import cli

LOG = "session_id,created_at,channel\nc1,2026-06-01,web\nc2,2026-06-02,web\nc3,2026-07-01,app\n"


def snapshot(root):
    return {path: path.stat().st_mtime_ns for path in (root, *root.rglob("*"))}


def check(intake):
    before = snapshot(intake.root)
    result = cli("check", intake.root)
    assert snapshot(intake.root) == before
    return result.exit_code, " ".join(result.output.split()), result.output


def test_it_says_what_it_understood(intake):
    old = intake.write("conversations/may.csv", "conversation_id,started_at\nc0,2026-05-01\n")
    intake.load()
    old.unlink()
    intake.write("conversations/now.csv", LOG)
    intake.write("audit.csv", "id,passed,modes\nc1,yes,\nc2,no,Dead End\nc3,,\nc9,yes,\n")
    status, said, _ = check(intake)
    assert status == 0
    for fact in (
        "conversations: 3 rows in 1 file",
        "conversation_id <- session_id, started_at <- created_at unused channel",
        "months 2026-05 (1), 2026-06 (2), 2026-07 (1)",
        "Kept 1 earlier row no longer in inputs/conversations/may.csv",
        "verdict <- passed",
        "3 read, 1 with a fail, 1 unread modes dead_end",
        "3 of 4 ids (75%) are logged conversations; 'c9' is not",
    ):
        assert fact in said


def ask(intake, *answers):
    typed = "".join(f"{answer}\n" for answer in answers)
    return CliRunner().invoke(main, ["check", str(intake.root), "--ask"], typed, catch_exceptions=False)


def settings(intake):
    return (intake.root / "failcost.toml").read_text()


def test_it_asks_everything_about_a_file_in_one_round(intake):
    intake.write("conversations.csv", "ref,parent_id,version,opened\nc1,,3,01/06/2026\nc2,,3,02/06/2026\n")
    intake.write("flags.csv", "conversation_id,surface,score\nc1,judge,0.1\nc1,tone,rude\nc2,tone,warm\n")
    status, said, _ = check(intake)
    assert (status, said.count("QUESTION")) == (1, 5)
    assert "1. It is 'ref': 2 conversations columns.conversation_id = \"ref\" Supposing" in said
    assert "1. Day first: 1 June 2026" in said


def test_answers_are_written_and_comments_stay(intake):
    intake.write("conversations.csv", LOG.replace("2026-06-01", "01/06/2026"))
    intake.write("audit.csv", "chat,verdict\nc1,1\nc2,0\nc3,0\n")
    intake.write("flags.csv", "conversation_id,surface,score\nc1,judge,0.1\nc2,judge,0.4\n")
    before = '# Ours\n[inputs.audit]  # weekly\ncolumns = { conversation_id = "chat" }\nverdicts.meh = "fail"  # rare\n'
    intake.configure(before)
    (intake.root / "failcost.toml").chmod(0o640)
    result = ask(intake, 1, 1, 0.2, 1)
    assert (result.exit_code, "3 read, 1 with a fail" in result.output) == (0, True)
    assert set(before.splitlines()) <= set(settings(intake).splitlines())
    written = tomllib.loads(settings(intake))["inputs"]
    assert written["audit"]["verdicts"] == {"meh": "fail", "1": "fail", "0": "pass"}
    assert written["flags"] == {"cutoffs": {"judge": {"below": 0.2}}}
    assert (intake.root / "failcost.toml").stat().st_mode & 0o777 == 0o640


def test_a_question_that_is_left_open_writes_nothing(intake):
    intake.write("conversations.csv", LOG.replace("2026-06-01", "01/06/2026"))
    assert (ask(intake, "", 0).exit_code, (intake.root / "failcost.toml").exists()) == (1, False)


def test_an_answer_about_one_file_is_not_applied_to_others(intake):
    intake.write("conversations.csv", LOG)
    intake.configure('[inputs.audit]\ncolumns.conversation_id = "chat"\n')
    intake.write("audit/a.csv", "chat,label\nc1,1\n")
    intake.write("audit/b.csv", "chat,result\nc2,1\n")
    intake.write("audit/c.csv", "chat,verdict\nc3,pass\n")
    assert ask(intake, 1, 2).exit_code == 0
    assert intake.load().rows("audit", "conversation_id, verdict") == [("c1", "fail"), ("c2", "pass"), ("c3", "pass")]


def test_it_fails_where_a_run_would(intake):
    assert check(intake)[:1] == (1,)
    intake.write("conversations.csv", LOG)
    intake.write("audit.csv", "conversation_id,verdict\n1,pass\n")
    status, said, _ = check(intake)
    assert (status, "The sheet has '1', and the logs have 'c1'" in said) == (1, True)


def test_it_counts_each_surfaces_flags_and_the_users_turns(intake):
    turns = enumerate(["user", "bot", "human"])
    rows = "".join(f"c1,2026-06-01 10:0{i},{role},my parcel\n" for i, role in turns)
    intake.write("messages.csv", f"conversation_id,sent_at,role,text\n{rows}")
    intake.write("flags.csv", "conversation_id,angry,slow\nc1,1,0\n")
    _, said, _ = check(intake)
    assert ("turns 2 by users flagged retry (1)" in said, "flagged angry (1), slow (0)" in said) == (True, True)


def test_it_names_every_file_that_is_at_fault_or_has_a_question(intake):
    for n in range(9):
        intake.write(f"conversations/bad{n}.csv", "conversation_id,started_at\nc1,soon\n")
        intake.write(f"conversations/open{n}.csv", "conversation_id,started_at\nc1,03/04/2026\n")
    _, said, _ = check(intake)
    assert [n for n in range(9) if f"bad{n}.csv" in said and f"open{n}.csv" in said] == list(range(9))
