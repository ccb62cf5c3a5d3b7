"""Every landed version of every source, and which rows are in force."""
