"""Turns the marts into the published tables: pandas around the estimators in `stats`."""
