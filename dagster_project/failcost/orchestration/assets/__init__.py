"""The Dagster assets, in the order of the data flow: raw, dbt, estimates, alerts, publication."""
