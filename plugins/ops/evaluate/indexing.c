/* Operators that read or write elements at places which an input gives. */
#include "ops/evaluate/selection.h"

#include <math.h>
#include <string.h>

static int64_t *load_indices(struct evaluation *e, size_t input)
{
    return load_as(e, input_tensor(e, input), PARE_INT64);
}

static struct extent flat_shape(const pare_tensor *tensor)
{
    return (struct extent){1, {(int64_t)pare_tensor_count(tensor)}};
}

static const pare_tensor *gather(struct evaluation *e)
{
    int axis = 0;
    if (!read_axis(e, &axis))
        return NULL;
    size_t count = pare_tensor_count(input_tensor(e, 1));
    return reshape_to(e, take_along(e, e->x, &e->input, axis, load_indices(e, 1), count),
                      &e->shape);
}

/* Places in the first input, counted in blocks of elements. */
struct places {
    int64_t *offsets;
    size_t count;
    size_t block;
};

/* One place for each index, which takes the other coordinates from where it stands. */
static bool places_of_elements(struct evaluation *e, struct places *places)
{
    int axis = 0;
    struct extent shape = extent_of(input_tensor(e, 1));
    *places = (struct places){load_indices(e, 1), extent_count(&shape), 1};
    if (!places->offsets || !read_axis(e, &axis) || shape.rank != e->input.rank)
        return refuse_malformed(e);
    for (int other = 0; other < shape.rank; other++) {
        if (other != axis && shape.dims[other] > e->input.dims[other])
            return refuse_malformed(e);
    }

    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t i = 0; i < places->count; i++, next_place(&shape, place)) {
        int64_t own = place[axis];
        place[axis] = places->offsets[i];
        if (!normalize_index(&place[axis], e->input.dims[axis]))
            return refuse(e, "an index is out of range");
        places->offsets[i] = (int64_t)place_offset(&e->input, place);
        place[axis] = own;
    }
    return true;
}

/* One place for each tuple along the last axis of the indices. */
static bool places_of_tuples(struct evaluation *e, struct places *places)
{
    struct extent shape = extent_of(input_tensor(e, 1));
    int64_t batch_rank = pare_node_int(e->node, "batch_dims", 0);
    if (batch_rank < 0 || batch_rank >= shape.rank)
        return refuse_malformed(e);
    int first = (int)batch_rank;
    int64_t length = shape.dims[shape.rank - 1];
    if (length < 1 || length > e->input.rank - first ||
        memcmp(shape.dims, e->input.dims, first * sizeof *shape.dims) != 0)
        return refuse_malformed(e);

    int end = first + (int)length;
    int64_t *indices = load_indices(e, 1);
    size_t per_batch = extent_span(&shape, first, shape.rank - 1);
    *places = (struct places){indices, extent_span(&shape, 0, shape.rank - 1),
                              extent_span(&e->input, end, e->input.rank)};
    for (size_t i = 0; indices && i < places->count; i++) {
        int64_t offset = (int64_t)(i / per_batch);
        for (int axis = first; axis < end; axis++) {
            int64_t index = indices[i * length + axis - first];
            if (!normalize_index(&index, e->input.dims[axis]))
                return refuse(e, "an index is out of range");
            offset = offset * e->input.dims[axis] + index;
        }
        places->offsets[i] = offset;
    }
    return indices != NULL;
}

/* One place for each step of a TensorScatter's update, from where its sample starts writing. */
static bool places_of_steps(struct evaluation *e, struct places *places)
{
    int axis = 0;
    struct extent update = extent_of(input_tensor(e, 1));
    const pare_tensor *given = input_tensor(e, 2);
    size_t samples = (size_t)e->input.dims[0];
    if (!read_axis(e, &axis) || axis == 0 || (given && pare_tensor_count(given) != samples))
        return refuse_malformed(e);
    struct extent cache = update;
    cache.dims[axis] = e->input.dims[axis];
    if (!extents_equal(&cache, &e->input) || update.dims[axis] > cache.dims[axis])
        return refuse_malformed(e);

    size_t count = extent_span(&update, 0, axis + 1);
    const int64_t *starts = given ? load_indices(e, 2) : reserve(e, samples, sizeof *starts);
    *places = (struct places){reserve(e, count, sizeof(int64_t)), count,
                              extent_span(&cache, axis + 1, cache.rank)};
    if (!starts || !places->offsets)
        return false;

    int64_t steps = update.dims[axis];
    int64_t length = cache.dims[axis];
    bool wraps = attribute_is(e, "mode", "circular");
    for (int64_t i = 0; i < (int64_t)count; i++) {
        int64_t start = starts[(size_t)i / (count / samples)];
        if (start < 0 || (!wraps && start > length - steps))
            return refuse(e, "an index is out of range");
        places->offsets[i] = i / steps * length + (start % length + i % steps) % length;
    }
    return true;
}

enum addressing { ELEMENTS, TUPLES, STEPS };

static bool read_places(struct evaluation *e, struct places *places)
{
    if (pare_tensor_count(e->x) == 0)
        return refuse(e, "an index is out of range");
    if (e->variant == STEPS)
        return places_of_steps(e, places);
    return e->variant == TUPLES ? places_of_tuples(e, places) : places_of_elements(e, places);
}

static const pare_tensor *gather_places(struct evaluation *e)
{
    struct places places;
    if (!read_places(e, &places))
        return NULL;
    size_t rows = pare_tensor_count(e->x) / places.block;
    struct extent blocks = {2, {(int64_t)rows, (int64_t)places.block}};
    return reshape_to(e, take_along(e, e->x, &blocks, 0, places.offsets, places.count), &e->shape);
}

static bool read_reduction(const struct evaluation *e, enum operation *operation)
{
    static const struct {
        const char *name;
        enum operation operation;
    } reductions[] = {
        {"add", ADD}, {"mean", ADD}, {"mul", MULTIPLY}, {"max", MAXIMUM}, {"min", MINIMUM}};

    for (size_t i = 0; i < sizeof reductions / sizeof *reductions; i++) {
        *operation = reductions[i].operation;
        if (attribute_is(e, "reduction", reductions[i].name))
            return true;
    }
    return false;
}

/* Whether integers can be added up in 64 bits, however many of them meet. */
static bool are_summable(pare_dtype wide, const number *numbers, size_t count)
{
    for (size_t i = 0; wide != PARE_DOUBLE && i < count; i++) {
        bool is_negative = wide == PARE_INT64 && numbers[i].integer < 0;
        if ((is_negative ? -numbers[i].bits : numbers[i].bits) > UINT32_MAX)
            return false;
    }
    return true;
}

/* Turns each block's sums into means of its updates and its first value. Integers round down. */
static bool divide_sums(struct evaluation *e, number *sums, const int *update_counts, size_t block)
{
    pare_dtype wide = wide_dtype(e->dtype);
    for (size_t i = 0; i < e->count; i++) {
        number terms = number_of(wide, update_counts[i / block] + 1);
        if (e->dtype == PARE_DOUBLE && !isfinite(sums[i].real))
            return refuse(e, "a sum may have overflowed");
        if (wide != PARE_DOUBLE) {
            number rest = sums[i];
            combine(MODULO, wide, &rest, &terms, 1);
            sums[i].bits -= rest.bits;
        }
        combine(DIVIDE, wide, &sums[i], &terms, 1);
    }
    return true;
}

static const pare_tensor *scatter(struct evaluation *e)
{
    struct places places;
    const pare_tensor *given = input_tensor(e, e->variant == STEPS ? 1 : 2);
    if (!read_places(e, &places) || !extents_equal(&e->input, &e->shape) ||
        pare_tensor_count(given) / places.block != places.count)
        return refuse_malformed(e);

    pare_dtype wide = wide_dtype(e->dtype);
    number *data = load_as(e, e->x, wide);
    const number *updates = load_as(e, given, wide);
    int *update_counts = reserve(e, e->count / places.block, sizeof *update_counts);
    if (!data || !updates || !update_counts)
        return NULL;
    bool averages = attribute_is(e, "reduction", "mean");
    if (averages && !(are_summable(wide, data, e->count) &&
                      are_summable(wide, updates, pare_tensor_count(given))))
        return refuse(e, "a sum may overflow");

    enum operation operation;
    bool reduces = read_reduction(e, &operation);
    for (size_t i = 0; i < places.count; i++) {
        number *target = &data[places.offsets[i] * places.block];
        const number *update = &updates[i * places.block];
        if (reduces && !combine(operation, e->dtype, target, update, places.block))
            return refuse(e, "an input holds a NaN");
        if (!reduces && update_counts[places.offsets[i]] > 0)
            return refuse(e, "it writes twice to one place, in no defined order");
        if (!reduces)
            memcpy(target, update, places.block * sizeof *update);
        update_counts[places.offsets[i]]++;
    }
    if (averages && !divide_sums(e, data, update_counts, places.block))
        return NULL;
    return store(e, wide, data);
}

static const pare_tensor *compress(struct evaluation *e)
{
    int axis = 0;
    bool has_axis = pare_node_attribute(e->node, "axis");
    struct extent from = has_axis ? e->input : flat_shape(e->x);
    int64_t *indices = load_indices(e, 1);
    if (!indices || (has_axis && !read_axis(e, &axis)))
        return NULL;

    size_t count = 0;
    for (size_t i = 0; i < pare_tensor_count(input_tensor(e, 1)); i++) {
        if (indices[i])
            indices[count++] = (int64_t)i;
    }
    struct extent shape = from;
    shape.dims[axis] = (int64_t)count;
    if (!declare_output(e, pare_tensor_dtype(e->x), &shape))
        return NULL;
    return take_along(e, e->x, &from, axis, indices, count);
}

static const pare_tensor *non_zero(struct evaluation *e)
{
    if (e->input.rank == 0)
        return refuse(e, "runtimes disagree on the result for a scalar");
    const double *reals = load_as(e, e->x, PARE_DOUBLE);
    if (!reals)
        return NULL;

    size_t total = pare_tensor_count(e->x);
    size_t count = 0;
    for (size_t i = 0; i < total; i++)
        count += reals[i] != 0;
    if (!declare_output(e, PARE_INT64, &(struct extent){2, {e->input.rank, (int64_t)count}}))
        return NULL;

    int64_t *indices = reserve(e, e->count, sizeof *indices);
    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t i = 0, found = 0; indices && i < total; i++, next_place(&e->input, place)) {
        for (int axis = 0; reals[i] != 0 && axis < e->input.rank; axis++)
            indices[axis * count + found] = place[axis];
        found += reals[i] != 0;
    }
    return store(e, PARE_INT64, indices);
}

static const pare_tensor *one_hot(struct evaluation *e)
{
    int64_t axis = pare_node_int(e->node, "axis", -1);
    const pare_tensor *values = input_tensor(e, 2);
    if (!normalize_index(&axis, e->shape.rank) || pare_tensor_count(values) != 2)
        return refuse_malformed(e);
    struct lanes lanes = lanes_along(&e->shape, (int)axis, (int)axis + 1);
    const double *reals = load_as(e, e->x, PARE_DOUBLE);
    int64_t *indices = load_indices(e, 0);
    int64_t *choices = reserve(e, e->count, sizeof *choices);
    if (!reals || !indices || !choices || lanes.count != pare_tensor_count(e->x))
        return refuse_malformed(e);

    for (size_t lane = 0; lane < lanes.count; lane++) {
        if (reals[lane] != (double)indices[lane] ||
            (indices[lane] < 0 && pare_node_opset(e->node) < 11))
            return refuse(e, "runtimes disagree on such an index");
        if (normalize_index(&indices[lane], (int64_t)lanes.length))
            choices[lane_start(&lanes, lane) + indices[lane] * lanes.stride] = 1;
    }
    struct extent pair = flat_shape(values);
    return reshape_to(e, take_along(e, values, &pair, 0, choices, e->count), &e->shape);
}

static const pare_tensor *trilu(struct evaluation *e)
{
    int64_t diagonal = 0;
    int rank = e->input.rank;
    if (rank < 2 || !extents_equal(&e->input, &e->shape) ||
        pare_operand_ints(e->node, "k", &diagonal, 1) == PARE_UNKNOWN)
        return refuse_malformed(e);
    unsigned char *bytes = load_as(e, e->x, e->dtype);
    if (!bytes)
        return NULL;

    bool upper = pare_node_int(e->node, "upper", 1);
    size_t size = pare_dtype_bits(e->dtype) / 8;
    int64_t place[PARE_MAX_RANK] = {0};
    for (size_t i = 0; i < e->count; i++, next_place(&e->shape, place)) {
        int64_t distance = place[rank - 1] - place[rank - 2];
        if (upper ? distance < diagonal : distance > diagonal)
            memset(&bytes[i * size], 0, size);
    }
    return store(e, e->dtype, bytes);
}

static const pare_tensor *reverse_sequence(struct evaluation *e)
{
    int64_t time = pare_node_int(e->node, "time_axis", 0);
    int64_t batch = pare_node_int(e->node, "batch_axis", 1);
    bool has_two_axes = (time == 0 && batch == 1) || (time == 1 && batch == 0);
    if (!has_two_axes || e->input.rank < 2 ||
        pare_tensor_count(input_tensor(e, 1)) != (size_t)e->input.dims[batch])
        return refuse_malformed(e);

    struct extent grid = extent_part(&e->input, 0, 2);
    size_t count = extent_count(&grid);
    const int64_t *lengths = load_indices(e, 1);
    int64_t *rows = reserve(e, count, sizeof *rows);
    int64_t place[2] = {0};
    for (size_t i = 0; lengths && rows && i < count; i++, next_place(&grid, place)) {
        int64_t length = lengths[place[batch]];
        if (length < 1 || length > grid.dims[time])
            return refuse(e, "a length is out of range");
        int64_t source[2] = {place[0], place[1]};
        source[time] = place[time] < length ? length - 1 - place[time] : place[time];
        rows[i] = (int64_t)place_offset(&grid, source);
    }
    struct extent blocks = {2, {(int64_t)count, (int64_t)extent_span(&e->input, 2, e->input.rank)}};
    return lengths ? reshape_to(e, take_along(e, e->x, &blocks, 0, rows, count), &e->shape) : NULL;
}

const struct evaluator indexing_evaluators[] = {
    {"Compress", 2, compress, .own_shape = true},
    {"Gather", 2, .evaluate = gather},
    {"GatherElements", 2, gather_places, .variant = ELEMENTS},
    {"GatherND", 2, gather_places, .variant = TUPLES},
    {"NonZero", 1, non_zero, .own_shape = true},
    {"OneHot", 3, .evaluate = one_hot},
    {"ReverseSequence", 2, .evaluate = reverse_sequence},
    {"Scatter ScatterElements", 3, scatter, .variant = ELEMENTS},
    {"ScatterND", 3, scatter, .variant = TUPLES},
    {"TensorScatter", 2, scatter, .variant = STEPS},
    {"Trilu", 1, .evaluate = trilu},
    {0},
};
