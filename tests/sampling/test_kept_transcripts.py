from datetime import datetime

from failcost.sampling.kept_transcripts import Utterance, erase_transcripts, keep, kept
from failcost.sampling.records import Draw
from failcost.workspace.folder import Workspace


def test_forgetting_a_file_erases_its_conversations_whole_and_no_others(tmp_path):
    workspace, at = Workspace(tmp_path), datetime(2026, 6, 1)
    workspace.make_private_folder()
    Draw("audit", "2026-06", 1, 9, 0, ["split", "other"]).save(workspace)
    other = [Utterance(at, "user", "hello", "inputs/b.csv")]
    split = [
        Utterance(at, "user", "card 4111", "inputs/a.csv"),
        Utterance(at, "assistant", "card 4111?", "inputs/b.csv"),
    ]
    keep(workspace, {"split": split, "other": other})
    assert kept(workspace, "split") == split
    erase_transcripts(workspace, "inputs/a.csv")
    assert (kept(workspace, "split"), kept(workspace, "other")) == ([], other)
    assert not any(b"4111" in path.read_bytes() for path in workspace.private.glob("transcripts*"))
