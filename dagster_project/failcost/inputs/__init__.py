"""What each input is, and how files, exports and remote sources are read into checked rows."""
