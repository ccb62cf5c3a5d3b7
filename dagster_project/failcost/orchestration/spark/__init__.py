"""Counts the traffic on Spark. Only `job` and what it imports need the spark extra."""
