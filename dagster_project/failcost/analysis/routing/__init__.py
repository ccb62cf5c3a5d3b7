"""A routing study, from the staged inputs to the frames that are published."""
