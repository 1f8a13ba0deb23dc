/* Sets of axes, for nodes that add or remove some. Bit i stands for axis i. */
#ifndef PLUGINS_SUPPORT_AXES_AXIS_SET_H
#define PLUGINS_SUPPORT_AXES_AXIS_SET_H

#include <onnxpare/plugin.h>

typedef uint32_t axis_set;

/* The operand `axes`, as axes of `value`. Empty when it is absent or not known, or counts from
 * the end of an unknown rank. */
axis_set axis_set_of(const pare_node *node, const pare_value *value);
/* `wide` are axes of a tensor, and `narrow` are axes of what is left of it without those.
 * Gives both as axes of the first; empty when one is, or when they pass PARE_MAX_RANK. */
axis_set axis_set_join(axis_set wide, axis_set narrow);
/* Makes the draft read `input`, with these as its operand `axes`. */
void axis_set_apply(pare_node *draft, pare_value *input, axis_set axes);

#endif
