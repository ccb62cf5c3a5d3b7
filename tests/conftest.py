import itertools
import shutil

import pytest

from failcost import pipeline
from failcost.cli.process import collect_garbage_rarely
from failcost.demo import write_demo
from failcost.orchestration.dbt_project import DbtProject
from failcost.workspace.folder import Workspace
from tests.inputs.intake import Intake
from tests.support import Space

collect_garbage_rarely()  # as the command does


@pytest.fixture(scope="session")
def parsed_dbt(tmp_path_factory):
    """Parsing takes longer than most runs, so each workspace starts with a copy."""
    root = tmp_path_factory.mktemp("parsed")
    (root / "inputs").mkdir()
    return DbtProject.prepare(Workspace.open(root)).folder.parent


@pytest.fixture(scope="session")
def new_space(tmp_path_factory, parsed_dbt):
    """Makes empty workspaces, for fixtures of any scope."""

    def make(name="space"):
        root = tmp_path_factory.mktemp("workspaces") / name
        (root / "inputs").mkdir(parents=True)
        shutil.copytree(parsed_dbt, root / ".failcost" / "dbt")
        return Space(root)

    return make


@pytest.fixture
def space(new_space):
    return new_space()


@pytest.fixture(scope="session")
def demo(tmp_path_factory, parsed_dbt):
    """The published worked example. Do not change it."""
    root = tmp_path_factory.mktemp("demo")
    write_demo(root)
    shutil.copytree(parsed_dbt, root / ".failcost" / "dbt")
    pipeline.run(root)
    return Space(root)


@pytest.fixture
def new_intake(tmp_path):
    numbers = itertools.count()

    def make():
        root = tmp_path / str(next(numbers))
        (root / "inputs").mkdir(parents=True)
        return Intake(root)

    return make


@pytest.fixture
def intake(new_intake):
    return new_intake()
