/* Sizes for dynamic dims. Dims of one name get one size. */
#include "onnxruntime/check/inputs.h"

#include <inttypes.h>
#include <string.h>

/* Images are multiples of 32, which networks that halve them five times need. */
const struct guess guesses[] = {
    {.batch = 2, .length = 7, .past = 3, .side = 64, .is_varied = true},
    {.batch = 3, .length = 16, .past = 5, .side = 96},
    {.batch = 1, .length = 1, .past = 0, .side = 32},
    {.batch = 1, .length = 12, .past = 4, .side = 224, .is_varied = true},
    {.batch = 2, .length = 1, .past = 6, .side = 224},
    {.batch = 1, .length = 32, .past = 0, .side = 224},
    {.batch = 2, .length = 2, .past = 2, .side = 2},
    {.batch = 1, .length = 1, .past = 1, .side = 1},
    {.batch = 1, .length = 77, .past = 0, .side = 256, .is_last_resort = true},
    {.batch = 1, .length = 128, .past = 0, .side = 384, .is_last_resort = true},
    {.batch = 1, .length = 512, .past = 0, .side = 512, .is_last_resort = true},
    {.batch = 1, .length = 3000, .past = 0, .side = 640, .is_last_resort = true},
};

const size_t guess_count = sizeof guesses / sizeof *guesses;

enum role { BATCH, LENGTH, PAST, SIDE, CHANNELS, TOTAL, ROLE_COUNT };

struct chooser {
    const struct inputs *inputs;
    const struct guess *guess;
    struct shape_argument *shapes;
    int64_t first_size[ROLE_COUNT];
    int uses[ROLE_COUNT];
    struct problem *sizes;
};

static const char *dim_name(const struct input *input, int axis)
{
    if (axis >= pare_type_rank(input->tensor))
        return NULL;
    return pare_dim_name(pare_type_dims(input->tensor)[axis]);
}

static enum role role_of(const struct input *input, int axis)
{
    const char *name = dim_name(input, axis);
    const char *input_name = pare_value_name(input->value);
    bool is_mask = name_has(input_name, "mask");
    if (name_has(name, "total") || name_has(name, "+"))
        return TOTAL;
    if (name_has(name, "batch") || (axis == 0 && !name_has(name, "seq")))
        return BATCH;
    if (name_has(name, "past") || name_has(input_name, "past") || name_has(input_name, "cache"))
        return PAST;
    if (is_mask && axis == input->shape.rank - 1 && axis < 2)
        return TOTAL;
    if (input->shape.rank < 4)
        return LENGTH;
    return name_has(name, "channel") || (axis == 1 && input->shape.sizes[3] < 0) ? CHANNELS : SIDE;
}

/* The size that a weight which meets this axis asks for; else -1. */
static int64_t size_from_weights(const struct input *input, int axis)
{
    for (const pare_use *use = pare_first_use(input->value); use; use = pare_next_use(use)) {
        const pare_node *node = pare_use_node(use);
        const pare_tensor *weight = pare_value_initializer(pare_node_input(node, 1));
        if (!weight || pare_tensor_rank(weight) < 2 || pare_use_index(use) != 0)
            continue;
        const int64_t *dims = pare_tensor_dims(weight);
        if (pare_node_is(node, "Conv") && axis == 1 && pare_node_int(node, "group", 1) == 1)
            return dims[1];
        if (pare_node_is(node, "MatMul") && axis == input->shape.rank - 1)
            return dims[pare_tensor_rank(weight) - 2];
        if (pare_node_is(node, "Gemm") && axis == !pare_node_int(node, "transA", 0))
            return dims[pare_node_int(node, "transB", 0) != 0];
    }
    return -1;
}

/* The size that some input has for a dim of this name; else -1. */
static int64_t size_by_name(const struct chooser *chooser, const char *name)
{
    for (size_t i = 0; name && i < chooser->inputs->count; i++) {
        for (int axis = 0; axis < chooser->shapes[i].rank; axis++) {
            const char *other = dim_name(&chooser->inputs->items[i], axis);
            if (other && strcmp(other, name) == 0 && chooser->shapes[i].sizes[axis] >= 0)
                return chooser->shapes[i].sizes[axis];
        }
    }
    return -1;
}

/* A mask covers the cached tokens and the new ones. */
static int64_t total_size(const struct chooser *chooser, const char *name)
{
    int64_t past = chooser->uses[PAST] ? chooser->first_size[PAST] : 0;
    if (chooser->uses[LENGTH])
        return past + chooser->first_size[LENGTH];
    return chooser->uses[PAST] || name_has(name, "+") ? past + 1 : chooser->guess->length;
}

static int64_t size_by_role(const struct chooser *chooser, enum role role, const char *name)
{
    const struct guess *guess = chooser->guess;
    int64_t step = guess->is_varied && name ? chooser->uses[role] % 4 : 0;
    int64_t first = chooser->uses[role] ? chooser->first_size[role] : -1;
    switch (role) {
    case BATCH:
        return (first < 0 ? guess->batch : first) + step;
    case LENGTH:
        return (first < 0 ? guess->length : first) + step;
    case PAST:
        return first < 0 ? guess->past : first;
    case SIDE:
        return guess->side + 32 * step;
    case CHANNELS:
        return 3;
    default:
        return total_size(chooser, name);
    }
}

static void note_size(struct chooser *chooser, enum role role, int64_t size)
{
    if (chooser->uses[role]++ == 0)
        chooser->first_size[role] = size;
}

static void choose_size(struct chooser *chooser, size_t index, int axis)
{
    const struct input *input = &chooser->inputs->items[index];
    const char *name = dim_name(input, axis);
    int64_t size = size_by_name(chooser, name);
    if (size >= 0) {
        chooser->shapes[index].sizes[axis] = size;
        return;
    }

    size = size_from_weights(input, axis);
    if (size < 0) {
        size = size_by_role(chooser, role_of(input, axis), name);
        note_size(chooser, role_of(input, axis), size);
    }
    chooser->shapes[index].sizes[axis] = size;

    const char *comma = *chooser->sizes->text ? ", " : "";
    if (name)
        problem_append(chooser->sizes, "%s%s=%" PRId64, comma, name, size);
    else
        problem_append(chooser->sizes, "%s%s[%d]=%" PRId64, comma, pare_value_name(input->value),
                       axis, size);
}

static void choose_open_sizes(struct chooser *chooser, bool with_totals)
{
    for (size_t i = 0; i < chooser->inputs->count; i++) {
        for (int axis = 0; axis < chooser->shapes[i].rank; axis++) {
            if (chooser->shapes[i].sizes[axis] < 0 &&
                (with_totals || role_of(&chooser->inputs->items[i], axis) != TOTAL))
                choose_size(chooser, i, axis);
        }
    }
}

/* Sizes that the user gave count as chosen. So does the fixed length of a list of tokens. */
static void note_given_sizes(struct chooser *chooser, const struct input *input)
{
    bool is_tokens =
        input->shape.rank == 2 && pare_dtype_is_integer(pare_type_dtype(input->tensor));
    for (int axis = 0; axis < pare_type_rank(input->tensor); axis++) {
        bool is_fixed = pare_dim_is_constant(pare_type_dims(input->tensor)[axis], NULL);
        enum role role = role_of(input, axis);
        if (input->shape.sizes[axis] >= 0 && (!is_fixed || is_tokens) && !chooser->uses[role])
            note_size(chooser, role, input->shape.sizes[axis]);
    }
}

void choose_sizes(const struct inputs *inputs, const struct guess *guess,
                  struct shape_argument *shapes, struct problem *sizes)
{
    struct chooser chooser = {.inputs = inputs, .guess = guess, .shapes = shapes, .sizes = sizes};
    for (size_t i = 0; i < inputs->count; i++)
        note_given_sizes(&chooser, &inputs->items[i]);
    choose_open_sizes(&chooser, false);
    choose_open_sizes(&chooser, true);
}
