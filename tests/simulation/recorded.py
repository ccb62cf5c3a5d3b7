"""Months whose draws cross each other, with real places and cut-offs, and the marts about judges and segments."""

from dataclasses import dataclass
from functools import cached_property

import jinja2
import numpy as np
import pandas as pd

from failcost.estimates.slices import Slices
from failcost.workspace.warehouse import connect
from tests.simulation.judged import Judged
from tests.simulation.redraws import draws, estimates_of, marts
from tests.support import REPOSITORY


def comparisons(counts):
    """The real dbt model, on rows shaped like int_segment_counts."""
    model = (REPOSITORY / "dbt_project/models/marts/surface_comparisons.sql").read_text()
    connection = connect()
    connection.register("int_segment_counts", counts)
    connection.execute("create table segment_traffic as select distinct month, segment, value from int_segment_counts")
    return connection.execute(f"from ({jinja2.Template(model).render(ref=str)}) order by all").df()


@dataclass(frozen=True)
class Step:
    arm: str
    stratum: np.ndarray  # by conversation: -1 outside the frame
    reads: list  # new ones, by stratum
    series: tuple = ("", "", "")


@dataclass(frozen=True)
class Month:
    """Its one segment is the release."""

    population: Judged
    steps: list

    @cached_property
    def _members(self):
        return [[np.flatnonzero(step.stratum == each) for each in range(len(step.reads))] for step in self.steps]

    @cached_property
    def _cells(self):
        population = self.population
        signature = np.unique([step.stratum for step in self.steps], axis=1, return_inverse=True)[1]
        flags = population.flag @ 2 ** np.arange(len(population.modes))
        rows = pd.DataFrame({"signature": signature, "flags": flags, "value": population.release.astype(str)})
        rows["cell"] = rows.groupby(["signature", "flags"]).ngroup()
        cells = rows.groupby(["cell", "signature", "flags"]).size().reset_index(name="conversations")
        names = [
            ";".join(m for bit, m in enumerate(population.modes) if each >> bit & 1) for each in cells.pop("flags")
        ]
        cells = cells.assign(surfaces=pd.Series(names).replace("", None), day=1, intent=None, handoffs=0)
        segments = rows.groupby(["signature", "value"]).size().reset_index(name="conversations")
        return rows.cell.to_numpy(), cells, segments.assign(segment="release"), np.unique(signature, True)[1]

    def _draws(self, random):
        size = len(self.population.intent)
        places, drawn = ({arm: make(size) for arm in ("audit", "coding")} for make in (random.random, np.zeros))
        rows, strata, steps = [], [], []
        for index, (step, members) in enumerate(zip(self.steps, self._members, strict=True)):
            number, place, cutoffs = sum(each.arm == step.arm for each in self.steps[: index + 1]), places[step.arm], []
            for own, count in zip(members, step.reads, strict=True):
                new = own[drawn[step.arm][own] == 0]
                new = new[np.argpartition(place[new], min(count, len(new) - 1))[:count]] if len(new) else new
                cutoffs.append(place[new].max() if len(new) else np.nan)
                drawn[step.arm][new] = 1
                rows += [(step.arm, number, row, place[row]) for row in new]
            steps.append((step.arm, number, *step.series))
            strata += [
                (signature, step.arm, number, str(code), cutoffs[code])
                for signature, code in enumerate(step.stratum[self._cells[3]])
                if code >= 0
            ]
        return (
            pd.DataFrame(rows, columns=["arm", "step", "row", "place"]),
            pd.DataFrame(strata, columns=["signature", "arm", "step", "stratum", "cutoff"]),
            pd.DataFrame(steps, columns=["arm", "step", "kind", "segment", "value"]),
        )

    def frames(self, number, random):
        """`number` counts months from 1970."""
        population, (cell, cells, segments, _), (rows, strata, steps) = (
            self.population,
            self._cells,
            self._draws(random),
        )
        read, offset = np.unique(rows.row), number * len(cell)
        failed, (case, mode) = population.failed[read] * 1.0, np.nonzero(population.has_mode[read])
        reads = pd.DataFrame({"conversation_id": read + offset, "failed": failed, "cell": cell[read] + offset})
        for arm in ("audit", "coding"):
            reads[f"{arm}_failed"] = np.where(np.isin(read, rows.row[rows.arm == arm]), failed, np.nan)
        reads = reads.assign(surfaces=cells.surfaces.to_numpy()[cell[read]], handed_off=False)
        cases = pd.DataFrame({"conversation_id": read[case] + offset, "mode": np.array(population.modes)[mode]})
        judges = pd.DataFrame({"mode": population.modes, "flagged": population.flag.sum(axis=0), "judged": np.nan})
        frames = {
            "reads": reads,
            "read_modes": cases.assign(share_of_votes=1.0, share_of_handoff=0.0),
            "frame_cells": cells.assign(cell=cells.cell + offset, signature=cells.signature + offset),
            "frame_strata": strata.assign(signature=strata.signature + offset, drawn=True),
            "draw_steps": steps.assign(population=len(cell), after_reads=0),
            "draw_rows": rows.assign(
                conversation_id=rows.row + offset, position=rows.index, read_before=False, on_earlier_sheet=False
            ),
            "mode_judges": judges.assign(judge=population.modes),
            "read_segments": reads[["conversation_id"]].assign(
                segment="release", value=population.release[read].astype(str)
            ),
            "frame_segments": segments.assign(signature=segments.signature + offset),
        }
        month = np.datetime64(number, "M").astype("datetime64[us]")
        return {name: frame.assign(month=month) for name, frame in frames.items()}

    @cached_property
    def flag_counts(self):
        population = self.population
        flags = pd.DataFrame(population.flag, columns=population.modes).assign(value=population.release.astype(str))
        counts = flags.melt("value", var_name="surface", value_name="flag").groupby(["value", "surface"]).flag
        return counts.agg(judged="size", flagged="sum").reset_index().assign(segment="release", intent="any")


def trials(months, count, seed=0):
    """`count` runs of these months, each a year after the last. Returns the estimates, the slices and the traffic."""
    random, population = np.random.default_rng(seed), months[0].population
    numbered = [(12 * trial + place, month) for trial in range(count) for place, month in enumerate(months)]
    parts = [month.frames(number, random) for number, month in numbered]
    frames = {name: pd.concat([part[name] for part in parts], ignore_index=True) for name in parts[0]}
    dates = pd.DataFrame({"month": [part["reads"].month[0] for part in parts]})
    for name, table in marts(population, draws(population, 1)).items():
        if name in ("traffic_counts", "mode_months", "pool_counts"):
            frames[name] = dates.merge(table.drop(columns="month"), how="cross")
    counts = pd.concat(
        month.flag_counts.assign(month=date) for (_, month), date in zip(numbered, dates.month, strict=True)
    )
    counts = counts[["month", "segment", "value", "intent", "surface", "judged", "flagged"]]
    slices = Slices(
        read_scores=pd.DataFrame(columns=["conversation_id", "surface", "score"]),
        surface_comparisons=comparisons(counts),
        **{name: frames.pop(name) for name in ("mode_judges", "read_segments", "frame_segments")},
    )
    traffic = slices.frame_segments.groupby(["month", "segment", "value"], as_index=False).conversations.sum()
    inputs = {"flags": {"judged_all": population.modes}}
    return estimates_of(frames | {"read_cells": frames["reads"]}, inputs=inputs), slices, traffic
