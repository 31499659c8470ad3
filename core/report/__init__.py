"""A study as an HTML report, and as JSON."""
