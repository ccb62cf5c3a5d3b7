"""What is published, and how it replaces the last publication."""
