"""Protected areas, and the gap in them."""
