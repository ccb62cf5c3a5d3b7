"""The stretch of time that a pull fetches. All times are in UTC."""

from collections.abc import Sequence
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from failcost.inputs.context import Context
from failcost.inputs.schemas import MESSAGES, TRAFFIC
from failcost.inputs.source import Source

Period = tuple[datetime, datetime | None]

_LOOKBACK_DAYS = 3
_EARLIER_TURNS = timedelta(hours=6)


def _first_moment(context: Context, source: Source) -> datetime:
    assert source.options.since is not None
    local = datetime.combine(source.options.since, time(), ZoneInfo(context.settings.time_zone))
    return local.astimezone(UTC).replace(tzinfo=None)


def new_from(context: Context, source: Source) -> datetime:
    """Rows from this time on are pulled again, so that late and changed ones are seen."""
    first, options = _first_moment(context, source), source.options
    # A corrected label keeps its date, and Phoenix dates a score by its span. Neither can be asked for by what is new.
    may_be_old = source.schema.role == "label" or (options.format == "phoenix" and source.schema not in TRAFFIC)
    days = options.lookback_days or (None if may_be_old else _LOOKBACK_DAYS)
    if not (days and (landed := context.landed_until.get(source.name))):
        return first
    # One span with a clock that is far ahead must not hide all that comes before it.
    return max(first, min(landed, datetime.now(UTC).replace(tzinfo=None)) - timedelta(days=days))


def periods_to_pull(context: Context, source: Source) -> Sequence[Period]:
    """A turn is compared with those before it, so messages are fetched from earlier than they are landed."""
    return context.periods or [(new_from(context, source) - _EARLIER_TURNS * (source.schema is MESSAGES), None)]
