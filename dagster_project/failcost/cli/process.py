"""Tuning for a process that failcost owns. A program that imports failcost is left as it is."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000


def collect_garbage_rarely() -> None:
    """Importing Dagster and dbt makes millions of objects, and none of them is garbage."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def _start_helper() -> None:
    import multiprocessing

    from failcost.alerts.running import start_context

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
    collect_garbage_rarely()
    start_context()
    gc.freeze()


@contextmanager
def second_core() -> Iterator[Executor]:
    """A process that loads Great Expectations while this one loads Dagster and runs dbt."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_helper) as helper:
        helper.submit(int)  # a pool starts its process with its first task
        yield helper
