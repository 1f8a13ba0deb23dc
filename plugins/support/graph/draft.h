/* Drafting the nodes that many passes add, in any opset. */
#ifndef PLUGINS_SUPPORT_GRAPH_DRAFT_H
#define PLUGINS_SUPPORT_GRAPH_DRAFT_H

#include <onnxpare/plugin.h>

/* Rejects unless `value` is a float, the opset has `op`, and runtimes have it for that type.
 * A function gets no operator of another domain. */
pare_status require_float_operator(pare_match *m, const char *op, const pare_value *value);

/* These give the draft's result. */
pare_value *draft_binary(pare_match *m, const char *op, pare_value *first, pare_value *second);
pare_value *draft_concat(pare_match *m, pare_value *const *parts, size_t count, int64_t axis);
pare_value *draft_gather(pare_match *m, pare_value *value, pare_value *indices, int64_t axis);

pare_node *draft_split(pare_match *m, pare_value *value, int64_t axis, const int64_t *sizes,
                       size_t count);

#endif
