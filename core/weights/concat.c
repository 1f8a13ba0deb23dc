/* Joined tensors.
 *
 * Seen as rows that start at the axis, each row of the result holds one row of every source, side
 * by side. A range of the result thus takes one unbroken range from each source.
 */
#include "weights/make.h"

#include <string.h>

/* Each read goes through all sources of a join, so it takes in others only up to this many. */
enum { MAX_FLAT_SOURCES = 64 };

struct join {
    size_t source_count;
    size_t row_count;
    size_t row_length; /* of the result */
};

/* One source's share of a range. */
struct share {
    size_t bits;
    size_t column; /* where the source's row starts in the result's */
    size_t length; /* of the source's row */
    size_t row_length;
    size_t first; /* of the range */
    uint8_t *out;
};

/* Copies a run of bits. Unless it fills whole bytes, the target must be zero. */
static void copy_bits(uint8_t *target, size_t to, const uint8_t *source, size_t from, size_t count)
{
    if (to % 8 == 0 && from % 8 == 0 && count % 8 == 0) {
        memcpy(target + to / 8, source + from / 8, count / 8);
        return;
    }
    for (size_t end = from + count; from < end; from++, to++)
        target[to / 8] |= (uint8_t)((source[from / 8] >> from % 8 & 1) << to % 8);
}

/* How many of the source's elements come before this element of the result. */
static size_t count_before(const struct share *share, size_t index)
{
    size_t column = index % share->row_length;
    size_t in_row = column > share->column ? column - share->column : 0;
    return index / share->row_length * share->length + smaller_size(in_row, share->length);
}

static bool place_rows(const void *elements, size_t first, size_t count, void *data)
{
    const struct share *share = data;
    size_t bits = share->bits;
    size_t start = count_before(share, share->first);
    size_t next = first > start ? first : start;
    while (next < first + count) {
        size_t column = next % share->length;
        size_t run = smaller_size(share->length - column, first + count - next);
        size_t target = next / share->length * share->row_length + share->column + column;
        copy_bits(share->out, (target - share->first) * bits, elements, (next - first) * bits,
                  run * bits);
        next += run;
    }
    return true;
}

static bool fill_joined(const pare_tensor *const *sources, const void *context, size_t first,
                        size_t count, void *out)
{
    const struct join *join = context;
    struct share share = {sources[0]->bits, 0, 0, join->row_length, first, out};
    size_t group = tensor_group(sources[0]);
    if (group > 1)
        memset(out, 0, tensor_size_of(sources[0], count));

    for (size_t i = 0; i < join->source_count; i++) {
        share.column += share.length;
        share.length = sources[i]->count / join->row_count;
        size_t start = count_before(&share, first);
        size_t end = count_before(&share, first + count);
        size_t from = start - start % group;
        if (start < end && !tensor_walk(sources[i], from, end - from, place_rows, &share))
            return false;
    }
    return true;
}

static bool fits_beside(const pare_tensor *source, const pare_tensor *model, int axis)
{
    if (source->dtype != model->dtype || source->rank != model->rank)
        return false;
    for (int i = 0; i < source->rank; i++)
        if (i != axis && source->dims[i] != model->dims[i])
            return false;
    return true;
}

static bool is_joined_alike(const pare_tensor *source, const struct join *join)
{
    const struct recipe *recipe = source->recipe;
    return recipe && recipe->fill == fill_joined &&
           ((const struct join *)recipe->context)->row_count == join->row_count;
}

/* Lists the sources, with the parts of each that is joined alike in its place. A tensor that grows
 * part by part would otherwise be a long chain, and be computed anew every few links. Returns the
 * length of the list, or 0 if that would be too long. */
static size_t flatten(const pare_tensor *const *sources, const struct join *join,
                      const pare_tensor *flat[MAX_FLAT_SOURCES])
{
    size_t length = 0;
    for (size_t i = 0; i < join->source_count; i++) {
        bool is_joined = is_joined_alike(sources[i], join);
        const pare_tensor *const *parts = is_joined ? sources[i]->recipe->sources : &sources[i];
        size_t count = is_joined ? sources[i]->recipe->source_count : 1;
        if (count > MAX_FLAT_SOURCES - length)
            return 0;
        memcpy(flat + length, parts, count * sizeof *parts);
        length += count;
    }
    return length;
}

const pare_tensor *pare_tensor_concat(pare_match *m, const pare_tensor *const *sources,
                                      size_t count, int axis)
{
    for (size_t i = 0; i < count; i++)
        if (!sources[i])
            return NULL;
    if (count == 0 || axis < 0 || axis >= sources[0]->rank || sources[0]->bits == 0)
        return match_refuse_tensor(m, __func__, "it needs a tensor of known type with that axis");

    int rank = sources[0]->rank;
    int64_t dims[PARE_MAX_RANK];
    memcpy(dims, sources[0]->dims, (size_t)rank * sizeof *dims);
    for (size_t i = 1; i < count; i++) {
        if (!fits_beside(sources[i], sources[0], axis))
            return match_refuse_tensor(m, __func__, "the tensors differ in more than the axis");
        if (__builtin_add_overflow(dims[axis], sources[i]->dims[axis], &dims[axis]))
            return match_refuse_tensor(m, __func__, "the result is too large");
    }

    struct join join = {.source_count = count};
    if (!count_elements(axis, dims, &join.row_count) ||
        !count_elements(rank - axis, dims + axis, &join.row_length))
        return match_refuse_tensor(m, __func__, "the result is too large");

    const pare_tensor *flat[MAX_FLAT_SOURCES];
    size_t flat_count = flatten(sources, &join, flat);
    if (flat_count > 0) {
        sources = flat;
        join.source_count = flat_count;
    }
    struct recipe recipe = {fill_joined, sources, join.source_count, &join, sizeof join, NULL};
    return match_derive_tensor(m, sources[0]->dtype, rank, dims, &recipe);
}
