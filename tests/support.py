"""Workspaces and data for tests."""

from dataclasses import dataclass
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from click.testing import CliRunner

from failcost import pipeline
from failcost.cli import main

REPOSITORY = Path(__file__).parents[1]
PUBLIC_DATA = REPOSITORY.parent / "shared" / "data"


def public_data(name):
    if not (PUBLIC_DATA / name).exists():
        pytest.skip(f"the public data set {name} is not in {PUBLIC_DATA}")
    return PUBLIC_DATA / name


def cli(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


@dataclass(frozen=True)
class Space:
    root: Path

    def write(self, name, content):
        """Write `inputs/<name>` from text, bytes or a data frame."""
        path = self.root / "inputs" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, toml):
        (self.root / "failcost.toml").write_text(toml, encoding="utf-8")

    def run(self):
        pipeline.run(self.root)
        return self

    def query(self, sql):
        with duckdb.connect(self.root / "failcost.duckdb", read_only=True) as connection:
            return connection.execute(sql).df()

    def row(self, table, **key):
        """The one row of a published table with this key. A month may be written YYYY-MM."""
        rows = self.query(f"from {table}")
        for name, value in key.items():
            rows = rows[rows[name] == (pd.Timestamp(value) if name == "month" else value)]
        assert len(rows) == 1, f"{table} has {len(rows)} rows for {key}"
        return rows.iloc[0]
