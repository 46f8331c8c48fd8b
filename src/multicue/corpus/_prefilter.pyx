"""Prefilter for `multicue.corpus.cleaning`: finds the trigger sequences, so that lines without one are skipped."""

from libc.stdint cimport uint8_t

cdef enum:
    STRIDE = 256  # Number of bytes tested per branch-free loop, which the compiler vectorizes.
    LOOKAHEAD = 2


cdef inline uint8_t is_trigger(const uint8_t* text) noexcept nogil:
    """Return 1 if `text` starts with &, <, @, ESC, :/ or www.

    Each XOR is 0 for its trigger. Comparisons joined by `or` would compile to a scalar table lookup.
    """
    cdef uint8_t entity_xor = text[0] ^ c"&", tag_xor = text[0] ^ c"<"
    cdef uint8_t email_xor = text[0] ^ c"@", escape_xor = text[0] ^ 27
    cdef uint8_t scheme_xor = (text[0] ^ c":") | (text[1] ^ c"/")
    cdef uint8_t www_xor = (text[0] ^ c"w") | (text[1] ^ c"w") | (text[2] ^ c"w")
    return min_byte(
        min_byte(min_byte(entity_xor, tag_xor), min_byte(email_xor, escape_xor)), min_byte(scheme_xor, www_xor)
    ) == 0


cdef inline uint8_t min_byte(uint8_t left, uint8_t right) noexcept nogil:
    return left if left < right else right


def find_trigger(bytes block not None, size_t start):
    """Return the offset of the first trigger sequence in `block` at or after `start`, or -1.

    The last two bytes are not tested: `block` ends with a newline, so no removable text starts there.
    """
    cdef const uint8_t* text = block
    cdef size_t i, size = len(block)
    cdef uint8_t has_trigger
    while start + STRIDE + LOOKAHEAD <= size:
        has_trigger = 0
        for i in range(STRIDE):
            has_trigger |= is_trigger(text + start + i)
        if has_trigger:
            break
        start += STRIDE
    while start + LOOKAHEAD < size:
        if is_trigger(text + start):
            return start
        start += 1
    return -1
