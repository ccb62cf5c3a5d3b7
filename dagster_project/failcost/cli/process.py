"""Tuning for a process that failcost owns. A program that imports failcost is left as it is."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from failcost.orchestration.helpers import Helpers

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000


def collect_garbage_rarely() -> None:
    """Importing Dagster and dbt makes millions of objects, and none of them is garbage."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def _start_helper() -> None:
    import multiprocessing

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    collect_garbage_rarely()


def _load_suites() -> None:
    from failcost.alerts.running import warm_up

    warm_up()
    gc.freeze()


def helper_process() -> Executor:
    """One process, which starts with its first task and ends with this one."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_helper)


@contextmanager
def second_core() -> Iterator[Helpers]:
    import multiprocessing

    pools = [helper_process() for _ in range(2)]
    try:
        yield Helpers(pools[0], pools[1], lambda: pools[1].submit(_load_suites))
    except KeyboardInterrupt:
        for helper in multiprocessing.active_children():  # dbt may be in the middle of a long count
            helper.kill()
        raise
    finally:
        for pool in pools:
            pool.shutdown()
