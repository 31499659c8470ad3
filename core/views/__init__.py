"""Results as plots, tables and pixels, described as data for any library to draw."""
