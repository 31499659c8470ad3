"""Several maps, or several regions, on the same sites."""
