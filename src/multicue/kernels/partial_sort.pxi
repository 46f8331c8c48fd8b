# Partial sort of distinct keys in descending order: MSD radix sort, with a rank sort for short ranges.

cdef enum:
    MAX_RANK_SORT_SIZE = 64
    KEYS_PER_VECTOR = 8
    MAX_BUCKET_BITS = 8


cdef inline void sort_keys_by_rank(Width width, int64_t* keys, size_t n) noexcept nogil:
    """Rank sort: a key's index is the number of greater keys. The n * n comparisons are vectorised and branch-free."""
    cdef int64_t key_copies[MAX_RANK_SORT_SIZE]
    cdef int64_t ranks[MAX_RANK_SORT_SIZE]
    cdef size_t i, j, padded_count = (n + KEYS_PER_VECTOR - 1) // KEYS_PER_VECTOR * KEYS_PER_VECTOR
    for i in range(padded_count):
        key_copies[i] = keys[min(i, n - 1)]
        ranks[i] = keys[0] > key_copies[i]
    for j in range(1, n):
        for i in range(padded_count):
            ranks[i] += keys[j] > key_copies[i]
    for i in range(min(n, padded_count)):
        keys[ranks[i]] = key_copies[i]


cdef void partial_sort(int64_t* keys, size_t n, size_t k, int64_t* sort_buffer) noexcept nogil:
    """Move the `k` greatest keys to the front in descending order. `sort_buffer` has capacity for `n` keys."""
    if n <= MAX_RANK_SORT_SIZE:
        if n > 1:
            dispatch_simd(sort_keys_by_rank, keys, n)
        return
    cdef uint32_t bucket_ends[(1 << MAX_BUCKET_BITS) + 1]
    cdef uint64_t max_key = 0, span = 0
    dispatch_simd(find_span, keys, n, &max_key, &span)
    if not span:
        return
    cdef int bits = min(find_highest_bit(n) - 2, <int>MAX_BUCKET_BITS)
    cdef int shift = max(find_highest_bit(span) + 1 - bits, 0)
    cdef size_t i, bucket, bucket_count = (span >> shift) + 1
    memset(bucket_ends, 0, 4 * (bucket_count + 1))
    for i in range(n):
        bucket_ends[((max_key - keys[i]) >> shift) + 1] += 1
    for bucket in range(bucket_count):
        bucket_ends[bucket + 1] += bucket_ends[bucket]
    for i in range(n):
        bucket = (max_key - keys[i]) >> shift
        sort_buffer[bucket_ends[bucket]] = keys[i]
        bucket_ends[bucket] += 1
    memcpy(keys, sort_buffer, 8 * n)
    sort_buckets(keys, bucket_ends, bucket_count, k, sort_buffer)


cdef void sort_buckets(
    int64_t* keys, const uint32_t* bucket_ends, size_t bucket_count, size_t k, int64_t* sort_buffer
) noexcept nogil:
    """Complete the partial sort of `keys`, which are already partitioned into ordered buckets."""
    cdef size_t bucket, start = 0
    for bucket in range(bucket_count):
        # Adjacent small buckets are sorted together, because each call has a fixed overhead.
        if start < k and (bucket + 1 == bucket_count or bucket_ends[bucket + 1] - start > MAX_RANK_SORT_SIZE // 2):
            partial_sort(keys + start, bucket_ends[bucket] - start, k - start, sort_buffer)
            start = bucket_ends[bucket]


cdef inline void find_span(
    Width width, const int64_t* keys, size_t n, uint64_t* max_key, uint64_t* span
) noexcept nogil:
    cdef int64_t largest_key = keys[0], smallest_key = keys[0]
    cdef size_t i
    for i in range(n):
        largest_key, smallest_key = max(largest_key, keys[i]), min(smallest_key, keys[i])
    max_key[0], span[0] = largest_key, <uint64_t>largest_key - <uint64_t>smallest_key
