"""Which key of `cutoffs` speaks for a surface: its own name, or else the longest pattern such as `judge_*`."""

import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

from failcost.inputs.cells.words import as_name
from failcost.inputs.formats.table import plain
from failcost.text.sql import literal


def is_pattern(setting: str) -> bool:
    return "*" in setting


def _in_snake_case(text: str) -> str:
    """As a name is tidied, but with its stars."""
    kept = (c if c == "*" or unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFKC", text))
    return re.sub(" +", "_", "".join(kept).strip().lower())


def by_precedence(settings: Iterable[str]) -> list[str]:
    return sorted(settings, key=lambda each: (is_pattern(each), -len(each.replace("*", ""))))


def setting_for(settings: Iterable[str], surface: str, marked: Iterable[str] = ()) -> str | None:
    """No pattern speaks for a surface that `marks` names."""
    is_marked = plain(surface) in map(plain, marked)

    def fits(setting: str) -> bool:
        if is_pattern(setting):
            return not is_marked and fnmatchcase(_in_snake_case(surface), _in_snake_case(setting))
        return plain(setting) == plain(surface)

    return next(filter(fits, by_precedence(settings)), None)


def covers(settings: Iterable[str], surface: str) -> str:
    """SQL for whether any of these names or patterns fits a tidy name."""
    tests = [
        f"{surface} like {literal(_in_snake_case(each).replace('_', '!_').replace('*', '%'))} escape '!'"
        if is_pattern(each)
        else f"{surface} = coalesce({as_name(literal(each))}, '')"
        for each in settings
    ]
    return f"({' or '.join(tests) or 'false'})"
