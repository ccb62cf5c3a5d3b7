"""Seeded sequences of everything that happens to files, against the plain model."""

import itertools
import random
from pathlib import Path

import pytest

from failcost.history.questions import MissingRowsError
from tests.history.files import ids, log, time_of
from tests.history.model import Model, month

EVERYONE = ids(3, 48, days=6, first_day=23) + ids(4, 48, days=6) + ids(5, 48, days=6)
ORDINARY = ("add", "correct", "delete_one", "roll", "rename", "merge")
OTHERS = ("delete_many", "remove", "restore", "undo", "kill")


class Killed(BaseException):
    pass


class Sequence:
    def __init__(self, intake, name, seed, monkeypatch):
        self.intake, self.name, self.random, self.monkeypatch = intake, name, random.Random(seed), monkeypatch
        self.is_log, self.values = name == "conversations", ("pass", "fail")
        self.files, self.paths, self.earlier = {}, {}, []
        self.runs, self.answers = [], {}  # each run is {file: (version, rows)}
        self.unused, self.numbers = list(EVERYONE), itertools.count()
        self.changed, self.undone, self.renames = {}, {}, set()

    def save(self, file, rows):
        if file in self.files:
            self.earlier.append((file, self.files[file]))
        self.changed[file] = self.files[file] = rows
        self.paths.setdefault(file, f"{self.name}/{file}.csv")
        header = "conversation_id,intent,started_at" if self.is_log else "conversation_id,verdict,when"
        lines = [f"{c},{value},{time_of(c)}\n" for c, value in rows.items()]
        self.intake.write(self.paths[file], f"{header}\n{''.join(self.random.sample(lines, len(lines)))}")

    def fresh(self, count):
        rows, self.unused = self.unused[:count], self.unused[count:]
        return {c: self.random.choice(self.values) for c in rows}

    def add(self, _):
        self.save(f"f{next(self.numbers)}", self.fresh(16))

    def correct(self, file):
        rows = self.files[file]
        chosen = self.random.sample(sorted(rows), min(2, len(rows)))
        self.save(file, rows | {c: self.values[rows[c] == "pass"] for c in chosen})

    def delete_one(self, file):
        rows = sorted(self.files[file])
        spare = [c for c in rows if sum(other[:4] == c[:4] for other in rows) > 2]
        gone = self.random.sample(spare, min(1, len(spare)))
        self.save(file, {c: value for c, value in self.files[file].items() if c not in gone})

    def roll(self, file):
        """A log's window moves on. A sheet is overwritten with a later month."""
        rows, last = sorted(self.files[file].items()), max(self.files[file], default="0")
        if not self.is_log:
            self.unused = [c for c in self.unused if month(c) > month(last)] or self.unused
        if self.unused and (self.is_log or month(self.unused[0]) > month(last)):
            self.save(file, dict(rows[5:] if self.is_log else []) | self.fresh(8))

    def rename(self, file):
        old, self.paths[file] = self.paths[file], f"{self.name}/{file}-{next(self.numbers)}.csv"
        (self.intake.root / "inputs" / old).rename(self.intake.root / "inputs" / self.paths[file])
        self.changed[file] = self.files[file]
        self.renames.add(len(self.runs))

    def merge(self, file):
        other = self.random.choice(sorted(self.files))
        self.save(f"f{next(self.numbers)}", self.files[file] | self.files[other])
        for each in {file, other}:
            self.remove(each)

    def delete_many(self, file):
        self.save(file, {c: value for c, value in self.files[file].items() if self.random.random() < 0.4})

    def remove(self, file):
        (self.intake.root / "inputs" / self.paths[file]).unlink()
        self.earlier.append((file, self.files.pop(file)))
        self.changed[file] = None

    def restore(self, _):
        """Less the labels that another file contradicts, for which it would be refused as an old copy."""
        if self.earlier:
            file, rows = self.random.choice(self.earlier)
            others = [] if self.is_log else self.model("keep").in_force()
            contradicted = {c for c, (value, _) in others if rows.get(c) != value} - set(self.files.get(file, ()))
            self.save(file, {c: value for c, value in rows.items() if c not in contradicted})

    def kill(self, file):
        """An edit is landed, and the process dies before the catalog takes its place."""
        self.correct(file)
        real = Path.replace

        def replace(path, target):
            if Path(target).name == "catalog.json":
                raise Killed
            return real(path, target)

        with self.monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(Path, "replace", replace)
            self.intake.load(missing_rows="withdraw")

    def model(self, answer):
        model, last_edit = Model(self.is_log), {}
        for run, files in enumerate(self.runs):
            last_edit |= {} if run in self.renames else {file: version for file, (version, _) in files.items()}
            standing = {f: rows for f, (number, rows) in files.items() if not {number, last_edit[f]} & set(self.undone)}
            model.apply(run, standing, lambda *key: self.answers.get(key, answer))
        return model

    def undo(self, _):
        versions = [version for files in self.runs for version, _ in files.values() if version]
        version = self.random.choice(versions)
        number = self.undone.pop(version, None)
        if not number:
            self.undone[version] = self.intake.last["catalog"].last_number + 1
        return {"undo": number or version}

    def step(self, kind):
        self.changed = {}
        kind = kind if self.files else "add"
        told = getattr(self, kind)(self.random.choice(sorted(self.files) or [None])) or {}
        last = {file: rows for files in self.runs for file, (_, rows) in files.items()}
        self.runs.append(
            {f: (None, rows) for f, rows in self.changed.items() if kind == "rename" or rows != last.get(f)}
        )
        answer = self.random.choice(["keep", "withdraw"])
        model = self.model(answer)
        open_questions = model.asked - set(self.answers)
        if kind in ORDINARY and not self.undone:
            assert not open_questions
        if open_questions:
            with pytest.raises(MissingRowsError):
                self.intake.load(**told)
            self.answers |= dict.fromkeys(open_questions, answer)
            self.intake.configure(f'[inputs.{self.name}]\nmissing_rows = "{answer}"')
        catalog = self.intake.load(**told).last["catalog"]
        self.intake.configure("")
        for version in catalog.history(self.name).versions.values():
            if version.run == catalog.run:
                file = Path(version.source).stem.partition("-")[0]
                self.runs[-1][file] = version.number, self.runs[-1][file][1]
        column = "intent" if self.is_log else "verdict"
        assert set(self.intake.rows(self.name, f"conversation_id, {column}")) == model.values()

    def assert_every_version_is_stored(self):
        catalog, connection = self.intake.last["catalog"], self.intake.last["connection"]
        history, column = catalog.history(self.name), "intent" if self.is_log else "verdict"
        for version, rows in (each for files in self.runs for each in files.values()):
            paths = [
                str(self.intake.root / ".failcost/landed" / p.file) for p in history.held_by(history.versions[version])
            ]
            query = f"select conversation_id, {column} from read_parquet(?)"
            assert dict(connection.execute(query, [paths]).fetchall() if paths else []) == (rows or {})


@pytest.mark.parametrize("name", ["conversations", "audit"])
@pytest.mark.parametrize("seed", range(6))
def test_the_rows_in_force_are_the_models(intake, monkeypatch, name, seed):
    sequence = Sequence(intake, name, seed, monkeypatch)
    if name == "audit":
        intake.write("conversations/early.csv", log(EVERYONE))
    for kind in ("add", *sequence.random.choices(ORDINARY + OTHERS, k=16)):
        sequence.step(kind)
    sequence.assert_every_version_is_stored()


@pytest.mark.parametrize("seed", range(3))
def test_a_late_log_gives_what_an_early_one_would(intake, monkeypatch, seed):
    """A sheet is edited while no log dates its rows. Each missing row waits, and is judged when the log comes."""
    sequence, answer = Sequence(intake, "audit", seed, monkeypatch), ["keep", "withdraw"][seed % 2]
    for kind in ("add", *sequence.random.choices(["correct", "delete_one", "delete_many", "roll", "add"], k=8)):
        sequence.changed = {}
        getattr(sequence, kind)(sequence.random.choice(sorted(sequence.files) or [None]))
        sequence.runs.append({file: (None, rows) for file, rows in sequence.changed.items()})
        intake.load()
    intake.write("conversations.csv", log(EVERYONE))
    intake.load(missing_rows=answer)
    assert set(intake.rows("audit", "conversation_id, verdict")) == sequence.model(answer).values()
