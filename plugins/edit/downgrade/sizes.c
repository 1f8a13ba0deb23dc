/* Undoing the changes in how an operator reads or computes sizes. */
#include "edit/downgrade/change.h"
#include "support/graph/draft.h"
#include "support/lowering/lowering.h"

#include <string.h>

enum { OPSET_WITH_SPLIT_INPUT = 13 };

/* Shape<start, end>(x) -> Slice(Shape(x), start, end). Both clamp their bounds alike. */
const char *undo_shape_range(struct downgrade *d, const struct change *change)
{
    (void)change;
    int64_t start = pare_node_int(d->node, "start", 0);
    int64_t end = pare_node_int(d->node, "end", INT64_MAX);
    if (start != 0 || end != INT64_MAX) {
        pare_bind(d->m, "shape", pare_node_output(edited(d), 0));
        pare_bind(d->m, "start", pare_new_ints(d->m, &start, 1));
        pare_bind(d->m, "end", pare_new_ints(d->m, &end, 1));
        replace_output(d->m, 0, emit_value(d->m, "y = Slice(shape, start, end, [0])"));
    }
    forget_attribute(d, "start");
    return forget_attribute(d, "end");
}

/* Whether each entry of the target that may be 0 is the size that a 0 would copy. A -1 stands
 * beside no 0. */
static bool copies_no_other_size(const pare_value *x, const pare_value *target)
{
    pare_dim sizes[PARE_MAX_CONTENTS];
    int count = pare_value_contents(target, sizes);
    bool is_harmless = count >= 0;
    for (int i = 0; i < count; i++) {
        if (pare_dim_is(sizes[i], -1))
            return true;
        is_harmless &= pare_dim_equal(sizes[i], pare_dim_of(0)) == PARE_NO ||
                       pare_dim_equal(sizes[i], pare_value_dim(x, i)) == PARE_YES;
    }
    return is_harmless;
}

/* A 0 in the target now copies a size of the input. */
const char *undo_allowzero(struct downgrade *d, const struct change *change)
{
    pare_value *x = pare_node_input(d->node, 0);
    pare_value *target = pare_node_input(d->node, 1);
    if (pare_node_int(d->node, change->attribute, 0) && may_be_empty(x) &&
        !copies_no_other_size(x, target))
        pare_set_input(edited(d), 0, draft_zeros_to_copy(d->m, x, target));
    return forget_attribute(d, change->attribute);
}

/* The sizes of a Split's parts, if they are constant. With `num_outputs`, the last is smaller. */
static bool read_part_sizes(const pare_node *node, int64_t *sizes, int64_t count)
{
    if (pare_node_input(node, 1))
        return pare_operand_ints(node, "split", sizes, (size_t)count) == count;

    int64_t length;
    pare_dim dim = pare_value_dim(pare_node_input(node, 0), pare_node_int(node, "axis", 0));
    if (!pare_dim_is_constant(dim, &length))
        return false;
    int64_t size = length / count + (length % count != 0);
    for (int64_t i = 0; i < count; i++) {
        sizes[i] = length < size ? length : size;
        length -= sizes[i];
    }
    return true;
}

static void slice_into_parts(struct downgrade *d, int64_t count)
{
    pare_match *m = d->m;
    pare_value *x = pare_node_input(d->node, 0);
    pare_value *sizes = pare_node_input(d->node, 1);
    int64_t axis = pare_node_int(d->node, "axis", 0);
    pare_value *size = NULL;
    if (!sizes) {
        pare_bind(m, "length", draft_size_list(m, x, axis));
        pare_bind(m, "count", pare_new_ints(m, &count, 1));
        size = emit_value(m, "size = Div(Add(length, Sub(count, [1])), count)");
    }

    pare_value *operands[] = {x, NULL, pare_new_ints(m, (int64_t[]){0}, 1),
                              pare_new_ints(m, &axis, 1)};
    for (int64_t i = 0; i < count; i++) {
        if (sizes)
            size = draft_gather(m, sizes, pare_new_ints(m, &i, 1), 0);
        operands[1] = operands[2];
        operands[2] = draft_binary(m, "Add", operands[1], size);
        replace_output(m, (size_t)i,
                       pare_node_output(pare_new_node(m, "Slice", operands, 4, 1), 0));
    }
}

static bool splits_evenly(const pare_node *node, int64_t count)
{
    pare_dim length = pare_value_dim(pare_node_input(node, 0), pare_node_int(node, "axis", 0));
    return !pare_node_attribute(node, "num_outputs") ||
           pare_dim_is(pare_dim_mod(length, pare_dim_of(count)), 0);
}

/* Before opset 18 a Split without sizes is even, and before 13 its sizes are an attribute. Where
 * neither will do, each part is a Slice. */
const char *undo_split(struct downgrade *d, const struct change *change)
{
    int64_t count = (int64_t)pare_node_output_count(d->node);
    bool has_sizes = pare_node_input(d->node, 1) != NULL;
    if (has_sizes != (change->version == OPSET_WITH_SPLIT_INPUT))
        return NULL;
    if (count == 0 || (!has_sizes && splits_evenly(d->node, count)))
        return forget_attribute(d, "num_outputs");

    int64_t *sizes = pare_scratch(d->m, (size_t)count, sizeof *sizes);
    if (!sizes || !read_part_sizes(d->node, sizes, count)) {
        slice_into_parts(d, count);
        pare_remove_node(d->m, d->node);
        return NULL;
    }
    pare_set_input(edited(d), 1, NULL);
    pare_set_operand_ints(edited(d), "split", sizes, (size_t)count);
    return forget_attribute(d, "num_outputs");
}

static int64_t entry_of(const pare_node *node, const char *name, size_t index, int64_t fallback)
{
    size_t count;
    const int64_t *numbers = pare_node_ints(node, name, &count);
    return index < count ? numbers[index] : fallback;
}

/* From opset 22, ceil_mode adds no window that starts in the padding. Runtimes never added one, but
 * ONNX's older shape inference counts it. So a pool that skips one has to round down instead. */
const char *undo_window_in_padding(struct downgrade *d, const struct change *change)
{
    const pare_node *node = d->node;
    if (!pare_node_int(node, change->attribute, 0) ||
        strcmp(pare_node_string(node, "auto_pad", "NOTSET"), "NOTSET") != 0)
        return NULL;

    bool rounds_up = true;
    bool rounds_down = true;
    size_t count = pare_attribute_length(pare_node_attribute(node, "kernel_shape"));
    for (size_t i = 0; i < count; i++) {
        pare_dim one = pare_dim_of(1);
        pare_dim gaps = pare_dim_sub(pare_dim_of(entry_of(node, "kernel_shape", i, 1)), one);
        pare_dim window =
            pare_dim_add(pare_dim_mul(gaps, pare_dim_of(entry_of(node, "dilations", i, 1))), one);
        pare_dim stride = pare_dim_of(entry_of(node, "strides", i, 1));
        pare_dim overhang = pare_dim_sub(window, pare_dim_of(entry_of(node, "pads", count + i, 0)));
        pare_dim end = pare_dim_add(pare_value_dim(pare_node_input(node, 0), (int64_t)i + 2),
                                    pare_dim_of(entry_of(node, "pads", i, 0)));
        pare_dim room = pare_dim_sub(end, overhang);
        pare_dim steps =
            pare_dim_sub(pare_value_dim(pare_node_output(node, 0), (int64_t)i + 2), one);

        rounds_up &= pare_dim_at_most(stride, overhang) == PARE_YES ||
                     pare_dim_equal(pare_dim_ceil_div(room, stride), steps) == PARE_YES;
        rounds_down &= pare_dim_equal(pare_dim_floor_div(room, stride), steps) == PARE_YES;
    }
    if (rounds_up)
        return NULL;
    return rounds_down ? forget_attribute(d, change->attribute)
                       : "its last window may start in the padding, which opset 22 first defines";
}
