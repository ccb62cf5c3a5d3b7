"""The files of an empty workspace."""

from pathlib import Path

from failcost.inputs.exports import EXPORTS
from failcost.inputs.files import input_named, template_header
from failcost.inputs.schemas import MONTHLY_INPUTS
from failcost.settings import AlertThresholds, Plan

_TEMPLATED = ("conversations", "flags", "audit", "coding", "handoffs", "modes", "costs")


def _settings() -> str:
    def defaults(section: AlertThresholds | Plan) -> str:
        return "\n".join(f"# {name} = {value}" for name, value in section.model_dump().items())

    return f"""\
# Every setting is optional. The values shown are the defaults.

# Decides where a month ends, and how times with no offset are read.
# time_zone = "UTC"

# The currency of every price, and the level of every band.
# currency = "USD"
# confidence = 0.95

# A link from each conversation to your own tool, with an example.
# trace_url = "https://host/sessions/{{conversation_id}}"

# Whether a coding sheet of your own lists "all_reads" or "failures_only". Saying so can narrow the bands.
# coding_sheet = "all_reads"

# When alerts are raised.
[thresholds]
{defaults(AlertThresholds())}

# The limits of `failcost plan`.
[plan]
{defaults(Plan())}

# What a hand-off and a router's wrong answer cost, with examples.
# [routing]
# contact_cost = 6.50
# wrong_answer_cost = [20, 65]
# monthly_messages = 60000

# How an input is read, with examples. `failcost check` says what it understood, and asks where it cannot tell.
# [inputs.conversations]
# path = "exports/traces"  # beside inputs/conversations.* and inputs/conversations/
# format = "langfuse"  # or {", ".join(list(EXPORTS)[1:])}
# keep = {{ environment = "production" }}
# segments = ["release", "channel"]

# [inputs.flags]
# cutoffs = {{ judge = {{ below = 0.5 }} }}

# [inputs.audit]
# url = "${{AUDIT_SHEET_URL}}"
# columns = {{ conversation_id = "Chat", verdict = "Outcome" }}

# [inputs.handoffs]
# database = "${{HELP_DESK_DATABASE_URL}}"
# query = "select external_id as conversation_id, created_at from ticket where external_id is not null"
"""


def write_templates(folder: Path) -> list[Path]:
    """Write what is missing and return it. Nothing that exists is touched."""
    inputs = folder / "inputs"
    inputs.mkdir(parents=True, exist_ok=True)
    taken = {input_named(entry, _TEMPLATED) for entry in inputs.iterdir()}
    files = {folder / "failcost.toml": _settings()}
    for name in _TEMPLATED:
        if name not in taken:
            files[inputs / f"{name}.csv"] = template_header(MONTHLY_INPUTS[name])
    missing = [path for path in files if not path.exists()]
    for path in missing:
        path.write_text(files[path], encoding="utf-8")
    return missing
