"""Reads inputs, checks them against their schemas, and lands them as Parquet."""
