"""Term lookup, spelling patterns and spelling correction over a vocabulary."""
