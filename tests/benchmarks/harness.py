"""Times whole processes and single calls, and prints them beside a baseline."""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.listeners import until

IMPORTS = [sys.executable, "-c", "import dagster, dbt.cli.main, great_expectations"]
ENOUGH_SECONDS = 25  # a command that has had this long is not repeated


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_gb: float | None = None
    cpu_seconds: float | None = None

    def __sub__(self, other):
        return Timing(self.seconds - other.seconds, self.peak_gb - other.peak_gb, self.cpu_seconds - other.cpu_seconds)

    def __str__(self):
        cpu = "" if self.cpu_seconds is None else f" ({self.cpu_seconds:.3g} s of CPU)"
        return f"{self.seconds:.3g} s{cpu}" + ("" if self.peak_gb is None else f", {self.peak_gb:.2f} GB")


def failcost(*arguments):
    return [sys.executable, "-m", "failcost", *map(str, arguments)]


def _resident_bytes(process):
    try:
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def time_process(command, repeats=1, before=lambda: None):
    """The median wall time of a command, and the highest resident memory of it and its children together."""
    timings = []
    while len(timings) < repeats and sum(each.seconds for each in timings) < ENOUGH_SECONDS:
        before()
        with tempfile.TemporaryFile() as output, ThreadPoolExecutor(1) as waiter:
            start, peak = time.perf_counter(), 0
            process = psutil.Popen(command, stdout=output, stderr=output)
            ended = waiter.submit(lambda pid=process.pid: (*os.wait4(pid, 0)[1:], time.perf_counter()))
            while not wait([ended], timeout=0.02 if time.perf_counter() - start < 1 else 0.1).done:
                peak = max(peak, _resident_bytes(process))
            status, usage, end = ended.result()
            timings.append(Timing(end - start, peak / 1e9, usage.ru_utime + usage.ru_stime))
            if status:
                output.seek(0)
                raise RuntimeError(f"{command} failed:\n{output.read().decode()[-3000:]}")
    seconds, cpu_seconds = (statistics.median(getattr(t, name) for t in timings) for name in ("seconds", "cpu_seconds"))
    return Timing(seconds, max(t.peak_gb for t in timings), cpu_seconds)


@contextmanager
def capped(command, gigabytes):
    """The command, in a Linux control group (version 1) of its own, where the kernel kills it past the cap."""
    groups = dict(line.split(":")[1:] for line in Path("/proc/self/cgroup").read_text().split())
    group = Path(f"/sys/fs/cgroup/memory/{groups.get('memory')}/failcost-{os.getpid()}")
    group.mkdir()
    try:
        (group / "memory.limit_in_bytes").write_text(str(gigabytes * 10**9))
        (group / "memory.swappiness").write_text("0")
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', group / "cgroup.procs", *command]
    finally:
        until(lambda: not (group / "cgroup.procs").read_text())
        group.rmdir()


def time_call(call, repeats=1):
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return Timing(statistics.median(seconds))


def report(work, ours, baseline_name=None, baseline=None, target=""):
    """One Markdown row: work, failcost, baseline, failcost's time over the baseline's, target."""
    against = f"{baseline_name}: {baseline} | {ours.seconds / baseline.seconds:.3g}" if baseline else " | "
    if baseline and ours.cpu_seconds and baseline.cpu_seconds:
        against += f" (CPU: {ours.cpu_seconds / baseline.cpu_seconds:.3g})"
    print(f"| {work} | {ours} | {against} | {target} |", flush=True)
