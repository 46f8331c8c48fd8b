"""Domain-independent utilities: validation, file I/O, concurrency and progress reporting."""
