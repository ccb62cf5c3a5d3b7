"""The routing study: its inputs, the search over thresholds, and its tables, alerts and sentences."""
