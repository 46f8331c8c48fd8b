from libc.math cimport INFINITY
from libc.stdint cimport int64_t
from libcpp.algorithm cimport nth_element
from libcpp.vector cimport vector

from multicue.kernels.keys cimport get_key_score


cdef inline float prune_top_k(vector[int64_t]& keys, size_t k) noexcept nogil:
    """Truncate `keys` to the top `k`, and return the score threshold for further candidates."""
    if keys.size() <= k:
        return -INFINITY
    nth_element(keys.begin(), keys.end() - k, keys.end())
    keys.erase(keys.begin(), keys.end() - k)
    return get_key_score(keys.front())
