"""A model's own uncertainty, and what it means at a threshold."""
