"""The marts about judges and segments, beside those of a `Study`."""

from dataclasses import dataclass, field

import pandas as pd

from failcost.estimates.design import Design
from failcost.estimates.study import places
from failcost.stats.bands import Floats, Ints
from failcost.stats.strata import Matrix, incidence


@dataclass(frozen=True)
class Slices:
    """Frames shaped like the tables of the same names."""

    mode_judges: pd.DataFrame = field(default_factory=pd.DataFrame)
    read_scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    read_segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    frame_segments: pd.DataFrame = field(default_factory=pd.DataFrame)
    surface_comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)


def groups_holding(design: Design, signature: pd.Series, kind: Ints, kinds: int) -> Floats:
    """Groups x months x kinds: 1 where the group has a signature that holds conversations of the kind."""
    codes, signatures = pd.factorize(design.study.frame_cells["signature"])
    of_strata = incidence(design.partition.of_cell, codes, (len(design.strata.month), len(signatures)))
    of_kinds = incidence(places(pd.Index(signatures), signature), kind, (len(signatures), kinds))
    return design.strata.holding(Matrix(of_strata @ of_kinds))
