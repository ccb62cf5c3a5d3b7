"""`failcost project`: the chain for one mode, with no workspace."""

import math
from collections.abc import Callable
from functools import partial

import click

from failcost.cli import terminal
from failcost.text.formatting import money, percent, span, whole


def _tenths(value: float | None) -> str:
    return f"{value:,.1f}"


def _audit(context: click.Context, parameter: click.Parameter, text: str) -> tuple[int, int]:
    failures, _, reads = (part.strip() for part in text.partition("/"))
    if not (failures.isdecimal() and reads.isdecimal() and int(failures) <= int(reads) > 0):
        raise click.BadParameter("give the audit's failures and reads, such as 16/200.")
    return int(failures), int(reads)


def _strata(context: click.Context, parameter: click.Parameter, texts: tuple[str, ...]) -> list[tuple[int, ...]]:
    strata = [tuple(part.strip() for part in text.split("/")) for text in texts]
    if not all(len(each) == 3 and all(map(str.isdecimal, each)) for each in strata):
        raise click.BadParameter("give the cases, the coded failures and the pool's size, such as 2/4/170.")
    counts = [tuple(map(int, each)) for each in strata]
    if not all(cases <= coded <= pool and coded > 0 for cases, coded, pool in counts):
        raise click.BadParameter("cases cannot exceed coded failures, which must be from 1 to the pool's size.")
    return counts


@click.command()
@click.option("--count", type=click.IntRange(0), help="Coded failures that have the mode.")
@click.option("--sample", type=click.IntRange(1), help="All coded failures.")
@click.option(
    "--stratum",
    "strata",
    callback=_strata,
    multiple=True,
    metavar="CASES/CODED/POOL",
    help="For design weights: one intent's cases, coded failures and flagged conversations. Give it for each intent.",
)
@click.option("--audit", callback=_audit, required=True, metavar="FAILURES/READS", help="The random audit.")
@click.option("--conversations", type=click.IntRange(1), required=True, help="Conversations a month.")
@click.option("--cost", type=click.FloatRange(0, math.inf, max_open=True), help="The price of one occurrence.")
@click.option("--currency", default="USD", show_default=True)
@click.option("--confidence", type=click.FloatRange(0.5, 0.999), default=0.95, show_default=True)
def project(
    count: int | None,
    sample: int | None,
    strata: list[tuple[int, ...]],
    audit: tuple[int, int],
    conversations: int,
    cost: float | None,
    currency: str,
    confidence: float,
) -> None:
    """Turn one mode's count into a rate and money. It needs no workspace."""
    from failcost import stats

    cases, coded, pools = zip(*strata, strict=True) if strata else ((), (), ())
    if strata:
        if count not in (None, sum(cases)) or sample not in (None, sum(coded)):
            raise click.UsageError(f"The strata add up to {sum(cases)} of {sum(coded)}, unlike --count and --sample.")
        count, sample = sum(cases), sum(coded)
    if count is None or sample is None:
        raise click.UsageError("Give --count and --sample, or a --stratum for each intent.")
    if count > sample:
        raise click.UsageError(f"--count {count} is more than --sample {sample}.")
    if max(audit[1], sample, sum(pools)) > conversations:
        raise click.UsageError(f"{conversations:,} conversations are fewer than were read or flagged.")
    chain = stats.project(
        cases or count,
        coded or sample,
        audit_failures=audit[0],
        audit_size=audit[1],
        conversations=conversations,
        pool_sizes=pools or None,
        confidence=confidence,
    )

    def step(name: str, alone: stats.Band | None, both: stats.Band, show: Callable[[float | None], str]) -> list[str]:
        bands = (span(float(b.low), float(b.high), show) if b else "" for b in (alone, both))
        return [name, show(float(both.point)), *bands]

    failing = chain.failure_rate.point * conversations
    alone, both = chain.weighted_share.times(failing), chain.occurrences
    unweighted = chain.unweighted_share.times(chain.failure_rate).times(conversations)
    weighting = [
        step("Occurrences with no weights", chain.unweighted_occurrences, unweighted, whole),
        step("Share of failures, weighted by the pool", chain.weighted_share, chain.weighted_share, percent),
    ]
    steps = [
        step(f"Share of failures ({count} of {sample})", chain.unweighted_share, chain.unweighted_share, percent),
        step(f"Failure rate ({audit[0]} of {audit[1]} conversations)", None, chain.failure_rate, percent),
        *(weighting if strata else []),
        step("Share of conversations", alone.times(1 / conversations), both.times(1 / conversations), percent),
        step(f"Occurrences a month (of {conversations:,})", alone, both, _tenths if strata else whole),
    ]
    if cost is not None:
        price = partial(money, currency=currency)
        steps.append(step(f"Cost a month (at {price(cost)} each)", alone.times(cost), both.times(cost), price))
    terminal.table(("", "Figure", "Band from the\ncount alone", "Band with the\naudit's too"), steps, (1,))
    terminal.paragraph("This is a projection: it assumes that the flags catch this mode as well as any other.")
