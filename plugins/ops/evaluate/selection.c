#include "ops/evaluate/selection.h"

#include "ops/evaluate/runs.h"

#include <math.h>
#include <string.h>

enum {
    FILLER = -1,         /* in place of an index or an offset */
    READ_STEPS = 128,    /* what a read from the disk costs */
    MAX_SHORT_ROW = 8192 /* elements; a longer row may take a read for each index */
};

/* A selection whose last axes, which it takes whole, have been joined into blocks. */
struct plan {
    struct selection selection;
    size_t block;
    size_t element_size;
    bool is_listed;
    int64_t list[]; /* indices on the last axis, in place of its pick */
};

static int64_t wrap(int64_t index, int64_t size)
{
    return size == 1 ? 0 : (index % size + size) % size;
}

static int64_t source_index(const struct plan *plan, int axis, int64_t place)
{
    const struct selection *selection = &plan->selection;
    if (plan->is_listed && axis == selection->to.rank - 1)
        return plan->list[place];

    const struct pick *pick = &selection->picks[axis];
    int64_t size = selection->from.dims[axis];
    int64_t index = pick->start + place * pick->step;
    if (index >= 0 && index < size)
        return index;
    switch (pick->beyond) {
    case BEYOND_EDGE: return index < 0 ? 0 : size - 1;
    case BEYOND_REFLECT: return index < 0 ? -index : 2 * (size - 1) - index;
    case BEYOND_WRAP: return wrap(index, size);
    default: return FILLER;
    }
}

/* Where a row of blocks starts in the source, in blocks. */
static int64_t source_row(const struct plan *plan, size_t row)
{
    const struct selection *selection = &plan->selection;
    int last = selection->to.rank - 1;
    int64_t stride = selection->from.dims[last];
    int64_t offset = 0;
    for (int axis = last - 1; axis >= 0; axis--) {
        size_t size = (size_t)selection->to.dims[axis];
        int64_t index = source_index(plan, axis, (int64_t)(row % size));
        if (index == FILLER)
            return FILLER;
        offset += index * stride;
        stride *= selection->from.dims[axis];
        row /= size;
    }
    return offset;
}

/* Columns that one step can copy: they follow each other in the source, or all are one element. */
struct stretch {
    size_t columns;
    bool repeats;
};

static struct stretch stretch_at(const struct plan *plan, size_t column)
{
    const struct selection *selection = &plan->selection;
    int last = selection->to.rank - 1;
    const struct pick *pick = &selection->picks[last];
    if (plan->is_listed || pick->step != 1 || pick->start + (int64_t)column < 0)
        return (struct stretch){1, false};

    size_t left = (size_t)selection->to.dims[last] - column;
    int64_t inside = selection->from.dims[last] - pick->start - (int64_t)column;
    if (inside > 0)
        return (struct stretch){(size_t)inside < left ? (size_t)inside : left, false};
    bool repeats = plan->block == 1 && pick->beyond == BEYOND_EDGE;
    return (struct stretch){repeats ? left : 1, repeats};
}

static bool copy_run(const struct plan *plan, struct run_copier *copier, int64_t offset,
                     bool repeats, size_t count, unsigned char *target)
{
    size_t bytes = count * plan->element_size;
    if (offset != FILLER)
        return copier_add(copier, (struct run){(size_t)offset, repeats ? 1 : count, target, bytes});

    memcpy(target, plan->selection.filler, plan->element_size);
    repeat_first(target, plan->element_size, bytes);
    return true;
}

/* The rows of the source from which a listed plan takes the elements `first` up to `end`. */
static struct rows listed_rows(const struct plan *plan, size_t first, size_t end)
{
    int last = plan->selection.to.rank - 1;
    size_t columns = (size_t)plan->selection.to.dims[last];
    size_t length = (size_t)plan->selection.from.dims[last] * plan->block;
    size_t top = first / plan->block / columns;
    size_t bottom = (end - 1) / plan->block / columns;
    size_t runs = chunk_size(columns, 0, (end - first) / plan->block);
    return (struct rows){top * length, length, bottom - top + 1, runs};
}

static bool copy_range(const struct plan *plan, struct run_copier *copier, size_t first,
                       size_t count, unsigned char *target)
{
    int last = plan->selection.to.rank - 1;
    size_t columns = (size_t)plan->selection.to.dims[last];
    size_t end = first + count;
    size_t skipped = first % plan->block;
    size_t column = first / plan->block % columns;
    for (size_t row = first / plan->block / columns; count > 0; row++, column = 0) {
        if (plan->is_listed && !copier_expect(copier, listed_rows(plan, end - count, end)))
            return false;

        int64_t start = source_row(plan, row);
        for (; column < columns && count > 0; skipped = 0) {
            struct stretch stretch = stretch_at(plan, column);
            size_t whole = stretch.columns * plan->block - skipped;
            size_t run = whole < count ? whole : count;
            int64_t index = source_index(plan, last, (int64_t)column);
            int64_t offset = FILLER;
            if (start != FILLER && index != FILLER)
                offset = (start + index) * (int64_t)plan->block + (int64_t)skipped;
            if (!copy_run(plan, copier, offset, stretch.repeats, run, target))
                return false;
            column += stretch.columns;
            target += run * plan->element_size;
            count -= run;
        }
    }
    return true;
}

static bool fill(const pare_tensor *const *sources, const void *context, size_t first, size_t count,
                 void *out)
{
    struct run_copier copier;
    copier_open(&copier, sources[0], count);
    bool copied = copy_range(context, &copier, first, count, out) && copier_flush(&copier);
    copier_close(&copier);
    return copied;
}

/* Whether all the indices of a pick stand for something. Doubles cannot overflow. */
static bool pick_is_valid(const struct pick *pick, int64_t from, int64_t to)
{
    double start = (double)pick->start;
    double end = start + (double)(to - 1) * (double)pick->step;
    double low = fmin(start, end);
    double high = fmax(start, end);
    double top = (double)(from - 1);
    if (low < -0x1p52 || high > 0x1p52)
        return false;

    switch (pick->beyond) {
    case BEYOND_ERROR: return low >= 0 && high <= top;
    case BEYOND_REFLECT: return from > 0 && low >= -top && high <= 2 * top;
    case BEYOND_FILLER: return true;
    default: return from > 0;
    }
}

static bool takes_whole(const struct selection *selection, int axis)
{
    const struct pick *pick = &selection->picks[axis];
    return pick->start == 0 && pick->step == 1 &&
           selection->from.dims[axis] == selection->to.dims[axis];
}

/* `list`, unless NULL, has an index for each place along the axis `rank - 1`. */
static const pare_tensor *run_plan(struct evaluation *e, const pare_tensor *source,
                                   const struct selection *selection, int rank, const int64_t *list)
{
    pare_dtype dtype = pare_tensor_dtype(source);
    if (pare_dtype_bits(dtype) < 8)
        return refuse(e, "its elements are narrower than a byte");
    if (!spend(e, (double)extent_span(&selection->to, 0, rank)))
        return NULL;

    size_t list_size = list ? (size_t)selection->to.dims[rank - 1] * sizeof *list : 0;
    struct plan *plan = reserve(e, 1, sizeof *plan + list_size);
    if (!plan)
        return NULL;
    plan->selection = *selection;
    plan->selection.to.rank = rank;
    plan->block = extent_span(&selection->to, rank, selection->to.rank);
    plan->element_size = pare_dtype_bits(dtype) / 8;
    plan->is_listed = list != NULL;
    if (list)
        memcpy(plan->list, list, list_size);
    return pare_tensor_lazy(e->m, dtype, selection->to.rank, selection->to.dims, fill, &source, 1,
                            plan, sizeof *plan + list_size);
}

static const pare_tensor *empty_like(struct evaluation *e, const pare_tensor *source,
                                     const struct extent *shape)
{
    void *data = NULL;
    return pare_tensor_new(e->m, pare_tensor_dtype(source), shape->rank, shape->dims, &data);
}

struct selection select_all(const struct extent *from, const struct extent *to)
{
    struct selection selection = {.from = *from, .to = *to};
    for (int axis = 0; axis < to->rank; axis++)
        selection.picks[axis].step = 1;
    return selection;
}

const pare_tensor *apply_selection(struct evaluation *e, const pare_tensor *source,
                                   const struct selection *selection)
{
    int rank = selection->to.rank;
    if (selection->from.rank != rank || !extent_is_moderate(&selection->to))
        return refuse_malformed(e);
    if (extent_count(&selection->to) == 0)
        return empty_like(e, source, &selection->to);
    for (int axis = 0; axis < rank; axis++) {
        const struct pick *pick = &selection->picks[axis];
        if (!pick_is_valid(pick, selection->from.dims[axis], selection->to.dims[axis]))
            return refuse(e, "it reaches too far beyond its input");
    }

    while (rank > 0 && takes_whole(selection, rank - 1))
        rank--;
    if (rank == 0)
        return reshape_to(e, source, &selection->to);
    return run_plan(e, source, selection, rank, NULL);
}

const pare_tensor *take_along(struct evaluation *e, const pare_tensor *source,
                              const struct extent *from, int axis, const int64_t *indices,
                              size_t count)
{
    int64_t *list = reserve(e, count, sizeof *list);
    if (!source || !indices || !list)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        list[i] = indices[i];
        if (!normalize_index(&list[i], from->dims[axis]))
            return refuse(e, "an index is out of range");
    }

    struct selection selection = select_all(from, from);
    selection.to.dims[axis] = (int64_t)count;
    if (!extent_is_moderate(&selection.to))
        return refuse_malformed(e);
    if (extent_count(&selection.to) == 0)
        return empty_like(e, source, &selection.to);

    bool rows_are_read_whole = extent_span(from, axis, from->rank) <= MAX_SHORT_ROW;
    double reads = rows_are_read_whole ? 0 : (double)extent_span(&selection.to, 0, axis + 1);
    if (!spend(e, reads * READ_STEPS))
        return NULL;
    return run_plan(e, source, &selection, axis + 1, list);
}

const pare_tensor *broadcast_to(struct evaluation *e, const pare_tensor *source,
                                const struct extent *shape)
{
    if (!source)
        return refuse_malformed(e);
    int missing = shape->rank - pare_tensor_rank(source);
    if (missing < 0)
        return refuse_malformed(e);

    struct selection selection = select_all(shape, shape);
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = axis < missing ? 1 : pare_tensor_dims(source)[axis - missing];
        if (size != 1 && size != shape->dims[axis])
            return refuse_malformed(e);
        selection.from.dims[axis] = size;
        selection.picks[axis].beyond = BEYOND_EDGE;
    }
    return apply_selection(e, source, &selection);
}

const pare_tensor *reshape_to(struct evaluation *e, const pare_tensor *source,
                              const struct extent *shape)
{
    if (!source || pare_tensor_count(source) != extent_count(shape))
        return refuse_malformed(e);

    struct extent before = extent_of(source);
    if (extents_equal(&before, shape))
        return source;
    return pare_tensor_reshape(e->m, source, shape->rank, shape->dims);
}
