"""Sources that are not on this machine: a database, a URL, a bucket or a tracing tool."""
