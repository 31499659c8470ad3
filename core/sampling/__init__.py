"""The map's values under points, under polygons, and over its whole area."""
