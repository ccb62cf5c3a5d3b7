"""Runs a command in a real process, and kills it or fills its disk at a chosen moment."""

import multiprocessing
import os
import pkgutil
import resource
import signal
import sys
from pathlib import Path

from failcost.cli import main


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    """From here on no file can grow, as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))


def _run(arguments, where, fault, report):
    holder, name = (Path, "replace") if where.startswith("rename") else where.rsplit(".", 1)
    holder = pkgutil.resolve_name(holder) if isinstance(holder, str) else holder
    real = getattr(holder, name)

    def interrupted(*given, **options):
        if holder is not Path or str(given[1]).endswith(where.split()[-1]):
            fault()
        return real(*given, **options)

    setattr(holder, name, interrupted)
    os.dup2(report.fileno(), 2)
    sys.stderr = open(2, "w", buffering=1, closefd=False)  # noqa: SIM115
    main(arguments)


def run_with(fault, where, *arguments):
    """`where` is a function's dotted name, or `rename to` and the end of a file's. Returns the status and stderr."""
    context = multiprocessing.get_context("forkserver")
    # They all fork from one process that has paid for the imports.
    context.set_forkserver_preload(["failcost.definitions", "dbt.cli.main", "great_expectations"])
    receive, send = context.Pipe(duplex=False)
    process = context.Process(target=_run, args=(list(map(str, arguments)), where, fault, send))
    process.start()
    send.close()
    with receive, open(receive.fileno(), closefd=False) as stream:
        said = stream.read()
    process.join()
    return process.exitcode, said
