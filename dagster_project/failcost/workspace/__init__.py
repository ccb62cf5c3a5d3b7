"""A workspace on disk: its folders, its lock, and its two databases."""
