"""The record of each draw: what was chosen, from what, and how. Every file of a month has the month in its name."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path

from failcost.errors import FailcostError
from failcost.inputs.formats.parquet import is_whole
from failcost.workspace.folder import Workspace, write_atomically

PLAIN, STEERED = ("", "", ""), ("all", "", "")
SHEET_FRAMES = "sheet_frames"  # the kept table that names the frames of sheets that failcost did not draw


@dataclass(frozen=True)
class DrawStep:
    """One time that a draw was made or extended."""

    frame: str  # the file that holds each conversation that could have been chosen, and its stratum
    cutoffs: dict[str, float]  # by stratum: every conversation up to this place was chosen
    size: int  # of the whole draw after this step
    read_before: list[str]  # this arm's reads that no draw had chosen
    after_reads: int  # the month's reads when the step was taken, or 0 if this arm had none
    kind: str = ""  # `all`, or with a segment also `audit` or `coding`. Blank for the arm's plain draw
    segment: str = ""  # this and the next are what `--where` asked for
    value: str = ""

    @property
    def series(self) -> tuple[str, str, str]:
        """Steps of one series extend each other. Different series can be read in any order."""
        return self.kind, self.segment, self.value


@dataclass(frozen=True)
class Draw:
    arm: str
    month: str  # YYYY-MM
    seed: int
    population: int  # conversations that could have been chosen
    min_per_intent: int
    conversation_ids: list[str]  # in reading order
    steps: list[DrawStep] = field(default_factory=list)
    unframed: int = 0  # how many of the first ids were drawn before frames were recorded
    overlap: float = 0  # the share that a second reviewer reads too

    def ids_of(self, *series: tuple[str, str, str]) -> list[str]:
        """The conversations that these series added."""
        ends = pairwise([self.unframed, *(step.size for step in self.steps)])
        spans = [span for span, step in zip(ends, self.steps, strict=True) if step.series in series]
        spans += [(0, self.unframed)] * (PLAIN in series)
        return [each for start, end in spans for each in self.conversation_ids[start:end]]

    @property
    def overlap_ids(self) -> list[str]:
        """In reading order. Steps of the golden ratio spread them evenly, and a larger share keeps a smaller one's."""
        ids = self.conversation_ids
        by_turn = sorted(range(len(ids)), key=lambda place: place * (math.sqrt(5) - 1) / 2 % 1)
        return [ids[place] for place in sorted(by_turn[: math.ceil(round(self.overlap * len(ids), 9))])]

    def save(self, workspace: Workspace) -> None:
        """The frames that it names are written already."""
        path = folder(workspace) / f"{self.arm}-{self.month}.json"
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, json.dumps(asdict(self), indent=1))


def folder(workspace: Workspace) -> Path:
    return workspace.private / "draws"


def _load(path: Path) -> Draw:
    try:
        fields = json.loads(path.read_bytes())
        steps = [DrawStep(**step) for step in fields.get("steps", [])]
        return Draw(**{"unframed": len(fields["conversation_ids"]), **fields, "steps": steps})
    except (ValueError, KeyError, TypeError):
        raise FailcostError(f"{path} is cut short or damaged. It records a draw: restore it from a backup.") from None


def recorded_draws(workspace: Workspace) -> list[Draw]:
    return [_load(path) for path in sorted(folder(workspace).glob("*.json"))]


def refuse_lost_frames(workspace: Workspace, frames: Iterable[str]) -> None:
    for path in (folder(workspace) / name for name in sorted(frames)):
        if not is_whole(path):
            raise FailcostError(
                f"{path} is missing or cut short. It records what a sample was chosen from. Restore it from a backup. "
                "With none, move that month's files out of inputs/, `failcost forget --month` it, and put them back."
            )


def erase_month(workspace: Workspace, month: str) -> None:
    """Erase the draws and frames of YYYY-MM. A record goes before the frames that it names."""
    for path in sorted(folder(workspace).glob(f"*-{month}[.-]*"), key=lambda path: path.suffix != ".json"):
        path.unlink()


def place(seed: str, arm: str) -> str:
    """SQL for a conversation's place in a draw's order: a fraction that only the seed, the arm and its id decide."""
    return f"md5_number({seed} || ' ' || {arm} || ' ' || conversation_id)::double / pow(2, 128)"


def _md5(text: str) -> str:
    """What `md5_number_lower` gives. That goes by way of a text of bits, and takes four times as long."""
    return f"(md5_number({text}) >> 64)::ubigint"


def digest_of(*texts: str, numbers: str = "0") -> str:
    """SQL for 64 bits that stand for some values, and that can be summed or combined by XOR.

    DuckDB's own hash of text collides on names that differ in two places, such as `judge_1;judge_2`, and it mixes a
    row's last column in by plain XOR. So it is given only numbers, and is applied twice.
    """
    return f"hash(hash({', '.join([*map(_md5, texts), numbers])}))"


# Frames outlive DuckDB's own hash function, which may change between its versions.
ID_HASH = _md5("conversation_id")
