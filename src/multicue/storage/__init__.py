"""The file container, the vocabulary and the packed count tables."""
