"""The alerts: what each one measures, and the Great Expectations suites that judge it."""
