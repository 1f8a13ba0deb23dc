/* RotaryEmbedding, which turns pairs of numbers by an angle. */
#include "ops/evaluate/selection.h"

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
    {"RotaryEmbedding", 3, .evaluate = rotary_embedding},
    {0},
};
