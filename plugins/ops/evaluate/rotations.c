/* DFT and RotaryEmbedding, which both turn pairs of numbers by an angle. */
#include "ops/evaluate/selection.h"

#include <math.h>

/* A lane of real or complex numbers. */
struct signal {
    const double *reals;
    size_t count;
    size_t stride;
    bool is_complex;
};

/* Adds up the signal, turned by `angle` more at each step, into out[0] and out[1]. */
static void add_turned(const struct signal *signal, double angle, double *out)
{
    for (size_t i = 0; i < signal->count; i++) {
        const double *x = signal->reals + i * signal->stride;
        double imaginary = signal->is_complex ? x[1] : 0;
        double cosine = cos(angle * (double)i);
        double sine = sin(angle * (double)i);
        out[0] += x[0] * cosine - imaginary * sine;
        out[1] += x[0] * sine + imaginary * cosine;
    }
}

static const pare_tensor *dft(struct evaluation *e)
{
    int last = e->input.rank - 1;
    int64_t axis = -2;
    if (pare_operand_ints(e->node, "axis", &axis, 1) == PARE_UNKNOWN ||
        !normalize_index(&axis, e->input.rank) || axis == last || e->shape.rank != e->input.rank)
        return refuse_malformed(e);
    if (e->shape.dims[last] != 2)
        return refuse(e, "it is not evaluated for a real result");

    int64_t size = e->input.dims[axis];
    int64_t length = size;
    size_t parts = (size_t)e->input.dims[last];
    struct extent signals = extent_part(&e->input, 0, last);
    struct extent spectra = extent_part(&e->shape, 0, last);
    struct lanes from = lanes_along(&signals, (int)axis, (int)axis + 1);
    struct lanes to = lanes_along(&spectra, (int)axis, (int)axis + 1);
    if (pare_operand_ints(e->node, "dft_length", &length, 1) == PARE_UNKNOWN || length < 1 ||
        size < 1 || parts < 1 || parts > 2 || from.count != to.count)
        return refuse_malformed(e);
    const double *reals = load_finite(e, e->x);
    double *result = reserve(e, e->count, sizeof *result);
    if (!reals || !result || !spend(e, 16.0 * (double)e->count * (double)size))
        return NULL;

    bool inverts = pare_node_int(e->node, "inverse", 0);
    double turn = (inverts ? 2 : -2) * M_PI / (double)length;
    struct signal signal = {NULL, length < size ? length : size, from.stride * parts, parts == 2};
    for (size_t lane = 0; lane < to.count; lane++) {
        signal.reals = reals + lane_start(&from, lane) * parts;
        for (size_t i = 0; i < to.length; i++)
            add_turned(&signal, turn * (double)i,
                       result + 2 * (lane_start(&to, lane) + i * to.stride));
    }
    for (size_t i = 0; inverts && i < e->count; i++)
        result[i] /= (double)length;
    return store(e, PARE_DOUBLE, result);
}

/* The cosines or sines, as `pairs` for each of the tokens. */
static const double *load_cache(struct evaluation *e, size_t input, size_t tokens, size_t pairs)
{
    const pare_tensor *cache = input_tensor(e, input);
    const pare_tensor *positions = input_tensor(e, 3);
    struct extent shape = extent_of(cache);
    if (shape.rank < 2 || shape.dims[shape.rank - 1] != (int64_t)pairs)
        return refuse_malformed(e);
    if (positions)
        cache = take_along(e, cache, &shape, 0, load_as(e, positions, PARE_INT64),
                           pare_tensor_count(positions));
    if (pare_tensor_count(cache) != tokens * pairs)
        return refuse_malformed(e);
    return load_finite(e, cache);
}

/* The input is [batch, heads, sequence, head] or [batch, sequence, heads * head]. */
static const pare_tensor *rotary_embedding(struct evaluation *e)
{
    int rank = e->input.rank;
    if (!keeps_shape(e) || rank < 3 || rank > 4)
        return refuse_malformed(e);
    int64_t heads = rank == 4 ? e->input.dims[1] : pare_node_int(e->node, "num_heads", 0);
    if (heads < 1 || (rank == 3 && e->input.dims[2] % heads != 0))
        return refuse_malformed(e);
    size_t head_size = (size_t)(rank == 4 ? e->input.dims[3] : e->input.dims[2] / heads);
    size_t turned = (size_t)pare_node_int(e->node, "rotary_embedding_dim", 0);
    if (turned > head_size)
        return refuse_malformed(e);

    size_t pairs = (turned ? turned : head_size) / 2;
    size_t sequence = (size_t)e->input.dims[rank - 2];
    size_t tokens = (size_t)e->input.dims[0] * sequence;
    const double *cosines = load_cache(e, 1, tokens, pairs);
    const double *sines = load_cache(e, 2, tokens, pairs);
    double *reals = load_finite(e, e->x);
    if (!cosines || !sines || !reals)
        return NULL;

    bool interleaves = pare_node_int(e->node, "interleaved", 0);
    for (size_t head = 0; head < e->count / head_size; head++) {
        size_t token = head / (size_t)heads;
        if (rank == 4)
            token = token / sequence * sequence + head % sequence;
        for (size_t pair = 0; pair < pairs; pair++) {
            double *a = reals + head * head_size + (interleaves ? 2 * pair : pair);
            double *b = a + (interleaves ? 1 : pairs);
            size_t angle = token * pairs + pair;
            double turned_a = *a * cosines[angle] - *b * sines[angle];
            *b = *a * sines[angle] + *b * cosines[angle];
            *a = turned_a;
        }
    }
    return store(e, PARE_DOUBLE, reals);
}

const struct evaluator rotation_evaluators[] = {
    {"DFT", 1, .evaluate = dft},
    {"RotaryEmbedding", 3, .evaluate = rotary_embedding},
    {0},
};
