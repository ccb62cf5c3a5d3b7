"""Loads a workspace's inputs with no pipeline around them."""

import io
import itertools
import json
import os
from dataclasses import dataclass, field

import pytest
import xlsxwriter

from failcost.errors import InputError
from failcost.inputs.answers import record_answers
from failcost.inputs.context import Context
from failcost.inputs.files import sources_of, stray_files
from failcost.inputs.options import check_input_settings
from failcost.inputs.overlaps import of_files
from failcost.inputs.reader import rows_where
from failcost.orchestration.model_views import create_model_view
from failcost.orchestration.registry import INPUTS
from failcost.workspace.folder import Workspace
from failcost.workspace.warehouse import connect
from tests.landing import land
from tests.support import Space

_hours = itertools.count()


def workbook(sheets, hidden=(), edit=lambda book: None):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
        edit(book)
    return file.getvalue()


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@dataclass(frozen=True)
class Intake(Space):
    last: dict = field(default_factory=dict)

    def write(self, name, content):
        """Each file is an hour newer than the one before."""
        path = super().write(name, content)
        os.utime(path, (moment := 1_780_000_000 + 3600 * next(_hours), moment))
        return path

    def load(self, **instructions):
        workspace = Workspace.open(self.root)
        check_input_settings(workspace.settings, INPUTS)
        stray_files(workspace, INPUTS)
        files, catalog = land(self.root, **instructions)
        self.last.update(catalog=catalog, connection=files.connection)
        return self

    def rows(self, name, columns):
        """After a load, the sorted rows of a raw view, or of int_sheet_rows. One column gives plain values.

        Flags and handoffs that are false are left out, unless `columns` names the column that says so.
        """
        connection = self.last["connection"]
        counts = {"flags": "flagged", "handoffs": "handed_off"}.get(name, "true")
        source = f"raw.{name}" + ("" if counts in columns.replace(",", " ").split() else f" where {counts}")
        if name in ("audit", "coding"):
            source = f"{create_model_view(connection, 'int_sheet_rows')} where arm = '{name}'"
        rows = connection.execute(f"select {columns} from {source} order by all").fetchall()
        return [row if len(row) > 1 else row[0] for row in rows]

    def texts(self):
        workspace, connection = Workspace.open(self.root), connect()
        rows = rows_where(Context(connection, workspace.settings), sources_of(workspace, INPUTS["messages"])[0], "true")
        once = of_files(connection, {"log": rows})
        return connection.execute(f"select conversation_id, role, text from ({once}) order by all").fetchall()

    def entries(self, name):
        return self.last["catalog"].history(name).present_sources

    def pieces(self, name):
        return self.last["catalog"].history(name).in_force

    def read(self, file, content, columns, settings=None):
        name = file.split(".")[0].split("/")[0]
        self.write(file, content)
        if settings is not None:
            self.configure(f"[inputs.{name}]\n{settings}")
        return self.load().rows(name, columns)

    def refusal(self, file=None, content=None):
        if file:
            self.write(file, content)
        with pytest.raises(InputError) as raised:
            self.load()
        return raised.value

    def follow(self, error):
        """Paste the setting that an error offers."""
        self.configure(error.setting)
        return self.load()

    def answer(self, error, *words):
        """Record, for each question in turn, the one answer that has those words."""
        chosen = []
        for ambiguity, word in zip(error.ambiguities, words, strict=False):
            (answer,) = [answer for answer in ambiguity.answers if word in str(answer)]
            chosen.append(answer)
        record_answers(Workspace.open(self.root), [error.source], chosen)
        return self


def offers(error):
    return [[str(answer) for answer in ambiguity.answers] for ambiguity in error.ambiguities]
