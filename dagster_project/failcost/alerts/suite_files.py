"""Finds and reads the user's own suites: `suites/TABLE.json`, or `suites/TABLE.NAME.json`."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from failcost.errors import InputError
from failcost.inputs.files import files_under
from failcost.workspace.folder import Workspace
from failcost.workspace.tables import Table


class SuiteError(InputError):
    @property
    def summary(self) -> str:
        """A suite judges published tables, so its faults quote no conversation."""
        return str(self)


@dataclass(frozen=True)
class OwnSuite:
    file: str
    code: str
    table: Table
    expectations: list[dict[str, Any]]


def suite_code(path: Path) -> str:
    return "suite_" + re.sub(r"\W+", "_", path.stem.lower(), flags=re.ASCII)


def _expectations(file: str, path: Path) -> list[dict[str, Any]]:
    try:
        suite = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise SuiteError(file, f"this is not JSON: {error.msg}.", row=error.lineno, column=str(error.colno)) from None
    except UnicodeError:
        raise SuiteError(file, "this is not JSON. Save it as UTF-8.") from None
    expectations = suite.get("expectations") if isinstance(suite, dict) else None
    if not (isinstance(expectations, list) and expectations):
        raise SuiteError(file, 'a suite is an object with a list of "expectations", and this has none.')
    for number, each in enumerate(expectations, 1):
        if not (isinstance(each, dict) and isinstance(each.get("type"), str) and isinstance(each.get("kwargs"), dict)):
            raise SuiteError(
                file, f'expectation {number} needs a "type" and "kwargs", as Great Expectations 1 saves it.'
            )
    return expectations


def own_suites(workspace: Workspace, tables: Mapping[str, Table]) -> list[OwnSuite]:
    suites: dict[str, OwnSuite] = {}
    for path in files_under(workspace.suites):
        file, table = path.relative_to(workspace.root).as_posix(), tables.get(path.name.split(".")[0].lower())
        if not table or path.suffix.lower() != ".json":
            raise SuiteError(
                file,
                "a suite's file is named after the published table that it judges, such as cost_ranking.json or "
                f"cost_ranking.budget.json. The tables are {', '.join(tables)}.",
            )
        if other := suites.get(code := suite_code(path)):
            raise SuiteError(file, f"it would have the same alert code as {other.file}, {code}. Rename one.")
        suites[code] = OwnSuite(file, code, table, _expectations(file, path))
    return list(suites.values())
