"""Wrote workspace.tar.gz beside it, with commit f0f619c first on PYTHONPATH. That archive must never be rewritten.

Its files have scores and releases, which format 2 did not keep. June's files are gone, July's log has rolled, an edit
of the scores was taken back, and a correction of one score outlives its file.
"""

import json
import tarfile
import tempfile
from pathlib import Path

from tests.history.format_1.write import as_member, failcost
from tests.support import Space


def log(month, days):
    rows = (f"c{month}-{day}-{n},2026-{month:02}-{day:02} 12:00:00,v{day // 15}\n" for day in days for n in range(4))
    return "conversation_id,started_at,release\n" + "".join(rows)


def scores(month, days, low=0.2):
    rows = (f"c{month}-{day}-{n},judge,{(low, 0.7, 0.9, '')[n]}\n" for day in days for n in range(4))
    return "conversation_id,surface,score\n" + "".join(rows)


def write(space):
    space.configure("[inputs.flags.cutoffs]\njudge = { below = 0.5 }\n")
    space.write("modes.csv", "mode\nx\n")
    space.write("conversations/june.csv", log(6, range(1, 31)))
    space.write("flags/june.csv", scores(6, range(1, 31)))
    space.write("conversations/rolling.csv", log(7, range(1, 21)))
    space.write("flags/july.csv", scores(7, range(1, 21)))
    space.write("flags/undone.csv", scores(7, [21, 22]))
    rows = (f"c{m}-{day}-0,{'fail,x' if day < 5 else 'pass,'}\n" for m in (6, 7) for day in range(1, 21))
    space.write("audit.csv", "conversation_id,verdict,modes\n" + "".join(rows))
    failcost("run", space.root)
    for name in ("conversations", "flags"):
        (space.root / f"inputs/{name}/june.csv").unlink()
    space.write("conversations/rolling.csv", log(7, range(11, 29)))
    correction = space.write("flags/correction.csv", "conversation_id,surface,score\nc7-1-1,judge,0.1\n")
    failcost("run", space.root)
    correction.unlink()
    space.write("flags/undone.csv", scores(7, [21, 22], low=0.8))
    failcost("run", space.root)
    versions = json.loads((space.root / ".failcost/catalog.json").read_bytes())["inputs"]["flags"]["versions"]
    failcost("undo", space.root, max(each["number"] for each in versions.values() if "undone" in each["source"]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write(Space(Path(folder)))
        with tarfile.open(Path(__file__).with_name("workspace.tar.gz"), "x:gz") as archive:
            archive.add(folder, ".", filter=as_member)
