"""Grapheme-to-phoneme (G2P) conversion with a multilayer perceptron and beam search.

Each letter emits a chunk of up to two phonemes. Decoding runs right to left, because English suffixes determine stress.
The inputs are a window of letters and the phonemes already decoded.
"""

from libc.math cimport expf, logf
from libc.stdint cimport int8_t, uint8_t, uint16_t
from libc.string cimport memcpy, memset

from multicue.kernels.simd cimport Width, dispatch_simd

from multicue.phonetics import phonemes

cdef enum:
    MAX_LETTERS = 64  # Longer words are truncated.
    LETTER_CONTEXT = 7  # Letters of context on each side.
    PHONEME_CONTEXT = 4  # Decoded phonemes of context.
    ALPHABET_SIZE = 28  # Padding, a to z, and the apostrophe.
    CODE_COUNT = 70
    STRESS_PATTERNS = 64  # Stresses of the last three decoded vowels, 2 bits each.
    MAX_POSITION = 15
    ACTIVE_INPUT_COUNT = 2 * LETTER_CONTEXT + 1 + PHONEME_CONTEXT + 3
    INPUT_SIZE = (
        (2 * LETTER_CONTEXT + 1) * ALPHABET_SIZE + PHONEME_CONTEXT * CODE_COUNT
        + 2 * STRESS_PATTERNS + 3 + 2 * (MAX_POSITION + 1)
    )
    MAX_LAYER_SIZE = 512
    BEAM_WIDTH = 3

cdef float BEAM_THRESHOLD = 4  # Hypotheses this many nats below the best are pruned.
cdef uint8_t FIRST_VOWEL = phonemes.FIRST_VOWEL, PRIMARY_STRESS = phonemes.PRIMARY_STRESS
INPUT_COUNT = INPUT_SIZE


cdef struct Hypothesis:
    float log_probability
    int size
    int last_chunk_size
    int stresses
    bint has_primary
    uint8_t reversed_codes[2 * MAX_LETTERS]


cdef struct Layer:
    const int8_t* weights  # Row-major matrix with one row per input.
    const float* scales  # Dequantization scale of each output.
    const float* biases
    int inputs
    int outputs


cdef class G2PModel:
    """`chunks` has two phoneme codes per output, padded with 0. Each of `layers` is (weights, scales, biases)."""

    cdef Layer layers[3]
    cdef const uint8_t[::1] chunks
    cdef object arrays

    def __init__(self, const uint8_t[::1] chunks, layers):
        cdef const int8_t[::1] weights
        cdef const float[::1] scales, biases
        cdef int inputs = INPUT_SIZE, outputs
        self.chunks, self.arrays = chunks, layers
        for depth in range(3):
            weights, scales, biases = layers[depth]
            outputs = len(biases)
            if not (0 < outputs == len(scales) <= MAX_LAYER_SIZE and len(weights) == inputs * outputs):
                raise ValueError(
                    f"layer {depth}: expected 1 to {MAX_LAYER_SIZE} biases, as many scales and {inputs * outputs} "
                    f"weights, got {outputs} biases, {len(scales)} scales and {len(weights)} weights"
                )
            self.layers[depth] = Layer(&weights[0], &scales[0], &biases[0], inputs, outputs)
            inputs = outputs
        if len(chunks) != 2 * inputs or max(chunks) >= CODE_COUNT:
            raise ValueError(
                f"chunks must have {2 * inputs} codes below {CODE_COUNT}, "
                f"got {len(chunks)} codes up to {max(chunks, default=0)}"
            )

    def predict_pronunciations(self, bytes letters):
        """Return the hypotheses for the lower-case word `letters`, most probable first."""
        cdef Hypothesis beam[BEAM_WIDTH]
        cdef Hypothesis next_beam[BEAM_WIDTH]
        cdef float scores[MAX_LAYER_SIZE]
        cdef uint16_t inputs[ACTIVE_INPUT_COUNT]
        cdef const uint8_t* word = letters
        cdef int size = min(len(letters), MAX_LETTERS), beam_size = 1, next_size, position, rank, chunk
        memset(beam, 0, sizeof(beam))
        with nogil:
            for position in reversed(range(size)):
                next_size = 0
                for rank in range(beam_size):
                    if beam[rank].log_probability > beam[0].log_probability - BEAM_THRESHOLD:
                        extract_features(word, size, position, &beam[rank], inputs)
                        dispatch_simd(compute_log_probabilities, self.layers, inputs, scores)
                        for chunk in range(self.layers[2].outputs):
                            next_size = insert_hypothesis(
                                next_beam, next_size, &beam[rank], &self.chunks[2 * chunk], scores[chunk]
                            )
                memcpy(beam, next_beam, next_size * sizeof(Hypothesis))
                beam_size = next_size
        return [
            beam[rank].reversed_codes[:beam[rank].size][::-1]
            for rank in range(beam_size)
            if beam[rank].log_probability > beam[0].log_probability - BEAM_THRESHOLD
        ]


def build_training_inputs(bytes letters, chunks):
    """Return the active input indices for each letter, right to left. `chunks` has each letter's two codes."""
    cdef Hypothesis hypothesis
    cdef uint16_t inputs[ACTIVE_INPUT_COUNT]
    memset(&hypothesis, 0, sizeof(hypothesis))
    if len(letters) > MAX_LETTERS:
        raise ValueError(f"letters must have at most {MAX_LETTERS} bytes, got {len(letters)}")
    rows = []
    for position in reversed(range(len(letters))):
        extract_features(letters, len(letters), position, &hypothesis, inputs)
        rows.append((<char*>inputs)[:sizeof(inputs)])
        extend_hypothesis(&hypothesis, <bytes?>chunks[position])
    return rows


cdef inline int set_one_hot(uint16_t** inputs, int offset, int value, int cardinality) noexcept nogil:
    inputs[0][0] = offset + value
    inputs[0] += 1
    return offset + cardinality


cdef void extract_features(
    const uint8_t* word, int size, int position, const Hypothesis* hypothesis, uint16_t* inputs
) noexcept nogil:
    cdef int offset = 0, index, letter
    for index in range(position - LETTER_CONTEXT, position + LETTER_CONTEXT + 1):
        letter = (
            0 if not 0 <= index < size
            else word[index] - c'a' + 1 if c'a' <= word[index] <= c'z'
            else ALPHABET_SIZE - 1
        )
        offset = set_one_hot(&inputs, offset, letter, ALPHABET_SIZE)
    for index in range(hypothesis.size - PHONEME_CONTEXT, hypothesis.size):
        offset = set_one_hot(
            &inputs, offset, hypothesis.reversed_codes[index] if index >= 0 else 0, CODE_COUNT
        )
    offset = set_one_hot(&inputs, offset, 2 * hypothesis.stresses + hypothesis.has_primary, 2 * STRESS_PATTERNS)
    offset = set_one_hot(&inputs, offset, hypothesis.last_chunk_size, 3)
    set_one_hot(&inputs, offset, 2 * min(position, MAX_POSITION) + hypothesis.has_primary, 2 * (MAX_POSITION + 1))


cdef void extend_hypothesis(Hypothesis* hypothesis, const uint8_t* chunk) noexcept nogil:
    cdef int index, stress
    hypothesis.last_chunk_size = 0
    for index in range(1, -1, -1):
        if chunk[index]:
            hypothesis.reversed_codes[hypothesis.size] = chunk[index]
            hypothesis.size += 1
            hypothesis.last_chunk_size += 1
        if chunk[index] >= FIRST_VOWEL:
            stress = (chunk[index] - FIRST_VOWEL) % 3
            hypothesis.stresses = (4 * hypothesis.stresses + stress + 1) % STRESS_PATTERNS
            hypothesis.has_primary |= stress == PRIMARY_STRESS


cdef inline int insert_hypothesis(
    Hypothesis* beam, int beam_size, const Hypothesis* hypothesis, const uint8_t* chunk, float score
) noexcept nogil:
    """Insert `hypothesis` extended by `chunk` into the sorted `beam`, and return the new size of `beam`."""
    cdef int index = beam_size
    score += hypothesis.log_probability
    while index and score > beam[index - 1].log_probability:
        if index < BEAM_WIDTH:
            beam[index] = beam[index - 1]
        index -= 1
    if index < BEAM_WIDTH:
        beam[index] = hypothesis[0]
        beam[index].log_probability = score
        extend_hypothesis(&beam[index], chunk)
    return min(beam_size + 1, BEAM_WIDTH)


cdef inline void add_row(const Layer* layer, int row, float activation, float* sums) noexcept nogil:
    cdef const int8_t* weights = layer.weights + row * layer.outputs
    cdef int output
    for output in range(layer.outputs):
        sums[output] += activation * weights[output]


cdef inline void compute_log_probabilities(
    Width width, const Layer* layers, const uint16_t* inputs, float* values
) noexcept nogil:
    """Run the forward pass, and set `values` to the log probability of each chunk."""
    cdef float sums[MAX_LAYER_SIZE]
    cdef float normalizer, total = 0
    cdef int depth, index
    for depth in range(3):
        memset(sums, 0, sizeof(sums))
        if depth == 0:
            for index in range(ACTIVE_INPUT_COUNT):
                add_row(layers, inputs[index], 1, sums)
        else:
            for index in range(layers[depth].inputs):
                if values[index] > 0:  # ReLU. Skipping inactive units avoids most of the work.
                    add_row(&layers[depth], index, values[index], sums)
        for index in range(layers[depth].outputs):
            values[index] = sums[index] * layers[depth].scales[index] + layers[depth].biases[index]
    normalizer = values[0]
    for index in range(layers[2].outputs):
        normalizer = max(normalizer, values[index])
    for index in range(layers[2].outputs):
        total += expf(values[index] - normalizer)
    normalizer += logf(total)
    for index in range(layers[2].outputs):
        values[index] -= normalizer
