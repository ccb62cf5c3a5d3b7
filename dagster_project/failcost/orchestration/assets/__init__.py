"""The steps, in the order of the data flow: raw, recount, dbt, estimates, routing, alerts, publication."""
