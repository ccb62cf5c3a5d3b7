"""Constraints in words, and those that must come before anything about money."""

from collections.abc import Iterator
from dataclasses import dataclass

from failcost.publish.report.months import Mode, Month
from failcost.text.formatting import Figures, percent, plural


@dataclass(frozen=True)
class Urgency:
    headline: str
    paragraph: str
    mode: Mode


def constraint_state(mode: Mode, show: Figures) -> str:
    row = mode.constraint
    rate, read = show.share(row, "rate_of_conversations"), plural(row.cases_read, "case")
    if row.max_rate is None:
        found = f", and reaches up to {rate.high} of conversations" if row.rate_of_conversations_high else ""
        return f"{mode.name} has no signed limit ({read} read){found}."
    limit = f"its {'unsigned ' * (row.status == 'unsigned')}limit of {percent(row.max_rate)} of conversations"
    if row.rate_of_conversations_high is None:
        return f"{mode.name} has no rate to hold against {limit} ({read} read)."
    least, most = percent(row.rate_at_least), percent(row.rate_at_most)
    if row.rate_at_least > row.max_rate:
        return f"{mode.name} is over {limit}: it reaches at least {least}."
    if row.rate_at_most <= row.max_rate:
        return f"{mode.name} is within {limit}: it reaches at most {most}."
    return f"{mode.name} may be over {limit}: it reaches {least} to {most}."


def _uncounted(mode: Mode) -> Urgency:
    row = mode.constraint
    cases = plural(row.cases_read, "case")
    limit = "It has no limit yet" if row.max_rate is None else f"Its limit is {percent(row.max_rate)} of conversations"
    return Urgency(
        f"Look at {cases} of {mode.name} in {row.month:%B %Y} first",
        f"Reviewers found {cases} of the constraint {mode.titled} in {row.month:%B %Y}. {limit}. That month has no "
        "usable audit yet, so it has no rate to hold against a limit.",
        mode,
    )


def _over(mode: Mode, show: Figures) -> Urgency:
    row, rate = mode.constraint, show.share(mode.constraint, "rate_of_conversations")
    is_sure, is_signed = row.rate_at_least > row.max_rate, row.status != "unsigned"
    headline = f"{mode.name} {'is' if is_sure else 'looks to be'} over its limit"
    said = [f"The constraint {mode.titled} has {plural(row.cases_read, 'case')}."]
    if row.rate_of_conversations:
        times = float(f"{row.rate_of_conversations / row.max_rate:.2g}") if row.max_rate else 1
        against = f", about {times:,g} times its limit" * (times > 1)
        said.append(f"That puts it in {rate.point} of conversations{against}.")
    said.append(constraint_state(mode, show))
    if not is_signed:
        return Urgency(f"{headline}, which nobody has signed", " ".join(said), mode)
    said.append(f"That limit was signed by {row.signed_by}.")
    return Urgency(f"Bring {mode.name} back under the limit first" if is_sure else headline, " ".join(said), mode)


def urgencies(month: Month, show: Figures) -> Iterator[Urgency]:
    """Cases that no rate covers yet, then limits that are surely exceeded, then those that look to be."""
    yield from map(_uncounted, month.uncounted_constraints)
    limited = [
        m for m in month.constraints if m.constraint.max_rate is not None and m.constraint.rate_at_least is not None
    ]
    for mode in sorted(limited, key=lambda each: each.constraint.rate_at_least <= each.constraint.max_rate):
        if max(mode.constraint.rate_of_conversations or 0, mode.constraint.rate_at_least) > mode.constraint.max_rate:
            yield _over(mode, show)
