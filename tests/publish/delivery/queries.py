import re

from tests.support import REPOSITORY


def documented_queries():
    return re.findall(r"```sql\n(.*?)```", (REPOSITORY / "docs" / "bi.md").read_text(encoding="utf-8"), flags=re.S)
