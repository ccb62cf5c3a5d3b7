"""The publish button. The pipeline runs in a process of its own, which loads it while people read."""

import gc
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor
from pathlib import Path
from threading import Lock

from failcost.errors import FailcostError


def _load(root: Path) -> None:
    from failcost.alerts.running import warm_up
    from failcost.orchestration import graph  # noqa: F401
    from failcost.orchestration.dbt_project import load_dbt

    load_dbt(root)
    warm_up()
    gc.freeze()


def _run(root: Path) -> str | None:
    """Returns what stopped it."""
    from failcost import pipeline

    try:
        pipeline.run(root)
    except (FailcostError, OSError) as error:
        return str(error)
    return None


class Publisher:
    def __init__(self, root: Path, new_process: Callable[[], Executor]) -> None:
        self._root, self._new_process = root, new_process
        self._process: Executor | None = None
        self._starting = Lock()

    def prepare(self) -> Executor:
        with self._starting:
            if not self._process:
                self._process = self._new_process()
                self._process.submit(_load, self._root)  # if it fails, the run meets the same fault and says so
            return self._process

    def publish(self) -> None:
        try:
            problem = self.prepare().submit(_run, self._root).result()
        except BrokenExecutor:
            self._process, problem = None, "The run was killed. Publish again."
        if problem:
            raise FailcostError(problem)
