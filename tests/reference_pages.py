"""The pages that are written from the code's own declarations: python -m tests.reference_pages"""

import re

from failcost.orchestration.rules import RULES
from failcost.publish.tables import TABLES
from tests.support import REPOSITORY


def tables_page():
    lines = [
        "# Published tables\n",
        "These are the tables of `failcost.duckdb`, in schema `main`. Figures are fractions, not percentages.",
        "Unknown is NULL, never 0. `x±` stands for the columns `x`, `x_low` and `x_high`. Key columns are in bold.",
        "The file holds the same descriptions as comments. [Method](method.md) and [Routing](routing.md) have the",
        "formulas.",
    ]
    for table in TABLES.values():
        names = {field.name for field in table.fields}
        banded = {name for name in names if {f"{name}_low", f"{name}_high"} <= names}
        lines += [f"\n## `{table.name}`\n", f"{table.comment}\n", "| Column | Type | Meaning |", "|---|---|---|"]
        for field in table.fields:
            stem, _, end = field.name.rpartition("_")
            if not (stem in banded and end in ("low", "high")):
                name = f"`{field.name}{'±' * (field.name in banded)}`"
                lines.append(
                    f"| {f'**{name}**' if field in table.key else name} | {field.sql_type} | {field.comment} |"
                )
    return "\n".join(lines) + "\n"


def alerts_page():
    page = (REPOSITORY / "docs" / "alerts.md").read_text(encoding="utf-8")
    lines = [
        "| Code | Table | Severity | Raised when |",
        "|---|---|---|---|",
        *(f"| `{rule.code}` | `{'`, `'.join(rule.tables)}` | {rule.severity} | {rule.description} |" for rule in RULES),
    ]
    return re.sub(r"\| Code \| .*?\n\n", lambda _: "\n".join(lines) + "\n\n", page, count=1, flags=re.S)


PAGES = {REPOSITORY / "docs" / "tables.md": tables_page, REPOSITORY / "docs" / "alerts.md": alerts_page}

if __name__ == "__main__":
    for path, page in PAGES.items():
        path.write_text(page(), encoding="utf-8")
