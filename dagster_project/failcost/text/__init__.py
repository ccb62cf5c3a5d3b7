"""Numbers, names and lists as text: for people, for SQL and for spreadsheets."""
