import itertools

import pytest

from tests.sources.intake import Intake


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
