cpdef enum Marker:  # A token that is not a word. Its value is the vocabulary size plus the marker.
    PRUNED = 0
    PRUNED_CONJUNCTION = 1
    SENTENCE_END = 2
    PARAGRAPH_END = 3

cdef enum:
    MARKERS = 4
    PREFETCH_DISTANCE = 32  # Measured in positions. It is also the padding length of a position array.
