"""`failcost project`: the chain for one mode, with no workspace."""

import math
from collections.abc import Callable
from functools import partial

import click

from failcost.cli import terminal
from failcost.text.formatting import money, percent, span, whole


def _audit(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    failures, _, reads = (part.strip() for part in text.partition("/"))
    if not (failures.isdecimal() and reads.isdecimal() and int(failures) <= int(reads) > 0):
        raise click.BadParameter("give the audit's failures and reads, such as 16/200.")
    return int(failures), int(reads)


@click.command()
@click.option("--count", type=click.IntRange(0), required=True, help="Coded failures that have the mode.")
@click.option("--sample", type=click.IntRange(1), required=True, help="All coded failures.")
@click.option("--audit", callback=_audit, required=True, metavar="FAILURES/READS", help="The random audit.")
@click.option("--conversations", type=click.IntRange(1), required=True, help="Conversations a month.")
@click.option("--cost", type=click.FloatRange(0, math.inf, max_open=True), help="The price of one occurrence.")
@click.option("--currency", default="USD", show_default=True)
@click.option("--confidence", type=click.FloatRange(0.5, 0.999), default=0.95, show_default=True)
def project(
    count: int,
    sample: int,
    audit: tuple[int, int],
    conversations: int,
    cost: float | None,
    currency: str,
    confidence: float,
) -> None:
    """Turn one mode's count into a rate and money, with no workspace."""
    from failcost import stats

    if count > sample:
        raise click.UsageError(f"--count {count} is more than --sample {sample}.")
    if max(audit[1], sample) > conversations:
        raise click.UsageError(f"{conversations:,} conversations are fewer than were read.")
    chain = stats.project(
        count, sample, audit_failures=audit[0], audit_size=audit[1], conversations=conversations, confidence=confidence
    )

    def step(name: str, alone: stats.Band | None, both: stats.Band, show: Callable[[float | None], str]) -> list[str]:
        bands = (span(float(b.low), float(b.high), show) if b else "" for b in (alone, both))
        return [name, show(float(both.point)), *bands]

    alone, both = chain.unweighted_occurrences, chain.occurrences
    steps = [
        step(f"Share of failures ({count} of {sample})", chain.unweighted_share, chain.unweighted_share, percent),
        step(f"Failure rate ({audit[0]} of {audit[1]} conversations)", None, chain.failure_rate, percent),
        step("Share of conversations", alone.times(1 / conversations), both.times(1 / conversations), percent),
        step(f"Occurrences a month (of {conversations:,})", alone, both, whole),
    ]
    if cost is not None:
        price = partial(money, currency=currency)
        steps.append(step(f"Cost a month (at {price(cost)} each)", alone.times(cost), both.times(cost), price))
    terminal.table(("", "Figure", "Band from the\ncount alone", "Band with the\naudit's too"), steps, (1,))
    terminal.paragraph("This is a floor: it assumes that the surfaces catch this mode as well as any other.")
