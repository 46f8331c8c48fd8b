"""A BERT sentence encoder with int8 inference, run without the GIL.

Dot products are exact integers and floats are summed in a fixed order, so results are bit-identical on all CPUs.
"""

cimport cython
from libc.math cimport INFINITY, fabsf, sqrtf
from libc.stdint cimport int8_t, uint8_t, uint32_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from multicue.dense.products cimport (
    BLOCK_BYTES,
    BLOCK_COLUMNS,
    LANES,
    ZERO_SUMS,
    Quantization,
    Sums,
    add_products,
    quantize_to_int8,
)
from multicue.kernels.intrinsics cimport get_thread_local, prefetch
from multicue.kernels.simd cimport AVX512, Width, dispatch_simd

from array import array

from multicue.dense.arrays import read_sized_array
from multicue.dense.wordpiece import TRIE_ARRAY_NAME, WordPieceTokenizer
from multicue.errors import FormatError


cdef extern from * nogil:
    """
    #ifdef __GNUC__  // Given plain loops, GCC vectorises across rows, and transposes every block.
    typedef float mc_float8 __attribute__((vector_size(32)));
    struct mc_float_sums { mc_float8 halves[2]; };
    static inline void mc_add_scaled(mc_float_sums* sums, float weight, const float* values) {
        for (int i = 0; i < 2; i++) {
            mc_float8 half;
            __builtin_memcpy(&half, values + 8 * i, sizeof half);
            sums->halves[i] += weight * half;
        }
    }
    #else
    struct mc_float_sums { float lanes[16]; };
    static inline void mc_add_scaled(mc_float_sums* sums, float weight, const float* values) {
        for (int i = 0; i < 16; i++) sums->lanes[i] += weight * values[i];
    }
    #endif
    """
    ctypedef struct FloatSums "mc_float_sums":  # Holds LANES float accumulators.
        pass

    const FloatSums ZERO_FLOAT_SUMS "mc_float_sums{}"
    void add_scaled "mc_add_scaled"(FloatSums* sums, float weight, const float* values)


cdef enum:
    WINDOW_TOKENS = 64  # Longer inputs are split into windows.
    ZERO_POINT = 64  # Stored code of the weight 0.
    TILE_TOKENS = 4  # A tile is the block of accumulators held in registers.
    TILE_PANELS = 4  # Panels per tile with AVX-512. Other SIMD widths use 1.

WINDOW_SIZE, WEIGHT_ZERO_POINT = <int>WINDOW_TOKENS, <int>ZERO_POINT
PANEL_ROWS, PANEL_COLUMNS = <int>LANES, <int>BLOCK_COLUMNS


cdef struct Linear:
    size_t input_size, output_size
    const uint8_t* panels
    const float* smoothing  # SmoothQuant factor of each input, so that outliers do not set the quantization scale.
    const float* scales
    const float* biases


cdef struct LayerNorm:
    const float* gains
    const float* biases


cdef struct Layer:
    Linear qkv  # Fused query, key and value projection. Query weights include the attention scale.
    Linear attention_output, ffn_input, ffn_output
    LayerNorm attention_norm, ffn_norm


cdef struct Network:
    size_t hidden_size, ffn_size, head_count, layer_count
    const int8_t* embeddings
    const float* embedding_scales
    const float* positions
    LayerNorm embedding_norm
    const Layer* layers
    Linear projection


cdef cppclass Workspace:
    # Every buffer except `keys`, `smoothed_inputs` and `pooled_state` has one row per token.
    vector[float] states, residuals, activations, keys, smoothed_inputs, pooled_state
    vector[int8_t] codes
    Quantization quantization[WINDOW_TOKENS]


cdef inline void multiply_tile(
    Width width, const Linear* linear, size_t output, size_t panel_count,
    const int8_t* codes, const Quantization* quantization, size_t token_count, float* out,
) noexcept nogil:
    cdef Sums sums[TILE_TOKENS][TILE_PANELS]
    cdef Sums final_sums[TILE_TOKENS][TILE_PANELS]
    cdef size_t input_size = linear.input_size, block, token, panel
    cdef const uint8_t* panels = linear.panels + output * input_size
    for token in range(token_count):
        for panel in range(panel_count):
            sums[token][panel] = ZERO_SUMS
    for block in range(input_size // BLOCK_COLUMNS):
        for panel in range(panel_count):  # Prefetch the next tile.
            prefetch(panels + panel_count * LANES * input_size + (block * panel_count + panel) * BLOCK_BYTES)
        for token in range(token_count):
            for panel in range(panel_count):
                add_products(
                    width, &sums[token][panel], panels + panel * LANES * input_size + block * BLOCK_BYTES, 0, 255,
                    codes + token * input_size + block * BLOCK_COLUMNS,
                )
    for token in range(token_count):
        for panel in range(panel_count):
            final_sums[token][panel] = sums[token][panel]
    for token in range(token_count):
        dequantize_sums(
            linear, output, final_sums[token], panel_count, quantization[token], out + token * linear.output_size
        )


cdef inline void dequantize_sums(
    const Linear* linear, size_t output, const Sums* sums, size_t panel_count,
    Quantization quantization, float* out,
) noexcept nogil:
    cdef float values[LANES]
    cdef size_t panel, lane, offset
    for panel in range(panel_count):
        offset = output + panel * LANES
        for lane in range(LANES):
            values[lane] = <float>(sums[panel].lanes[lane] - ZERO_POINT * quantization.code_sum) * quantization.scale
            values[lane] = values[lane] * linear.scales[offset + lane] + linear.biases[offset + lane]
        memcpy(out + offset, values, sizeof(values))


cdef void apply_linear(
    Width width, const Linear* linear, const float* values, size_t token_count, Workspace* workspace, float* out
) noexcept nogil:
    cdef size_t panel_count = TILE_PANELS if width == AVX512 else 1
    cdef size_t input_size = linear.input_size, token, tile, output, i
    cdef float* smoothed_inputs = workspace.smoothed_inputs.data()
    cdef int8_t* codes = workspace.codes.data()
    for token in range(token_count):
        for i in range(input_size):
            smoothed_inputs[i] = values[token * input_size + i] * linear.smoothing[i]
        workspace.quantization[token] = quantize_to_int8(smoothed_inputs, input_size, codes + token * input_size)
    for tile in range(linear.output_size // (panel_count * LANES)):
        output, token = tile * panel_count * LANES, 0
        while token < token_count:  # Constant tile sizes let the compiler unroll each call.
            if token_count - token > TILE_TOKENS // 2:
                multiply_tile(
                    width, linear, output, panel_count,
                    codes + token * input_size, workspace.quantization + token,
                    TILE_TOKENS, out + token * linear.output_size,
                )
            else:
                multiply_tile(
                    width, linear, output, panel_count,
                    codes + token * input_size, workspace.quantization + token,
                    TILE_TOKENS // 2, out + token * linear.output_size,
                )
            token += TILE_TOKENS


cdef inline float sum_deviations(const float* values, size_t count, float center, bint is_squared) noexcept nogil:
    cdef float totals[LANES]
    cdef float total = 0, value
    cdef size_t i, lane
    for lane in range(LANES):
        totals[lane] = 0
    for i in range(count // LANES):
        for lane in range(LANES):
            value = values[i * LANES + lane] - center
            totals[lane] += value * value if is_squared else value
    for lane in range(LANES):
        total += totals[lane]
    return total


cdef void add_and_normalize(
    Width width, LayerNorm norm, const float* residuals, size_t token_count, size_t size, float* states
) noexcept nogil:
    cdef float mean, scale
    cdef float* state
    cdef size_t token, i
    for i in range(token_count * size):
        states[i] += residuals[i]
    for token in range(token_count):
        state = states + token * size
        mean = sum_deviations(state, size, 0, False) / size
        scale = <float>1 / sqrtf(sum_deviations(state, size, mean, True) / size + <float>1e-12)
        for i in range(size):
            state[i] = (state[i] - mean) * scale * norm.gains[i] + norm.biases[i]


cdef inline float raise_to_16th_power(float x) noexcept nogil:
    x *= x
    x *= x
    x *= x
    return x * x


cdef inline float approximate_exp(float x) noexcept nogil:
    """Approximate exp(x) for x <= 0 within 1e-6, as the 16th power of a Taylor series for exp(x / 16)."""
    x = max(x, <float>-16) * <float>0.0625
    return raise_to_16th_power(<float>1 + x * (<float>1 + x * (
        <float>0.5 + x * (<float>(1 / 6.0) + x * (<float>(1 / 24.0) + x * <float>(1 / 120.0)))
    )))


cdef void apply_gelu(Width width, float* values, size_t count) noexcept nogil:
    """Compute x times the normal CDF of x in place, by formula 26.2.19 of Abramowitz and Stegun."""
    cdef float x, polynomial
    cdef size_t i
    for i in range(count):
        x = min(fabsf(values[i]), <float>8)
        polynomial = <float>1 + x * (<float>0.0498673470 + x * (<float>0.0211410061 + x * (<float>0.0032776263 + x * (
            <float>0.0000380036 + x * (<float>0.0000488906 + x * <float>0.0000053830)
        ))))
        values[i] = max(values[i], <float>0) - <float>0.5 * x / raise_to_16th_power(polynomial)


cdef inline void add_rows(
    const float* weights, size_t weight_stride, size_t row_count, const float* rows, size_t row_stride, size_t length,
    float* out, size_t out_stride,
) noexcept nogil:
    """For each of TILE_TOKENS weight vectors, write the weighted sum of `rows`. `length` is a multiple of LANES.

    The sums are independent, which hides the latency of each addition.
    """
    cdef FloatSums totals[TILE_TOKENS]
    cdef FloatSums total
    cdef size_t i, row, token
    for i in range(length // LANES):
        for token in range(TILE_TOKENS):
            totals[token] = ZERO_FLOAT_SUMS
        for row in range(row_count):
            for token in range(TILE_TOKENS):
                add_scaled(&totals[token], weights[token * weight_stride + row], rows + row * row_stride + i * LANES)
        for token in range(TILE_TOKENS):
            total = totals[token]
            memcpy(out + token * out_stride + i * LANES, &total, sizeof(total))


cdef inline void apply_softmax(float* weights, size_t count, size_t padded_count) noexcept nogil:
    cdef float max_logit = -INFINITY, total = 0
    cdef size_t i
    for i in range(count):
        max_logit = max(max_logit, weights[i])
    for i in range(padded_count):
        weights[i] = approximate_exp(min(weights[i] - max_logit, <float>0))
    for i in range(count):
        total += weights[i]
    for i in range(padded_count):
        weights[i] /= total


cdef void apply_attention(
    Width width, const Network* network, const float* qkv, size_t token_count, float* keys, float* out
) noexcept nogil:
    """Apply multi-head self-attention. `qkv` holds each token's query, key and value.

    The last tile reads and writes rows past `token_count`, which are within the workspace and are never used.
    """
    cdef size_t size = network.hidden_size, head_size = size // network.head_count
    cdef size_t padded_count = (token_count + LANES - 1) // LANES * LANES, head, tile, token, offset, i
    cdef float weights[TILE_TOKENS][WINDOW_TOKENS]
    for head in range(network.head_count):
        offset = head * head_size
        for i in range(head_size):
            for token in range(token_count):
                keys[i * padded_count + token] = qkv[token * 3 * size + size + offset + i]
        for tile in range((token_count + TILE_TOKENS - 1) // TILE_TOKENS):
            token = tile * TILE_TOKENS
            add_rows(
                qkv + token * 3 * size + offset, 3 * size, head_size, keys, padded_count, padded_count,
                weights[0], WINDOW_TOKENS,
            )
            for i in range(TILE_TOKENS):
                apply_softmax(weights[i], token_count, padded_count)
            add_rows(
                weights[0], WINDOW_TOKENS, token_count, qkv + 2 * size + offset, 3 * size, head_size,
                out + token * size + offset, size,
            )


cdef void pool_window(
    const Network* network, const uint32_t* tokens, size_t token_count, Workspace* workspace
) noexcept nogil:
    """Add the final hidden state of each token to `workspace.pooled_state`."""
    cdef size_t size = network.hidden_size, token, i
    cdef float* states = workspace.states.data()
    cdef float* residuals = workspace.residuals.data()
    cdef float* activations = workspace.activations.data()
    cdef const Layer* layer
    for token in range(token_count):
        for i in range(size):
            states[token * size + i] = (
                network.embeddings[tokens[token] * size + i]
                * network.embedding_scales[tokens[token]]
            )
    dispatch_simd(add_and_normalize, network.embedding_norm, network.positions, token_count, size, states)
    for i in range(network.layer_count):
        layer = network.layers + i
        dispatch_simd(apply_linear, &layer.qkv, states, token_count, workspace, activations)
        dispatch_simd(apply_attention, network, activations, token_count, workspace.keys.data(), residuals)
        dispatch_simd(apply_linear, &layer.attention_output, residuals, token_count, workspace, residuals)
        dispatch_simd(add_and_normalize, layer.attention_norm, residuals, token_count, size, states)
        dispatch_simd(apply_linear, &layer.ffn_input, states, token_count, workspace, activations)
        dispatch_simd(apply_gelu, activations, token_count * network.ffn_size)
        dispatch_simd(apply_linear, &layer.ffn_output, activations, token_count, workspace, residuals)
        dispatch_simd(add_and_normalize, layer.ffn_norm, residuals, token_count, size, states)
    for token in range(token_count):
        for i in range(size):
            workspace.pooled_state[i] += states[token * size + i]


cdef int encode_tokens(
    const Network* network, const vector[uint32_t]& token_ids, uint32_t cls_id, uint32_t sep_id, float* out
) except -1 nogil:
    cdef Workspace* workspace = get_thread_local[Workspace]()
    cdef size_t dimensions = network.projection.output_size
    cdef size_t max_row_size = max(3 * network.hidden_size, network.ffn_size, dimensions)
    cdef size_t window_count = max(<size_t>1, (token_ids.size() + WINDOW_TOKENS - 3) // (WINDOW_TOKENS - 2))
    cdef size_t window, offset, token_count, i
    cdef uint32_t tokens[WINDOW_TOKENS]
    workspace.states.resize(WINDOW_TOKENS * network.hidden_size)
    workspace.residuals.resize(WINDOW_TOKENS * network.hidden_size)
    workspace.keys.resize(WINDOW_TOKENS * network.hidden_size)
    workspace.activations.resize(WINDOW_TOKENS * max_row_size)
    workspace.codes.resize(WINDOW_TOKENS * max_row_size)
    workspace.smoothed_inputs.resize(max_row_size)
    workspace.pooled_state.assign(network.hidden_size, 0)
    for window in range(window_count):
        offset = token_ids.size() * window // window_count
        token_count = token_ids.size() * (window + 1) // window_count - offset
        tokens[0], tokens[token_count + 1] = cls_id, sep_id
        for i in range(token_count):
            tokens[i + 1] = token_ids[offset + i]
        pool_window(network, tokens, token_count + 2, workspace)
    for i in range(network.hidden_size):
        workspace.pooled_state[i] /= token_ids.size() + 2 * window_count
    dispatch_simd(
        apply_linear, &network.projection, workspace.pooled_state.data(), 1, workspace, workspace.activations.data()
    )
    cdef float l2_norm = sqrtf(sum_deviations(workspace.activations.data(), dimensions, 0, True))
    for i in range(dimensions):
        out[i] = workspace.activations[i] / l2_norm
    return 0


@cython.final
cdef class Encoder:
    """Encodes a text as a unit vector. Thread-safe."""

    cdef readonly size_t dimensions
    cdef Network network
    cdef vector[Layer] layers
    cdef object container
    cdef readonly object tokenizer
    cdef readonly list array_names  # Names of the container arrays that the encoder maps.
    cdef list views  # Keeps the buffers behind the pointers in `network` alive.

    def __init__(self, container):
        config = container.manifest["encoder"]
        cdef size_t size = config["size"], ffn_size = config["wide_size"]
        cdef size_t head_count = config["heads"]
        self.container, self.views, self.tokenizer = container, [], WordPieceTokenizer(container)
        self.array_names = [TRIE_ARRAY_NAME]
        self.dimensions = config["dimensions"]
        cdef size_t combined_sizes = size | ffn_size | self.dimensions
        if not head_count or size % (head_count * LANES) or combined_sizes % (TILE_PANELS * LANES):
            raise FormatError(
                f"{container.name}: expected the encoder's size, wide_size and dimensions to be divisible by "
                f"{TILE_PANELS * LANES}, and its size by {LANES} * heads; got {config}"
            )
        for i in range(config["layers"]):
            self.layers.push_back(Layer(
                self.map_linear(f"{i}.attend", size, 3 * size),
                self.map_linear(f"{i}.gather", size, size),
                self.map_linear(f"{i}.widen", size, ffn_size),
                self.map_linear(f"{i}.narrow", ffn_size, size),
                self.map_norm(f"{i}.after_attention", size),
                self.map_norm(f"{i}.after_widening", size),
            ))
        self.network = Network(
            size, ffn_size, head_count, self.layers.size(),
            <const int8_t*>self.map_bytes("embeddings", self.tokenizer.vocabulary_size * size),
            self.map_floats("embedding_steps", self.tokenizer.vocabulary_size),
            self.map_floats("positions", WINDOW_TOKENS * size),
            self.map_norm("after_embedding", size),
            self.layers.data(),
            self.map_linear("projection", size, self.dimensions),
        )

    def __call__(self, str text not None):
        cdef vector[uint32_t] token_ids = self.tokenizer(text)
        cdef uint32_t cls_id = self.tokenizer.cls_id, sep_id = self.tokenizer.sep_id
        embedding = array("f", bytes(4 * self.dimensions))
        cdef float[::1] out = embedding
        with nogil:
            encode_tokens(&self.network, token_ids, cls_id, sep_id, &out[0])
        return embedding

    cdef const uint8_t* map_bytes(self, str name, size_t size) except NULL:
        cdef const uint8_t[::1] view = read_sized_array(self.container, name, "B", size)
        self.views.append(view)
        self.array_names.append(name)
        return &view[0]

    cdef const float* map_floats(self, str name, size_t size) except NULL:
        return <const float*>self.map_bytes(name, size * sizeof(float))

    cdef LayerNorm map_norm(self, str name, size_t size) except *:
        cdef const float* gains = self.map_floats(name, 2 * size)
        return LayerNorm(gains, gains + size)

    cdef Linear map_linear(self, str name, size_t input_size, size_t output_size) except *:
        cdef const uint8_t* panels = self.map_bytes(name, input_size * output_size)
        cdef const float* smoothing = self.map_floats(f"{name}.floats", input_size + 2 * output_size)
        return Linear(
            input_size, output_size, panels, smoothing, smoothing + input_size, smoothing + input_size + output_size
        )
