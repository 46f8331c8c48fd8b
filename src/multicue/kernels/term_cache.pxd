# A two-way set-associative cache from terms to word ids, protected by the GIL. A lookup costs one CPU cache miss,
# compared with four for a dict and nearly one per character for the trie.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset


cdef enum:
    MAX_KEY_BYTES = 27  # longer terms are not cached
    BUCKET_BITS = 15


cdef struct Key:
    uint8_t size  # the length of `text` in bytes, or 0 in an empty slot
    uint8_t text[MAX_KEY_BYTES]


cdef struct Slot:
    Key key
    uint32_t word_id


cdef struct Bucket:
    # A bucket occupies one cache line. Insertion evicts `oldest_slot`.
    Slot newest_slot
    Slot oldest_slot


cdef inline Bucket* find_bucket(Bucket* buckets, const char* text, size_t size, Key* key) noexcept:
    """Set `key` to the zero-padded `text` and return its bucket, or NULL if `size` is 0 or above MAX_KEY_BYTES."""
    cdef uint64_t prefix[2]
    if not 0 < size <= MAX_KEY_BYTES:
        return NULL
    memset(key, 0, sizeof(Key))
    key.size = size
    memcpy(key.text, text, size)
    memcpy(prefix, key, sizeof(prefix))
    cdef uint64_t hash_value = prefix[0] * <uint64_t>0x9E3779B97F4A7C15 + prefix[1] * <uint64_t>0xC2B2AE3D27D4EB4F
    return buckets + (hash_value >> (64 - BUCKET_BITS))


cdef inline int64_t cache_get(const Bucket* bucket, const Key* key) noexcept:
    if memcmp(&bucket.newest_slot.key, key, sizeof(Key)) == 0:
        return bucket.newest_slot.word_id
    return <int64_t>bucket.oldest_slot.word_id if memcmp(&bucket.oldest_slot.key, key, sizeof(Key)) == 0 else -1


cdef inline void cache_put(Bucket* bucket, const Key* key, uint32_t word_id) noexcept:
    bucket.oldest_slot = bucket.newest_slot
    bucket.newest_slot.key, bucket.newest_slot.word_id = key[0], word_id
