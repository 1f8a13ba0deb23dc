/* Each sum is taken in double and in the order of the inner axis, as for any other MatMul. */
#include "ops/evaluate/low-rank.h"

enum {
    MAX_RANK = 256,
    MIN_RESULT_ELEMENTS = 256 << 10,
    LEFT_ELEMENTS = 2048, /* that are read at once */
    LANES = 8 /* compilers turn a loop over a multiple of this into vector instructions */
};

/* A rectangle of the result, whose rows follow each other in `sums`. */
struct patch {
    size_t top;
    size_t rows;
    size_t left;
    size_t columns;
    double *sums;
};

static void add_multiple(double *restrict sums, double factor, const double *restrict row,
                         size_t count)
{
    size_t grouped = count - count % LANES;
#pragma GCC unroll 4
    for (size_t i = 0; i < grouped; i++)
        sums[i] += factor * row[i];
    for (size_t i = grouped; i < count; i++)
        sums[i] += factor * row[i];
}

static bool multiply(const struct chunk *chunk, const struct patch *patch)
{
    const pare_tensor *right = chunk->sources[1];
    size_t rank = (size_t)pare_tensor_dims(right)[0];
    size_t width = (size_t)pare_tensor_dims(right)[1];
    double factors[LEFT_ELEMENTS];
    if (!pare_tensor_read_as(chunk->sources[0], patch->top * rank, patch->rows * rank, PARE_DOUBLE,
                             factors))
        return false;

    for (size_t k = 0; k < rank; k++) {
        if (!pare_tensor_read_as(right, k * width + patch->left, patch->columns, PARE_DOUBLE,
                                 chunk->b))
            return false;
        for (size_t row = 0; row < patch->rows; row++)
            add_multiple(patch->sums + row * patch->columns, factors[row * rank + k],
                         &chunk->b->real, patch->columns);
    }
    return true;
}

static bool compute(const struct chunk *chunk)
{
    const pare_tensor *right = chunk->sources[1];
    size_t most_rows = LEFT_ELEMENTS / (size_t)pare_tensor_dims(right)[0];
    size_t width = (size_t)pare_tensor_dims(right)[1];
    for (size_t i = 0; i < chunk->count; i++)
        chunk->a[i].real = 0;

    for (size_t done = 0; done < chunk->count;) {
        size_t start = chunk->first + done;
        struct patch patch = {start / width, 1, start % width, 0, &chunk->a[done].real};
        patch.columns = chunk_size(width - patch.left, done, chunk->count);
        if (patch.columns == width)
            patch.rows = chunk_size(most_rows, 0, (chunk->count - done) / width);
        if (!multiply(chunk, &patch))
            return false;
        done += patch.rows * patch.columns;
    }
    return pare_convert(PARE_DOUBLE, chunk->a, pare_tensor_dtype(right), chunk->out, chunk->count);
}

bool has_low_rank(const struct evaluation *e)
{
    const pare_tensor *right = input_tensor(e, 1);
    if (e->input.rank != 2 || e->shape.rank != 2 || !pare_dtype_is_float(e->dtype) ||
        pare_tensor_dtype(e->x) != e->dtype || pare_tensor_dtype(right) != e->dtype)
        return false;

    int64_t rank = e->input.dims[1];
    struct extent given = extent_of(right);
    struct extent fitting = {2, {rank, e->shape.dims[1]}};
    return rank > 0 && rank <= MAX_RANK && e->count > MIN_RESULT_ELEMENTS &&
           e->count > pare_tensor_count(e->x) + pare_tensor_count(right) &&
           e->input.dims[0] == e->shape.dims[0] && extents_equal(&given, &fitting);
}

/* The right matrix is read again for every few rows, so it must not be costly to read. */
static const pare_tensor *computed_copy(struct evaluation *e, const pare_tensor *tensor)
{
    const void *elements = load_as(e, tensor, e->dtype);
    if (!elements)
        return NULL;
    return pare_tensor_from(e->m, e->dtype, 2, pare_tensor_dims(tensor), e->dtype, elements);
}

const pare_tensor *low_rank_product(struct evaluation *e)
{
    const pare_tensor *factors[] = {e->x, computed_copy(e, input_tensor(e, 1))};
    if (!factors[1] || !spend(e, (double)e->count))
        return NULL;
    return derive(e, &(struct recipe){.compute = compute, .sources = factors, .source_count = 2});
}
