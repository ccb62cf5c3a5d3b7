"""Seeded, recorded samples, and their worksheets."""
