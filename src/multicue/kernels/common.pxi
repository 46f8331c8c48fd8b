# Constants and structs shared by several kernels.

cdef enum:
    MAX_CUE_COUNT = 256
    MAX_EXPANSION_TERMS = 4  # the maximum number of rows that query_expansion.pxi adds
    MAX_ROWS = MAX_CUE_COUNT + MAX_EXPANSION_TERMS
    MAX_TABLES = 6

    PAGE_SIZE = 65536  # the number of ids that a model's 16-bit offsets can address
    CODE_COUNT = 256   # the size of a model's quantisation codebook

MAX_CUES, CONFIDENCE_CANDIDATE_COUNT = <int>MAX_CUE_COUNT, <int>CONFIDENCE_TOP_K
WEIGHT_RANGE = 1e-6, 1e6

cdef float MIN_WEIGHT = WEIGHT_RANGE[0], MAX_WEIGHT = WEIGHT_RANGE[1]


cdef struct Rules:
    # A method's aggregation and filtering rules. `methods.base.Rules` documents the fields.
    size_t min_hits
    bint count_hits
    bint drop_cues
    uint32_t stoplist
    uint32_t late_stoplist
    size_t depth
    size_t deeper


cdef struct QueryPlan:
    # A validated query. n_positive <= n_input <= n_rows.
    Cue* cues          # positive cues, then negative cues (all distinct), then expansion terms
    size_t n_positive
    size_t n_input     # the number of cues, excluding the expansion terms
    size_t n_rows
    size_t min_hits    # the minimum number of positive cues whose rows contain a candidate
    float positive_weight
    float prior_weight
    bint use_minimum  # aggregate the positive cues' values by minimum instead of by sum
    bint count_hits
    bint drop_cues
    bint offensive     # include the entries that a model stores for offensive senses
    uint32_t stoplist


cdef cppclass Row:
    # A sparse vector of one cue's candidates, unordered. Values are non-negative. Zero-valued entries are ignored: a
    # word id may have any number of them, and at most one nonzero entry.
    uint32_t* word_ids
    double* values
    size_t size
    vector[uint32_t] id_buffer
    vector[double] value_buffer
