"""Failures that a user can put right. They are shown as one message, with no traceback."""


class FailcostError(Exception):
    """Something stopped the command, and nothing was changed."""

    @property
    def summary(self) -> str:
        """What may be stored or sent. Only a terminal gets the whole message, which can quote a conversation."""
        return str(self)


class InputError(FailcostError):
    """An input that cannot be used, where in it the fault lies, and the TOML that would settle it."""

    def __init__(
        self, file: str, problem: str, *, row: int | None = None, column: str | None = None, setting: str | None = None
    ) -> None:
        self.file, self.row, self.column = file, row, column
        place = [file, *([f"row {row}"] if row else []), *([f"column {column}"] if column else [])]
        self.problem, self.setting = f"{', '.join(place)}: {problem}", setting
        super().__init__(self.problem + (f"\n\nIn failcost.toml:\n\n{setting}" if setting else ""))

    @property
    def summary(self) -> str:
        if self.file == "failcost.toml":
            return str(self)
        # Not even the column: in a file with no header, its name is a cell.
        return f"{self.file}{f', row {self.row}' if self.row else ''} cannot be used. `failcost check` says why."
