"""Writes small months from counts, one row per conversation."""

from collections import defaultdict

import pandas as pd


class Months:
    def __init__(self):
        self.rows = defaultdict(list)

    def add(self, month, count, *, flag=None, intent="a", handoff=False, audit=None, coding=None):
        """`audit` and `coding` are "pass", "fail", or the modes of a failure."""
        for _ in range(count):
            number = len(self.rows["conversations"])
            each = {"conversation_id": f"c{number}"}
            day = number % pd.Timestamp(month).days_in_month + 1
            self.rows["conversations"].append(each | {"started_at": f"{month}-{day:02} 12:00:00", "intent": intent})
            self.rows["flags"] += [each | {"surface": flag}] * bool(flag)
            self.rows["handoffs"] += [each] * handoff
            for arm, label in (("audit", audit), ("coding", coding)):
                if label:
                    verdict, modes = (label, "") if label in ("pass", "fail") else ("fail", label)
                    self.rows[arm].append(each | {"verdict": verdict, "modes": modes})
        return self

    def typical(self, month, *, flag="judge", x_cases=20, handoff=True):
        """2,000 conversations, 200 flagged. Measured: x has 20 of 100 pool reads and 2 of 180 others."""
        self.add(month, 100, flag=flag).add(month, 1600).add(month, 20, handoff=handoff)
        self.add(month, 178, audit="pass").add(month, 2, audit="x")
        self.add(month, 10, flag=flag, audit="y", handoff=handoff).add(month, 10, flag=flag, audit="pass")
        self.add(month, x_cases, flag=flag, coding="x").add(month, 15, flag=flag, coding="y")
        return self.add(month, 65 - x_cases, flag=flag, coding="pass")

    def write(self, space):
        for name, rows in self.rows.items():
            if rows:
                space.write(f"{name}.csv", pd.DataFrame(rows))
        return space
