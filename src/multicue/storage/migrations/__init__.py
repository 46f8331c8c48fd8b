"""In-memory migrations that are applied when a file of an earlier format is opened."""
