#include "support/attention/repeat.h"

#include "support/axes/draft-moves.h"
#include "support/graph/draft.h"
#include "support/graph/q-dq.h"
#include "support/graph/readers.h"
#include "support/layers/affine.h"
#include "support/sizes/reshape-target.h"

enum { MAX_INDICES = 4096 };

static bool are_equal(pare_dim a, pare_dim b)
{
    return pare_dim_equal(a, b) == PARE_YES;
}

/* Gather(x, [0, 0, 1, 1, ...]) */
static bool read_gather(pare_node *gather, struct repeat *repeat)
{
    const pare_value *x = pare_node_input(gather, 0);
    const pare_tensor *list = pare_value_constant(pare_node_input(gather, 1));
    int64_t axis = pare_node_int(gather, "axis", 0);
    if (!list || pare_tensor_rank(list) != 1 || pare_tensor_count(list) > MAX_INDICES ||
        !pare_normalize_axes(&axis, 1, pare_value_rank(x)) ||
        !pare_dim_is_constant(pare_value_dim(x, axis), &repeat->slices) || repeat->slices < 1)
        return false;

    int64_t indices[MAX_INDICES];
    int64_t count = (int64_t)pare_tensor_count(list);
    repeat->times = count / repeat->slices;
    if (repeat->times < 2 || count % repeat->slices != 0 ||
        !pare_tensor_read_as(list, 0, (size_t)count, PARE_INT64, indices))
        return false;
    for (int64_t i = 0; i < count; i++) {
        if (indices[i] != i / repeat->times)
            return false;
    }

    repeat->copier = gather;
    repeat->axis = (int)axis;
    for (int i = 0; i < pare_value_rank(x); i++)
        repeat->dims[i] = pare_value_dim(x, i);
    return true;
}

/* Whether the copier gives an axis this size. If an Expand is asked for it, the axis is at least
 * as long, and the Reshape leaves no room for more. */
static bool gives_size(const pare_node *copier, int axis, pare_dim size)
{
    const pare_value *stretched = pare_node_output(copier, 0);
    if (pare_node_is(copier, "Tile") && !are_equal(pare_value_dim(pare_node_input(copier, 0), axis),
                                                   pare_value_dim(stretched, axis)))
        return false;
    if (are_equal(pare_value_dim(stretched, axis), size))
        return true;

    pare_dim target[PARE_MAX_CONTENTS];
    return pare_node_is(copier, "Expand") &&
           pare_value_contents(pare_node_input(copier, 1), target) == pare_value_rank(stretched) &&
           are_equal(target[axis], size);
}

/* Whether `y` joins `axis` of the copier's result with the next one, which was 1 before. */
static bool joins_copies(const struct shape *y, int axis, struct repeat *repeat)
{
    const pare_value *widened = pare_node_input(repeat->copier, 0);
    const pare_value *stretched = pare_node_output(repeat->copier, 0);
    if (!pare_dim_is(pare_value_dim(widened, axis + 1), 1) ||
        !pare_dim_is_constant(pare_value_dim(stretched, axis), &repeat->slices) ||
        !pare_dim_is_constant(pare_value_dim(stretched, axis + 1), &repeat->times) ||
        repeat->slices < 1 || repeat->times < 2 || repeat->slices > MAX_INDICES / repeat->times)
        return false;

    for (int i = 0; i < y->rank; i++) {
        int wide_axis = i <= axis ? i : i + 1;
        pare_dim size = i == axis ? pare_dim_of(repeat->slices) : y->dims[i];
        if (!gives_size(repeat->copier, wide_axis, size))
            return false;
        repeat->dims[i] = pare_value_dim(widened, wide_axis);
    }
    repeat->axis = axis;
    return pare_dim_is(y->dims[axis], repeat->slices * repeat->times);
}

/* The same move of axes, once `axis` is joined with the next one. False if it parts the two. */
static bool join_axes(const struct permutation *wide, int axis, struct permutation *joined)
{
    joined->rank = 0;
    for (int i = 0; i < wide->rank; i++) {
        int64_t source = wide->axes[i];
        if (source != axis + 1)
            joined->axes[joined->rank++] = source > axis ? source - 1 : source;
        else if (i == 0 || wide->axes[i - 1] != axis)
            return false;
    }
    return true;
}

/* Reshape(Expand(widened)), or the same with a Tile. A Transpose may stand between the two. */
static bool read_reshape(const pare_node *reshape, struct repeat *repeat)
{
    const pare_value *y = pare_node_output(reshape, 0);
    const pare_node *transpose = pare_parent(reshape, 0, "Transpose");
    struct permutation wide;
    bool is_moved = pare_only_user(pare_node_input(reshape, 0)) && permutation_of(transpose, &wide);
    const pare_node *reader = is_moved ? transpose : reshape;
    const pare_value *stretched = pare_node_input(reader, 0);
    repeat->copier = pare_parent(reader, 0, "Expand|Tile");
    int rank = pare_value_rank(y);
    if (!pare_only_user(stretched) || pare_value_rank(stretched) != rank + 1 ||
        pare_value_rank(pare_node_input(repeat->copier, 0)) != rank + 1)
        return false;
    if (pare_node_is(repeat->copier, "Expand") &&
        !pare_dim_is(pare_value_dim(pare_node_input(repeat->copier, 1), 0), rank + 1))
        return false;

    if (is_moved && wide.rank != rank + 1)
        return false;

    for (int axis = 0; axis < rank; axis++) {
        if (is_moved && !join_axes(&wide, axis, &repeat->early_move))
            continue;
        struct permutation back = permutation_inverse(&repeat->early_move);
        struct shape unmoved = shape_of(y, is_moved ? &back : NULL);
        if (joins_copies(&unmoved, axis, repeat))
            return true;
    }
    return false;
}

/* The operand of a node that does the same to every slice; else NULL. */
static pare_value *input_of_step(const pare_value *value)
{
    struct permutation permutation;
    if (permutation_of(pare_value_producer(value), &permutation))
        return pare_node_input(pare_value_producer(value), 0);

    struct step step;
    return step_of(value, &step) ? step.input : NULL;
}

static void follow_transpose(struct repeat *repeat, const struct permutation *permutation)
{
    struct repeat before = *repeat;
    for (int i = 0; i < permutation->rank; i++) {
        repeat->dims[i] = before.dims[permutation->axes[i]];
        if (permutation->axes[i] == before.axis)
            repeat->axis = i;
    }
}

bool repeat_of(const pare_value *value, struct repeat *repeat)
{
    *repeat = (struct repeat){0};
    while (repeat->step_count < MAX_REPEAT_STEPS && only_reader(value) && input_of_step(value)) {
        repeat->steps[repeat->step_count++] = pare_value_producer(value);
        value = input_of_step(value);
    }

    pare_node *node = pare_value_producer(value);
    bool is_repeat = pare_node_is(node, "Gather")
                         ? read_gather(node, repeat)
                         : pare_node_is(node, "Reshape") && read_reshape(node, repeat);
    if (!is_repeat || !only_reader(value) ||
        is_q_or_dq(pare_value_producer(pare_node_input(repeat->copier, 0))))
        return false;

    repeat->copied_axis = repeat->axis;
    follow_transpose(repeat, &repeat->early_move);
    for (int i = repeat->step_count - 1; i >= 0; i--) {
        struct permutation permutation;
        if (permutation_of(repeat->steps[i], &permutation))
            follow_transpose(repeat, &permutation);
    }
    return true;
}

/* An Expand's target without the entry for the copies. */
static pare_value *draft_shorter_target(pare_match *m, const struct repeat *repeat)
{
    int64_t kept[PARE_MAX_RANK];
    int count = pare_value_rank(pare_node_output(repeat->copier, 0)) - 1;
    for (int i = 0; i < count; i++)
        kept[i] = i <= repeat->copied_axis ? i : i + 1;
    pare_value *target = pare_node_input(repeat->copier, 1);
    return draft_gather(m, target, pare_new_ints(m, kept, (size_t)count), 0);
}

static pare_value *draft_source(pare_match *m, const struct repeat *repeat, bool broadcasts)
{
    pare_value *source = pare_node_input(repeat->copier, 0);
    if (pare_node_is(repeat->copier, "Gather"))
        return source;

    source = draft_with_axis(m, "Squeeze", source, repeat->copied_axis + 1);
    if (broadcasts && pare_node_is(repeat->copier, "Expand"))
        return draft_binary(m, "Expand", source, draft_shorter_target(m, repeat));
    return source;
}

pare_value *draft_unrepeated(pare_match *m, const struct repeat *repeat, bool broadcasts)
{
    pare_value *value = draft_source(m, repeat, broadcasts);
    value = draft_transpose(m, value, &repeat->early_move);
    for (int i = repeat->step_count - 1; i >= 0; i--) {
        const pare_node *step = repeat->steps[i];
        value = draft_copy_reading(m, step, input_of_step(pare_node_output(step, 0)), value);
    }
    return value;
}
