"""Refuses an `[inputs.NAME]` setting that would otherwise have no effect."""

import difflib
from collections.abc import Collection, Mapping

from failcost.errors import InputError
from failcost.inputs.declaration import InputSchema
from failcost.inputs.exports import EXPORTS
from failcost.settings import Settings

_LABELS = ("audit", "coding")
_NO_SEGMENTS = ("text", "content", "body", "input", "output")  # what somebody said
_ONLY_FOR = {
    "mode_columns": _LABELS,
    "verdicts": _LABELS,
    "blank_rows": _LABELS,
    "missing_rows": ("conversations", "messages", "flags", "handoffs", *_LABELS),
    "mark_words": ("flags", "handoffs", *_LABELS),
    "marks": ("flags", *_LABELS),
    "roles": ("messages",),
    "repeats_turns": ("messages",),
    "surface": ("flags",),
    "lists_surfaces": ("flags",),
    "cutoffs": ("flags",),
    "judged_all": ("flags",),
    "rows_are": ("handoffs",),
    "link": ("handoffs",),
    "handoff_states": ("handoffs",),
    "require_input": ("conversations", "messages"),
    "segments": ("conversations", "messages"),
    "sample_rate": ("conversations", "messages"),
}


def _require_known(where: str, name: str, what: str, known: Collection[str]) -> None:
    if name not in known:
        close = difflib.get_close_matches(name.lower(), known, 1)
        hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known)}."
        raise InputError("failcost.toml", f"{where}.{name}: there is no such {what}. {hint}")


def check_input_settings(settings: Settings, inputs: Mapping[str, InputSchema]) -> None:
    for name, own in settings.inputs.items():
        _require_known("inputs", name, "input", inputs)
        columns = [column.name for column in inputs[name].columns]
        for segment in own.segment_headers.keys() & {*columns, *_NO_SEGMENTS}:
            raise InputError("failcost.toml", f"inputs.{name}.segments: {segment} cannot be a segment.")
        for options in own.all_sources:
            for column in options.columns:
                _require_known(f"inputs.{name}.columns", column, "column", [*columns, *own.segment_headers])
            if options.format and name not in (readable := EXPORTS[options.format].inputs):
                problem = f"inputs.{name}.format: {options.format} gives only {', '.join(readable)}."
                raise InputError("failcost.toml", problem)
            for setting in sorted(options.model_fields_set & set(_ONLY_FOR)):
                if name not in _ONLY_FOR[setting]:
                    applies = " and ".join(_ONLY_FOR[setting])
                    raise InputError("failcost.toml", f"inputs.{name}.{setting}: this applies only to {applies}.")
