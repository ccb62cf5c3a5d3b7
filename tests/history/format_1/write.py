"""Wrote workspace.tar.gz beside it, with commit e292d4c first on PYTHONPATH. That archive must never be rewritten.

June's files are gone, July's log has rolled, August has a drawn audit, and two downloads of a sheet lie side by side.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.listeners import Webhook, listening
from tests.months import Months
from tests.support import Space

NOT_HISTORY = ("build", "dagster", "dbt", "lock", "delivery.lock")


def failcost(*arguments):
    subprocess.run([sys.executable, "-m", "failcost", *map(str, arguments)], check=True)


def write(space):
    space.configure('[notifications]\nurls = ["${ALERTS_URL}"]\n')
    space.write("costs.csv", "mode,per_occurrence,per_handoff,source\nx,40,6,finance\ny,5,,\n")
    Months().typical("2026-06").write(space)
    failcost("run", space.root)
    audit = space.root / "inputs/audit.csv"
    audit.write_text(audit.read_text().replace("pass,", "fail,x", 1))
    failcost("run", space.root)
    for name in ("flags", "handoffs", "audit", "coding"):
        (space.root / f"inputs/{name}.csv").unlink()

    def log(days):
        rows = (f"d{day}-{n},2026-{7 + day // 31:02}-{day % 31 + 1:02} 12:00:00\n" for day in days for n in range(4))
        return "conversation_id,started_at\n" + "".join(rows)

    space.write("conversations.csv", log(range(31)))
    failcost("run", space.root)
    space.write("conversations.csv", log(range(20, 62)))
    for name, failed in (("july.csv", 8), ("july (1).csv", 3)):
        rows = (f"d{n}-0,{'fail,y' if n < failed else 'pass,'}\n" for n in range(30))
        space.write(f"audit/{name}", "conversation_id,verdict,modes\n" + "".join(rows))
    failcost("draw", "audit", space.root, "--month", "2026-08", "--size", 20, "--format", "csv")
    failcost("run", space.root)


def as_member(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return None if Path(member.name).name in NOT_HISTORY else member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, listening(Webhook) as webhook:
        os.environ["ALERTS_URL"] = f"json://{webhook.address}"
        write(Space(Path(folder)))
        with tarfile.open(Path(__file__).with_name("workspace.tar.gz"), "x:gz") as archive:
            archive.add(folder, ".", filter=as_member)
