"""Times whole processes and single calls, and prints them beside a baseline."""

import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass

import psutil

IMPORTS = [sys.executable, "-c", "import dagster, dbt.cli.main, great_expectations"]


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
    for _ in range(repeats):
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
