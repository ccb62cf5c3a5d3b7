"""`[inputs.NAME]`: how one input is read."""

from failcost.settings.base import Section, TimeZone


class InputSettings(Section):
    columns: dict[str, str] = {}
    time_zone: TimeZone | None = None
