"""Building, merging and importing indexes, and compiling an index into a model."""
