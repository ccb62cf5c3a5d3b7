"""The rules of docs/workspace.md on plain dictionaries, for logs and for sheets.

A file is {conversation: value}. A run is {file: its rows, or None when it was removed}, with the answer given then.
"""

from collections import Counter

from tests.history.files import time_of


def month(conversation):
    return conversation[:2]


class Model:
    def __init__(self, is_log):
        self.is_log = is_log
        self.present = {}  # file -> {conversation: (value, the run in which it arrived)}
        self.kept = {}  # (file, conversation) -> (value, run)
        self.asked = set()

    def in_force(self):
        rows = [(c, row) for own in self.present.values() for c, row in own.items()]
        return rows + [(c, row) for (_, c), row in self.kept.items()]

    def values(self):
        """A log's rows all count. Of a conversation's labels, those that arrived last do."""
        newest = {c: run for c, (_, run) in sorted(self.in_force(), key=lambda each: each[1][1])}
        return {(c, value) for c, (value, run) in self.in_force() if self.is_log or run == newest[c]}

    def apply(self, run, files, answer):
        before = dict(self.present)
        left = [(c, row) for f in files for c, row in before.get(f, {}).items() if (files[f] or {}).get(c) != row[0]]
        first_run = {} if self.is_log else {(c, v): when for c, (v, when) in sorted(left, key=lambda each: each[1][1])}
        came = []
        for file, rows in files.items():
            old = before.get(file, {})
            new = {c: (v, first_run.get((c, v), run)) for c, v in (rows or {}).items() if old.get(c, [None])[0] != v}
            self.present[file] = {c: new.get(c) or old[c] for c in rows or {}}
            came.append(new)
        self.kept = {key: row for key, row in self.kept.items() if not self.replaced(key[1], row, came)}
        holders = {(file, c) for file, own in self.present.items() for c in own} | set(self.kept)
        for file, rows in files.items():
            old = before.get(file, {})
            missing = [c for c, row in old.items() if all(own.get(c) != row for own in (self.present[file], *came))]
            missing = [c for c in missing if not self.replaced(c, old[c], self.present.values())]
            read_elsewhere = {month(c) for other, c in holders if other != file}
            fates = {c: self.fate(c, missing, old, rows, read_elsewhere) for c in missing}
            asked = {month(c) for c, fate in fates.items() if fate == "ask"}
            self.asked |= {(run, file, each) for each in asked}
            for c in missing:
                if (answer(run, file, month(c)) if month(c) in asked else fates[c]) == "keep":
                    self.kept[file, c] = old[c]

    def replaced(self, conversation, row, files):
        others = [own[conversation] for own in files if conversation in own]
        same = [value == row[0] for value, _ in others]
        return any(run > row[1] for _, run in others) or (bool(same) and (any if self.is_log else all)(same))

    def fate(self, conversation, missing, old, new, read_elsewhere):
        if new is None:
            return "ask" if not self.is_log and month(conversation) in read_elsewhere else "keep"

        def is_earlier(c):
            return self.is_log and time_of(c) < min(map(time_of, new))

        def stays(c):
            return month(c) not in map(month, new) or (
                is_earlier(c) and max(map(time_of, new)) > max(map(time_of, old))
            )

        def period(c):
            return c[:4] if self.is_log else month(c)

        if stays(conversation):
            return "keep"
        lost = [c for c in missing if not stays(c)]
        if 2 * Counter(map(period, lost))[period(conversation)] < Counter(map(period, old))[period(conversation)]:
            return "withdraw"
        of_month, month_rows = (Counter(map(month, rows))[month(conversation)] for rows in (lost, old))
        is_inside = min(map(time_of, new)) <= time_of(conversation) <= max(map(time_of, new))
        return "withdraw" if of_month <= 3 and 2 * of_month < month_rows and is_inside else "ask"
