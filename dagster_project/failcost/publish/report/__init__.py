"""The pages that people read. They format published figures and estimate nothing."""
