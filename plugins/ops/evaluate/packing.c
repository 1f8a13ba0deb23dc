/* Pack. Unpack has no evaluator: a model holds weights packed so that it stays small. */
#include "ops/shapes/packing.h"

#include "ops/evaluate/bit-stream.h"
#include "ops/evaluate/evaluation.h"

/* Writes one lane of codes as a stream of bits. False when a code is too large. */
static bool pack_lane(const struct packing *packing, const uint8_t *codes,
                      const struct lanes *lanes, unsigned char *stream)
{
    size_t group_size = (size_t)packing->group_size;
    for (size_t first = 0; first < lanes->length; first += group_size) {
        uint64_t group = 0;
        uint64_t weight = 1;
        for (size_t i = first; i < first + group_size && i < lanes->length; i++) {
            if (codes[i * lanes->stride] >= packing->radix)
                return false;
            group += codes[i * lanes->stride] * weight;
            weight *= (uint64_t)packing->radix;
        }
        write_code(stream, first / group_size, (size_t)packing->group_bits, group);
    }
    return true;
}

static const pare_tensor *pack(struct evaluation *e)
{
    int axis = 0;
    struct packing packing;
    if (!packing_of(e->node, &packing) || !read_axis(e, &axis) || e->shape.rank != e->input.rank ||
        pare_tensor_dtype(e->x) != PARE_UINT8)
        return refuse_malformed(e);

    struct lanes from = lanes_along(&e->input, axis, axis + 1);
    struct lanes to = lanes_along(&e->shape, axis, axis + 1);
    size_t word_size = pare_dtype_bits(e->dtype) / 8;
    size_t groups = (from.length + (size_t)packing.group_size - 1) / (size_t)packing.group_size;
    if (from.count != to.count || groups * (size_t)packing.group_bits > to.length * word_size * 8)
        return refuse_malformed(e);

    const uint8_t *codes = load_as(e, e->x, PARE_UINT8);
    unsigned char *streams = reserve(e, e->count, word_size);
    uint64_t *words = reserve(e, e->count, sizeof *words);
    if (!codes || !streams || !words)
        return NULL;

    for (size_t lane = 0; lane < from.count; lane++) {
        unsigned char *stream = streams + lane * to.length * word_size;
        if (!pack_lane(&packing, codes + lane_start(&from, lane), &from, stream))
            return refuse(e, "a code is out of range");
        for (size_t byte = 0; byte < to.length * word_size; byte++) {
            size_t word = lane_start(&to, lane) + byte / word_size * to.stride;
            words[word] |= (uint64_t)stream[byte] << (byte % word_size * 8);
        }
    }
    return store(e, PARE_UINT64, words);
}

const struct evaluator packing_evaluators[] = {
    {"Pack", 1, .evaluate = pack},
    {0},
};
