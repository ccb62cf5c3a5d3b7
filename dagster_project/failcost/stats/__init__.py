"""Estimators on counts and arrays. NumPy and SciPy only: no files, no database, no clock."""

from failcost.stats.bands import Band
from failcost.stats.intervals import wilson
from failcost.stats.projection import Projection, project

__all__ = ["Band", "Projection", "project", "wilson"]
