/* Transposed tensors. */
#include "weights/cache.h"
#include "weights/make.h"

/* Whether the last axis stays in its place, and is long enough for a read of its own. */
static bool moves_long_runs(const struct layout *layout)
{
    int last = layout->rank - 1;
    return layout->perm[last] == last && layout->dims[last] * layout->width > READ_COST_BYTES;
}

static bool fill_transposed(const pare_tensor *const *sources, const void *context, size_t first,
                            size_t count, void *out)
{
    struct cached *cached = (struct cached *)context;
    if (count == sources[0]->count || moves_long_runs(&cached->layout))
        return layout_fill_range(&cached->layout, first, count, out);
    return cache_read(cached, first, count, out);
}

static void release_transposed(void *context)
{
    cache_release(context);
}

static bool is_permutation(const int64_t *perm, int rank)
{
    bool is_taken[PARE_MAX_RANK] = {false};
    for (int i = 0; i < rank; i++) {
        if (perm[i] < 0 || perm[i] >= rank || is_taken[perm[i]])
            return false;
        is_taken[perm[i]] = true;
    }
    return true;
}

const pare_tensor *pare_tensor_transpose(pare_match *m, const pare_tensor *source,
                                         const int64_t *perm)
{
    if (!source)
        return NULL;
    if (source->bits < 8)
        return match_refuse_tensor(m, __func__, "the elements must fill whole bytes");
    if (!is_permutation(perm, source->rank))
        return match_refuse_tensor(m, __func__, "perm must name each axis once");

    int64_t dims[PARE_MAX_RANK];
    for (int i = 0; i < source->rank; i++)
        dims[i] = source->dims[perm[i]];
    struct cached cached = {.layout = layout_of(source, perm)};
    if (cached.layout.rank < 2)
        return pare_tensor_reshape(m, source, source->rank, dims);

    struct recipe recipe = {fill_transposed, &source,       1,
                            &cached,         sizeof cached, release_transposed};
    return match_derive_tensor(m, source->dtype, source->rank, dims, &recipe);
}
