import tomllib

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


def test_it_lists_every_fault_and_its_settings_can_be_pasted(intake):
    intake.write("conversations.csv", LOG.replace("2026-06-01", "01/06/2026"))
    intake.write("audit/a.csv", "conversation_id,verdict\nc1,1\n")
    intake.write("audit/b.csv", "conversation_id,verdict\nc2,0\n")
    intake.write("flags.csv", "conversation_id,surface,score\nc1,judge,0.1\n")
    status, said, output = check(intake)
    assert (status, said.endswith("4 faults to put right.")) == (1, True)
    pasted = "\n".join(block.split("\n\n")[0] for block in output.split("# In failcost.toml:\n")[1:])
    assert set(tomllib.loads(pasted)["inputs"]) == {"conversations", "audit", "flags"}
    intake.configure(pasted)
    assert check(intake)[0] == 0


def test_it_fails_where_a_run_would(intake):
    assert check(intake)[:1] == (1,)
    intake.write("conversations.csv", LOG)
    intake.write("audit.csv", "conversation_id,verdict\n1,pass\n")
    status, said, _ = check(intake)
    assert (status, "The sheet has '1', and the logs have 'c1'" in said) == (1, True)
