"""The worked example: seeded logs and labels for an invented shopping assistant."""

import shutil
from datetime import datetime
from pathlib import Path

from failcost.errors import FailcostError
from failcost.workspace.bundled import bundled

FIRST_MONTH = datetime(2026, 6, 1)
_SETTINGS = "# The worked example, written by `failcost demo`.\n"
_SHEETS = 'coding_sheet = { 2026-06 = "failures_only", 2026-10 = "all_reads" }\n'


def write_demo(folder: Path) -> None:
    """Write the example, unless `folder` already holds it. Other workspaces are refused."""
    from failcost.demo import judges
    from failcost.demo.logs import write_logs
    from failcost.demo.routing import SETTINGS, write_routing_study
    from failcost.demo.transcripts import write_transcripts

    settings, inputs = folder / "failcost.toml", folder / "inputs"
    if settings.exists() and settings.read_bytes().startswith(_SETTINGS.encode()):
        return
    if settings.exists() or inputs.exists() or (folder / ".failcost").exists():
        raise FailcostError(f"{folder} already holds a workspace. Give the demo a folder of its own.")
    inputs.mkdir(parents=True)
    for name in ("modes.csv", "costs.csv"):
        shutil.copyfile(bundled("seeds") / name, inputs / name)
    write_logs(bundled("seeds"), inputs)
    write_transcripts(inputs)
    write_routing_study(inputs)
    settings.write_text(_SETTINGS + _SHEETS + judges.SETTINGS + SETTINGS, encoding="utf-8", newline="\n")
