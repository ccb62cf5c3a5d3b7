"""What a run asks when it cannot tell whether missing rows were rotated out or deleted."""

from collections.abc import Sequence
from dataclasses import dataclass

from failcost.errors import FailcostError
from failcost.text.formatting import plural


@dataclass(frozen=True)
class Question:
    input: str
    source: str
    month: str  # YYYY-MM
    rows_before: int  # the source's rows for that month
    rows_now: int
    missing_rows: int
    is_removed: bool

    def __str__(self) -> str:
        if self.is_removed:
            event = f"was removed with {plural(self.missing_rows, 'read')}, and another file has read that month too"
            return f"{self.source}, {self.month}: it {event}. keep counts them, and withdraw does not."
        return (
            f"{self.source}, {self.month}: {self.missing_rows:,} of its {plural(self.rows_before, 'row')} are "
            f"missing. keep gives {plural(self.rows_now + self.missing_rows, 'row')} from this file, and withdraw "
            f"gives {self.rows_now:,}."
        )


class MissingRowsError(FailcostError):
    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = list(questions)
        sections = " or ".join(dict.fromkeys(f"[inputs.{question.input}]" for question in questions))
        lines = [
            "Rows are missing, and failcost cannot tell whether they should still count. Nothing was changed.\n",
            *(f"  {question}" for question in questions),
            "\nIf the file is wrong, put the right one back. Otherwise answer with one of:\n",
            "  failcost run --missing-rows keep       # they were rotated out or moved away, and still count",
            "  failcost run --missing-rows withdraw   # they were deleted on purpose",
            f'\nTo answer for good, set missing_rows = "keep" or "withdraw" under {sections} in failcost.toml.',
        ]
        super().__init__("\n".join(lines))
