"""Failures that a user can put right. They are shown as one message, with no traceback."""


class FailcostError(Exception):
    """Something stopped the command, and nothing was changed."""


class InputError(FailcostError):
    """An input that cannot be used, and where in it the fault lies."""

    def __init__(self, file: str, problem: str, *, row: int | None = None, column: str | None = None) -> None:
        place = [file, *([f"row {row}"] if row else []), *([f"column {column}"] if column else [])]
        super().__init__(f"{', '.join(place)}: {problem}")
