# Logarithms of positive numbers, using operations that vectorise and that round identically on every platform. Both use
# ln(m) = 2 artanh(z), where z = (m - 1) / (m + 1) and m is the mantissa.

cdef inline double compute_log_ratio(double numerator, double denominator) noexcept nogil:
    """Return ln(numerator / denominator) with one division, accurate to the last two bits. Equal inputs give 0."""
    cdef uint64_t numerator_bits = 0, denominator_bits = 0
    cdef double exponent = 0
    memcpy(&numerator_bits, &numerator, 8)
    memcpy(&denominator_bits, &denominator, 8)
    # A double's bit pattern approximates its log2, so the difference gives the power of 2 nearest to the ratio.
    cdef uint64_t power = (numerator_bits - denominator_bits + <uint64_t>0x3FF8000000000000) >> 52
    cdef uint64_t exponent_bits = power | <uint64_t>0x4330000000000000  # 2^52 + the power, as a double
    memcpy(&exponent, &exponent_bits, 8)
    denominator_bits += (power - 1023) << 52
    memcpy(&denominator, &denominator_bits, 8)
    cdef double z = (numerator - denominator) / (numerator + denominator), z2 = z * z, z4 = z2 * z2
    cdef double even_terms = 1 + z4 * (1 / 5.0 + z4 * (1 / 9.0 + z4 * (1 / 13.0 + z4 * (1 / 17.0))))
    cdef double odd_terms = 1 / 3.0 + z4 * (1 / 7.0 + z4 * (1 / 11.0 + z4 * (1 / 15.0 + z4 * (1 / 19.0))))
    return (exponent - 4503599627371519.0) * 0.6931471805599453 + 2 * z * (even_terms + z2 * odd_terms)


cdef inline double compute_log(double value) noexcept nogil:
    return compute_log_ratio(value, 1)


cdef inline float approximate_log(float value) noexcept nogil:
    """Return ln(value) with an absolute error of at most 1e-4, which is sufficient for a feature."""
    cdef uint32_t bits = 0
    cdef float mantissa = 0
    memcpy(&bits, &value, 4)
    cdef int exponent = <int>(bits >> 23) - 127
    bits = bits & 0x007FFFFF | 0x3F800000
    memcpy(&mantissa, &bits, 4)
    cdef float z = (mantissa - <float>1) / (mantissa + <float>1), z_squared = z * z
    return exponent * <float>0.69314718 + z * (<float>2 + z_squared * (<float>0.66366 + z_squared * <float>0.45805))
