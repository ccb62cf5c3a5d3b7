"""The files of an empty workspace."""

from pathlib import Path

from failcost.settings import Plan, Thresholds
from failcost.sources.inputs import INPUTS

_TEMPLATED = ("conversations", "flags", "audit", "coding", "handoffs", "modes", "costs")


def _settings() -> str:
    def defaults(section: Thresholds | Plan) -> str:
        return "\n".join(f"# {name} = {value}" for name, value in section.model_dump().items())

    return f"""\
# Every setting is optional. The values shown are the defaults.

# Decides where a month ends, and how times with no offset are read.
# time_zone = "UTC"
# currency = "USD"
# confidence = 0.95

# Whether the coding sheet lists "all_reads" or "failures_only". Unset, it is told from the sheet.
# coding_sheet = "all_reads"

# When alerts are raised.
[thresholds]
{defaults(Thresholds())}

# The limits of `failcost plan`.
[plan]
{defaults(Plan())}

# Your own column names, for any input.
# [inputs.conversations.columns]
# conversation_id = "session_id"
# started_at = "created_at"
"""


def write_templates(folder: Path) -> list[Path]:
    """Write what is missing and return it. Nothing that exists is touched."""
    inputs = folder / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    files = {folder / "failcost.toml": _settings()}
    for name in _TEMPLATED:
        if not any(inputs.glob(f"{name}*")):
            files[inputs / f"{name}.csv"] = ",".join(column.name for column in INPUTS[name].columns) + "\n"
    missing = [path for path in files if not path.exists()]
    for path in missing:
        path.write_text(files[path], encoding="utf-8")
    return missing
