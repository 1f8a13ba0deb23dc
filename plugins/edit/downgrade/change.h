/* The changes of the standard operators since opset 11, and how each is undone. */
#ifndef PLUGINS_EDIT_DOWNGRADE_CHANGE_H
#define PLUGINS_EDIT_DOWNGRADE_CHANGE_H

#include <onnxpare/plugin.h>

#define BIT(name) PARE_DTYPE_BIT(PARE_##name)

/* One node on its way down. Each change reads `node`, and writes the one draft that they share. */
struct downgrade {
    pare_match *m;
    pare_node *node;
    pare_node *draft;
    int target;
};

struct change;

/* Returns NULL, or why the node cannot be converted. */
typedef const char *undo_fn(struct downgrade *d, const struct change *change);

struct change {
    int version; /* the opset that brought it */
    const char *operators;
    undo_fn *undo;
    const char *attribute;
    const char *text; /* a value of that attribute */
    int64_t number;   /* or this */
    uint64_t dtypes;  /* unless 0, it only concerns a first input of one of these types */
};

/* From the newest to the oldest. They end with one that has no operators. */
extern const struct change opset_changes[];

/* The node's edited copy, which the first call drafts. */
pare_node *edited(struct downgrade *d);
/* Removes an attribute, if the node has it. Returns NULL. */
const char *forget_attribute(struct downgrade *d, const char *name);
/* A reason that lasts until the callback returns. */
const char *reason(struct downgrade *d, const char *format, ...) PARE_PRINTF(2, 3);

/* attributes.c: the older operator has only one of the attribute's values, or lacks one. */
undo_fn undo_any_value, undo_number, undo_text, undo_ones, undo_new_text;

/* axes.c */
undo_fn undo_axes_input, undo_last_index, undo_reduction_axes, undo_softmax_axis;

/* listed-axes.c */
undo_fn undo_pad_axes, undo_resize_axes, undo_optional_resize_inputs;

/* sizes.c */
undo_fn undo_allowzero, undo_shape_range, undo_split, undo_window_in_padding;

/* quantization.c */
undo_fn undo_axis_scales, undo_own_precision, undo_output_dtype, undo_scale_types;

/* widen.c: the older operator lacks an element type. */
undo_fn undo_by_float, undo_by_int32, undo_by_where, undo_extremum_by_float, undo_int32_indices,
    undo_power_types;

/* types.c */

/* Why the target opset lacks the type of one of the node's values, with no way round; or NULL. */
const char *check_value_types(struct downgrade *d);
/* The oldest IR version that has all of the model's types. */
int64_t ir_version_of_types(pare_model *model);

#endif
