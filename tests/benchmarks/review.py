"""The reading page, in Chromium: python -m tests.benchmarks.review [MESSAGES ...]"""

import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
import psutil

from failcost.text.sql import literal
from tests.benchmarks.harness import IMPORTS, Timing, failcost, report, time_process
from tests.pages import chromium

READ = "read?arm=audit&month=2026-06"
# From a key to the frame that shows the next conversation.
NEXT = """async () => {
    const shown = () => document.querySelector('.about h2').textContent, before = shown(), start = performance.now();
    document.querySelector('main').dispatchEvent(new KeyboardEvent('keydown', {key: 'p', bubbles: true}));
    do await new Promise(requestAnimationFrame); while (shown() === before);
    return (performance.now() - start) / 1000;
}"""


def write_messages(root, messages):
    """Conversations of 10 messages: a system prompt of 2 kB in one of a hundred, and answers in Markdown."""
    (root / "inputs").mkdir(parents=True)
    query = f"""
        select md5((n // 10)::varchar)::uuid as conversation_id,
            timestamp '2026-06-01' + to_seconds(n // 10 * 10 * 2590000 // {messages} + n % 10) as sent_at,
            if(n % 1000 = 0, 'system', if(n % 2 = 0, 'user', 'assistant')) as role,
            case role when 'system' then repeat('Follow the policy. ', 105) when 'user' then 'About ' || md5(n::varchar)
                else 'Your order **' || n || '** has shipped.\n\n- Due on Friday\n- Tracked' end as text
        from range({messages}) as each(n)
    """
    with duckdb.connect() as connection:
        connection.execute("set enable_progress_bar = false")
        connection.execute(f"copy ({query}) to {literal(root / 'inputs/messages.csv')}")
    (root / "inputs/modes.csv").write_text("mode,description\n" + "".join(f"mode_{n},One way\n" for n in range(8)))


@contextmanager
def started(root, tab):
    """Gives the server, and the time from the command to the first conversation on screen."""
    start = time.perf_counter()
    command = failcost("review", root, "--reviewer", "first")
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            tab.goto(server.stdout.readline().split()[1] + READ)
            assert tab.locator(".bubble").count() >= 9
            yield server, time.perf_counter() - start
        finally:
            server.terminate()


def publish_after_a_label(tab):
    tab.goto(tab.url.rpartition("/")[0] + "/" + READ)
    tab.evaluate(NEXT)
    start = time.perf_counter()
    tab.click("#publish")
    tab.wait_for_url("**/report", timeout=600_000)
    return time.perf_counter() - start


def main(sizes):
    imports = time_process(IMPORTS, 3)
    for messages in sizes:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            root, tab, starts = Path(folder), browser.new_page(), []
            write_messages(root, messages)
            time_process(failcost("draw", "audit", root, "--month", "2026-06", "--size", 250))
            for _ in range(3):
                with started(root, tab) as (_, seconds):
                    starts.append(seconds)
            name = f"{messages:,} messages"
            report(f"Start, to the first conversation, {name}", Timing(statistics.median(starts)), target="2 s")
            with started(root, tab):
                keys = sorted(tab.evaluate(NEXT) for _ in range(200))
                report(f"The next conversation, median of 200, {name}", Timing(keys[100]), target="0.1 s")
                report(f"The same, 95th percentile, {name}", Timing(keys[190]), target="0.1 s")
                publish_after_a_label(tab)
                again = Timing(statistics.median(publish_after_a_label(tab) for _ in range(3)))
                report(f"Publish after one more label, {name}", again, "imports", imports, "0.5")


if __name__ == "__main__":
    main([int(each) for each in sys.argv[1:]] or [100_000, 10_000_000])
