"""Quantized word and sense vectors, and their cosine similarity to a query embedding.

A byte packs 2-bit codes of four dimensions that are a quarter of the vector apart. The code v represents v - 1.5. Every
id and offset is bounds-checked when it is read.
"""

cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint32_t
from libc.string cimport memcpy
from libcpp.algorithm cimport lower_bound
from libcpp.vector cimport vector

from multicue.dense.products cimport BLOCK_BYTES, BLOCK_COLUMNS, LANES, ZERO_SUMS, Sums, add_products, quantize_to_int8
from multicue.kernels.intrinsics cimport prefetch
from multicue.kernels.simd cimport Width, dispatch_simd

from zlib import crc32

from multicue.dense.arrays import read_sized_array
from multicue.errors import FormatError


cdef enum:
    MAX_SENSES = 255  # Maximum number of senses per word.
    PREFETCH_BYTES = 4096
    CODES_PER_BYTE = 4


def compute_definition_checksum(str text not None):
    return crc32(" ".join(text.split()).encode(errors="replace"))


cdef void scan_panels(
    Width width, const QueryVector* query, const uint8_t* block, size_t row_bytes,
    const float* scales, size_t vector_count, float* out,
) noexcept nogil:
    """Write coarse cosines to `out`. The scale of the high bits is four times that of the full 4-bit code."""
    cdef Sums sums[CODES_PER_BYTE]
    cdef Sums final_sums[CODES_PER_BYTE]
    cdef const int8_t* x = &query.codes[0]
    cdef float offset = <float>1.5 * query.quantization.code_sum, query_scale = 4 * query.quantization.scale
    cdef size_t panel, i, field, lane
    cdef int32_t total
    for panel in range(vector_count // LANES):
        for field in range(CODES_PER_BYTE):
            sums[field] = ZERO_SUMS
        for i in range(row_bytes // BLOCK_COLUMNS):
            prefetch(block + PREFETCH_BYTES)
            for field in range(CODES_PER_BYTE):
                add_products(width, &sums[field], block, 2 * field, 3, x + field * row_bytes + i * BLOCK_COLUMNS)
            block += BLOCK_BYTES
        for field in range(CODES_PER_BYTE):
            final_sums[field] = sums[field]
        for lane in range(LANES):
            total = 0
            for field in range(CODES_PER_BYTE):
                total += final_sums[field].lanes[lane]
            out[panel * LANES + lane] = (<float>total - offset) * query_scale * scales[panel * LANES + lane]


cdef void multiply_row(
    Width width, const QueryVector* query, const uint8_t* row, size_t row_bytes, float* out
) noexcept nogil:
    cdef const int8_t* x = &query.codes[0]
    cdef int32_t total = 0
    cdef size_t i
    for i in range(row_bytes):
        total += <int16_t>(
            (row[i] & 3) * x[i] + (row[i] >> 2 & 3) * x[row_bytes + i]
            + (row[i] >> 4 & 3) * x[2 * row_bytes + i] + (row[i] >> 6) * x[3 * row_bytes + i]
        )
    out[0] = (<float>total - <float>1.5 * query.quantization.code_sum) * query.quantization.scale


@cython.final
cdef class EmbeddingIndex:
    def __init__(self, container, vocabulary_size=None):
        """Without `vocabulary_size`, map only the vectors, as a glossary has no word table and no sense vectors."""
        self.dimensions = container.manifest["encoder"]["dimensions"]
        self.vector_scales = container.get_array("vector_steps", "f")
        self.vector_count = self.vector_scales.shape[0]
        if vocabulary_size is not None:
            self.checksums = container.get_array("checksums", "I")
            self.sense_count = self.checksums.shape[0]
        has_counts = self.vector_count and (self.sense_count or vocabulary_size is None)
        is_aligned = not (self.vector_count | self.dimensions) % LANES
        if not (has_counts and is_aligned and 0 < self.dimensions <= MAX_DIMENSIONS):
            raise FormatError(
                f"{container.name}: expected nonzero vector and sense counts, at most {MAX_DIMENSIONS} dimensions, "
                f"and a vector count and dimensions divisible by {LANES}; "
                f"got {self.vector_count} vectors, {self.sense_count} senses and {self.dimensions} dimensions"
            )
        self.row_bytes = self.dimensions // CODES_PER_BYTE
        self.high_bits = read_sized_array(container, "high_bits", "B", self.vector_count * self.row_bytes)
        self.low_bits = read_sized_array(container, "low_bits", "B", self.vector_count * self.row_bytes)
        if vocabulary_size is None:
            return
        self.sense_scale = container.manifest["sense_step"]
        self.vector_ids = read_sized_array(container, "vector_of", "I", vocabulary_size)
        self.sense_codes = read_sized_array(container, "senses", "B", self.sense_count * self.row_bytes)
        self.sense_offsets = read_sized_array(container, "sense_starts", "I", self.vector_count + 1)
        self.sense_ids = container.get_array("senses_of_vectors", "I")
        self.offensive_pairs = container.get_array("offensive_pairs", "I")

    def compute_definition_cosine(self, const float[::1] embedding, str definition not None):
        """Return the cosine of `embedding` with the stored vector of `definition`, or None if it has none."""
        if not self.sense_count:
            return None
        cdef QueryVector query
        cdef uint32_t checksum = compute_definition_checksum(definition)
        cdef const uint32_t* checksums = &self.checksums[0]
        cdef size_t sense_id = lower_bound(checksums, checksums + self.sense_count, checksum) - checksums
        self.quantize_query(embedding, &query)
        if sense_id < self.sense_count and checksums[sense_id] == checksum:
            return self.compute_sense_cosine(&query, sense_id)
        return None

    cdef int quantize_query(self, const float[::1] embedding, QueryVector* query) except -1:
        if <size_t>embedding.shape[0] != self.dimensions:
            raise ValueError(f"embedding must have {self.dimensions} dimensions, got {embedding.shape[0]}")
        query.quantization = quantize_to_int8(&embedding[0], self.dimensions, query.codes)
        return 0

    cdef int scan_vectors(
        self, const QueryVector* query, bint offensive, vector[float]& coarse_cosines
    ) except -1 nogil:
        cdef size_t i, vector_id
        coarse_cosines.resize(self.vector_count)
        dispatch_simd(
            scan_panels, query, &self.high_bits[0], self.row_bytes,
            &self.vector_scales[0], self.vector_count, coarse_cosines.data(),
        )
        for i in range(self.offensive_pairs.shape[0] // 2 if offensive else 0):
            vector_id = self.offensive_pairs[2 * i]
            if vector_id < self.vector_count:
                coarse_cosines[vector_id] = max(
                    coarse_cosines[vector_id], self.compute_sense_cosine(query, self.offensive_pairs[2 * i + 1])
                )
        return 0

    cdef float compute_cosine(self, const QueryVector* query, uint32_t vector_id) noexcept nogil:
        cdef uint8_t row[MAX_DIMENSIONS]
        cdef size_t lane = vector_id % LANES, i
        cdef const uint8_t* block = &self.high_bits[(vector_id - lane) * self.row_bytes + lane * BLOCK_COLUMNS]
        cdef float product = 0
        for i in range(self.row_bytes // BLOCK_COLUMNS):
            memcpy(row + i * BLOCK_COLUMNS, block + i * BLOCK_BYTES, BLOCK_COLUMNS)
        dispatch_simd(multiply_row, query, &row[0], self.row_bytes, &product)
        return 4 * product * self.vector_scales[vector_id] + self.compute_residual(query, vector_id)

    cdef float compute_residual(self, const QueryVector* query, uint32_t vector_id) noexcept nogil:
        cdef float product = 0
        dispatch_simd(multiply_row, query, &self.low_bits[vector_id * self.row_bytes], self.row_bytes, &product)
        return product * self.vector_scales[vector_id]

    cdef float compute_max_sense_cosine(self, const QueryVector* query, uint32_t vector_id) noexcept nogil:
        cdef float max_cosine = -1
        cdef size_t i
        for i in range(self.sense_offsets[vector_id], self.get_senses_end(vector_id)):
            max_cosine = max(max_cosine, self.compute_sense_cosine(query, self.sense_ids[i]))
        return max_cosine

    cdef float compute_sense_cosine(self, const QueryVector* query, size_t sense_id) noexcept nogil:
        cdef float product = 0
        if sense_id >= self.sense_count:
            return -1
        dispatch_simd(multiply_row, query, &self.sense_codes[sense_id * self.row_bytes], self.row_bytes, &product)
        return product * self.sense_scale

    cdef void prefetch_vectors(self, uint32_t vector_id) noexcept nogil:
        cdef size_t i
        prefetch(&self.low_bits[vector_id * self.row_bytes])
        for i in range(self.sense_offsets[vector_id], self.get_senses_end(vector_id)):
            prefetch(&self.sense_codes[0] + self.sense_ids[i] * self.row_bytes)

    cdef size_t get_senses_end(self, uint32_t vector_id) noexcept nogil:
        cdef size_t start = self.sense_offsets[vector_id], end = self.sense_offsets[vector_id + 1]
        return min(end, start + MAX_SENSES, <size_t>self.sense_ids.shape[0])
