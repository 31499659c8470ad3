"""Validation sites: their shapes, labels and places, and what became of each."""
