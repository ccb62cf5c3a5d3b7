"""Runs the dbt project inside this process."""
