"""The reading page: a small web server over the drawn conversations and their labels."""
