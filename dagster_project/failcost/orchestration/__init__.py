"""Runs the stages in order: Dagster's assets, schedule and sensors, and the dbt and Spark runners."""
