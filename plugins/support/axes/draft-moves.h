/* Drafting nodes that move or pick elements. Each gives the draft's result. */
#ifndef PLUGINS_SUPPORT_AXES_DRAFT_MOVES_H
#define PLUGINS_SUPPORT_AXES_DRAFT_MOVES_H

#include <onnxpare/plugin.h>

/* `op` is Squeeze or Unsqueeze. */
pare_value *draft_with_axis(pare_match *m, const char *op, pare_value *value, int64_t axis);
pare_value *draft_stretch(pare_match *m, pare_value *value, int64_t axis, int64_t start,
                          int64_t end);
pare_value *draft_reshape_to(pare_match *m, pare_value *value, const int64_t *sizes, size_t count);
/* A Transpose that swaps `axis` with the next one. */
pare_value *draft_swap(pare_match *m, pare_value *value, int rank, int axis);
/* A copy of a node that has one output, with `input` in place of `old`. It replaces nothing. */
pare_value *draft_copy_reading(pare_match *m, const pare_node *node, const pare_value *old,
                               pare_value *input);

#endif
