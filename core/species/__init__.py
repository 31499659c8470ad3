"""Many species at once."""
