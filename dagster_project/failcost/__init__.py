"""Turns counts of an AI assistant's failures into rates, money and honest bands."""
