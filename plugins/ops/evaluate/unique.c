/* Unique. It compares slices along an axis or, with no axis, single elements. */
#include "ops/evaluate/lanes.h"
#include "ops/evaluate/selection.h"

#include <stdlib.h>

struct slice {
    const uint64_t *keys; /* its first element's */
    const struct lanes *lanes;
    int64_t index;
};

/* The outputs after the first. */
struct groups {
    size_t count;
    int64_t *firsts;
    int64_t *of_slices;
    int64_t *sizes;
};

static int compare_elements(const struct slice *a, const struct slice *b)
{
    for (size_t lane = 0; lane < a->lanes->count; lane++) {
        size_t offset = lane_start(a->lanes, lane);
        if (a->keys[offset] != b->keys[offset])
            return a->keys[offset] < b->keys[offset] ? -1 : 1;
    }
    return 0;
}

static int compare_slices(const void *left, const void *right)
{
    const struct slice *a = left;
    const struct slice *b = right;
    int order = compare_elements(a, b);
    return order != 0 ? order : (a->index > b->index) - (a->index < b->index);
}

/* In ascending order, and equal ones in the order of the input. */
static struct slice *sorted_slices(struct evaluation *e, const struct lanes *lanes)
{
    const uint64_t *keys = load_keys(e, false);
    struct slice *slices = reserve(e, lanes->length, sizeof *slices);
    if (!keys || !slices)
        return NULL;
    for (size_t i = 0; i < lanes->length; i++)
        slices[i] = (struct slice){keys + i * lanes->stride, lanes, (int64_t)i};
    qsort(slices, lanes->length, sizeof *slices, compare_slices);
    return slices;
}

/* For each slice, the index of the first one that equals it. */
static int64_t *find_leaders(struct evaluation *e, const struct slice *slices, size_t count)
{
    int64_t *leaders = reserve(e, count, sizeof *leaders);
    const struct slice *leader = slices;
    for (size_t i = 0; leaders && i < count; i++) {
        if (compare_elements(leader, &slices[i]) != 0)
            leader = &slices[i];
        leaders[slices[i].index] = leader->index;
    }
    return leaders;
}

static bool form_groups(struct evaluation *e, const struct lanes *lanes, struct groups *groups)
{
    size_t count = lanes->length;
    const struct slice *slices = sorted_slices(e, lanes);
    const int64_t *leaders = slices ? find_leaders(e, slices, count) : NULL;
    groups->firsts = reserve(e, count, sizeof(int64_t));
    groups->of_slices = reserve(e, count, sizeof(int64_t));
    groups->sizes = reserve(e, count, sizeof(int64_t));
    if (!leaders || !groups->firsts || !groups->of_slices || !groups->sizes)
        return false;

    bool sorts = pare_node_int(e->node, "sorted", 1);
    for (size_t i = 0; i < count; i++) {
        int64_t index = sorts ? slices[i].index : (int64_t)i;
        if (leaders[index] == index) {
            groups->of_slices[index] = (int64_t)groups->count;
            groups->firsts[groups->count++] = index;
        }
        groups->of_slices[index] = groups->of_slices[leaders[index]];
        groups->sizes[groups->of_slices[index]]++;
    }
    return true;
}

static void store_list(struct evaluation *e, size_t output, const int64_t *numbers, size_t count)
{
    struct extent shape = {1, {(int64_t)count}};
    if (has_output(e, output) && afford(e, PARE_INT64, &shape))
        e->results[output] = pare_tensor_from(e->m, PARE_INT64, 1, shape.dims, PARE_INT64, numbers);
}

static const pare_tensor *unique(struct evaluation *e)
{
    int axis = 0;
    size_t total = pare_tensor_count(e->x);
    bool has_axis = pare_node_attribute(e->node, "axis");
    if (has_axis && !read_axis(e, &axis))
        return NULL;
    if (total == 0)
        return refuse(e, "runtimes disagree on an empty input");

    struct extent from = has_axis ? e->input : (struct extent){1, {(int64_t)total}};
    struct lanes lanes = lanes_along(&from, axis, axis + 1);
    struct groups groups = {0};
    if (!form_groups(e, &lanes, &groups))
        return NULL;

    struct extent shape = from;
    shape.dims[axis] = (int64_t)groups.count;
    if (!declare_output(e, pare_tensor_dtype(e->x), &shape))
        return NULL;
    store_list(e, 1, groups.firsts, groups.count);
    store_list(e, 2, groups.of_slices, lanes.length);
    store_list(e, 3, groups.sizes, groups.count);
    return take_along(e, e->x, &from, axis, groups.firsts, groups.count);
}

const struct evaluator unique_evaluators[] = {
    {"Unique", 1, unique, .own_shape = true},
    {0},
};
