"""SQL that reads one cell as people and programs spell it."""
