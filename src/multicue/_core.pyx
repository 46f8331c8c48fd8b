"""The compiled core: lookups, association measures, ranks, aggregation and top-k selection, without the GIL.

Every method maps each cue to a sparse row of (candidate, value). A query sums the rows and selects the top k:

    score(t) = sum of w[i] * row[i][t]  +  prior[t] * sum of the positive w[i]

The kernels are included, not imported, so that the compiler can inline across them.
"""

cimport cython
from libc.float cimport FLT_MAX
from libc.math cimport INFINITY, NAN, copysign, exp, fabs, pow, sqrt, sqrtf
from libc.stdint cimport UINT32_MAX, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset
from libcpp.algorithm cimport copy_n, lower_bound
from libcpp.vector cimport vector

from multicue.kernels.filters cimport Filter
from multicue.kernels.keys cimport get_key_score, get_key_word_id, make_key, encode_ordinal, decode_ordinal
from multicue.kernels.compaction cimport LANES, list_set_bits, compress_indices
from multicue.kernels.words cimport Text, Words
from multicue.kernels.checksums cimport ChecksumState, verify_range, check_row, get_checksum_state
from multicue.kernels.intrinsics cimport pack_flags, grow, find_highest_bit, load32, load64, get_thread_local, prefetch
from multicue.kernels.packed_tables cimport (
    BLOCK_ENTRIES,
    MAX_WIDTH,
    Block,
    PackedRow,
    Table,
    find_count,
    open_block,
    open_row,
    open_table,
    read_field,
    read_id,
    read_pairs,
)
from multicue.kernels.simd cimport AVX2, AVX512, BASELINE, SELECTED_WIDTH, Width, dispatch_simd, dispatch_simd_count
from multicue.kernels.softmax cimport apply_softmax

from multicue.errors import ArgumentError

VECTOR_WIDTH = ("baseline", "avx2", "avx512")[<int>SELECTED_WIDTH]

# These kernels define the shared data structures.
include "kernels/common.pxi"
include "kernels/logarithms.pxi"
include "kernels/partial_sort.pxi"
include "kernels/sparse_set.pxi"
include "kernels/top_k.pxi"
include "kernels/rows.pxi"
include "kernels/exact_accumulator.pxi"

# These kernels compute rows from an index.
include "kernels/association_measures.pxi"
include "kernels/count_lookups.pxi"
include "kernels/counted_rows.pxi"
include "kernels/histogram_ranks.pxi"
include "kernels/ets.pxi"
include "kernels/leipzig.pxi"
include "kernels/fused.pxi"

# These kernels read and write the rows of a model.
include "kernels/segments.pxi"
include "kernels/block_max_pruning.pxi"
include "kernels/stored_rows.pxi"
include "kernels/row_packer.pxi"
include "kernels/format_1.pxi"

# These kernels execute queries.
include "kernels/query_plan.pxi"
include "kernels/query_expansion.pxi"
include "kernels/confidence.pxi"
include "kernels/contributions.pxi"
include "kernels/searcher.pxi"
