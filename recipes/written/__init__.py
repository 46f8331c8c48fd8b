"""Model-labelled definitions and descriptions, and the scripts that sampled their target words."""
